"""Turning a file's values and symbols, be they numbers or words, into integers."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import Literal

import numpy as np

from hrg_env.core.channel import END
from hrg_env.core.rounds import IRRELEVANT, Ints
from hrg_env.errors import InputError
from hrg_env.evaluation.language.arrays import MAX_NUMBER, MAX_WIDTH, Messages, check_size
from hrg_env.evaluation.reading.cells import ERRORS, NAN, NO_VALUE, NULL, number
from hrg_env.evaluation.reading.columns import Column

Case = Literal["keep", "fold"]
Word = int | str
Refuse = Callable[[str, str], InputError]  # from a spelling and a cause

MAX_VALUES = 10_000
_IRRELEVANT = ("_", "*", "", NULL, *NAN)


def encode_values(
    column: Column, case: Case | None, irrelevant: Sequence[str] | None = None
) -> tuple[Ints, dict[int, str]]:
    """An attribute's values [N], and their names. Small whole numbers stand for themselves.

    Args:
        irrelevant: further cells that mean "irrelevant".
    """
    if len(column.cells) > MAX_VALUES:
        raise InputError(
            f"column {column.name!r} has {len(column.cells):,} values, and the limit is "
            f"{MAX_VALUES:,}: if it is no attribute, name the others with --attributes."
        )
    blanks = {*_IRRELEVANT, *(irrelevant or ())}
    filled = [cell for cell in column.cells if cell.strip() not in blanks]
    for cell in filled:
        if cell.strip() in ERRORS and irrelevant != []:
            raise column.refuse(
                cell,
                f"{cell.strip()!r} is a spreadsheet's error: mend the cell, or say --irrelevant "
                f"{cell.strip()!r} if it means irrelevant.",
            )
    words = _words(filled, case, column.refuse, 0)
    named = [cell for cell, word in words.items() if isinstance(word, str)]
    if irrelevant is None and len(named) == 1 < len(words) and named[0].strip() in NO_VALUE:
        raise column.refuse(
            named[0],
            f"among numbers, {named[0].strip()!r} may mean irrelevant: say --irrelevant "
            f"{named[0].strip()!r} if it does, or --irrelevant alone if it is a value.",
        )
    for cell, word in words.items():
        if isinstance(word, int) and word < IRRELEVANT and IRRELEVANT in words.values():
            cause = f"beside {word}, -1 may be a value or mean irrelevant: count values from 0."
            raise column.refuse(cell, cause)
    irrelevant_numbers = [
        number(text) for text in irrelevant or ()
    ]  # so that 9 also stands for 9.0
    values = {word for word in words.values() if word not in (IRRELEVANT, *irrelevant_numbers)}
    numbers = _numbers(values, 0)
    found = [numbers.get(words.get(cell, IRRELEVANT), IRRELEVANT) for cell in column.cells]
    codes = np.array(found, np.int32)
    return codes[column.index], {code: str(word) for word, code in numbers.items()}


def encode_messages(
    column: Column, case: Case | None, end_symbol: str | None, fixed_length: bool
) -> tuple[Messages, dict[int, str]]:
    """The messages of a column of tuples of symbols, padded with 0; and the symbols' names."""
    split = column.cells
    lengths = np.fromiter(map(len, split), np.int64)
    if lengths.max() > MAX_WIDTH:
        cause = f"the message has {lengths.max():,} symbols, and the limit is {MAX_WIDTH:,}."
        raise column.refuse(column.cells[lengths.argmax()], cause)
    check_size("messages", len(column.index), int(lengths.max()))

    def refuse(spelling: str, cause: str) -> InputError:
        return column.refuse(column.cells[[spelling in s for s in split].index(True)], cause)

    # Alphabets often have both a and A, so only longer symbols are suspected of being one.
    words = _words(dict.fromkeys(chain.from_iterable(split)), case, refuse, 1)
    if end_symbol is None:
        for spelling, word in words.items():
            if word == -1:
                raise refuse(spelling, "-1 may be padding: if so, name it with --end-symbol.")
        named = [spelling for spelling, word in words.items() if isinstance(word, str)]
        if not (fixed_length or named):
            end_symbol = str(END)
        elif not fixed_length and END in words.values():
            zero = next(spelling for spelling, word in words.items() if word == END)
            wordy = sum(any(isinstance(words[symbol], str) for symbol in said) for said in split)
            stray = zero if wordy > len(split) / 2 else named[0]
            raise refuse(
                stray,
                f"beside the word {named[0]!r}, 0 may end a message or be a symbol: remove "
                f"{stray!r}, or say --end-symbol 0 if it ends one, or --fixed-length if not.",
            )
    if end_symbol is None:
        numbers = _numbers(set(words.values()), 0 if fixed_length else 1)
    else:
        end = _words([end_symbol], case, lambda _, cause: InputError(cause), 1)[end_symbol]
        rest = set(words.values()) - {end}
        numbers = {end: END} | _numbers(rest, 1, as_they_are=END not in rest)
    codes = {spelling: numbers[word] for spelling, word in words.items()}
    names = {code: str(word) for word, code in numbers.items()}

    padded = np.zeros((len(split), max(lengths.max(), 1)), np.int32)
    flat = np.fromiter(map(codes.__getitem__, chain.from_iterable(split)), np.int32)
    padded[np.arange(padded.shape[1]) < lengths[:, None]] = flat
    if fixed_length and lengths.min() < padded.shape[1]:  # 0 cannot be the padding
        lists = [row[:length] for row, length in zip(padded.tolist(), lengths, strict=True)]
        return [lists[index] for index in column.index], names
    return padded[column.index], names


def _words(
    spellings: Iterable[str], case: Case | None, refuse: Refuse, short: int
) -> dict[str, Word]:
    """Each spelling's word or number. Words of up to `short` letters may differ in case alone."""
    words: dict[str, Word] = {}
    first: dict[str, str] = {}
    for spelling in spellings:
        text = unicodedata.normalize("NFC", spelling.strip())
        if (value := number(text)) is not None:
            if value != int(value) or re.search(r",\d{3}$", text):
                cause = f"{text} is not a plain whole number: number the categories, or name them."
                raise refuse(spelling, cause)
            words[spelling] = int(value)
            continue
        folded = (unicodedata.normalize("NFKC", text) if len(text) > short else text).casefold()
        earlier = first.setdefault(folded, text)
        if earlier != text and case is None and len(text) > short:
            raise refuse(
                spelling,
                f"{text!r} and {earlier!r} differ only in case or width: say --case fold if they "
                "are the same, or --case keep.",
            )
        words[spelling] = folded if case == "fold" else text
    return words


def _numbers(words: set[Word], start: int, as_they_are: bool = True) -> dict[Word, int]:
    """A number for each word: its own if all are small numbers, otherwise its rank."""
    ordered = sorted(words, key=lambda word: (isinstance(word, str), word))
    if as_they_are and all(isinstance(word, int) and 0 <= word <= MAX_NUMBER for word in words):
        return {word: int(word) for word in ordered}
    return {word: code for code, word in enumerate(ordered, start)}
