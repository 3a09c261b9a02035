"""A file, a data frame or a mapping as named columns, which hold each distinct cell once."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count, islice
from typing import Any, Self

import numpy as np

from hrg_env.core.rounds import Bools, Ints
from hrg_env.errors import InputError
from hrg_env.evaluation.language.arrays import check_size
from hrg_env.evaluation.language.counting import renumber, representatives, row_ids
from hrg_env.evaluation.reading.cells import NULL
from hrg_env.inputs.table_reader import Line, Table, key

Cell = str | tuple[str, ...]  # a tuple is a cell that has been split

_CHUNK = 500  # short-lived rows keep the garbage collector from walking old ones


@dataclass(frozen=True, eq=False)
class Column:
    """The distinct `cells`, each row's `index` in them, and its line.

    Attributes:
        unit: what errors call a row: "line" in a file, "row" in a data frame.
    """

    name: str
    cells: list[Any]
    index: Ints
    lines: Ints
    unit: str = "line"

    def refuse(self, cell: Cell, cause: str) -> InputError:
        """The error for a cell, naming the first line that has it."""
        line = self.lines[np.argmax(self.index == self.cells.index(cell))]
        return InputError(f"{self.unit} {line}, column {self.name!r}: {cause}")

    def select(self, rows: Ints | Bools) -> Self:
        """The column with only these rows, and the cells that they have."""
        kept, index = renumber(self.index[rows])
        cells = [self.cells[number] for number in kept.tolist()]
        return replace(self, cells=cells, index=index, lines=self.lines[rows])

    def with_cells(self, cells: Iterable[Cell], name: str | None = None) -> Self:
        """The column with a new cell in the place of each. Cells that are now equal become one."""
        numbers = defaultdict[Cell, int](count().__next__)
        index = np.array([numbers[cell] for cell in cells], np.int32)[self.index]
        return replace(self, name=name or self.name, cells=list(numbers), index=index)

    def rows_with(self, cells: Iterable[Cell]) -> Bools:
        """[N] True for the rows that have one of these cells."""
        wanted = set(cells)
        return np.array([cell in wanted for cell in self.cells])[self.index]


def named(columns: Sequence[Column], name: str) -> Column:
    """The one column of this name."""
    found = [column for column in columns if key(column.name) == key(name)]
    if len(found) != 1:
        names = ", ".join(repr(column.name) for column in columns)
        raise InputError(f"{len(found) or 'no'} columns are named {name!r} among {names}.")
    return found[0]


def combinations_of(columns: Sequence[Column]) -> Ints:
    """[N] a number for each distinct combination of the columns' cells."""
    return row_ids(np.stack([column.index for column in columns], axis=1))


def joined(columns: Sequence[Column]) -> Column:
    """One column whose cells are tuples of these columns' cells."""
    index = combinations_of(columns)
    examples = representatives(index)
    parts = [[column.cells[i] for i in column.index[examples].tolist()] for column in columns]
    name = ", ".join(column.name for column in columns)
    return replace(columns[0], name=name, cells=list(zip(*parts, strict=True)), index=index)


def columns_of(table: Table, unit: str = "line") -> list[Column]:
    """Read all rows of the table."""
    numbers = [defaultdict[str, int](count().__next__) for _ in table.names]
    lines, blocks, rows = [], [], 0
    while chunk := list(islice(table.rows, _CHUNK)):
        check_size("table's cells", rows := rows + len(chunk), len(table.names))
        found, cells = zip(*chunk, strict=True)
        columns = zip(numbers, zip(*cells, strict=True), strict=True)
        blocks.append(np.array([list(map(n.__getitem__, c)) for n, c in columns], np.int32))
        lines.append(np.array(found))
    if not rows:
        raise InputError("it has no rows of concepts and messages.")
    at, indices = np.concatenate(lines), np.concatenate(blocks, axis=1)
    return [
        Column(name, list(cells), index, at, unit)
        for name, cells, index in zip(table.names, numbers, indices, strict=True)
    ]


def table_in_memory(source: Any) -> Table:
    """A data frame or a mapping of columns, as a file would hold it. Rows count from 1."""
    if not isinstance(source, Mapping) and not hasattr(source, "columns"):
        raise InputError(
            f"it must be a path, a data frame or a mapping of columns, not {type(source).__name__}."
        )
    names = list(source if isinstance(source, Mapping) else source.columns)
    if len(set(names)) < len(names):
        raise InputError("two columns have the same name.")
    columns = [source[name] for name in names]
    for name, column in zip(names, columns, strict=True):
        if isinstance(column, str | Mapping) or not hasattr(column, "__len__"):
            raise InputError(f"column {name!r} must be a list or an array, with an entry per row.")
        if len(column) != len(columns[0]):
            raise InputError(
                f"column {name!r} has {len(column):,} rows, and {names[0]!r} {len(columns[0]):,}."
            )

    def rows() -> Iterator[Line]:
        for number, values in enumerate(zip(*map(_plain, columns), strict=True), 1):
            yield number, [_text(value) for value in values]

    return Table([str(name).strip() for name in names], rows())


def _plain(value: Any) -> Any:
    """Arrays, tensors and their entries as lists and numbers."""
    return value.tolist() if hasattr(value, "tolist") else value


def _text(value: Any) -> str:
    value = _plain(value)
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, default=_json_item)
    is_nan = isinstance(value, float) and math.isnan(value)
    return NULL if value is None or is_nan or type(value).__name__ == "NAType" else str(value)


def _json_item(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)
