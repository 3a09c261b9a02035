"""Files as people save them."""

import json

import pytest

from hrg_env import InputError
from hrg_env.evaluation import read_language, write_xferbench

CLEAN = "a,b,message\n0,_,1 0\n2,1,3 2\n_,1,2 0\n"
CONCEPTS, MESSAGES = [[0, -1], [2, 1], [-1, 1]], [[1, 0], [3, 2], [2, 0]]


@pytest.fixture
def read(tmp_path):
    def read(text, name="language.csv", **options):
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return read_language(tmp_path / name, **options)

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("\n", ",,\n"),
        "Results, with each message\n\n" + CLEAN,
        CLEAN.upper(),
        CLEAN.replace("2,", "2.0,"),
        CLEAN.replace("_", "*"),
        CLEAN.replace("_", "-1"),
        CLEAN.replace("_", ""),
        CLEAN.replace(" 0", ""),
        CLEAN.replace("\n2", "\na,b,message\n2"),
        "message,a,b\n1 0,0,_\n3 2,2,1\n2 0,_,1",
        ',a,b,message\n0,0,,"[1, 0]"\n1,2.0,1,[3 2]\n2,,1,"tensor([2, 0])"\n',
        "a;b;message\n0;_;[np.int64(1), np.int64(0)]\n2;1;array([3, 2], dtype=int32)\n"
        "_;1;tensor([2, 0], device='cuda:0', dtype=torch.int32)\n",
    ],
)
def test_other_spellings_give_the_clean_language(read, text):
    language = read(text)
    assert (language.concepts.tolist(), language.messages.tolist()) == (CONCEPTS, MESSAGES)


@pytest.mark.parametrize(
    "records",
    [
        [{"a": 0, "b": None, "message": [1]}, {"message": "3 2", "B": 1, "a": 2.0}],
        [{"concept": [0, -1], "message": [1, 0]}, {"concept": [2, 1], "message": [3, 2]}],
    ],
)
def test_json_lines(read, records):
    language = read("\n\n".join(map(json.dumps, records)), "language.jsonl")
    assert (language.concepts.tolist(), language.messages.tolist()) == (CONCEPTS[:2], MESSAGES[:2])


def test_words_keep_their_names_and_none_is_a_value(read):
    language = read("colour,message\nNone,ba ku\nNA,ku 7 ba\n_,\nred,ba\n")
    assert [language.values[0].get(v) for v in language.concepts[:, 0]] == [
        "None",
        "NA",
        None,
        "red",
    ]
    said = [[language.symbols[s] for s in message if s] for message in language.messages]
    assert said == [["ba", "ku"], ["ku", "7", "ba"], [], ["ba"]]


def test_zero_ends_a_message_among_any_numbers(read):
    assert read("a,message\n1,5000000 0 7\n").messages.tolist() == [[2, 0, 1]]


def test_options(read):
    text = "id,Shape,word\n1,Box,ab.\n2,box,b.a\n"
    options = {"attributes": ["shape"], "message": "Word", "characters": True}
    language = read(text, **options, end_symbol=".", case="fold")
    assert language.attributes == ("Shape",)
    assert language.concepts.tolist() == [[0], [0]]
    assert language.messages.tolist() == [[1, 2, 0], [2, 0, 1]]
    assert read(text, **options, case="keep").concepts.tolist() == [[0], [1]]
    assert read(CLEAN.encode("utf-16"), encoding="utf-16").concepts.tolist() == CONCEPTS
    assert read("a,message\n1,0 1\n2,0\n", fixed_length=True).messages == [[0, 1], [0]]
    assert read("a,message\n1,0 -1\n", end_symbol="-1").messages.tolist() == [[1, 0]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no line is a header"),
        ("a,b,words\n1,2,3\n", "--message"),
        ("a,b,message\n", "no rows"),
        (CLEAN + "1,2\n", "line 5 has 2 cells"),
        (CLEAN + "1,2,3,4\n", "line 5 has 4 cells"),
        (CLEAN + '1,2,"3\n1,2,3\n', "line 5 has a quotation mark"),
        (CLEAN + "1.5,2,3\n", "line 5, column 'a': 1.5 is not a plain whole number"),
        (CLEAN + "1,2,3 0.5\n", "line 5, column 'message': 0.5"),
        (CLEAN + "1,2,3 -1\n", "line 5.*--end-symbol"),
        (CLEAN + "1,2,ba\n", "line 5.*'ba', 0 may end a message"),
        (CLEAN + '1,2,"1,0 0,0"\n', "line 5.*commas may be decimal"),
        (CLEAN + "-1,2,3\n-2,2,3\n", "line 6.*-1 may be a value"),
        (CLEAN + "red,2,3\nRed,2,3\n", "line 6.*differ only in case"),
        (CLEAN + "red,2,3\n\uff52ed,2,3\n", "line 6.*case or width"),
        (CLEAN + "Total,,\n", "line 5.*note under the table"),
        (CLEAN + "b,a,message\n1,2,3\n", "line 5 is a second header"),
        (CLEAN.replace("b,", "a,"), "2 columns are named 'a'"),
        (CLEAN.encode("utf-16"), "--encoding"),
        (CLEAN + "1,2," + "1 " * 1_001, "line 5.*limit is 1,000"),
        ("a,message\n" + "".join(f"{i},1\n" for i in range(10_001)), "10,001 values"),
    ],
    ids=lambda value: repr(value[-20:]),
)
def test_what_is_ambiguous_is_refused_with_its_line(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("[1]", "line 2 is not a JSON object"),
        ('{"message": [1]}', "line 2.*key 'a'"),
        ('{"a": 1, "A": 2, "message": [1]}', "line 2 has the same key twice"),
    ],
)
def test_bad_json_lines_are_refused(read, line, cause):
    with pytest.raises(InputError, match=cause):
        read('{"a": 1, "message": [1]}\n' + line, "language.jsonl")


def test_a_file_past_the_limit_is_refused_unread(read, monkeypatch):
    monkeypatch.setattr("hrg_env.inputs.table_reader.MAX_BYTES", 10)
    with pytest.raises(InputError, match="the limit is"):
        read(b"\xff" * 11)


@pytest.mark.parametrize(
    ("fixed_length", "lines"),
    [(False, ["[1, 2]", "[]", "[3]"]), (True, ["[1, 2, 0]", "[0, 5]", "[3]"])],
)
@pytest.mark.filterwarnings("ignore:.*symbols follow a 0")
def test_an_xferbench_corpus_has_an_array_on_each_line(tmp_path, fixed_length, lines):
    write_xferbench([[1, 2, 0], [0, 5], [3]], tmp_path / "corpus.jsonl", fixed_length=fixed_length)
    assert (tmp_path / "corpus.jsonl").read_text().splitlines() == lines


def test_a_failed_write_leaves_the_old_corpus_whole(tmp_path, monkeypatch):
    write_xferbench([[1, 2]], corpus := tmp_path / "corpus.jsonl")

    def fill_the_disk(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr("os.replace", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        write_xferbench([[3]], corpus)
    assert corpus.read_text() == "[1, 2]\n"


def test_a_broken_workbook_is_named_as_one(read):
    with pytest.raises(InputError, match="cannot be read as a workbook"):
        read(b"PK\x03\x04\xff", "language.XLSX")
