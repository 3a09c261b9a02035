"""Counting the pairs of a language by their two distances, a block at a time."""

from typing import NamedTuple

import numpy as np

from hrg_env.core.rounds import Bools, Ints
from hrg_env.evaluation.language.counting import Counts, count, renumber, tally
from hrg_env.evaluation.similarity.distances import Codes, Distance

_BLOCK = 512  # a block's pairs stay in the processor's cache

Tally = tuple[Ints, Counts]


class Pairs(NamedTuple):
    """The K kinds of pair that a language has. All arrays are [K].

    Attributes:
        concepts, messages: the two distances.
        same_concept: both sides of the pair have the same concept.
        of_rounds: the number of pairs of rounds.
        of_rows: the number of pairs of distinct rows, if their concepts differ; otherwise 0.
    """

    concepts: Counts
    messages: Counts
    same_concept: Bools
    of_rounds: Counts
    of_rows: Counts


def count_pairs(weights: Counts, x: Distance, y: Distance) -> Pairs:
    """One pass over rows of so many rounds [D]. It is fastest if equal weights are neighbours."""
    rounds: Tally = (np.zeros(0, np.int64), np.zeros(0))
    rows = rounds
    for start in range(0, len(weights), _BLOCK):
        blocks = [
            _count_block(weights, x, y, slice(start, start + _BLOCK), slice(other, other + _BLOCK))
            for other in range(start, len(weights), _BLOCK)
        ]
        rounds = _add([rounds, *(of_rounds for of_rounds, _ in blocks)])
        rows = _add([rows, *(of_rows for _, of_rows in blocks)])
    cells, of_rounds = rounds
    concepts, messages = np.divmod(cells, y.size)
    same_concept = concepts < x.same_codes
    # A row that meets itself is no pair, and may be all there is in a cell of the same concept.
    differ = rows[0] // y.size >= x.same_codes
    of_rows = count(np.searchsorted(cells, rows[0][differ]), rows[1][differ], len(cells))
    return Pairs(x.decode(concepts), y.decode(messages), same_concept, of_rounds, of_rows)


def _count_block(
    weights: Counts, x: Distance, y: Distance, first: slice, second: slice
) -> tuple[Tally, Tally]:
    """The cells `x code * y.size + y code`, with their pairs of rounds and their pairs of rows."""
    size = x.size * y.size
    dtype = np.min_scalar_type(size) if size < 2**32 else np.dtype(np.int64)
    block: Codes = x.between(first, second).astype(dtype, copy=False) * dtype.type(y.size)
    block += y.between(first, second).astype(dtype, copy=False)
    cells, index = (np.arange(size), block) if size <= block.size else renumber(block.ravel())
    index = index.reshape(block.shape)
    left, right = weights[first], weights[second]
    of_rounds, of_rows = _count_cells(index, len(cells), left, right)
    if first == second:  # every pair stands here twice, and each round meets itself
        of_rounds = (of_rounds - count(index.diagonal().astype(np.intp), left, len(cells))) / 2
        of_rows /= 2
    found = of_rows > 0
    cells = cells[found].astype(np.int64)
    return (cells, of_rounds[found]), (cells, of_rows[found])


def _count_cells(index: Codes, size: int, left: Counts, right: Counts) -> tuple[Counts, Counts]:
    """The pairs of rounds and of rows in each of `size` cells, from each pair's cell [A, B]."""
    (lefts, row), (rights, column) = (renumber(w.astype(np.int64)) for w in (left, right))
    bins = len(lefts) * len(rights) * size
    if bins > index.size:
        flat = index.ravel().astype(np.intp)
        of_rows = np.bincount(flat, minlength=size).astype(np.float64)
        return count(flat, np.outer(left, right).ravel(), size), of_rows
    # Few weights occur, so one plain count for each pair of weights gives both totals.
    dtype = np.min_scalar_type(bins)
    keys = index.astype(dtype)
    keys += (row * len(rights) * size).astype(dtype)[:, None]
    keys += (column * size).astype(dtype)
    table = np.bincount(keys.ravel(), minlength=bins).reshape(-1, size).astype(np.float64)
    return np.outer(lefts, rights).ravel() @ table, table.sum(axis=0)


def _add(tallies: list[Tally]) -> Tally:
    cells, totals = zip(*tallies, strict=True)
    return tally(np.concatenate(cells), np.concatenate(totals))
