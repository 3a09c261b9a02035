"""A user's table of objects: one row for each object, and one column for each attribute."""

import hashlib
import json
import re
import unicodedata
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hrg_env.errors import InputError
from hrg_env.inputs.frequencies import Frequencies, hint_at_frequencies, split_off
from hrg_env.inputs.table_checks import check_header, name_columns, odd_rows, odd_values
from hrg_env.inputs.table_reader import LeftOutWarning, Line, Table, is_json_lines, key, read_table

MAX_OBJECTS = 5_000  # different ones: drawing a round looks at each
_MAX_ROWS = 1_000_000
_MOST_LISTED = 12  # more attributes than these are grouped by their number of values
# What people, R, pandas and spreadsheets (as in #DIV/0!) leave in a cell that has no value.
_NO_VALUE = re.compile(r"|_|\?|NA|(?i:nan|n/a|<na>|null|#n/a|#[a-z/0]+[!?])")


@dataclass(frozen=True, eq=False, repr=False)
class ObjectTable:
    """A table that has been read and checked. Two are equal if their contents are.

    Attributes:
        attributes: the columns' names.
        values: for each attribute, its words in sorted order.
        rows: [R, n] each row's values, as indices into those words.
        left_out: sentences on what the source had besides. A stored table no longer knows.
        names: for each column that names the objects, its names, each with its index in `rows`.
            They serve people only, so the same table under other names is the same world.
        frequencies: a number for each row, if a column was read as those.
    """

    attributes: tuple[str, ...]
    values: tuple[tuple[str, ...], ...]
    rows: NDArray[np.int16]
    left_out: tuple[str, ...] | None = None
    names: Mapping[str, Sequence[tuple[str, int]]] = field(default_factory=dict)
    frequencies: Frequencies | None = None

    @cached_property
    def objects(self) -> NDArray[np.int16]:
        """[M, n] the different rows, in sorted order."""
        return np.unique(self.rows, axis=0)

    @cached_property
    def digest(self) -> str:
        words = json.dumps([self.attributes, self.values]).encode()
        words += self.frequencies.digest.encode() if self.frequencies else b""
        return hashlib.sha256(words + self.rows.astype("<i2").tobytes()).hexdigest()[:16]

    def summary(self) -> str:
        """How the table was read, in one line that lets a reader notice a mistake."""
        counts = dict(zip(self.attributes, map(len, self.values), strict=True))
        if len(counts) <= _MOST_LISTED:
            parts = [f"{name} ({count:,} values)" for name, count in counts.items()]
        else:
            parts = []
            for count in sorted(set(counts.values())):
                names = [name for name in counts if counts[name] == count]
                parts.append(f"{len(names):,} with {count:,} values ({_some(names)})")
        noun = "attribute" if len(counts) == 1 else "attributes"
        read = (
            f"Read {len(self.objects):,} objects with {len(counts):,} {noun}: {', '.join(parts)}."
        )
        if self.frequencies:
            read += f" The column {self.frequencies.column!r} holds their frequencies."
        rest = () if self.left_out is None else self.left_out or ("Nothing was left out.",)
        return " ".join([read, *rest])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ObjectTable) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        return f"<table of {len(self.objects):,} objects, {self.digest[:8]}>"


