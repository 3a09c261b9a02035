"""Tables and logs as real ones are stored. Each is read rightly, or its refusal's advice works."""

import csv
import re
import zipfile
from dataclasses import replace
from itertools import product
from pathlib import Path

import openpyxl
import pytest

from hrg_env import GameConfig, InputError
from hrg_env.evaluation import analyze, read_language

pytestmark = pytest.mark.filterwarnings(
    "error", "ignore::hrg_env.inputs.table_reader.LeftOutWarning"
)

DATA = Path(__file__).with_name("data")


@pytest.fixture
def file(tmp_path):
    def written(text, name="table.csv"):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return written


def world(path, **settings):
    config = GameConfig(objects=path, **settings)
    return len(config.objects.objects), config.value_counts


def lines(rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


@pytest.mark.parametrize(
    ("name", "right"),
    [
        ("spaces_with_header.txt", (12, (2, 2, 3))),
        ("numbered_header.csv", (16, (4, 4))),
        ("numbered_header_row_lost.csv", (12, (2, 2, 3))),
        ("name_repeats_once.csv", (12, (2, 2, 3))),
        ("forty_features.csv", (12, (2,) * 40)),
    ],
)
def test_tables_that_need_no_flag(name, right):
    assert world(DATA / name) == right


@pytest.mark.parametrize(
    ("name", "right"),
    [
        ("spaces_no_header.txt", (12, (2, 3, 2))),
        ("no_header.csv", (12, (3, 2, 2))),
        ("no_header_letters.csv", (6, (3, 2))),
    ],
)
def test_a_table_without_a_header_asks_for_columns(name, right):
    with pytest.raises(InputError, match=r"seems to have no header.*--columns"):
        world(DATA / name)
    assert world(DATA / name, columns=list("xyz")[: len(right[1])]) == right


def test_a_table_of_names_and_bits_without_a_header(file):
    zoo = file(lines((f"beast{i}", *bits) for i, bits in enumerate(product("10", repeat=4))))
    with pytest.raises(InputError, match="seems to have no header"):
        world(zoo)
    assert world(zoo, columns=["name", *"abcd"]) == (16, (2,) * 4)


def test_a_header_whose_names_are_values_is_confirmed_by_columns(file):
    path = file("wet,old\n" + lines(product(["wet", "dry"], ["old", "young"])))
    with pytest.raises(InputError, match="If that row is the header, give --columns its very"):
        world(path)
    assert world(path, columns=["wet", "old"]) == (4, (2, 2))
    assert world(file("name,wet\nfen,wet\ndune,dry\n")) == (2, (2,))


def test_a_first_row_that_spells_the_given_columns_is_not_left_out_silently():
    table = GameConfig(objects=DATA / "no_header_letters.csv", columns=["a", "b"]).objects
    assert table.summary().endswith("Left out as a title or a header: row 1.")


def test_a_first_row_that_may_be_a_numbered_header_or_an_object_is_pointed_out(file):
    path = file("0,1\n0,0\n1,0\n1,1\n")
    with pytest.warns(UserWarning, match="0,1, is read as the header"):
        assert world(path) == (3, (2, 2))
    assert world(path, columns=["a", "b"]) == (4, (2, 2))


def test_a_numbered_header_that_repeats_is_no_object(file):
    rows = list(product((0, 1), repeat=3))
    table = GameConfig(objects=file(lines([(0, 1, 2), *rows[:4], (0, 1, 2), *rows[4:]]))).objects
    assert table.rows.tolist() == list(map(list, rows))
    assert table.summary().endswith("a header: row 6.")


def test_a_round_that_spells_the_numbered_header_counts(file):
    log = file(lines([(0, 1, 2), *product((0, 1), (0, 1), (2, 3))]))
    assert len(read_language(log, message="2").concepts) == 8


def test_columns_that_are_lined_up_with_spaces(file):
    text = (DATA / "spaces_with_header.txt").read_text()
    padded = "".join(" {:8}{:8}{:8}\n".format(*line.split()) for line in text.splitlines())
    assert GameConfig(objects=file(padded)) == GameConfig(objects=file(text.replace(" ", ",")))
    with pytest.raises(InputError, match="line 14 has 2 cells"):
        world(file(text + "small plum\n"))


@pytest.mark.parametrize(
    "text",
    ["animal\npolar bear\nbrown bear\npolar fox\n", "the animal\nsea lion\nred fox\nred ant\n"],
)
def test_one_column_of_several_words_stays_one(file, text):
    with pytest.warns(UserWarning, match="is read as one value. If it is several, put commas"):
        assert world(file(text)) == (3, (3,))


def test_an_attribute_with_many_values_is_not_taken_for_names(file):
    rows = [(f"hue{i % 9}", i % 2) for i in range(12)]
    assert world(file(lines([("hue", "size"), *rows]))) == (12, (9, 2))
    rows = [(f"thing{i}", f"kind{i % 11}") for i in range(12)]
    assert world(file(lines([("thing", "kind"), *rows]))) == (11, (11,))


@pytest.mark.parametrize(("name", "row"), [("total_row.csv", 6), ("units_row.csv", 2)])
def test_a_row_of_totals_or_units_is_named(name, row):
    with pytest.warns(UserWarning, match="is read as") as caught:
        world(DATA / name)
    assert re.match(f"Row {row} .* is unlike the others", str(caught[0].message))


def test_a_header_under_other_names_is_named_as_an_odd_row():
    with pytest.warns(UserWarning, match=r"Row 1 \('size', 'tint', 'form'\)"):
        world(DATA / "spaces_with_header.txt", columns=["a", "b", "c"])


@pytest.mark.parametrize("units", ["(name),(cm),", "text,cm,symbols"])
def test_a_row_of_units_in_a_log_is_named(file, units):
    rounds = "r,1,ba\nr,2,bu\nb,1,na\nb,2,nu\n"
    summary = read_language(file(f"colour,size,message\n{units}\n{rounds}")).summary
    assert "Line 2 is read as a round, but is unlike the others" in " ".join(summary)
    assert len(read_language(file(f"colour,size,message\n{rounds}")).summary) == 3


@pytest.mark.parametrize(
    ("hue", "legs", "doubt"),
    [
        ("<b>red</b>", "2", "and 'red' are read as two values of hue"),
        ("**red**", "2", "and 'red' are read as two values of hue"),
        ("\x1b[31mred\x1b[0m", "2", "and 'red' are read as two values of hue"),
        ("red\0", "2", "and 'red' are read as two values of hue"),
        ("red", "about 2", "'about 2' is read as a value of legs, among numbers"),
    ],
)
def test_a_stray_value_is_pointed_out_in_tables_and_logs(hue, legs, doubt):
    table = {"hue": [hue, "red", "blue", "blue"], "legs": [legs, "4", "2", "4"]}
    with pytest.warns(UserWarning, match=doubt):
        GameConfig(objects=table)
    assert doubt in read_language(table | {"message": list("abcd")}).summary[-1]


def test_the_summary_gives_objects_attributes_and_what_was_left_out(file):
    assert GameConfig(objects=DATA / "name_repeats_once.csv").objects.summary() == (
        "Read 12 objects with 3 attributes: grip (2 values), power (2 values), weight (3 values). "
        "The column 'tool name' names the objects, so it is left out."
    )
    titled = GameConfig(objects=file("Our things\n\na,b\nx,u\ny,v\nx,u\n")).objects.summary()
    assert "Row 6 repeats the values of row 4" in titled
    assert titled.endswith("a title or a header: row 1.")


def test_the_summary_of_hundreds_of_attributes_is_short():
    columns = {f"f{i}": [0, 1, i % 2] for i in range(300)} | {"legs": [0, 2, 4]}
    assert GameConfig(objects=columns).objects.summary() == (
        "Read 3 objects with 301 attributes: 300 with 2 values (f0, f1, f2, ..., f299), "
        "1 with 3 values (legs). Nothing was left out."
    )


def test_columns_give_the_world_of_the_same_table_with_a_header(file):
    named = GameConfig(objects=DATA / "no_header.csv", columns=["tree", "age", "soil"])
    headed = GameConfig(objects=file("tree,age,soil\n" + (DATA / "no_header.csv").read_text()))
    assert (named, hash(named), repr(named)) == (headed, hash(headed), repr(headed))
    assert replace(named, noise=0.1) == replace(headed, noise=0.1)
    with pytest.raises(InputError, match="already read"):
        replace(named, columns=["a", "b", "c"])


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"columns": ["a"]}, "give that too"),
        ({"objects": {"a": [1, 2]}, "columns": ["a"]}, "columns is for a file"),
        ({"objects": DATA / "no_header.csv", "columns": "abc"}, "a list of names"),
        ({"objects": DATA / "no_header.csv", "columns": ["a", "b"]}, "line 1 has 3 cells"),
        ({"objects": DATA / "no_header.csv", "columns": ["a", "a", "b"]}, "a name of its own"),
    ],
)
def test_columns_that_cannot_apply_are_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        GameConfig(**settings)


