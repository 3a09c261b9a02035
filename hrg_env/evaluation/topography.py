"""Topographic similarity from a table of pair counts, and its Mantel test."""

import math
from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np

from hrg_env.errors import InputError, check_choice, check_integer
from hrg_env.evaluation.counting import Counts, count, representatives, tally
from hrg_env.evaluation.distances import (
    Codes,
    ConceptDistance,
    Distance,
    Function,
    MessageDistance,
    between_concepts,
    between_messages,
)
from hrg_env.evaluation.information import ONE_CONCEPT, ONE_MESSAGE
from hrg_env.evaluation.rows import Rows
from hrg_env.evaluation.score import Score, undefined
from hrg_env.game.rounds import Ints

Correlation = Literal["spearman", "pearson"]

MAX_ROWS = 30_000
MAX_CALLED_ROWS = 2_000  # with a distance that is a Python function
MAX_MANTEL_ROWS = 1_000
_LONG = 32  # beyond this length, an edit distance costs about its square
_BLOCK = 512  # a block's pairs stay in the processor's cache


@dataclass(frozen=True)
class Mantel:
    """Topsim against languages in which the concepts have swapped their messages.

    Attributes:
        topsim: on the rounds that were tested, a sample if its `sample` says so.
        p_value: the one-sided chance of a topsim this high, at least 1 / (permutations + 1).
        mean: the mean topsim of the permuted languages.
        deviation: their standard deviation.
    """

    topsim: Score
    p_value: float
    mean: float
    deviation: float
    permutations: int


@dataclass(frozen=True)
class Topography:
    """One way to measure topsim."""

    concept_distance: ConceptDistance | Function
    message_distance: MessageDistance | Function
    correlation: Correlation
    max_rows: int | None
    seed: int

    def __post_init__(self) -> None:
        if not callable(self.concept_distance):
            check_choice("concept_distance", self.concept_distance, get_args(ConceptDistance))
        if not callable(self.message_distance):
            check_choice("message_distance", self.message_distance, get_args(MessageDistance))
        check_choice("correlation", self.correlation, get_args(Correlation))
        if self.max_rows is not None:
            check_integer("max_rows", self.max_rows, 3)
        check_integer("seed", self.seed, 0)

    def capped(self, rows: Rows, most: int) -> "Topography":
        """The same, but sampling above `most` distinct rows at the latest."""
        return replace(self, max_rows=min(most, self._limit(rows)))

    def topsim(self, rows: Rows) -> Score:
        """The correlation of the two distances over all pairs of rounds."""
        rows, sample = self._sample(rows)
        score = self._correlate(rows, *self._distances(rows))
        return Score(score, score.reason, sample)

    def mantel(self, rows: Rows, permutations: int) -> Mantel:
        """Whole concepts are permuted, as the repeats of a concept are not fresh evidence."""
        check_integer("permutations", permutations, 1, 1_000_000)
        rows, sample = self._sample(rows)
        concepts, messages = self._distances(rows)
        everything, firsts = slice(None), representatives(rows.concept_ids)
        x = concepts.between(everything, everything)[firsts][:, firsts]
        y = messages.between(everything, everything)
        messages = messages._replace(between=lambda a, b: y[a, b])

        def topsim(order: Ints) -> Score:
            ids = order[rows.concept_ids]
            moved = concepts._replace(between=lambda a, b: x[ids[a]][:, ids[b]])
            return self._correlate(rows, moved, messages)

        found = topsim(np.arange(len(firsts)))
        found = Score(found, found.reason, sample)
        if found.reason:
            return Mantel(found, math.nan, math.nan, math.nan, permutations)
        rng = np.random.default_rng(self.seed)
        null = np.array([topsim(rng.permutation(len(firsts))) for _ in range(permutations)])
        p_value = (1 + int(np.sum(null >= found - 1e-12))) / (1 + permutations)
        return Mantel(found, p_value, float(null.mean()), float(null.std()), permutations)

    def _limit(self, rows: Rows) -> int:
        if self.max_rows is not None:
            return self.max_rows
        if callable(self.concept_distance) or callable(self.message_distance):
            return MAX_CALLED_ROWS
        length = rows.messages.shape[1] if rows.convention == "paper" else rows.lengths.mean()
        return int(MAX_ROWS * _LONG / max(length, _LONG))

    def _sample(self, rows: Rows) -> tuple[Rows, int | None]:
        limit = self._limit(rows)
        if len(rows) <= limit:
            return rows, None
        return rows.sample(limit, np.random.default_rng(self.seed)), limit

    def _distances(self, rows: Rows) -> tuple[Distance, Distance]:
        concepts = between_concepts(rows, self.concept_distance)
        messages = between_messages(rows, self.message_distance)
        if concepts.size * messages.size >= 2**63:
            raise InputError("The values are too large for this concept_distance.")
        return concepts, messages

    def _correlate(self, rows: Rows, concepts: Distance, messages: Distance) -> Score:
        for ids, reason in (rows.concept_ids, ONE_CONCEPT), (rows.message_ids, ONE_MESSAGE):
            if not ids.any():
                return undefined(reason)
        cells, pairs = _count_pairs(rows.weights, concepts, messages)
        distances = concepts.decode(cells // messages.size), messages.decode(cells % messages.size)
        centred = []
        for name, values in zip(("concepts", "messages"), distances, strict=True):
            if values.min() == values.max():
                return undefined(f"all pairs of {name} are equally far apart")
            if self.correlation == "spearman":
                values = _ranks(values, pairs)
            centred.append(values - np.average(values, weights=pairs))
        x, y = centred
        value = pairs @ (x * y) / math.sqrt((pairs @ x**2) * (pairs @ y**2))
        return Score(min(max(float(value), -1), 1))


def _count_pairs(weights: Counts, x: Distance, y: Distance) -> tuple[Ints, Counts]:
    """The cells `x code * y.size + y code` that occur, and the pairs of rounds in each."""
    cells: Ints = np.zeros(0, np.int64)
    pairs = np.zeros(0)
    size = x.size * y.size
    dtype = np.min_scalar_type(size) if size < 2**32 else np.dtype(np.int64)
    for start in range(0, len(weights), _BLOCK):
        first, found = slice(start, start + _BLOCK), [(cells, pairs)]
        for other in range(start, len(weights), _BLOCK):
            second = slice(other, other + _BLOCK)
            block: Codes = x.between(first, second).astype(dtype, copy=False) * dtype.type(y.size)
            block += y.between(first, second).astype(dtype, copy=False)
            amounts = np.outer(weights[first], weights[second])
            if first == second:  # every pair stands here twice, and each round meets itself
                amounts = (amounts - np.diag(weights[first])) / 2
            found.append(tally(block.ravel(), amounts.ravel()))
        keys, totals = zip(*found, strict=True)
        cells, pairs = tally(np.concatenate(keys), np.concatenate(totals))
    return cells, pairs


def _ranks(values: Counts, pairs: Counts) -> Counts:
    """Each value's mean rank, when it stands for so many pairs."""
    index = np.unique(values, return_inverse=True)[1]
    tied = count(index, pairs)
    return np.asarray(tied.cumsum() - tied / 2)[index]