def object_table(
    source: Any,
    columns: Sequence[str] | None = None,
    *,
    keep_repeats: bool,
    frequencies: str | None = None,
) -> ObjectTable:
    """Read a file, a data frame or a mapping of columns.

    Args:
        columns: the names of all columns, for a file that has no header.
        keep_repeats: equal rows stay: each is another picture, say, of the same object.
        frequencies: the column that says how often each row occurs. It is no attribute.
    """
    if isinstance(source, ObjectTable):
        named = [name for name in map(str.strip, columns or ()) if name in source.attributes]
        if columns is not None and tuple(named) != source.attributes:
            raise InputError(
                f"The table is already read, with the attributes {_some(source.attributes)}: to "
                "name its columns anew, give its file again in objects."
            )
        held = source.frequencies.column if source.frequencies else None
        if frequencies is not None and (held is None or key(held) != key(frequencies)):
            raise InputError(
                f"The table is already read, without {frequencies!r} as its frequencies: give its "
                "file again in objects."
            )
        return source
    is_file = isinstance(source, str | PathLike)
    if not is_file and not hasattr(source, "items"):
        raise InputError(
            f"objects must be a file or a dict of columns, not {type(source).__name__}."
        )
    if not is_file and columns is not None:
        raise InputError("columns is for a file: a data frame or a dict names its own columns.")
    try:
        if is_file:
            cells = read_table(Path(source), names=columns, has_flags=False)
        else:
            cells = _from_columns(source)
        may_lack_header = is_file and columns is None and not is_json_lines(Path(source))
        return _read(cells, frequencies, keep_repeats=keep_repeats, may_lack_header=may_lack_header)
    except InputError as error:
        raise InputError(f"{source if is_file else 'objects'}: {error}") from None


def _read(
    source: Table, frequencies: str | None, *, keep_repeats: bool, may_lack_header: bool
) -> ObjectTable:
    lines = []
    for number, cells in source.rows:
        lines.append((number, list(map(_tidied, cells))))
        if len(lines) > _MAX_ROWS:
            raise InputError(f"it has more rows than the limit of {_MAX_ROWS:,}.")
    names, counts = source.names, dict[int, float]()
    if frequencies is None:
        hint_at_frequencies(names, lines)
    else:
        column, names, lines, counts = split_off(frequencies, names, lines)
    # Repeats go twice: a repeat would hide a column of names, and names would hide a repeat.
    repeats: list[tuple[int, int]] = []
    whole = lines if keep_repeats else _without_repeats(lines, repeats)
    names, named_lines, naming = _attribute_columns(names, whole)
    if may_lack_header and named_lines:
        check_header(names, _columns(named_lines), list(naming))
    lines = named_lines if keep_repeats else _without_repeats(named_lines, repeats)
    table = _checked(names, lines)
    if counts:
        for number, earlier in repeats:
            counts[earlier] += counts[number]
        numbers = np.array([counts[number] for number, _ in lines])
        table = replace(table, frequencies=Frequencies(numbers, column))
    row_of = {tuple(cells): row for row, (_, cells) in enumerate(lines)}
    rows_named = [row_of[tuple(cells)] for _, cells in named_lines]
    object_names = {
        header: tuple((name, row) for name, row in zip(cells, rows_named, strict=True) if name)
        for header, cells in naming.items()
    }

    _warn_of_doubts(whole, table)
    left_out = [f"The column {name!r} names the objects, so it is left out." for name in naming]
    if repeats:
        number, earlier = min(repeats)
        left_out.append(
            f"Row {number} repeats the values of row {earlier}, so the two count as one object "
            f"(rows left out: {len(repeats):,})." + " Their frequencies add up." * bool(counts)
        )
    for sentence in left_out:
        warnings.warn(sentence, LeftOutWarning, stacklevel=2)
    if source.skipped:
        rows = _some([f"row {number}" for number in source.skipped])
        left_out.append(f"Left out as a title or a header: {rows}.")
    return replace(table, left_out=tuple(left_out), names=object_names)


def _warn_of_doubts(lines: list[Line], table: ObjectTable) -> None:
    """Warn of what was read as an object or a value, and may be none."""
    for row in odd_rows(_columns(lines)):
        number, cells = lines[row]
        warnings.warn(
            f"Row {number} ({_some(list(map(repr, cells)))}) is read as an object, but is unlike "
            "the others. If it holds units, totals or the columns' names, remove it.",
            stacklevel=2,
        )
    for attribute, words in zip(table.attributes, table.values, strict=True):
        for sentence in odd_values(attribute, words):
            warnings.warn(sentence, stacklevel=2)
    words = table.values[0]
    if len(lines[0][1]) == 1 and sum(" " in word for word in words) >= 0.75 * len(words):
        warnings.warn(
            f"Each row, such as {lines[-1][1][0]!r}, is read as one value. If it is several, put "
            "commas between the columns.",
            stacklevel=2,
        )


