"""A table as a log of rounds: which rows count, and which columns are meaning and message."""

import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, Self

import numpy as np

from hrg_env.core.rounds import Bools, Ints
from hrg_env.errors import InputError
from hrg_env.evaluation.reading import extra_columns
from hrg_env.evaluation.reading.cells import NULL, listed, number
from hrg_env.evaluation.reading.columns import Column, named
from hrg_env.evaluation.reading.masks import masked, may_be_vectors, unpacked
from hrg_env.evaluation.reading.messages import NOT_LOGGED, split_messages
from hrg_env.inputs.table_reader import key

MAX_GROUPS = 10_000


@dataclass(frozen=True)
class Layout:
    """The user's description of the table. `read_language` explains the fields."""

    attributes: Sequence[str] | None
    message: Sequence[str]
    relevance: Sequence[str]
    relevant_if: int | None
    split_columns: Sequence[str]
    characters: bool
    missing: Sequence[str] | None
    where: Mapping[str, Any]
    by: str | None


@dataclass(frozen=True)
class Log:
    """The rounds that count.

    Attributes:
        attributes: a column for each attribute, with vectors unpacked and masks applied.
        said: the messages, as tuples of symbols.
        group: the column that tells the languages apart, if there are several.
        unused: the names of the columns that were not read.
        unselected: the number of rows that `where` left out.
        not_logged: the lines of the rows that were left out for having no message.
    """

    attributes: list[Column]
    said: Column
    group: Column | None
    unused: list[str]
    unselected: int
    not_logged: Ints

    def groups(self) -> dict[str, Self]:
        """A log for each value of `group`: numbers in their order, words as they appear."""
        assert self.group is not None
        labels = self.group.with_cells(map(_label, self.group.cells))
        if "" in labels.cells:
            raise labels.refuse("", "it is empty, so the row belongs to no language.")
        if len(labels.cells) > MAX_GROUPS:
            raise InputError(
                f"--by would give {len(labels.cells):,} languages, and the limit is {MAX_GROUPS:,}."
            )
        order = np.argsort(labels.index, kind="stable")
        parts = np.split(order, np.bincount(labels.index).cumsum()[:-1])
        rows = dict(zip(labels.cells, parts, strict=True))
        names = labels.cells
        if all(number(name) is not None for name in names):
            names = sorted(names, key=Decimal)
        return {name: self._select(rows[name]) for name in names}

    def _select(self, rows: Ints) -> Self:
        attributes = [column.select(rows) for column in self.attributes]
        said, none = self.said.select(rows), self.not_logged[:0]
        return replace(self, attributes=attributes, said=said, unselected=0, not_logged=none)


def log_of(columns: list[Column], layout: Layout) -> Log:
    """Choose the rows, then the columns."""
    total = len(columns[0].index)
    for name, wanted in layout.where.items():
        columns = _select(columns, _rows_where(named(columns, name), wanted))
    positions = [named(columns, name) for name in layout.message]
    said = split_messages(positions, layout.characters, layout.missing)
    selected, absent = len(said.index), said.rows_with([NOT_LOGGED])
    not_logged = said.lines[absent]
    if absent.all():
        raise InputError(f"no row has a message in {said.name!r}.")
    if absent.any():
        said, *columns = _select([said, *columns], ~absent)

    messages = [named(columns, name) for name in layout.message]
    masks = [named(columns, name) for name in layout.relevance]
    group = None if layout.by is None else named(columns, layout.by)
    selectors = [named(columns, name) for name in layout.where] + ([group] if group else [])
    if len({*messages, *masks}) < len(messages) + len(masks):
        raise InputError("--message and --relevance must name each column once.")
    taken = [*messages, *masks, *selectors]
    extra_columns.refuse_footer([column for column in columns if column not in messages], messages)
    for name in layout.split_columns:
        named(columns, name)
    if layout.attributes is None:
        sources = [c for c in columns if c not in taken and extra_columns.has_values(c)]
        sources = [named(columns, column.name) for column in sources]  # refuses a name's twin
        extra_columns.refuse_other_columns(sources, messages, selectors)
        attributes = [part for column in sources for part in _parts(column, layout)]
    else:
        sources, attributes = _chosen(columns, layout)
    names = [column.name for column in attributes]
    if not names or len(set(names)) < len(names) or set(sources) & {*messages, *masks}:
        raise InputError("the attributes must be one or more columns, each once, and no message.")
    _refuse_joined_values(attributes, layout)
    if masks:
        attributes = masked(attributes, masks, layout.relevant_if)
    unused = [c.name for c in columns if c.name and c not in taken and c not in sources]
    return Log(attributes, said, group, unused, total - selected, not_logged)


def as_texts(argument: Any) -> list[str]:
    """An argument that is one item or several, as a list of texts."""
    several = hasattr(argument, "__iter__") and not isinstance(argument, str)
    return [str(item).strip() for item in (argument if several else [argument])]


def _select(columns: list[Column], rows: Bools) -> list[Column]:
    return [column.select(rows) for column in columns]


def _label(cell: str) -> str:
    """A cell as `where` and `by` compare it: `3`, `3.0` and `tensor(3)` are one."""
    items = listed(cell)
    text = (items[0] if items and len(items) == 1 else cell).strip().replace(NULL, "")
    value = number(text)
    if value is None:
        return text.lower() if text.lower() in ("true", "false") else text
    return str(int(value)) if value == int(value) else f"{value:f}".rstrip("0")


def _rows_where(column: Column, wanted: Any) -> Bools:
    """[N] True where the cell is the `wanted` value, or one of several."""
    labels = column.with_cells(map(_label, column.cells))
    values = list(map(_label, as_texts(wanted)))
    if not values:
        raise InputError(f"where names no value of {column.name!r}.")
    for value in values:
        if value not in labels.cells:
            some = ", ".join(map(repr, labels.cells[:10])) + (", ..." if labels.cells[10:] else "")
            raise InputError(f"no row has {value!r} in column {column.name!r}, which has {some}.")
    return labels.rows_with(values)


def _parts(column: Column, layout: Layout) -> list[Column]:
    insist = key(column.name) in map(key, layout.split_columns)
    parts = unpacked(column, insist)
    if insist and len(parts) == 1:
        raise InputError(f"no separator cuts all cells of {column.name!r} into equally many parts.")
    return parts


def _chosen(columns: list[Column], layout: Layout) -> tuple[list[Column], list[Column]]:
    """The columns that the user named, and their attributes. `x_2` is an entry of vector `x`."""
    sources, attributes, known = [], [], {key(column.name) for column in columns}
    for name in layout.attributes or ():
        entry = re.fullmatch(r"(.+)_\d+", name)
        if key(name) not in known and entry and key(entry[1]) in known:
            sources.append(named(columns, entry[1]))
            attributes.append(named(_parts(sources[-1], layout), name))
        else:
            sources.append(named(columns, name))
            attributes += _parts(sources[-1], layout)
    return sources, attributes


def _refuse_joined_values(attributes: list[Column], layout: Layout) -> None:
    """Stop at `1,5`, and at a meaning that is nothing but cells such as `red box`."""
    for column in filter(may_be_vectors, attributes):
        cell, name = column.cells[0], shlex.quote(column.name)
        if "," in cell and number(cell) is not None:
            cause = (
                f"{cell} may be two values: if so, add --split-column {name}; a fraction is no "
                "value."
            )
            raise column.refuse(cell, cause)
        if len(attributes) == 1 and layout.attributes is None:
            raise column.refuse(
                cell,
                f"{cell!r} may be several values: if so, add --split-column {name}; if it is one, "
                f"add --attributes {name}.",
            )
