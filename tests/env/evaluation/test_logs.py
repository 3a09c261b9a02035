"""Logs as researchers write them. Each case in data/cases has other spellings of its kind."""

import contextlib
import csv
import io
import json
import random
from itertools import product
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from hrg_env import InputError
from hrg_env.evaluation import analyze, read_language

pytestmark = pytest.mark.filterwarnings("ignore:Left out")

CASES = Path(__file__).parent / "data" / "cases"
NAMED = {"columns": ["input", "message", "output", "label"], "attributes": "input"}
# For each file: the flag that its refusal names, the options that then read it, and its scores.
RIGHT = {
    "vector_cell.csv": (None, {}, {"topsim": 1, "posdis": 0.950}),
    "vector_string.jsonl": (None, {}, {"topsim": 1, "posdis": 1}),
    "relevance.jsonl": (
        "--relevance relevance",
        {"relevance": "relevance"},
        {"topsim": 0.678, "posdis": 0.394},
    ),
    "identifier.csv": (
        "--attributes hue form",
        {"attributes": ["hue", "form"]},
        {"topsim": 1, "posdis": 0.918},
    ),
    "missing_messages.jsonl": (None, {}, {"topsim": 1, "posdis": 1, "message_length": 2}),
    "tensors.csv": (None, {}, {"topsim": 0.745, "message_length": 1.5}),
    "nan.csv": (None, {}, {"lengths": [1, 2]}),
    "joined.csv": (None, {}, {"rounds": 4, "posdis": 1}),
    "positions.csv": ("--message", {"message": ["m1", "m2"]}, {"topsim": 1, "posdis": 1}),
    "no_header.txt": ("--columns", NAMED, {"topsim": 1, "posdis": 1}),
}
# Replacements that spell a case in another way, and the flag and options if those change.
RESPELLED = [
    ("vector_cell.csv", {"[0. ": '"(0, ', "[1. ": '"(1, ', "[2. ": '"(2, ', ".],": ')",'}),
    ("vector_cell.csv", {"\n[": '\n"tensor([', ".],": ".], device='cuda:0')\",", ". ": "., "}),
    ("vector_cell.csv", {"\n[": '\n"[', ".],": '.]",', ". ": ".\n "}),
    ("vector_cell.csv", {"\n[": "\n[[", ".],": ".]],"}),
    ("vector_cell.csv", {"\n[": "\n['v", ". ": "' 'w ", ".],": "'],"}),
    ("vector_cell.csv", {"\n[": "\n\"{'a': ", ". ": ", 'b': ", ".],": '}",'}),
    (
        "vector_cell.csv",
        {"\n[": "\nv", ". ": "_w", ".],": ","},
        "--split-column thing",
        {"split_column": "thing"},
    ),
    (
        "vector_cell.csv",
        {"\n[": '\n"', ". ": ",", ".],": '",'},
        "--split-column thing",
        {"split_column": "thing"},
    ),
    ("vector_string.jsonl", {"1,": "1 ", "2,": "2 "}),
    ("vector_string.jsonl", {"1,": "1.0, ", "2,": "2.0, "}),
    ("relevance.jsonl", {"true": "1", "false": "0"}),
    ("relevance.jsonl", {"[true, false]": '"10"', "[false, true]": '"01"', "[true, true]": '"11"'}),
    ("relevance.jsonl", {"relevance": "matters"}, "--relevance matters", {"relevance": "matters"}),
    (
        "relevance.jsonl",
        {"true": "0", "false": "1"},
        "--relevance",
        {"relevance": "relevance", "relevant_if": 0},
    ),
    ("identifier.csv", {"trial": "k"}),
    ("identifier.csv", {"trial": "TrialNumber", "\n1": "\nt"}),
    ("identifier.csv", {"trial": "participant_id", "\n13": "\n11"}),
    ("missing_messages.jsonl", {"null": "NaN"}),
    ("missing_messages.jsonl", {"null": '""'}),
    ("missing_messages.jsonl", {"null": '"timeout"'}, "--missing", {"missing": "timeout"}),
    ("tensors.csv", {")": ", device='cuda:0')"}),
    ("tensors.csv", {"tensor(": "tensor([", ")": "])"}),
    ("tensors.csv", {"tensor": "array", ")": "., dtype=float32)"}),
    ("tensors.csv", {"tensor(": "", ")": ".", "[": "tensor([", "]": "], grad_fn=<Backward0>)"}),
    ("tensors.csv", {"tensor(0)": "None", "\n-1,": "\ntensor(-1),"}),
    ("nan.csv", {"nan": "NaN"}),
    ("nan.csv", {"nan": "np.float64(nan)"}),
    ("nan.csv", {"nan": "NA"}, "--irrelevant 'NA'", {"irrelevant": "NA"}),
    ("joined.csv", {"\ufeffa,b,message": '\ufeff"a","b","message"'}),
    ("joined.csv", {"\n\ufeffa,b,message": "\n\nA, B, Message"}),
    (
        "positions.csv",
        {"m1,m2": "s_0,s_1", ",1,11": ",1.0,11.0"},
        "--message",
        {"message": ["s_0", "s_1"]},
    ),
    ("positions.csv", {"\n": ",\n", "m2,": "m2,m3"}, "--message", {"message": ["m1", "m2", "m3"]}),
    ("no_header.txt", {";": "\t"}),
    ("no_header.txt", {" ": ","}),
]


