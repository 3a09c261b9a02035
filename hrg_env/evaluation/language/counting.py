"""Numbering and counting integers. Small ones are never sorted, so most work is linear."""

import numpy as np
from numpy.typing import NDArray

from hrg_env.core.rounds import Ints
from hrg_env.errors import InputError

Counts = NDArray[np.float64]  # whole numbers, exact below 2**53

MAX_TABLE = 20_000_000


def renumber(keys: Ints) -> tuple[Ints, Ints]:
    """The distinct `keys` [N], which are not negative, in order; and each key's index in them."""
    if not _small(keys):
        return np.unique(keys, return_inverse=True)
    seen = np.bincount(keys) > 0
    return np.flatnonzero(seen), (seen.cumsum() - 1)[keys]


def tally(keys: Ints, weights: Counts) -> tuple[Ints, Counts]:
    """The distinct `keys` [N] that have any weight, in order, and the total weight of each."""
    distinct, index = (None, keys) if _small(keys) else renumber(keys)
    totals = count(index, weights)
    kept = np.flatnonzero(totals)
    return kept if distinct is None else distinct[kept], totals[kept]


def tally_pairs(first: Ints, second: Ints, size: int, weights: Counts) -> tuple[Ints, Ints, Counts]:
    """The distinct pairs of `first` [A, N] and `second` [N], in order, and their total weights.

    The numbers of `second` are below `size`, and `weights` [N] hold for each row of `first`.
    """
    keys = first * np.int64(size)
    keys += second
    pairs, totals = tally(keys.ravel(), np.tile(weights, len(first)))
    return *np.divmod(pairs, size), totals


def count(keys: Ints, weights: Counts, size: int = 0) -> Counts:
    """The total weight of each key from 0, for at least `size` keys."""
    return np.asarray(np.bincount(keys, weights, size), np.float64)


def cross(rows: Ints, columns: Ints, weights: Counts, shape: tuple[int, int]) -> Counts:
    """The table of the total weight of each (row, column)."""
    if shape[0] * shape[1] > MAX_TABLE:
        raise InputError(
            f"Counting {shape[0]:,} kinds of symbol against {shape[1]:,} values would pass the "
            f"limit of {MAX_TABLE:,} cells: is an identifier among the attributes?"
        )
    keys = rows.astype(np.int64) * shape[1] + columns
    return count(keys, weights, shape[0] * shape[1]).reshape(shape)


def row_ids(matrix: Ints) -> Ints:
    """[N] numbers from 0 for the rows of `matrix` [N, m], in their lexical order."""
    keys, bound = np.zeros(len(matrix), np.int64), 1
    for column in matrix.T:
        base = int(column.max(initial=0)) + 1
        if bound * base >= 2**62:
            distinct, index = renumber(keys)
            keys, bound = index.astype(np.int64), len(distinct)
        keys, bound = keys * base + column, bound * base
    return renumber(keys)[1]


def representatives(ids: Ints) -> Ints:
    """One position in `ids` [N] for each number from 0 to the highest."""
    positions = np.zeros(ids.max(initial=-1) + 1, np.int64)
    positions[ids] = np.arange(len(ids))
    return positions


def _small(keys: Ints) -> bool:
    return bool(keys.max(initial=0) <= 4 * len(keys) + 1024)
