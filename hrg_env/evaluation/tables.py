"""Reading a CSV, TSV or JSONL file into named columns of cells, which keep their lines."""

import csv
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, count, islice
from pathlib import Path
from typing import Any

import numpy as np

from hrg_env.errors import InputError
from hrg_env.evaluation.arrays import check_size
from hrg_env.game.rounds import Ints

Cell = str | tuple[str, ...]  # a tuple is a message that was a JSON list
Record = tuple[int, list[Any]]  # a line's number and its cells

MAX_BYTES = 500 * 10**6
_TITLE_LINES = 100
_CHUNK = 500  # short-lived records keep the garbage collector from walking old ones


@dataclass(frozen=True)
class Column:
    """The distinct `cells` in order of appearance, each row's `index` in them, and its line."""

    name: str
    cells: list[Any]
    index: Ints
    lines: Ints

    def refuse(self, cell: Cell, cause: str) -> InputError:
        """The error for a cell, naming the first line that has it."""
        line = self.lines[np.argmax(self.index == self.cells.index(cell))]
        return InputError(f"line {line}, column {self.name!r}: {cause}")


def key(name: str) -> str:
    """What column names are compared by."""
    return name.strip().casefold()


def read_columns(path: Path, message: str, encoding: str) -> list[Column]:
    """All columns of a file whose header names the column `message`."""
    if (size := path.stat().st_size) > MAX_BYTES:
        raise InputError(f"it has {size / 1e6:,.0f} MB, and the limit is {MAX_BYTES // 10**6} MB.")
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise InputError("it is a workbook: save its sheet as CSV.")
    parse = _json_records if path.suffix.lower() in (".jsonl", ".ndjson", ".json") else _csv_records
    try:
        with path.open(encoding=encoding, newline="") as file:
            return _collect(parse(file, message))
    except UnicodeError:
        raise InputError(
            f"it is not {encoding.removesuffix('-sig')} text: save it as UTF-8, or name its "
            "encoding with --encoding."
        ) from None
    except LookupError:
        raise InputError(f"there is no text encoding {encoding!r}.") from None


def _collect(records: Iterator[Record]) -> list[Column]:
    _, names = next(records, (0, []))
    numbers = [defaultdict[Cell, int](count().__next__) for _ in names]
    lines, blocks, rows = [], [], 0
    while chunk := list(islice(records, _CHUNK)):
        check_size("file's cells", rows := rows + len(chunk), len(names))
        found, cells = zip(*chunk, strict=True)
        columns = zip(numbers, zip(*cells, strict=True), strict=True)
        blocks.append(np.array([list(map(n.__getitem__, c)) for n, c in columns], np.int32))
        lines.append(np.array(found))
    if not rows:
        raise InputError("it has no rows of concepts and messages.")
    at, indices = np.concatenate(lines), np.concatenate(blocks, axis=1)
    return [
        Column(name.strip(), list(cells), index, at)
        for name, cells, index in zip(names, numbers, indices, strict=True)
    ]


def _csv_records(file: Iterable[str], message: str) -> Iterator[Record]:
    """The header, then the rows. What stands above the header is a title."""
    lines = iter(file)
    title, header, delimiter = _find_header(lines, message)
    reader = csv.reader(chain([header], lines), delimiter=delimiter, skipinitialspace=True)
    names = next(reader)
    yield title + 1, names
    keys, width = [key(name) for name in names], len(names)
    least, at = max(i for i, name in enumerate(keys, 1) if name), keys.index(key(message))
    line = title + 1
    try:
        for cells in reader:
            line += 1
            if title + reader.line_num != line:
                raise InputError(f"line {line} has a quotation mark that the line does not close.")
            if not "".join(cells).strip():
                continue
            if len(cells) != width:
                if len(cells) < least or "".join(cells[width:]).strip():
                    raise InputError(
                        f"line {line} has {len(cells)} cells, but the header on line {title + 1} "
                        f"has {least}."
                    )
                cells = (cells + [""] * width)[:width]
            if key(cells[at]) == keys[at]:
                if list(map(key, cells)) == keys:  # files that were joined repeat their header
                    continue
                if set(map(key, cells)) == set(keys):
                    raise InputError(f"line {line} is a second header, in another order.")
            yield line, cells
    except csv.Error as error:
        raise InputError(f"line {line + 1} cannot be read: {error}.") from None


def _find_header(lines: Iterator[str], message: str) -> tuple[int, str, str]:
    """The number of lines above the header, the header and its delimiter."""
    for title, line in enumerate(islice(lines, _TITLE_LINES)):
        for delimiter in ",\t;|":
            start = line[: csv.field_size_limit()]
            names = next(csv.reader([start], delimiter=delimiter, skipinitialspace=True), [])
            if key(message) in map(key, names) and sum(bool(key(name)) for name in names) > 1:
                return title, line, delimiter
    raise InputError(
        f"no line is a header with attributes and a column {message!r}: add one, or name the "
        "column of the messages with --message."
    )


def _json_records(file: Iterable[str], message: str) -> Iterator[Record]:
    """The first object's keys, then each object's cells. A list of values is several columns."""
    decoder = json.JSONDecoder(parse_int=str, parse_float=str)
    names: list[str] = []
    for line, text in enumerate(file, 1):
        if not text.strip():
            continue
        try:
            record = decoder.decode(text)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise InputError(f"line {line} is not a JSON object; JSONL has one on each line.")
        fields = list(_fields(line, record, key(message)))
        cells = {key(name): cell for name, cell in fields}
        if len(cells) < len(fields):
            raise InputError(f"line {line} has the same key twice.")
        if not names:
            names = list(cells)
            yield line, [name for name, _ in fields]
        if odd := cells.keys() ^ names:
            raise InputError(
                f"line {line} and the first line differ in the key {min(odd)!r}; write null for "
                "an irrelevant attribute."
            )
        yield line, [cells[name] for name in names]


def _fields(line: int, record: dict[str, Any], message: str) -> Iterator[tuple[str, Cell]]:
    for name, value in record.items():
        if key(name) == message and isinstance(value, list):
            if not all(isinstance(symbol, str) for symbol in value):
                raise InputError(f"line {line} has a symbol that is neither a number nor a word.")
            yield name, tuple(value)
        elif isinstance(value, list):
            yield from ((f"{name}_{i}", _text(line, item)) for i, item in enumerate(value, 1))
        else:
            yield name, _text(line, value)


def _text(line: int, value: object) -> str:
    if isinstance(value, float):  # numbers were kept as text, so this is NaN or Infinity
        raise InputError(f"line {line} has {value}: write null for an irrelevant attribute.")
    return value if isinstance(value, str) else "" if value is None else json.dumps(value)
