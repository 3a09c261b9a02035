"""Reading a table as people save it: CSV, TSV, JSONL or a workbook. Every cell stays text."""

import csv
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import NamedTuple

from hrg_env.errors import InputError
from hrg_env.inputs.workbooks import WORKBOOKS, filled_sheets, numbered_rows

Line = tuple[int, list[str]]  # a row's line number, from 1, and its cells

MAX_BYTES = 500 * 10**6
_JSON_LINES = (".jsonl", ".ndjson", ".json")
_FIRST_LINES = 100  # the header is among them
_SAMPLE = 10_000  # rows that show which values a column has
_DELIMITERS = "\t;|,"  # commas come last, as they also stand inside cells


class LeftOutWarning(UserWarning):
    """Some of a table's rows or columns were left out."""


class Table(NamedTuple):
    """The columns' `names`, and `rows` that each have one cell for each name.

    A column without a name has the name "". The rows are read as they are asked for, once, so
    going through them can raise `InputError` too. By then, `skipped` has the lines of the title, of
    the header's repeats, and of a header that repeats the names that the user gave.
    """

    names: list[str]
    rows: Iterator[Line]
    skipped: Sequence[int] = ()


def key(name: str) -> str:
    """A column's name in the form in which names are compared."""
    return name.strip().casefold()


def is_json_lines(path: Path) -> bool:
    """Whether each row of the file names its own columns."""
    return path.suffix.lower() in _JSON_LINES


def read_table(
    path: Path,
    *,
    encoding: str = "utf-8-sig",
    sheet: str | None = None,
    names: Sequence[str] | None = None,
    known_column: str | None = None,
    null: str = "",
    has_flags: bool = True,
) -> Table:
    """Read a file's table, without its title, empty rows and repeats of the header.

    Errors name the line but not the file, and start in lower case, to follow `f"{path}: "`.

    Args:
        sheet: which sheet of a workbook to read, if several are filled.
        names: the columns' names, for a file that has no header. If the first row has these very
            names, it is the header.
        known_column: a name that the header should have. If no line has it, or none is given,
            the header is the first line that is about as wide as the table.
        null: the text for JSON's `null`. Lists and other JSON values are given as JSON text.
        has_flags: whether the user can give `--encoding` and `--sheet`, so that errors may say so.
    """
    suffix = path.suffix.lower()
    if not path.is_file():
        raise InputError("there is no such file.")
    if (size := path.stat().st_size) > MAX_BYTES:
        raise InputError(f"it has {size / 1e6:,.0f} MB, and the limit is {MAX_BYTES // 10**6} MB.")
    if suffix == ".numbers":
        raise InputError("it is a Numbers document: export it as CSV or as a workbook.")
    if sheet is not None and suffix not in WORKBOOKS:
        raise InputError("it is not a workbook, so it has no sheet to choose.")
    if is_json_lines(path):
        if names is not None:
            raise InputError("JSON objects name their own columns, so they take no other names.")
        rows = _json_rows(_text_lines(path, encoding, has_flags), null)
        _, header = next(rows, (0, []))
        return Table(header, rows)

    if suffix in WORKBOOKS:
        rows = _workbook_rows(path, sheet, known_column, has_flags)
    else:
        rows = _delimited_rows(_text_lines(path, encoding, has_flags), names, known_column)
    first = list(islice(rows, _SAMPLE))
    if names is None:
        title = _title_length([cells for _, cells in first[:_FIRST_LINES]], known_column)
        skipped = [line for line, cells in first[:title] if _filled(cells)]
        header, first = first[title][1] if first else [], first[title + 1 :]
    else:
        header, skipped = list(names), []
        first = [(line, cells) for line, cells in first if _filled(cells)]
        if first and list(map(key, first[0][1])) == list(map(key, header)):
            line, _ = first.pop(0)
            skipped.append(line)  # it may be data, as `a,b` is in a table of letters
    body = _without_headers(_body(chain(first, rows), header), header, first, skipped)
    return Table([name.strip() for name in header], body, skipped)