def scores_of(language):
    found = analyze(language.concepts, language.messages).to_dict()
    return found | {"lengths": found["by_level"]["message_length"]}


def check(path, flag, options, right):
    if flag:
        with pytest.raises(InputError, match=flag):
            read_language(path)
    found = scores_of(read_language(path, **options))
    for name, value in {"nmi": 1, **right}.items():
        assert found[name] == pytest.approx(value, abs=5e-4), name


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "log.csv").write_text(text, "utf-8")
        return read_language(tmp_path / "log.csv", **options)

    return read


@pytest.mark.parametrize("name", sorted(path.name for path in CASES.iterdir()))
def test_each_case_gives_its_values_or_names_the_flag_that_does(name):
    check(CASES / name, *RIGHT[name])
    assert sum(case[0] == name for case in RESPELLED) >= 2


@pytest.mark.parametrize("case", RESPELLED, ids=lambda case: case[0])
def test_other_spellings_of_each_kind(tmp_path, case):
    name, replacements, *reading = case
    text = (CASES / name).read_text("utf-8")
    for old, new in replacements.items():
        assert old in text
        text = text.replace(old, new)
    (tmp_path / name).write_text(text, "utf-8")
    check(tmp_path / name, *(reading or RIGHT[name][:2]), RIGHT[name][2])


def cells_of(name):
    if name.endswith(".jsonl"):  # as a data frame writes it to CSV
        text = pd.read_json(CASES / name, lines=True, dtype=False).to_csv(index=False)
    else:
        text = (CASES / name).read_text("utf-8").replace("\ufeff", "")
    return list(csv.reader(io.StringIO(text), delimiter=";" if name.endswith(".txt") else ","))


@pytest.mark.parametrize("name", RIGHT)
def test_saved_again_by_a_spreadsheet(tmp_path, name):
    def typed(cell):
        with contextlib.suppress(ValueError):
            return cell if cell == "nan" else float(cell)
        return cell

    rows = cells_of(name)
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(list(map(typed, row)))
    book.save(tmp_path / "log.xlsx")
    check(tmp_path / "log.xlsx", *RIGHT[name])
    with (tmp_path / "log.csv").open("w", encoding="utf-8-sig", newline="") as file:
        for row in rows:
            cells = [cell.replace(".", ",") if typed(cell) != cell else cell for cell in row]
            csv.writer(file, delimiter=";").writerow(cells)
    check(tmp_path / "log.csv", *RIGHT[name])


@pytest.mark.parametrize(
    "text",
    [
        "a,b,message\n0,0,1 2\n0,1,1 3\n1,0,2\n2,1,\n",
        "a,b,message\nred,box,ba\nred,star,ku\nblue,box,ni\ngreen,_,\n",
        "a,message\nred,ba\nred,ku\nblue,ni\ngreen,\n",
    ],
)
def test_a_last_row_with_an_empty_message_is_silence(read, text):
    language = read(text)
    assert len(language.concepts) == 4
    assert not language.messages[-1].any()
    assert "--missing ''" in language.summary[-1]
    assert len(read(text, missing="").concepts) == 3