@pytest.mark.parametrize(
    ("name", "number", "attributes"),
    [
        ("game_number.csv", "game_nr", ["a", "b", "c"]),
        ("game_number.csv", "PairID", ["a", "b", "c"]),
        ("game_number_wrong_advice.csv", "game_nr", ["object"]),
        ("game_number_wrong_advice.csv", "g", ["object"]),
    ],
)
def test_a_games_number_is_no_attribute(file, name, number, attributes):
    log = file((DATA / name).read_text().replace("game_nr", number))
    with pytest.raises(InputError, match=rf"'{number}' may.*--attributes {' '.join(attributes)}\."):
        read_language(log)
    language = read_language(log, attributes=attributes)
    assert analyze(language.concepts, language.messages).topsim == pytest.approx(1)


def test_a_zero_among_words_is_refused_with_its_own_line():
    with pytest.raises(InputError, match=r"line 6, .* remove '0', .* --fixed-length"):
        read_language(DATA / "zero_in_chat.csv")
    language = read_language(DATA / "zero_in_chat.csv", fixed_length=True)
    assert [language.symbols[s] for s in language.messages[4]] == ["crouching", "0", "arms"]


def saved(path, rows):
    """As a CSV file, or as a workbook in which the cells that start with # are errors."""
    if path.suffix == ".csv":
        with path.open("w", newline="") as text:
            csv.writer(text).writerows(rows)
    elif path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        assert any(cell.data_type == "e" for row in book.active for cell in row)
        book.save(path)
    else:  # as LibreOffice writes it
        error = ' office:string-value="" calcext:value-type="error"'
        cell = (
            '<table:table-cell office:value-type="string"{}><text:p>{}</text:p></table:table-cell>'
        )
        cells = ("".join(cell.format(error * c.startswith("#"), c) for c in row) for row in rows)
        body = "".join(f"<table:table-row>{row}</table:table-row>" for row in cells)
        with zipfile.ZipFile(path, "w") as book:
            book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
            book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
            book.writestr("content.xml", f'<table:table table:name="A">{body}</table:table>')
    return path


@pytest.mark.parametrize("suffix", [".xlsx", ".ods", ".csv"])
@pytest.mark.parametrize("error", ["#N/A", "#DIV/0!"])
def test_an_error_cell_is_neither_irrelevant_nor_silence(tmp_path, suffix, error):
    path, top = tmp_path / f"log{suffix}", [["hue", "message"], ["red", "ba"], ["blue", "ku"]]
    with pytest.raises(InputError, match=f"line 4, column 'hue': '{error}' is a spreadsheet's"):
        read_language(saved(path, [*top, [error, "ni"]]))
    assert read_language(path, irrelevant=error).concepts[:, 0].tolist() == [1, 0, -1]
    with pytest.raises(InputError, match=f"row 4 has no value for 'hue', only '{error}'"):
        GameConfig(objects=path)
    with pytest.raises(InputError, match=f"line 4, .*--missing '{error}'"):
        read_language(saved(path, [*top, ["red", error]]))
    assert len(read_language(path, missing=error).concepts) == 2
