"""Signs that a table's header, or a row, a column or a value, is not what it is taken for."""

import re
import warnings
from collections import Counter
from collections.abc import Collection, Sequence

from hrg_env.errors import InputError
from hrg_env.inputs.table_reader import key

Columns = Sequence[Sequence[str]]  # the cells of each column

TOTALS = ("total", "sum", "mean", "average")
_NAME_HEADERS = {"name", "id"}
_FEWEST_NAMES = 10  # in fewer rows, an attribute may well have no value twice
_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?")
# What typing, an export of fixed width, a terminal's colours, HTML or Markdown leave around a word.
_STRAY = re.compile(r"[.,;\0]+$|\x1b\[[\d;]*m|</?\w+>|\*\*|`")
_UNIT = re.compile(r"\([^\d()]+\)|\[[^\d\[\]]+\]")


def name_columns(names: Sequence[str], columns: Columns) -> list[int]:
    """The columns that tell which object a row is, and not what it is like. Never all of them."""
    for namesakes in (True, False):
        found = [i for i, name in enumerate(names) if _holds_names(name, columns[i], namesakes)]
        if len(found) < len(names):
            return found
    return []


def _holds_names(header: str, cells: Sequence[str], namesakes: bool) -> bool:
    """With `namesakes`, a few objects may share a name."""
    different = len(set(cells)) / len(cells)
    if key(header) in _NAME_HEADERS or (different == 1 and not header):
        return True
    sounds_so = _NAME_HEADERS & set(re.split(r"[\W_]", key(header)))  # as "animal name" does
    least = 1 if not namesakes else 0.75 if sounds_so else 0.9
    return len(cells) >= _FEWEST_NAMES and different >= least


def check_header(names: Sequence[str], columns: Columns, naming: Sequence[str]) -> None:
    """Refuse a header that seems to be the first object, as its names are its columns' values.

    Args:
        naming: the headers of the other columns, which name the objects.
    """
    if {"", *_NAME_HEADERS} & set(map(key, naming)):  # no object is called so
        return
    values = [name for name, cells in zip(names, columns, strict=True) if name and name in cells]
    if list(names) == list(map(str, range(len(names)))):  # as pandas numbers the columns
        if len(values) == len(names) and tuple(names) not in zip(*columns, strict=True):
            warnings.warn(
                f"The first row, {','.join(names)}, is read as the header. If it is an object, "
                "name the columns with --columns.",
                stacklevel=2,
            )
    elif len(values) > len(names) / 2:
        raise InputError(
            f"it seems to have no header, as its first row has values such as {values[0]!r}: name "
            "all its columns with --columns. If that row is the header, give --columns its very "
            "names."
        )


def odd_rows(columns: Columns) -> list[int]:
    """The first and the last row, where they look like units, totals or a second header.

    Such a row has a cell like `(cm)` or `Total`, or hardly a value that another row has, in
    columns whose values otherwise recur.
    """
    counted = [(cells, Counter(cells)) for cells in columns]
    recurring = [sum(n == 1 for n in counts.values()) < len(cells) / 3 for cells, counts in counted]
    found = []
    for row in sorted({0, len(columns[0]) - 1}):
        alone = [counts[cells[row]] == 1 for cells, counts in counted]
        is_marked = any(
            _is_mark(cells[row]) and sum(map(_is_mark, counts)) <= 2 < len(cells)
            for (cells, counts), is_alone in zip(counted, alone, strict=True)
            if is_alone
        )
        strange = sum(a and r for a, r in zip(alone, recurring, strict=True))
        if is_marked or strange >= max(2, 0.75 * sum(recurring)):
            found.append(row)
    return found


def odd_values(attribute: str, values: Collection[str]) -> list[str]:
    """Sentences on a lone word among an attribute's numbers, and on a word with stray marks."""
    found = []
    words = [value for value in values if not _NUMBER.fullmatch(value)]
    if len(words) == 1 < len(values) and words != ["unknown"]:
        found.append(f"{words[0]!r} is read as a value of {attribute}, among numbers.")
    for word in words:
        if (plain := _STRAY.sub("", word)) != word and plain in values:
            return [*found, f"{word!r} and {plain!r} are read as two values of {attribute}."]
    return found


def _is_mark(cell: str) -> bool:
    return key(cell).rstrip(":") in TOTALS or bool(_UNIT.fullmatch(cell.strip()))