def _text_lines(path: Path, encoding: str, has_flags: bool) -> Iterator[str]:
    try:
        with path.open(encoding=encoding, newline="") as file:
            for line in file:
                yield line.removeprefix("\ufeff")  # each of several joined files may have a BOM
    except UnicodeError:
        flag = ", or name its encoding with --encoding" if has_flags else ""
        raise InputError(
            f"it is not {encoding.removesuffix('-sig')} text: save it as UTF-8{flag}."
        ) from None
    except LookupError:
        raise InputError(f"there is no text encoding {encoding!r}.") from None


def _delimited_rows(
    lines: Iterator[str], names: Sequence[str] | None, known_column: str | None
) -> Iterator[Line]:
    first = list(islice(lines, _FIRST_LINES))
    delimiter = _delimiter(first, names, known_column)
    reader = csv.reader(chain(first, lines), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if reader.line_num > line and not all(map(_is_one_line_or_array, cells)):
                raise InputError(f"line {line} has a quotation mark that the line does not close.")
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line} cannot be read: {error}.") from None


def _is_one_line_or_array(cell: str) -> bool:
    """NumPy and torch print a long array on several lines."""
    is_array = cell.count("[") == cell.count("]") == 1 and cell.endswith(("]", ")"))
    return is_array or not ("\n" in cell or "\r" in cell)


def _delimiter(lines: list[str], names: Sequence[str] | None, known_column: str | None) -> str:
    """The one that shows the known column, or else cuts most lines into equally many cells."""
    cut = {mark: [_cut(line, mark) for line in lines] for mark in _DELIMITERS}
    for number in range(len(lines)):
        for mark in _DELIMITERS:
            if _is_header(cut[mark][number], known_column):
                return mark

    def regular_lines(mark: str) -> tuple[int, int]:
        """How many are as wide as the names, and how many have the commonest width."""
        widths = Counter(len(cells) for cells in cut[mark] if len(cells) > 1)
        return widths[len(names or ())], max(widths.values(), default=0)

    best = max(_DELIMITERS, key=regular_lines)
    return " " if not any(regular_lines(best)) and _is_cut_by_spaces(lines, names) else best


def _is_cut_by_spaces(lines: list[str], names: Sequence[str] | None) -> bool:
    """Whether spaces separate columns, and not the words of one column, as in `polar bear`.

    They do if most lines have equally many words, and in most places some word recurs.
    """
    rows = [cells for line in lines if (cells := _cut(line.strip(), " "))]
    if not rows or len(rows[0]) < 2:
        return False
    if names is not None:
        return len(names) > 1
    width, _ = Counter(map(len, rows)).most_common(1)[0]
    regular = [cells for cells in rows if len(cells) == width]
    recurring = sum(len(set(words)) < len(words) for words in zip(*regular, strict=True))
    return width > 1 and len(regular) >= 0.75 * len(rows) and recurring > width / 2


def _cut(line: str, delimiter: str) -> list[str]:
    start = line[: csv.field_size_limit()]
    return next(csv.reader([start], delimiter=delimiter, skipinitialspace=True), [])


def _is_header(cells: list[str], known_column: str | None) -> bool:
    return known_column is not None and key(known_column) in map(key, cells) and _filled(cells) > 1


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _title_length(rows: list[list[str]], known_column: str | None) -> int:
    """How many of the first rows stand above the header."""
    for number, cells in enumerate(rows):
        if _is_header(cells, known_column):
            return number
    width = max(map(_filled, rows), default=0)
    for number, (cells, below) in enumerate(pairwise([*rows, []])):
        reaches_the_right = _filled(cells[width - 1 :]) > 0
        if reaches_the_right or (_filled(cells) > width / 2 and _filled(below) > 0):
            return number
    return 0


