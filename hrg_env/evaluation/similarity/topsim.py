"""Topographic similarity from a table of pair counts, and its Mantel test."""

import math
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, get_args

import numpy as np

from hrg_env.core.rounds import Ints
from hrg_env.errors import InputError, check_choice, check_integer
from hrg_env.evaluation.language.counting import Counts, representatives
from hrg_env.evaluation.language.rows import ONE_CONCEPT, ONE_MESSAGE, Rows, Score
from hrg_env.evaluation.similarity.distances import (
    ConceptDistance,
    Distance,
    Function,
    ItemDistance,
    MessageDistance,
    between_concepts,
    between_messages,
)
from hrg_env.evaluation.similarity.pairs import Pairs, count_pairs

Correlation = Literal["spearman", "pearson"]

MAX_ROWS = 30_000
MAX_CALLED_ROWS = 2_000  # with a distance that is a Python function
MAX_ITEM_ROWS = 1_000  # nearly every pair of items has a distance of its own
MAX_MANTEL_ROWS = 1_000
_LONG = 32  # beyond this length, an edit distance costs about its square
_LEAST_DISTINCT_SAMPLE = 1_000


class Topsims(NamedTuple):
    """Topsim over distinct rows and over all rows, and the chance level of the second."""

    distinct: Score
    all_rows: Score
    all_rows_by_chance: float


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

    concept_distance: ConceptDistance | Function | ItemDistance
    message_distance: MessageDistance | Function
    correlation: Correlation
    max_rows: int | None
    seed: int

    def __post_init__(self) -> None:
        if not (callable(self.concept_distance) or self.of_items):
            check_choice("concept_distance", self.concept_distance, get_args(ConceptDistance))
        if not callable(self.message_distance):
            check_choice("message_distance", self.message_distance, get_args(MessageDistance))
        check_choice("correlation", self.correlation, get_args(Correlation))
        if self.max_rows is not None:
            check_integer("max_rows", self.max_rows, 3)
        check_integer("seed", self.seed, 0)

    @property
    def of_items(self) -> bool:
        """Whether the concepts are the numbers of items, which have no attributes."""
        return isinstance(self.concept_distance, ItemDistance)

    def capped(self, rows: Rows, most: int) -> "Topography":
        """This way of measuring, but with a sample above `most` distinct rows at the latest."""
        return replace(self, max_rows=min(most, self._limit(rows)))

    def topsims(self, rows: Rows) -> Topsims:
        """Both topsims, from one pass over the pairs unless they have to be sampled."""
        sampled, sample = self._sample(rows)
        pairs = self._pairs(sampled)
        score = self._correlate(sampled, pairs, pairs.of_rounds, sample)
        chance = math.nan if score.reason else self._chance(pairs)
        if sample:  # a sample of rounds favours the frequent rows, so it cannot serve both
            return Topsims(self.topsim_distinct(rows), score, chance)
        return Topsims(self._correlate(rows, pairs, pairs.of_rows), score, chance)

    def topsim(self, rows: Rows) -> Score:
        """The correlation of the two distances over all pairs of rounds."""
        rows, sample = self._sample(rows)
        pairs = self._pairs(rows)
        return self._correlate(rows, pairs, pairs.of_rounds, sample)

    def topsim_distinct(self, rows: Rows) -> Score:
        """The distances' correlation over the pairs of distinct rows whose concepts differ."""
        rows, limit, sample = replace(rows, weights=np.ones(len(rows))), self._limit(rows), None
        if len(rows) > limit:
            # A third of the rows has a ninth of the pairs, so this second sample costs little.
            sample = max(limit // 3, min(limit, _LEAST_DISTINCT_SAMPLE))
            rows = rows.sample(sample, np.random.default_rng(self.seed))
        pairs = self._pairs(rows)
        return self._correlate(rows, pairs, pairs.of_rows, sample)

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
            pairs = count_pairs(rows.weights, moved, messages)
            return self._correlate(rows, pairs, pairs.of_rounds, sample)

        found = topsim(np.arange(len(firsts)))
        if found.reason:
            return Mantel(found, math.nan, math.nan, math.nan, permutations)
        rng = np.random.default_rng(self.seed)
        null = np.array([topsim(rng.permutation(len(firsts))) for _ in range(permutations)])
        p_value = (1 + int(np.sum(null >= found - 1e-12))) / (1 + permutations)
        return Mantel(found, p_value, float(null.mean()), float(null.std()), permutations)

    def _limit(self, rows: Rows) -> int:
        if self.max_rows is not None:
            return self.max_rows
        if self.of_items:
            return MAX_ITEM_ROWS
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

    def _pairs(self, rows: Rows) -> Pairs:
        rows = rows.select(np.argsort(rows.weights, kind="stable"))
        return count_pairs(rows.weights, *self._distances(rows))

    def _correlate(
        self, rows: Rows, pairs: Pairs, counts: Counts, sample: int | None = None
    ) -> Score:
        """The correlation when each kind of pair stands for so many `counts` [K]."""
        for ids, reason in (rows.concept_ids, ONE_CONCEPT), (rows.message_ids, ONE_MESSAGE):
            if not ids.any():
                return Score(math.nan, reason, sample)
        for name, distances in ("concepts", pairs.concepts), ("messages", pairs.messages):
            if np.ptp(distances[counts > 0]) == 0:
                return Score(math.nan, f"all pairs of {name} are equally far apart", sample)
        x, y = self._centre(pairs.concepts, counts), self._centre(pairs.messages, counts)
        value = counts @ (x * y) / math.sqrt((counts @ x**2) * (counts @ y**2))
        return Score(min(max(float(value), -1), 1), sample=sample)

    def _chance(self, pairs: Pairs) -> float:
        """The topsim of all rows that is expected when the meanings are permuted.

        Two rounds of one concept stay so. Any other pair gets the concept distance of a random
        pair. This is the exact mean if all concepts have equally many rounds and rows.
        """
        same, rounds = pairs.same_concept, pairs.of_rounds
        if not same.any():
            return 0.0
        dealt = np.where(same, rounds, pairs.of_rows * rounds[~same].sum() / pairs.of_rows.sum())
        x, y = self._centre(pairs.concepts, dealt), self._centre(pairs.messages, rounds)
        expected = np.where(same, x, np.average(x, weights=pairs.of_rows))
        return float(rounds @ (expected * y) / math.sqrt((dealt @ x**2) * (rounds @ y**2)))

    def _centre(self, distances: Counts, counts: Counts) -> Counts:
        """The distances or their ranks, less their mean."""
        values = ranks(distances, counts) if self.correlation == "spearman" else distances
        return np.asarray(values - values @ counts / counts.sum())


def ranks(values: Counts, pairs: Counts) -> Counts:
    """Each value's mean rank, when it stands for so many pairs."""
    order = values.argsort()
    ordered, below = values[order], np.concatenate([[0], pairs[order].cumsum()])
    first, last = ordered.searchsorted(values), ordered.searchsorted(values, "right")
    return np.asarray((below[first] + below[last]) / 2)