def _some(items: Sequence[str]) -> str:
    """`a, b, c, ..., z`."""
    return ", ".join(items if len(items) <= 6 else [*items[:3], "...", items[-1]])


def _columns(lines: list[Line]) -> list[tuple[str, ...]]:
    return list(zip(*(cells for _, cells in lines), strict=True))


def _from_columns(source: Any) -> Table:
    columns = {}
    for name, column in source.items():
        if np.ndim(column) != 1:
            raise InputError(f"the column {name!r} must be a list of values.")
        columns[str(name)] = ["" if value is None else str(value) for value in column]
    if len({len(column) for column in columns.values()}) > 1:
        raise InputError("its columns differ in length.")
    return Table(list(columns), enumerate(map(list, zip(*columns.values(), strict=True)), 1))


def _tidied(cell: str) -> str:
    """Without the differences that nobody can see: in spaces, and in how an accent is encoded."""
    return unicodedata.normalize("NFC", " ".join(cell.split()))


def _without_repeats(lines: list[Line], repeats: list[tuple[int, int]]) -> list[Line]:
    """The different rows. Each other's number is added to `repeats`, with that of its first."""
    first: dict[tuple[str, ...], int] = {}
    for number, cells in lines:
        if (earlier := first.setdefault(tuple(cells), number)) < number:
            repeats.append((number, earlier))
    return [(number, list(cells)) for cells, number in first.items()]


def _attribute_columns(
    names: list[str], lines: list[Line]
) -> tuple[list[str], list[Line], dict[str, tuple[str, ...]]]:
    """The header and rows of the attributes, and the cells of the columns that name the objects."""
    if len(lines) < 2:
        return names, lines, {}
    columns = _columns(lines)
    filled = [i for i, name in enumerate(names) if name or any(columns[i])]
    found = name_columns([names[i] for i in filled], [columns[i] for i in filled])
    naming = [filled[i] for i in found]
    kept = [i for i in filled if i not in naming]
    rows = [(row, [cells[i] for i in kept]) for row, cells in lines]
    return [names[i] for i in kept], rows, {names[i]: columns[i] for i in naming}


def _checked(names: list[str], lines: list[Line]) -> ObjectTable:
    if len(lines) < 2:
        raise InputError("it needs a header, and under it at least two different rows.")
    if len(set(map(key, names))) < len(names) or "" in names:
        raise InputError(
            f"each column needs a name of its own, in a header of one row, and they are {names}."
        )

    numbers = [number for number, _ in lines]
    columns = _columns(lines)
    values = tuple(_words(name, cells, numbers) for name, cells in zip(names, columns, strict=True))
    indices = [{word: index for index, word in enumerate(words)} for words in values]
    coded = [[index[cell] for cell in cells] for index, cells in zip(indices, columns, strict=True)]
    table = ObjectTable(tuple(names), values, np.array(coded, np.int16).T.copy())
    if len(table.objects) > MAX_OBJECTS:
        raise InputError(
            f"it has {len(table.objects):,} different objects, and the limit is {MAX_OBJECTS:,}."
        )
    return table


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
                f"row {number} has no value for {name!r}{only}: give it one, such as 'unknown', "
                "or remove the row if it is no object."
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
    """A key that two spellings of one value share, such as `Sea` and `sea.`, or 4 and 4.0."""
    return re.sub(r"\.0*$", "", key(unicodedata.normalize("NFKC", word)))


def _place(word: str) -> str:
    """A key to sort words by. Numbers come in numerical order, so 2 stands before 10."""
    return word.zfill(20) if word.isdigit() else key(word)
