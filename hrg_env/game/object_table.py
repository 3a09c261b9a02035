"""A user's table of objects: one row for each object, and one column for each attribute."""

import hashlib
import json
import re
import unicodedata
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hrg_env.errors import InputError
from hrg_env.tables import Line, key, read_table

MAX_OBJECTS = 5_000  # different ones: drawing a round looks at each
_MAX_ROWS = 1_000_000
_NAME_HEADERS = ("name", "id")
_FEWEST_NAMES = 10  # in fewer rows, an attribute may well have no value twice
# What people, R, pandas and spreadsheets (as in #DIV/0!) leave in a cell that has no value.
_NO_VALUE = re.compile(r"|_|\?|NA|(?i:nan|n/a|<na>|null|#n/a|#[a-z/0]+[!?])")


@dataclass(frozen=True, eq=False, repr=False)
class ObjectTable:
    """A table that has been read and checked. Two are equal if their contents are.

    Attributes:
        attributes: the columns' names.
        values: for each attribute, its words in sorted order.
        rows: [R, n] each row's values, as indices into those words.
    """

    attributes: tuple[str, ...]
    values: tuple[tuple[str, ...], ...]
    rows: NDArray[np.int16]

    @cached_property
    def objects(self) -> NDArray[np.int16]:
        """[M, n] the different rows, in sorted order."""
        return np.unique(self.rows, axis=0)

    @cached_property
    def digest(self) -> str:
        words = json.dumps([self.attributes, self.values]).encode()
        return hashlib.sha256(words + self.rows.astype("<i2").tobytes()).hexdigest()[:16]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ObjectTable) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        return f"<table of {len(self.objects):,} objects, {self.digest[:8]}>"


def object_table(source: Any, *, keep_repeats: bool) -> ObjectTable:
    """Read a file, a data frame or a mapping of columns.

    With `keep_repeats`, equal rows stay: each is another picture, say, of the same object.
    """
    if isinstance(source, ObjectTable):
        return source
    is_file = isinstance(source, str | PathLike)
    if not is_file and not hasattr(source, "items"):
        raise InputError(
            f"objects must be a file or a dict of columns, not {type(source).__name__}."
        )
    try:
        names, rows = read_table(Path(source)) if is_file else _from_columns(source)
        lines = []
        for number, cells in rows:
            lines.append((number, list(map(_tidied, cells))))
            if len(lines) > _MAX_ROWS:
                raise InputError(f"it has more rows than the limit of {_MAX_ROWS:,}.")
        if keep_repeats:
            return _checked(*_attribute_columns(names, lines))
        # Twice: a repeat would hide a column of names, and names would hide a repeat.
        names, lines = _attribute_columns(names, _without_repeats(lines))
        return _checked(names, _without_repeats(lines))
    except InputError as error:
        # The reader's advice names flags that only `hrg analyze` has.
        cause = str(error).replace(", or name its encoding with --encoding", "")
        cause = cause.replace("choose among its sheets with --sheet", "keep one of its sheets")
        raise InputError(f"{source if is_file else 'objects'}: {cause}") from None


def _from_columns(source: Any) -> tuple[list[str], list[Line]]:
    columns = {}
    for name, column in source.items():
        if np.ndim(column) != 1:
            raise InputError(f"the column {name!r} must be a list of values.")
        columns[str(name)] = ["" if value is None else str(value) for value in column]
    if len({len(column) for column in columns.values()}) > 1:
        raise InputError("its columns differ in length.")
    return list(columns), list(enumerate(map(list, zip(*columns.values(), strict=True)), 1))


def _tidied(cell: str) -> str:
    """Without the differences that nobody can see: in spaces, and in how an accent is encoded."""
    return unicodedata.normalize("NFC", " ".join(cell.split()))


