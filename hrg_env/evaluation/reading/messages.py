"""The messages of a table: each cell cut into symbols, and the rows in which none was logged."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from itertools import chain

from hrg_env.evaluation.reading.cells import NO_VALUE, NULL, listed, number
from hrg_env.evaluation.reading.columns import Column, joined

NOT_LOGGED = (NULL,)  # the cell of a row without a message; a silent message is ()

_DECIMAL_COMMAS = re.compile(r"\d,\d+\s+\d+,\d")
_PIECE_OF_AN_ARRAY = re.compile(r"(tensor|array)\(.*|\[+[-.\d]+|[-.\d]+\]+\)?|\[.*, .*\]", re.I)


def split_messages(
    columns: Sequence[Column], characters: bool, missing: Sequence[str] | None
) -> Column:
    """A column whose cells are tuples of symbols, from one column or one for each position.

    Args:
        missing: the cells that mean that no message was logged. Unless given, the usual ones do
            where they cannot be words.
    """
    lists: dict[str, tuple[str, ...]] = {}
    if len(columns) > 1:
        column = joined([_one_symbol_each(position) for position in columns])
        texts, split = [_whole_cell(cell) for cell in column.cells], column.cells
    else:
        column = columns[0]
        texts = [cell.strip() for cell in column.cells]
        lists = {text: items for text in texts if (items := listed(text)) is not None}
        split = [_symbols(column, c, lists.get(c.strip()), characters) for c in column.cells]
    absent = {NULL, *(_usual_missing(column, texts, split, lists) if missing is None else missing)}
    split = [
        NOT_LOGGED if text in absent else said for text, said in zip(texts, split, strict=True)
    ]

    symbols = set(chain.from_iterable(split))
    padding = {NULL, ""} if len(columns) > 1 else {NULL}
    if _are_numbers(symbols):
        padding.update(NO_VALUE)
    if symbols & padding:
        pairs = zip(column.cells, split, strict=True)
        split = [_without_padding(column, cell, said, padding) for cell, said in pairs]
    for symbol in sorted(filter(_PIECE_OF_AN_ARRAY.fullmatch, symbols))[:1]:
        cell = column.cells[[symbol in said for said in split].index(True)]
        raise column.refuse(cell, f"{symbol!r} is no symbol: write each message as one flat list.")
    return column.with_cells(split)


def _symbols(
    column: Column, cell: str, items: tuple[str, ...] | None, characters: bool
) -> tuple[str, ...]:
    """The cell's symbols. `items` are those of the list that it holds, if it holds one."""
    if items is not None:
        if "..." in items and '"..."' not in cell and "'...'" not in cell:
            raise column.refuse(cell, "the array was shortened to ... when it was printed.")
        if not characters or cell.lstrip().startswith(("[", "tensor", "array")):
            return items
    if characters:
        return tuple(unicodedata.normalize("NFC", cell.strip()))
    if "," in cell and _DECIMAL_COMMAS.search(cell):
        raise column.refuse(cell, "its commas may be decimal: write the symbols as integers.")
    return tuple(cell.replace(",", " ").split())


def _one_symbol_each(position: Column) -> Column:
    symbols = []
    for cell in position.cells:
        items = listed(cell) or cell.split() or [""]
        if len(items) > 1:
            cause = "with --message given several times, each cell must hold one symbol."
            raise position.refuse(cell, cause)
        symbols.append(items[0])
    return position.with_cells(symbols)


def _whole_cell(positions: tuple[str, ...]) -> str:
    """One text for a row's positions, which is a single word if all of them say it."""
    return positions[0] if len(set(positions)) == 1 else " ".join(positions)


def _usual_missing(
    column: Column, texts: list[str], split: list[tuple[str, ...]], lists: Collection[str]
) -> list[str]:
    """The cells that stand for no message here. One that may also be a word is refused."""
    marks = {*NO_VALUE, "", NULL}
    others = [(text, said) for text, said in zip(texts, split, strict=True) if text not in marks]
    symbols = set(chain.from_iterable(said for _, said in others))
    plain = [text for text, _ in others if text not in lists]
    if others and not plain:
        return list(marks)  # silence would have been written as []
    if _are_numbers(symbols):
        return list(NO_VALUE)
    doubtful = [text for text in texts if text in NO_VALUE and text not in symbols]
    if len(plain) < len(others) / 2:
        doubtful += plain  # such as "timeout" among lists
    for text in doubtful[:1]:
        raise column.refuse(
            column.cells[texts.index(text)],
            f"{text!r} may be a message, or mean that none was logged: say --missing "
            f"{text!r} to leave such rows out, or --missing alone to keep them.",
        )
    return []


def _are_numbers(symbols: set[str]) -> bool:
    return all(number(symbol) is not None for symbol in symbols.difference(NO_VALUE, (NULL, "")))


def _without_padding(
    column: Column, cell: str, said: tuple[str, ...], padding: set[str]
) -> tuple[str, ...]:
    if said == NOT_LOGGED:
        return said
    symbols = tuple(symbol for symbol in said if symbol not in padding)
    if symbols != said[: len(symbols)]:
        raise column.refuse(cell, "a symbol follows a position that is empty.")
    return symbols
