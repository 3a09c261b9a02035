"""Languages in files: reading anyone's table, and writing an XferBench corpus."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np

from hrg_env.errors import InputError, check_choice
from hrg_env.evaluation.arrays import ABSENT, Messages, as_messages
from hrg_env.evaluation.ending import warn_of_dropped_symbols
from hrg_env.evaluation.tables import Column, key, read_columns
from hrg_env.evaluation.words import Case, encode_messages, encode_values
from hrg_env.files import write_atomically
from hrg_env.game.messages import END
from hrg_env.game.rounds import Ints


@dataclass(frozen=True, eq=False)
class Language:
    """A file's concepts and messages as integers, with the file's names for them.

    Attributes:
        concepts: [N, n] values, -1 where irrelevant.
        messages: [N, L] symbols padded with 0; with `fixed_length`, lists if the lengths differ.
        attributes: the n column names.
        values: for each attribute, the name of each value.
        symbols: the name of each symbol.
    """

    concepts: Ints
    messages: Messages
    attributes: tuple[str, ...]
    values: tuple[dict[int, str], ...]
    symbols: dict[int, str]


def read_language(
    path: str | PathLike[str],
    *,
    attributes: Sequence[str] | None = None,
    message: str = "message",
    characters: bool = False,
    end_symbol: str | None = None,
    fixed_length: bool = False,
    case: Case | None = None,
    encoding: str = "utf-8-sig",
) -> Language:
    """Read a CSV, TSV or JSONL file with a row for each round. Values and symbols may be words.

    `_`, `*`, `-1` and an empty cell mean that an attribute is irrelevant.

    Args:
        attributes: the columns of the concept. Unless given, all but the message's.
        message: the column of the symbols, which spaces or commas separate.
        characters: each character of a message is a symbol.
        end_symbol: the symbol that ends a message. Unless given, 0 if all symbols are numbers.
        fixed_length: no symbol ends a message. Tell the metrics the same.
        case: whether words that differ only in case are the same (`"fold"`) or not (`"keep"`).
            Unless given, a file that has such words is refused.
    """
    check_choice("case", case, (None, "keep", "fold"))
    if fixed_length and end_symbol is not None:
        raise InputError("Messages of a fixed length have no end symbol: give one or the other.")
    try:
        columns = read_columns(Path(path), message, encoding)
        said = _named(columns, message)
        if attributes is None:
            others = [column for column in columns if column is not said and _has_values(column)]
            attributes = [column.name for column in others]
        names = [attributes] if isinstance(attributes, str) else attributes
        chosen = [_named(columns, name) for name in names]
        if not chosen or len({column.name for column in [said, *chosen]}) <= len(chosen):
            raise InputError(
                "the attributes must be one or more columns, each once, and no message."
            )
        _refuse_footer(chosen, said)
        codes, values = zip(*(encode_values(column, case) for column in chosen), strict=True)
        messages, symbols = encode_messages(said, case, characters, end_symbol, fixed_length)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return Language(np.stack(codes, 1), messages, tuple(c.name for c in chosen), values, symbols)


def write_xferbench(
    messages: Messages, path: str | PathLike[str], *, fixed_length: bool = False
) -> None:
    """Write a corpus for XferBench: one JSON array on each line, a message up to its end."""
    symbols = as_messages(messages)
    if not fixed_length:
        warn_of_dropped_symbols(symbols, stacklevel=2)
    over = symbols == ABSENT if fixed_length else symbols <= END
    lengths = np.logical_and.accumulate(~over, axis=1).sum(axis=1)
    corpus = bytearray()
    for row, length in zip(symbols, lengths, strict=True):
        corpus += f"{json.dumps(row[:length].tolist())}\n".encode()
    write_atomically(Path(path), bytes(corpus))


def _named(columns: list[Column], name: str) -> Column:
    found = [column for column in columns if key(column.name) == key(name)]
    if len(found) != 1:
        names = ", ".join(repr(column.name) for column in columns)
        raise InputError(f"{len(found) or 'no'} columns are named {name!r} among {names}.")
    return found[0]


def _has_values(column: Column) -> bool:
    """False for the columns without a name that spreadsheets and data frames add."""
    if column.name and not column.name.startswith("Unnamed: "):
        return True
    filled = [cell for cell in column.cells if cell.strip()]
    if filled and not (len(filled) == len(column.index) and all(map(str.isdecimal, filled))):
        raise column.refuse(filled[0], "it has no name: name it, or choose with --attributes.")
    return False


def _refuse_footer(attributes: list[Column], said: Column) -> None:
    """A last row like `Total,,,` would pass for an abstract concept with an empty message."""
    cell = said.cells[said.index[-1]]
    if len(said.index) < 3 or (cell and np.sum(said.index == said.index[-1]) > 1):
        return
    for column in attributes:
        value = column.cells[column.index[-1]]
        alone = np.sum(column.index == column.index[-1]) == 1
        if alone and value.strip() and (cell == "" or key(value) in ("total", "sum")):
            cause = f"{value!r} looks like a note under the table: remove it, or move the row up."
            raise column.refuse(value, cause)
