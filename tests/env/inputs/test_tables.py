"""A table as people save it, with no column that is known beforehand."""

import openpyxl
import pytest

from hrg_env import InputError
from hrg_env.inputs.table_reader import read_table

CLEAN = "name,legs,coat\ncat,4,fur\nhen,2,\n"
NAMES, CELLS = ["name", "legs", "coat"], [["cat", "4", "fur"], ["hen", "2", ""]]


def read(path, **options):
    names, rows, _ = read_table(path, **options)
    lines, cells = zip(*rows, strict=True)
    return names, list(lines), list(cells)


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        (CLEAN, [2, 3]),
        (CLEAN.replace(",", "\t"), [2, 3]),
        ("\ufeffAnimals, by legs;;\r\n" + CLEAN.replace(",", ";").replace("\n", "\r\n"), [3, 4]),
        ("Animals, 2024\n\n" + CLEAN, [4, 5]),
        (CLEAN.replace("\n", "\n,,\n"), [3, 5]),
        (CLEAN.replace("hen", '\ufeff"name",legs,coat\nhen'), [2, 4]),
    ],
)
def test_other_spellings_give_the_same_cells_and_keep_their_lines(tmp_path, text, lines):
    (file := tmp_path / "animals.csv").write_bytes(text.encode())
    assert read(file) == (NAMES, lines, CELLS)


def test_json_lines(tmp_path):
    (file := tmp_path / "animals.jsonl").write_text(
        '{"name": "cat", "legs": 4, "coat": "fur"}\n\n{"legs": 2, "name": "hen", "coat": null}\n'
    )
    assert read(file) == (NAMES, [1, 3], CELLS)


def test_a_file_without_a_header_takes_names(tmp_path):
    (file := tmp_path / "dump.txt").write_text("0,1;1,3\n1,1;2,3\n")
    assert read(file, names=["a", "b"]) == (["a", "b"], [1, 2], [["0,1", "1,3"], ["1,1", "2,3"]])


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in ([], ["Animals"], NAMES, ["cat", 4, "fur"], ["hen", 2.0, None]):
        book.active.append(row)
    notes = book.create_sheet("Notes")
    book.save(file := tmp_path / "animals.xlsx")
    assert read(file) == (NAMES, [4, 5], CELLS)
    notes.append(["counted in May"])
    book.save(file)
    with pytest.raises(InputError, match="--sheet: 'Sheet', 'Notes'"):
        read(file)
    assert read(file, sheet="sheet") == read(file, known_column="legs") == (NAMES, [4, 5], CELLS)


def test_a_cell_that_is_merged_over_rows_holds_for_each(tmp_path):
    book = openpyxl.Workbook()
    for row in ([], [None, "coat", "name"], [None, "fur", "cat"], [None, None, "dog"]):
        book.active.append(row)
    book.active.merge_cells("B3:B4")
    book.save(file := tmp_path / "animals.xlsx")
    assert read(file) == (["coat", "name"], [3, 4], [["fur", "cat"], ["fur", "dog"]])


def test_a_broken_workbook_is_named_as_one(tmp_path):
    (file := tmp_path / "animals.XLSX").write_bytes(b"PK\x03\x04\xff")
    with pytest.raises(InputError, match="cannot be read as a workbook"):
        read(file)
