"""Languages in files: reading anyone's table, and writing an XferBench corpus."""

import json
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from hrg_env.core.channel import END
from hrg_env.core.rounds import Ints
from hrg_env.errors import InputError, check_choice
from hrg_env.evaluation.language.arrays import (
    ABSENT,
    Messages,
    as_messages,
    warn_of_dropped_symbols,
)
from hrg_env.evaluation.reading.cells import NULL
from hrg_env.evaluation.reading.columns import Column, columns_of, table_in_memory
from hrg_env.evaluation.reading.encoding import Case, encode_messages, encode_values
from hrg_env.evaluation.reading.layout import Layout, Log, as_texts, log_of
from hrg_env.evaluation.reading.summary import left_out, summary
from hrg_env.files import write_atomically
from hrg_env.inputs.table_reader import LeftOutWarning, key, read_table

Source = str | PathLike[str] | Mapping[str, Any] | Any  # or a data frame
Names = str | Sequence[str]


@dataclass(frozen=True, eq=False)
class Language:
    """A file's concepts and messages as integers, with the file's names for them.

    Attributes:
        concepts: [N, n] values, -1 where irrelevant.
        messages: [N, L] symbols padded with 0; with `fixed_length`, lists if the lengths differ.
        attributes: the n column names.
        values: for each attribute, the name of each value.
        symbols: the name of each symbol.
        summary: sentences on what was read, and what was left out.
        groups: the language of each value of the column `by`, if one was named.
    """

    concepts: Ints
    messages: Messages
    attributes: tuple[str, ...]
    values: tuple[dict[int, str], ...]
    symbols: dict[int, str]
    summary: tuple[str, ...] = ()
    groups: dict[str, "Language"] = field(default_factory=dict, repr=False)


def read_language(
    path: Source,
    *,
    attributes: Names | None = None,
    message: Names = "message",
    characters: bool = False,
    end_symbol: str | None = None,
    fixed_length: bool = False,
    case: Case | None = None,
    encoding: str = "utf-8-sig",
    relevance: Names = (),
    relevant_if: int | None = None,
    irrelevant: Names | None = None,
    split_column: Names = (),
    missing: Names | None = None,
    columns: Sequence[str] | None = None,
    sheet: str | None = None,
    where: Mapping[str, Any] | None = None,
    by: str | None = None,
) -> Language:
    """Read a table with a row for each round. Values and symbols may be words.

    `_`, `*`, `-1`, `nan` and an empty cell mean that an attribute is irrelevant. Errors name the
    flags of `hrg analyze`; `--end-symbol` is the argument `end_symbol`, and so on.

    Args:
        path: a CSV, TSV or JSONL file or a workbook; or a data frame or a mapping of columns.
        attributes: the columns of the concept. Unless given, all that have no other role.
        message: the column of the symbols, which spaces or commas separate; or a column for each
            position.
        characters: each character of a message is a symbol.
        end_symbol: the symbol that ends a message. Unless given, 0 if all symbols are numbers.
        fixed_length: no symbol ends a message. Tell the metrics the same.
        case: whether words that differ only in case are the same (`"fold"`) or not (`"keep"`).
            Unless given, a file that has such words is refused.
        relevance: the column of a mask over the attributes, or a column for each attribute.
        relevant_if: what the mask has for a relevant attribute: 1, unless given as 0.
        irrelevant: further values that mean "irrelevant".
        split_column: one or more whose cells, such as `red box`, are several attributes.
        missing: the message cells that mean that none was logged. Such rows are left out.
        columns: the names of all columns, for a file that has no header.
        sheet: the sheet of a workbook that has several.
        where: keep only the rows that have this value, or one of a list, in each of these columns.
        by: the column that tells several languages apart. They are in `Language.groups`.
    """
    check_choice("case", case, (None, "keep", "fold"))
    check_choice("relevant_if", relevant_if, (None, 0, 1))
    if fixed_length and end_symbol is not None:
        raise InputError("Messages of a fixed length have no end symbol: give one or the other.")
    if relevant_if is not None and not relevance:
        raise InputError("--relevant-if describes a mask, so it needs --relevance.")
    if not isinstance(where, Mapping | None) or not isinstance(by, str | None) or not message:
        raise InputError("where must be a mapping, by one name, and message one name or more.")
    layout = Layout(
        attributes=None if attributes is None else as_texts(attributes),
        message=as_texts(message),
        relevance=as_texts(relevance),
        relevant_if=relevant_if,
        split_columns=as_texts(split_column),
        characters=characters,
        missing=None if missing is None else as_texts(missing),
        where={str(name): value for name, value in (where or {}).items()},
        by=by,
    )
    blanks = None if irrelevant is None else as_texts(irrelevant)

    def encoded(log: Log) -> Language:
        codes, values = zip(*(encode_values(c, case, blanks) for c in log.attributes), strict=True)
        messages, symbols = encode_messages(log.said, case, end_symbol, fixed_length)
        concepts, names = np.stack(codes, 1), tuple(column.name for column in log.attributes)
        return Language(concepts, messages, names, values, symbols, summary(log, concepts, values))

    try:
        log = log_of(_columns(path, layout.message[0], encoding, sheet, columns), layout)
        language = encoded(log)
        if by is not None:
            groups = {name: encoded(part) for name, part in log.groups().items()}
            language = replace(language, groups=groups)
    except InputError as error:
        name = path if isinstance(path, str | PathLike) else "The table"
        raise InputError(f"{name}: {error}") from None
    if len(log.not_logged):
        warnings.warn(left_out(log), LeftOutWarning, stacklevel=2)
    return language


def write_xferbench(
    messages: Messages, path: str | PathLike[str], *, fixed_length: bool = False
) -> None:
    """Write a corpus for XferBench: one JSON array on each line, a message up to its end.

    An existing file is replaced whole or not at all.
    """
    symbols = as_messages(messages)
    if not fixed_length:
        warn_of_dropped_symbols(symbols, stacklevel=2)
    over = symbols == ABSENT if fixed_length else symbols <= END
    lengths = np.logical_and.accumulate(~over, axis=1).sum(axis=1)
    corpus = bytearray()
    for row, length in zip(symbols, lengths, strict=True):
        corpus += f"{json.dumps(row[:length].tolist())}\n".encode()
    write_atomically(Path(path), bytes(corpus))


def _columns(
    source: Source, message: str, encoding: str, sheet: str | None, names: Sequence[str] | None
) -> list[Column]:
    if not isinstance(source, str | PathLike):
        if sheet is not None or names is not None:
            raise InputError("sheet and columns apply only to files.")
        return columns_of(table_in_memory(source), "row")
    table = read_table(
        Path(source), encoding=encoding, sheet=sheet, names=names, known_column=message, null=NULL
    )
    if key(message) not in map(key, table.names):
        found = f" (it starts with {', '.join(map(repr, table.names[:8]))})" if table.names else ""
        raise InputError(
            f"no line is a header with attributes and a column {message!r}{found}. Name the "
            "column of the messages with --message, once for each if there is one for each "
            "position. If the file has no header, name all its columns with --columns."
        )
    return columns_of(table)