def _without_repeats(lines: list[Line]) -> list[Line]:
    first: dict[tuple[str, ...], int] = {}
    repeats = []
    for number, cells in lines:
        if (earlier := first.setdefault(tuple(cells), number)) < number:
            repeats.append((number, earlier))
    if repeats:
        number, earlier = repeats[0]
        warnings.warn(
            f"Row {number} repeats the values of row {earlier}, so the two count as one object "
            f"(rows left out: {len(repeats):,}).",
            stacklevel=2,
        )
    return [(number, list(cells)) for cells, number in first.items()]


def _attribute_columns(names: list[str], lines: list[Line]) -> tuple[list[str], list[Line]]:
    """The table without its empty columns, and without those that name the objects."""
    if len(lines) < 2:
        return names, lines
    columns = list(zip(*(cells for _, cells in lines), strict=True))
    filled = [i for i, name in enumerate(names) if name or any(columns[i])]
    kept = [i for i in filled if not _holds_names(names[i], columns[i])] or filled
    for i in filled:
        if i not in kept:
            warnings.warn(
                f"The column {names[i]!r} names the objects, so it is no attribute.", stacklevel=2
            )
    return [names[i] for i in kept], [(row, [cells[i] for i in kept]) for row, cells in lines]


def _checked(names: list[str], lines: list[Line]) -> ObjectTable:
    if len(lines) < 2:
        raise InputError("it needs a header, and under it at least two different rows.")
    if len(set(map(key, names))) < len(names) or "" in names:
        raise InputError(f"each column needs a name of its own, and they are {names}.")

    numbers = [number for number, _ in lines]
    columns = list(zip(*(cells for _, cells in lines), strict=True))
    values = tuple(_words(name, cells, numbers) for name, cells in zip(names, columns, strict=True))
    indices = [{word: index for index, word in enumerate(words)} for words in values]
    coded = [[index[cell] for cell in cells] for index, cells in zip(indices, columns, strict=True)]
    table = ObjectTable(tuple(names), values, np.array(coded, np.int16).T.copy())
    if len(table.objects) > MAX_OBJECTS:
        raise InputError(
            f"it has {len(table.objects):,} different objects, and the limit is {MAX_OBJECTS:,}."
        )
    return table


def _holds_names(header: str, cells: Sequence[str]) -> bool:
    """Whether a column tells which object a row is, and not what it is like."""
    if key(header) in _NAME_HEADERS:
        return True
    all_differ = len(set(cells)) == len(cells)
    return all_differ and (len(cells) >= _FEWEST_NAMES or not header)


def _words(name: str, cells: Sequence[str], numbers: Sequence[int]) -> tuple[str, ...]:
    """A column's different words, if each cell has one and they can tell objects apart."""
    spellings: dict[str, str] = {}
    checked: set[str] = set()
    for number, cell in zip(numbers, cells, strict=True):
        if cell in checked:
            continue
        checked.add(cell)
        if _NO_VALUE.fullmatch(cell):
            only = f", only {cell!r}" if cell else ""
            raise InputError(
                f"row {number} has no value for {name!r}{only}: give it one, such as 'unknown'."
            )
        if (first := spellings.setdefault(_plainly(cell), cell)) != cell:
            raise InputError(
                f"row {number} has {cell!r} for {name!r}, and an earlier one {first!r}: spell "
                "them alike."
            )
    if len(spellings) == 1:
        raise InputError(
            f"every row from row {numbers[0]} on has {cells[0]!r} for {name!r}, so that concept "
            "has no possible distractor: remove the column."
        )
    if len(spellings) > MAX_OBJECTS:
        raise InputError(
            f"{name!r} has {len(spellings):,} values, and the limit is {MAX_OBJECTS:,}."
        )
    return tuple(sorted(spellings.values(), key=_place))


def _plainly(word: str) -> str:
    """What two spellings of one value have in common, such as `Sea` and `sea.`, or 4 and 4.0."""
    return re.sub(r"\.0*$", "", key(unicodedata.normalize("NFKC", word)))


def _place(word: str) -> str:
    """What words are sorted by. Numbers come in their own order, so that 2 stands before 10."""
    return word.zfill(20) if word.isdigit() else key(word)
