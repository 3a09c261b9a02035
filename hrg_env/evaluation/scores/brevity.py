"""Whether frequent meanings have short messages: the optimal code, and a permutation test."""

from itertools import permutations

import numpy as np
from numpy.typing import ArrayLike

from hrg_env.core.rounds import Ints, as_array
from hrg_env.errors import InputError, check_choice, check_integer
from hrg_env.evaluation.language.counting import Counts

_ALL_ORDERS_UP_TO = 8  # meanings
_DRAWN_ORDERS = 999


def optimal_lengths(frequencies: ArrayLike, vocab_size: int, *, empty: bool = True) -> Ints:
    """[M] the lengths if the most frequent of M meanings get the shortest different messages.

    `vocab_size` counts the end symbol, and a length does not. With `empty`, the most frequent
    meaning gets the message without any symbol.
    """
    symbols = check_integer("vocab_size", vocab_size, 2) - 1
    check_choice("empty", empty, (False, True))
    counts = as_array("frequencies", frequencies)
    if counts.ndim != 1 or counts.dtype.kind not in "iuf":
        raise InputError("frequencies must be a list of numbers.")
    if not (valid := np.isfinite(counts) & (counts >= 0)).all():
        raise InputError(
            f"Row {valid.argmin()} of frequencies, counted from 0, is {counts[valid.argmin()]}."
        )
    ranked = np.argsort(-counts.astype(float), kind="stable")
    lengths, done, length = np.empty(len(counts), np.int64), 0, 0 if empty else 1
    while done < len(counts):
        lengths[ranked[done : done + symbols**length]] = length
        done, length = done + symbols**length, length + 1
    return lengths


def permutation_test(frequencies: Counts, lengths: Counts, seed: int) -> tuple[float, float]:
    """The chances of so short and of so long a mean message, if the meanings [M] swap `lengths`."""
    if exact := len(lengths) <= _ALL_ORDERS_UP_TO:
        swapped = np.array(list(permutations(lengths))) @ frequencies
    else:
        rng = np.random.default_rng(seed)
        swapped = np.array([frequencies @ rng.permutation(lengths) for _ in range(_DRAWN_ORDERS)])
    spoken, itself = frequencies @ lengths, 0 if exact else 1
    tails = swapped <= spoken * (1 + 1e-12), swapped >= spoken * (1 - 1e-12)  # ties count in both
    shorter, longer = ((itself + int(tail.sum())) / (itself + len(tail)) for tail in tails)
    return shorter, longer