@pytest.mark.parametrize("note", ["Total,,", "Source: our lab,,", "Pilot,,", "Total,3,3"])
def test_a_note_under_the_table_is_refused(read, note):
    with pytest.raises(InputError, match=r"line 5.*note under the table"):
        read(f"a,b,message\nred,box,ba\nred,star,ku\nblue,box,ni\n{note}\n")


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("a,message\n[1 2],1\n[1 2 3],2\n", {}, "line 3.*3 values, and the first row 2"),
        ("a,message\n[1 ... 2],1\n", {}, "line 2.*shortened"),
        ("a,message\n1,[1 ... 2]\n", {}, "line 2.*shortened"),
        ("a,message\n1,[[1 2] [3 4]]\n", {}, "line 2.*one flat list"),
        ('a,message\n1,"[[1, 2], [3, 4]]"\n', {}, "line 2.*one flat list"),
        ("a,message\n1,[1 2\n", {}, "line 2.*one flat list"),
        ("a,message\n1,1 nan 2\n", {}, "line 2.*follows a position that is empty"),
        ("a,message\n1,ba\n2,NA\n", {}, "line 3.*--missing 'NA'"),
        ("a,message\n1,NA\n", {}, "no row has a message"),
        ("a,m1,m2\n1,1,2\n", {"message": "m1"}, "'m2' may be another position"),
        ("a,m1,m2\n1,1 3,2\n", {"message": ["m1", "m2"]}, "each cell must hold one symbol"),
        ("a,message,message_length\n1,1,1\n", {}, "--attributes a"),
        ("a,Remarks,b,message\n" + "1,ok,,1\n2,,,1\n" * 3, {}, "'Remarks', 'b' may be bookkeeping"),
        ("a,epoch,message\n1,1,1\n", {}, "'epoch', also add --by"),
        ("a,b,r,message\n1,1,1 0 1,1\n", {"relevance": "r"}, "each of the 2 attributes"),
        ("a,b,r,message\n1,1,0 2,1\n", {"relevance": "r"}, "line 2.*not '2'"),
        ("a,b,r,message\n1,1,0 0,1\n1,1,0 1,1\n", {"relevance": "r"}, "--relevant-if 0"),
        ("a,message\nred,1\n", {"split_column": "a"}, "no separator"),
        ("a,g,message\n1,x,1\n", {"where": {"g": "y"}}, "no row has 'y'.*which has 'x'"),
        ("a,g,message\n1,x,1\n1,,1\n", {"by": "g"}, "line 3.*belongs to no language"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(read, text, options, cause):
    with pytest.raises(InputError, match=cause):
        read(text, **options)


def test_words_that_only_look_special_stay_as_they_are(read):
    text = "colour_id,is_round,message\nlight blue,1,[BOS] nan (\ndark red,0,nan\nNone,0,[EOS]\n"
    language = read(text)
    assert sorted(language.values[0].values()) == ["None", "dark red", "light blue"]
    assert sorted(language.symbols.values()) == ["(", "[BOS]", "[EOS]", "nan"]
    assert read("a,message\n1,ba\n2,NA\n", missing=[]).symbols == {1: "NA", 2: "ba"}
    assert read("a,message\n1,1\nNone,2\n", irrelevant=[]).concepts.min() == 0
    assert read("a,message\nred box,1\nblue star,2\n", attributes="a").attributes == ("a",)


def test_entries_of_a_vector_and_columns_of_a_mask_are_chosen_by_name(read):
    text = "x,r1,r2,message\n[4 5 6],yes,no,1\n[7 8 9],yes,yes,2\n"
    language = read(text, attributes=["x_1", "x_3"], relevance=["r1", "r2"])
    assert language.concepts.tolist() == [[4, -1], [7, 9]]


def test_the_summary_says_what_was_read(read):
    text = "day,note,a,b,message\n1,,x,_,\n1,,x,_,[1 2]\n2,,y,3,[2]\n1,,y,4,[3]\n"
    with pytest.warns(UserWarning, match="1 row without a message"):
        language = read(text, attributes=["a", "b"], where={"day": 1.0})
    assert language.summary == (
        "Read 2 rounds. The meaning is a (2 values), b (1 value, irrelevant in 1 round). "
        "The message is in message. Not used: note.",
        "Left out: 1 row that --where does not select, and 1 row without a message "
        "(the first is line 2).",
        "Line 3 is read as a = x, b = _, with the symbols ['1', '2'].",
    )
    assert "'(cm)' is read as a value" in read("x,message\n(cm),1\n1,2\n").summary[-1]
    assert "one-hot" in read("x,message\n1 0 0 1,1\n0 1 0 1,2\n").summary[-1]


def test_groups_are_in_order_and_equal_to_each_alone(read):
    rng = np.random.default_rng(0)
    rows = product(["10", "2.0", "2", "0.5"], "xy", "uvw")
    text = "epoch,a,b,message\n" + "".join(
        f"{epoch},{a},{b},{' '.join(rng.choice(list('pqrstuvw'), 2))}\n" for epoch, a, b in rows
    )
    groups = read(text, by="epoch").groups
    assert {name: len(part.concepts) for name, part in groups.items()} == {
        "0.5": 6,
        "2": 12,
        "10": 6,
    }
    assert list(groups) == ["0.5", "2", "10"]
    for name, part in groups.items():
        assert scores_of(part) == scores_of(read(text, where={"epoch": name}))
    assert len(read(text, where={"epoch": [0.5, 10]}).concepts) == 12


@pytest.mark.parametrize(
    "table",
    [
        {"a": [0, 1, 1], "b": [1, None, 0], "message": [[1, 2], [3], None]},
        {"x": np.array([[0, 1], [1, np.nan]]), "message": np.array([[1, 2], [3, 0]])},
        {"x": [{"a": 0, "b": 1}, {"b": None, "a": 1}], "message": [(np.int64(1), 2), "3"]},
        pd.DataFrame({"a": [0, 1, 1], "b": [1, None, 0], "message": ["1 2", "3", None]}),
        pd.DataFrame({"a": [0, 1], "b": pd.array([1, None]), "message": [np.array([1, 2]), [3]]}),
    ],
)
def test_data_frames_and_mappings(table):
    language = read_language(table)
    assert language.concepts.tolist() == [[0, 1], [1, -1]]
    assert language.messages.tolist() == [[1, 2], [3, 0]]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ([[1, 2]], "not list"),
        ({}, "--message|'message'|no rows"),
        ({"a": [1, 2], "message": [1]}, "'message' has 1 rows"),
        ({"a": 1, "message": [1]}, "'a' must be a list"),
        ({"a": [1, 0.5], "message": [1, 2]}, "row 2, column 'a'"),
    ],
)
def test_bad_tables_in_memory(table, cause):
    with pytest.raises(InputError, match=cause):
        read_language(table)


