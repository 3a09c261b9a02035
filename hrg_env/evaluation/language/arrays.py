"""Checking users' concepts and messages, and turning them into arrays."""

import warnings
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hrg_env.core.channel import END
from hrg_env.core.rounds import IRRELEVANT, Ints
from hrg_env.errors import InputError

Messages = ArrayLike | Sequence[Sequence[int]]

MAX_ROUNDS = 10_000_000
MAX_WIDTH = 1_000  # attributes of a concept, and symbols of a message
MAX_CELLS = 100_000_000
MAX_NUMBER = 999_999  # the highest value or symbol
ABSENT = -1  # fills the rows of messages that were given as shorter lists


def as_arrays(concepts: ArrayLike, messages: Messages) -> tuple[Ints, Ints]:
    """Concepts [N, n], and messages [N, L] that are filled up with `ABSENT`."""
    size, said = _length("concepts", concepts), _length("messages", messages)
    if size != said:
        raise InputError(f"There are {size:,} concepts but {said:,} messages.")
    if size == 0:
        raise InputError("There are no concepts and messages to analyse.")
    check_size("concepts", size, 1)
    try:
        table = np.asarray(concepts)
    except ValueError:
        raise InputError("Every concept must have the same number of attributes.") from None
    if table.ndim != 2 or table.shape[1] == 0:
        raise InputError(f"concepts must have shape [rounds, attributes], not {table.shape}.")
    check_size("concepts", *table.shape)
    return _whole("concepts", table, IRRELEVANT), as_messages(messages)


def check_size(name: str, rounds: int, width: int) -> None:
    """Refuse a table of concepts or messages that is past the limits."""
    for amount, limit, unit in (
        (rounds, MAX_ROUNDS, "rows"),
        (width, MAX_WIDTH, "entries in a row"),
        (rounds * width, MAX_CELLS, "entries"),
    ):
        if amount > limit:
            raise InputError(f"The {name} have {amount:,} {unit}, and the limit is {limit:,}.")


def as_messages(messages: Any) -> Ints:
    """Messages [N, L] that are filled up with `ABSENT`."""
    if hasattr(messages, "__array__") and (array := np.asarray(messages)).dtype != object:
        if array.ndim != 2:
            raise InputError(f"messages must have shape [rounds, positions], not {array.shape}.")
        check_size("messages", *array.shape)
        if array.shape[1]:
            return _whole("messages", array, 0)
    try:
        lengths = np.fromiter(map(len, messages), np.int64)
    except TypeError:
        raise InputError("Every message must be a list of symbols.") from None
    width = int(lengths.max(initial=1))
    check_size("messages", len(lengths), width)
    flat = np.fromiter(chain.from_iterable(messages), object)
    padded = np.full((len(lengths), width), ABSENT, np.int32)
    padded[np.arange(width) < lengths[:, None]] = _whole("messages", flat, 0)
    return padded


def _whole(name: str, array: Any, least: int) -> Ints:
    if array.dtype == object:
        try:
            array = np.array(array.tolist()).reshape(array.shape)
        except ValueError:
            raise InputError(f"{name} must hold whole numbers, not lists.") from None
    if array.dtype.kind not in "biuf":
        kind = "text" if array.dtype.kind in "US" else "other objects"
        raise InputError(f"{name} must hold whole numbers, not {kind}; read_language takes words.")
    if array.dtype.kind == "f" and (broken := array != np.floor(array)).any():
        raise InputError(f"{name} must hold whole numbers, not {array[broken][0]}.")
    if array.size and not least <= array.min().item() <= array.max().item() <= MAX_NUMBER:
        wrong = array.min() if array.min().item() < least else array.max()
        raise InputError(f"{name} must hold numbers from {least} to {MAX_NUMBER:,}, not {wrong}.")
    whole: Ints = array.astype(np.int32)
    return whole


def _length(name: str, rows: Any) -> int:
    try:
        return len(rows)
    except TypeError:
        raise InputError(f"{name} must be an array or list, not {type(rows).__name__}.") from None


class DroppedSymbolsWarning(UserWarning):
    """Messages were cut at a 0 that other symbols follow."""


def dropped_symbols(messages: Ints) -> str | None:
    """A sentence on how many of the `messages` [N, L] go on after a 0, if any do."""
    resumed = (messages[:, :-1] == END) & (messages[:, 1:] > END)
    if not resumed.any():
        return None
    cut = int(np.sum(resumed.any(axis=1)))
    noun = "message" if cut == 1 else "messages"
    return f"In {cut:,} {noun}, symbols follow a 0 and are dropped."


def warn_of_dropped_symbols(messages: Ints, stacklevel: int) -> None:
    """Warn if any of the `messages` [N, L] go on after a 0. `stacklevel` counts from the caller."""
    if notice := dropped_symbols(messages):
        hint = "If 0 is an ordinary symbol, pass fixed_length=True."
        warnings.warn(f"{notice} {hint}", DroppedSymbolsWarning, stacklevel=stacklevel + 1)
