"""How often each object occurs, as a user gives it: in a table's column, or as numbers."""

import hashlib
import re
import reprlib
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hrg_env.errors import InputError
from hrg_env.inputs.table_reader import Line, key

LAWS = ("zipf", "uniform")
"""The frequencies that have a name. Any other name is that of a column."""

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_LIKE_A_FREQUENCY = re.compile(
    r"(?<![a-z])(freq(uency|uencies|s)?|counts?|weights?|prob(ability|abilities)?|prior"
    r"|occurrences)(?![a-z])"
)


@dataclass(frozen=True, eq=False, repr=False)
class Frequencies:
    """Checked `numbers` [R], one for each row, and the name of their `column` if they had one."""

    numbers: NDArray[np.float64]
    column: str | None = None

    @cached_property
    def digest(self) -> str:
        content = ascii(self.column).encode() + self.numbers.astype("<f8").tobytes()
        return hashlib.sha256(content).hexdigest()[:16]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Frequencies) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        return f"<{len(self.numbers):,} frequencies, {self.digest[:8]}>"


def column_name(frequencies: object) -> str | None:
    """The column that a setting `frequencies` names, if it names one."""
    return frequencies if isinstance(frequencies, str) and frequencies not in LAWS else None


def listed_frequencies(source: Any, count: int) -> Frequencies:
    """Check a list or an array that is to have a number for each of `count` objects."""
    cells = np.asarray(source.numbers if isinstance(source, Frequencies) else source, object)
    if cells.ndim != 1:
        raise InputError(
            "frequencies must be 'zipf', 'uniform', the name of a table's column, or a flat list "
            f"with a number for each object, not {reprlib.repr(source)}."
        )
    if len(cells) != count:
        fault = "has no frequency" if len(cells) < count else "belongs to no object"
        raise InputError(
            f"frequencies has {len(cells):,} numbers for {count:,} objects, so row "
            f"{min(len(cells), count):,}, counted from 0, {fault}."
        )
    try:
        return Frequencies(_checked(cells.tolist(), range(count), ", counted from 0,"))
    except InputError as error:
        raise InputError(f"frequencies: {error}") from None


def split_off(
    column: str, names: list[str], lines: list[Line]
) -> tuple[str, list[str], list[Line], dict[int, float]]:
    """Take the `column` of frequencies out of a table.

    Returns the column's own spelling, the other names and cells, and each row's frequency.
    """
    places = [i for i, name in enumerate(names) if key(name) == key(column)]
    if len(places) != 1:
        near = get_close_matches(column, [*names, *LAWS], 1)
        hint = f"Did you mean {near[0]!r}?" if near and not places else ""
        raise InputError(
            f"it has {len(places) or 'no'} column{'s' * bool(places)} {column!r} to take the "
            f"frequencies from, among {reprlib.repr(names)}. {hint}".rstrip()
        )
    (place,), numbers = places, [number for number, _ in lines]
    if len(names) == 1:
        raise InputError(f"it needs a column besides {column!r}, which tells the objects apart.")
    texts = [cells[place] for _, cells in lines]
    found = _checked([float(t) if _NUMBER.fullmatch(t) else t for t in texts], numbers, "")
    rest = [(number, cells[:place] + cells[place + 1 :]) for number, cells in lines]
    others = names[:place] + names[place + 1 :]
    return names[place], others, rest, dict(zip(numbers, found, strict=True))


def hint_at_frequencies(names: Sequence[str], lines: Sequence[Line]) -> None:
    """Warn of each column of numbers whose name suggests that they are frequencies."""
    for place, name in enumerate(names):
        if not _LIKE_A_FREQUENCY.search(key(name)):
            continue
        if 2 * sum(bool(_NUMBER.match(cells[place])) for _, cells in lines) > len(lines):
            warnings.warn(
                f"The column {name!r} is not read as how often each object occurs. If it says "
                f"that, add --frequencies {name!r} (frequencies={name!r}).",
                stacklevel=2,
            )


def _checked(cells: Sequence[Any], rows: Sequence[int], counted: str) -> NDArray[np.float64]:
    """The `cells` of these `rows` as numbers, if each is a frequency and not all are 0."""
    for row, cell in zip(rows, cells, strict=True):
        if isinstance(cell, Real) and not cell < 0 and cell <= 1e300:
            continue
        if cell is None or (isinstance(cell, str) and not cell):
            raise InputError(f"row {row}{counted} has no frequency: give it one, which may be 0.")
        shown = f"{cell:g}" if isinstance(cell, float) else reprlib.repr(cell)
        raise InputError(
            f"row {row}{counted} has the frequency {shown}, and needs a plain number of 0 or more."
        )
    if cells and not any(cells):
        raise InputError(f"every row from {rows[0]} to {rows[-1]} has the frequency 0.")
    return np.array(cells, np.float64) + 0.0  # without -0.0
