"""Columns that hold several attributes in each cell, and masks of the relevant attributes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hrg_env.core.rounds import Bools
from hrg_env.errors import InputError
from hrg_env.evaluation.language.arrays import check_size
from hrg_env.evaluation.reading.cells import NO_VALUE, NULL, fields, listed, number
from hrg_env.evaluation.reading.columns import Column

Parts = list[Sequence[str]]  # for each of a column's cells

_SEPARATORS = (",", None, ";", "|", "/", "_", "-")  # None is any space
_BLANKS = ("", "_", "*", NULL, *NO_VALUE)
_TRUTHS = {"true": 1, "yes": 1, "false": 0, "no": 0}


def unpacked(column: Column, insist: bool = False) -> list[Column]:
    """A column for each entry of the cells' vectors, or else the column itself.

    Args:
        insist: also cut text that could be one value, such as `red box` or `1,5`.
    """
    if any(fields(cell) for cell in column.cells):
        return _by_key(column)
    lists = [listed(cell) for cell in column.cells]
    if any(items is not None and len(items) > 1 for items in lists):
        parts: Parts = [items or () for items in lists]
    elif _holds_numbers(column):
        parts = [_items(cell) for cell in column.cells]
    elif insist and _cut(column):
        parts = _cut(column)
    elif any(lists):  # each cell is one value, such as tensor(1)
        pairs = zip(lists, column.cells, strict=True)
        name = f"{column.name}_1" if column.cells[0].startswith("[") else column.name
        return [column.with_cells([items[0] if items else cell for items, cell in pairs], name)]
    else:
        return [column]
    width = len(parts[column.index[0]])
    for cell, items in zip(column.cells, parts, strict=True):
        if len(items) != width or not items:
            cause = f"it has {len(items)} values, and the first row {width}: give each row a "
            raise column.refuse(cell, cause + "vector of the same length.")
        if "..." in items:
            raise column.refuse(cell, "the array was shortened to ... when it was printed.")
    check_size("concepts", len(column.index), width)
    entries = enumerate(zip(*parts, strict=True), 1)
    return [column.with_cells(cells, f"{column.name}_{i}") for i, cells in entries]


def may_be_vectors(column: Column) -> bool:
    """Whether one separator cuts all cells alike, into at least two parts that vary."""
    return sum(len(set(entry)) > 1 for entry in zip(*_cut(column), strict=True)) > 1


def is_mask(column: Column) -> bool:
    """Whether all cells are true or false, or 1 or 0."""
    return all(_truth(cell) is not None for cell in column.cells)


def masked(
    attributes: Sequence[Column], masks: Sequence[Column], relevant_if: int | None
) -> list[Column]:
    """The attributes, with NULL where the `masks` say that they are irrelevant."""
    entries = [entry for mask in masks for entry in _mask_entries(mask, len(masks) == 1)]
    if len(entries) != len(attributes):
        raise InputError(
            f"--relevance needs a 1 or 0 for each of the {len(attributes)} attributes "
            f"({', '.join(column.name for column in attributes)}), but has {len(entries)}."
        )
    marked = np.stack([_truths(entry) for entry in entries], axis=1)
    if relevant_if is None and not marked.any(axis=1).all() and not marked.all(axis=1).any():
        raise InputError(
            "some rows would have no relevant attribute and none all, so 0 may mark the relevant "
            "ones: say --relevant-if 0, or --relevant-if 1."
        )
    relevant = ~marked if relevant_if == 0 else marked
    hidden = []
    for column, shown in zip(attributes, relevant.T, strict=True):
        index = np.where(shown, column.index, len(column.cells))
        column = replace(column, cells=[*column.cells, NULL], index=index)
        hidden.append(column.with_cells(column.cells).select(np.arange(len(index))))
    return hidden


def _by_key(column: Column) -> list[Column]:
    found = [fields(cell) or {} for cell in column.cells]
    names = next(filter(None, found)).keys()
    for cell, values in zip(column.cells, found, strict=True):
        if values.keys() != names:
            raise column.refuse(cell, f"it must have the keys {', '.join(names)}, as others do.")
    check_size("concepts", len(column.index), len(names))
    return [column.with_cells([values[name] for values in found], name) for name in names]


def _holds_numbers(column: Column) -> bool:
    """Whether the cells are rows of numbers. `1,5` is not, as it could be one number."""
    several = False
    for cell in column.cells:
        items = _items(cell)
        if any(number(item) is None and item not in _BLANKS for item in items):
            return False
        several = several or (len(items) > 1 and number(cell) is None)
    return several


def _items(cell: str) -> list[str]:
    """The cell's items. Where spaces separate them, a comma inside one is decimal."""
    items = [item.rstrip(",") for item in cell.split()]
    return items[0].split(",") if len(items) == 1 else items


def _cut(column: Column) -> Parts:
    """The cells, cut at the first separator that gives all of them equally many parts."""
    for separator in _SEPARATORS:
        width = len(column.cells[0].split(separator))
        if width > 1 and all(len(cell.split(separator)) == width for cell in column.cells):
            return [[part.strip() for part in cell.split(separator)] for cell in column.cells]
    return []


def _mask_entries(mask: Column, alone: bool) -> list[Column]:
    if alone and all(set(cell.strip()) <= {"0", "1"} for cell in mask.cells):  # such as 101
        mask = mask.with_cells(" ".join(cell.strip()) for cell in mask.cells)
    return unpacked(mask, insist=alone)


def _truths(entry: Column) -> Bools:
    for cell in entry.cells:
        if _truth(cell) is None:
            raise entry.refuse(cell, f"relevance is 1 or 0, or true or false, not {cell!r}.")
    return entry.rows_with(cell for cell in entry.cells if _truth(cell))


def _truth(cell: str) -> bool | None:
    value = _TRUTHS.get(cell.strip().casefold(), number(cell))
    return bool(value) if value in (0, 1) else None