def _body(rows: Iterable[Line], header: list[str]) -> Iterator[Line]:
    """The rows that hold something, each as wide as the header."""
    width = len(header)
    named = max((number for number, name in enumerate(header, 1) if key(name)), default=width)
    for line, cells in rows:
        if not "".join(cells).strip():
            continue
        if len(cells) != width:
            if len(cells) < named or "".join(cells[width:]).strip():
                raise InputError(
                    f"line {line} has {len(cells)} cells, but the table has {named} columns."
                )
            cells = (cells + [""] * width)[:width]
        yield line, cells


def _without_headers(
    rows: Iterable[Line], header: list[str], sample: list[Line], skipped: list[int]
) -> Iterator[Line]:
    """The rows but for the header's repeats in joined files, whose lines are added to `skipped`.

    A row such as `0,1` under the header `0,1` stays, if the `sample` of rows has those values too.
    """
    keys = [key(name) for name in header]
    names, last = set(keys), max((i for i, name in enumerate(keys) if name), default=0)

    def has_the_names(cells: list[str]) -> bool:
        return len(cells) > last and key(cells[last]) in names and set(map(key, cells)) == names

    @cache
    def values(column: int) -> set[str]:
        others = (cells for _, cells in sample if len(cells) > column and not has_the_names(cells))
        return {key(cells[column]) for cells in others}

    for line, cells in rows:
        if has_the_names(cells):
            strange = [cell for i, cell in enumerate(map(key, cells)) if cell not in values(i)]
            if strange and list(map(key, cells)) == keys:
                skipped.append(line)
                continue
            if not all(map(str.isdecimal, strange)):
                raise InputError(
                    f"line {line} is a second header, in another order: order the columns alike. "
                    "If the file has no header at all, name its columns with --columns."
                )
        yield line, cells


def _workbook_rows(
    path: Path, sheet: str | None, known_column: str | None, has_flags: bool
) -> Iterator[Line]:
    sheets = filled_sheets(path)
    if not sheets:
        return
    chosen = [name for name in sheets if sheet is None or key(name) == key(sheet)]
    if len(chosen) > 1:  # a sheet of notes lacks the known column
        starts = {name: sheets[name].to_python(nrows=_FIRST_LINES) for name in chosen}
        chosen = [
            name
            for name, start in starts.items()
            if any(_is_header(list(map(str, values)), known_column) for values in start)
        ]
    if len(chosen) != 1:
        advice = "choose among its sheets with --sheet" if has_flags else "keep one of its sheets"
        raise InputError(f"{advice}: {', '.join(map(repr, sheets))}.")
    yield from numbered_rows(sheets[chosen[0]], path)


def _json_rows(lines: Iterable[str], null: str) -> Iterator[Line]:
    """The first object's keys, then each object's cells."""
    keys: list[str] = []
    names: list[str] = []
    for line, text in enumerate(lines, 1):
        if not text.strip():
            continue
        try:
            record = json.loads(text)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise InputError(f"line {line} is not a JSON object; JSONL has one on each line.")
        if names and list(record) == names:  # as nearly always, so nothing is to be matched
            yield line, [_json_text(value, null) for value in record.values()]
            continue
        cells = {key(name): _json_text(value, null) for name, value in record.items()}
        if len(cells) < len(record):
            raise InputError(f"line {line} has the same key twice.")
        if not keys:
            keys, names = list(cells), list(record)
            yield line, [name.strip() for name in record]
        if odd := cells.keys() ^ keys:
            raise InputError(
                f"line {line} and the first line differ in the key {min(odd)!r}; write null where "
                "a value is absent."
            )
        yield line, [cells[name] for name in keys]


def _json_text(value: object, null: str) -> str:
    if value is None:
        return null
    kinds = set(map(type, value)) if isinstance(value, list) else None
    is_plain = type(value) in (str, int) or kinds == {int}
    return str(value) if is_plain else json.dumps(value)  # `str` is several times faster
