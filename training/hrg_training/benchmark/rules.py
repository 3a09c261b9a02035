"""The scoring rules: what one fit scores, and how an algorithm's scores are summed up."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hrg_training.benchmark.fits import DEAF, SCRIPTED, Scores
from hrg_training.benchmark.results import Key, Results
from hrg_training.benchmark.statistics import (
    Estimate,
    estimate,
    interquartile_mean,
    mean_over_tasks,
)
from hrg_training.benchmark.suite import SMOKE

_GATED_BY_ROUNDS = {("frontier", 1), (SMOKE, 1)}  # released, so their scores must not move


class AccuracyRule:
    """A fit scores its test accuracy, and an algorithm the interquartile mean of its fits."""

    def score(self, task: str, stored: Scores) -> float:
        return float(stored["test_accuracy"])

    def aggregate(self, scores: ArrayLike) -> Estimate:
        return estimate(interquartile_mean, scores)

    def league(self, given: str) -> str:
        return "fixed_sender" if given == "overheard" else "pairs"


class Bounds(NamedTuple):
    """Test accuracies on one task.

    Attributes:
        floor: what needs no message: the deaf receiver's, or the scripted pair's with shuffled
            messages if that is more.
        scripted: the scripted pair's, if the task has one. The best possible lies between it and 1.
    """

    floor: float
    scripted: float | None


@dataclass(frozen=True)
class ScaledRule:
    """A fit scores from 0, which needs no message, to 1, and an algorithm the mean of its fits.

    Attributes:
        bounds: by the task's name.
        gate: the stored score, a lower end of the gap's interval, that must be above 0 for a fit
            to score at all. Otherwise what shuffling costs may be mere chance.
        to_scripted: a score of 1 is the scripted pair's accuracy, and not an accuracy of 1.
    """

    bounds: Mapping[str, Bounds]
    gate: str
    to_scripted: bool = False

    def ceiling(self, task: str) -> float:
        """The test accuracy that scores 1."""
        floor, scripted = self.bounds[task]
        return scripted if self.to_scripted and scripted and scripted > floor else 1.0

    def score(self, task: str, stored: Scores) -> float:
        """The share of the way from the floor to the ceiling that a pair owes to its messages."""
        gain = self._gain(task, stored)
        if gain <= 0 or stored[self.gate] <= 0:
            return 0.0
        return min(1.0, gain / (self.ceiling(task) - self.bounds[task].floor))

    def aggregate(self, scores: ArrayLike) -> Estimate:
        return mean_over_tasks(scores)

    def league(self, given: str) -> str:
        return "reward" if given == "reward" else "labels"

    def is_gated(self, task: str, stored: Scores) -> bool:
        """Whether the fit has a gain that scores 0 only because it may be chance."""
        return bool(self._gain(task, stored) > 0 >= stored[self.gate])

    def _gain(self, task: str, stored: Scores) -> float:
        without_messages = max(self.bounds[task].floor, stored["shuffled_accuracy"])
        return float(stored["test_accuracy"] - without_messages)


Rule = AccuracyRule | ScaledRule
"""A rule has a `score` for a fit, an `aggregate` of scores [tasks, seeds], and a `league` in which
the algorithms that are given the same are ranked."""


def rule_of(results: Results) -> Rule:
    """The rule that the results' suite is scored by."""
    if not results.suite.scaled:
        return AccuracyRule()
    bounds = {task.name: _bounds(results, task.name) for task in results.suite.tasks}
    return ScaledRule(bounds, _gate(results), results.suite.allows_replay)


def _gate(results: Results) -> str:
    """`gap_low`, but `least_gap` in a released suite, or while any fit has only that one."""
    stored = (fit.scores for entry in results.entries.values() for fit in entry.fits.values())
    earlier = any("least_gap" in scores and "gap_low" not in scores for scores in stored)
    released = (results.suite.name, results.suite.version) in _GATED_BY_ROUNDS
    return "least_gap" if earlier or released else "gap_low"


def _bounds(results: Results, task: str) -> Bounds:
    def mean(name: str, score: str) -> float | None:
        """A reference's mean score over the seeds; `None` if the task has no such pair."""
        entry, keys = results.entries.get(name), [Key(task, seed) for seed in results.suite.seeds]
        if entry is None or not all(map(entry.has, keys)):
            return None
        return float(np.mean([entry.fits[key].scores[score] for key in keys]))

    floor = max(mean(DEAF, "test_accuracy") or 0.0, mean(SCRIPTED, "shuffled_accuracy") or 0.0)
    return Bounds(floor, mean(SCRIPTED, "test_accuracy"))