PIECES = [
    *"[](){}'\",;:|_-*. \t\n\\\0\u00e9\u0663\u2212",
    *("0", "1", "2", "-1", "1.", "1e3", "1e999", "9" * 40, "nan", "NA", "None", "null", "true"),
    *("tensor(", "array(", "np.int64(", ", dtype=int", "...", "[1, 2]", "[0 1]", '{"a": 1}', "ba"),
]


@pytest.mark.parametrize("seed", range(4))
def test_no_cell_gives_a_traceback(tmp_path, seed):
    rng, was_read = random.Random(seed), 0
    choices = [{}, {"characters": True}, {"fixed_length": True}, {"relevance": "b"}, {"by": "b"}]
    choices += [{"message": ["b", "message"]}, {"split_column": "a"}, {"where": {"b": 1}}]
    for _ in range(400):
        rows = [dict.fromkeys(["a", "b", "message"], rng.choice(["1", "[1, 0]"])) for _ in range(3)]
        for row in rows[rng.randrange(3) :]:
            row[rng.choice(list(row))] = "".join(rng.choices(PIECES, k=rng.randrange(6)))
        (tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, rows)))
        lines = ["a;b;message", *(";".join(row.values()) for row in rows)]
        (tmp_path / "log.csv").write_text("\n".join(lines), "utf-8")
        for name in ("log.jsonl", "log.csv"):
            with contextlib.suppress(InputError):
                language = read_language(tmp_path / name, **rng.choice(choices))
                assert len(language.concepts) == len(language.messages) > 0
                was_read += 1
    assert was_read > 50


def test_a_stray_full_stop_is_pointed_out():
    def summary(first):
        log = {"colour": [first, "red", "blue", "blue"], "message": ["1", "1", "2", "2"]}
        return read_language(log).summary

    assert summary("red.")[3:] == ("'red.' and 'red' are read as two values of colour.",)
    assert summary("etc.")[3:] == ()
