"""From a scaled suite's fits to scores from 0 to 1. Means are only taken over the same tasks."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from hrg_training.benchmark.fits import Scores
from hrg_training.benchmark.ranking import Row, fits_on
from hrg_training.benchmark.results import REFERENCE, Entry, Key, Results
from hrg_training.benchmark.statistics import (
    Estimate,
    estimate,
    mean_over_tasks,
    probability_of_improvement,
)
from hrg_training.benchmark.suite import SMOKE, Suite, TaskSpec
from hrg_training.benchmark.teams import DEAF, SCRIPTED

_GATED_BY_ROUNDS = {("frontier", 1), (SMOKE, 1)}  # released, so their scores must not move


class Bounds(NamedTuple):
    """Test accuracies on one task.

    Attributes:
        floor: what needs no message: the deaf receiver's, or the scripted pair's with shuffled
            messages if that is more.
        scripted: the scripted pair's, if the task has one. The best possible lies between it and 1.
    """

    floor: float
    scripted: float | None


def scaled_score(scores: Scores, floor: float, gate: str) -> float:
    """The share of the way from the floor to 1 that a pair owes to its messages.

    It is 0 unless the score named by `gate`, a lower end of the gap's interval, is above 0.
    """
    gain = _gain(scores, floor)
    if gain <= 0 or scores[gate] <= 0:  # what shuffling costs may be mere chance
        return 0.0
    return float(gain / (1 - floor))


def _gain(scores: Scores, floor: float) -> float:
    return float(scores["test_accuracy"] - max(floor, scores["shuffled_accuracy"]))


@dataclass(frozen=True)
class Contender:
    """An algorithm with its tuned settings.

    Attributes:
        rows: its fits on each task that it enters, by the task's name.
        shipped: whether they came with the package.
        gate: see `gate_of`.
    """

    entry: Entry
    rows: Mapping[str, Row]
    bounds: Mapping[str, Bounds]
    shipped: bool
    gate: str

    @property
    def name(self) -> str:
        return self.entry.name

    @property
    def self_reported(self) -> bool:
        return any(row.self_reported for row in self.rows.values())

    def scores(self, task: str) -> list[float] | None:
        """A scaled score for each seed; `None` unless every seed has one."""
        row = self.rows.get(task)
        if row is None or row.problem:
            return None
        floor = self.bounds[task].floor
        return [scaled_score(scores, floor, self.gate) for scores in self.fits(task)]

    def gated(self, task: str) -> bool:
        """Whether a seed has a gain that scores 0 only because it may be chance."""
        if self.scores(task) is None:
            return False
        floor = self.bounds[task].floor
        return any(_gain(fit, floor) > 0 >= fit[self.gate] for fit in self.fits(task))

    def fits(self, task: str) -> list[Scores]:
        """What is stored for each seed. It is empty for one that failed or is missing."""
        return [fit.scores if fit else {} for fit in self.rows[task].tasks[0].fits]

    def table(self, tasks: Iterable[str]) -> list[Any] | None:
        """[tasks, seeds] the scaled scores, if it has them all."""
        table = [self.scores(task) for task in tasks]
        return None if None in table else table

    def mean(self, tasks: Iterable[str]) -> Estimate | None:
        table = self.table(tasks)
        return None if table is None else mean_over_tasks(table)

    def task_to_dict(self, task: TaskSpec) -> dict[str, Any]:
        if reason := self.entry.barred_from(task):
            return {"problem": f"may not enter: {reason}"}
        row, scores = self.rows[task.name], self.scores(task.name)
        if scores is None:
            return {"problem": row.problem}
        fits = zip(self.fits(task.name), scores, strict=True)
        return {
            "problem": None,
            "score": float(np.mean(scores)),
            "settings": row.tasks[0].settings,
            "fits": [{"score": score, **stored} for stored, score in fits],
        }


class Comparison(NamedTuple):
    """The probability that a fit of the first beats one of the second, on the tasks of both."""

    first: str
    second: str
    tasks: list[str]
    probability: Estimate


@dataclass(frozen=True)
class League:
    """The algorithms that see labels, or those that see only rewards."""

    reward_only: bool
    members: Sequence[Contender]

    @property
    def title(self) -> str:
        return "Given only rewards" if self.reward_only else "Given labels or gradients"

    @property
    def task_sets(self) -> list[tuple[str, ...]]:
        """The sets of tasks that members enter. All enter the first, which ranks them."""
        return sorted({tuple(member.rows) for member in self.members}, key=len)

    @cached_property
    def ranked(self) -> list[Contender]:
        """The best first, and last those without a mean."""

        def place(member: Contender) -> tuple[float, str]:
            mean = member.mean(self.task_sets[0])
            return -mean.value if mean else 1, member.name

        return sorted(self.members, key=place)

    @cached_property
    def comparisons(self) -> list[Comparison]:
        found = []
        for first, second in combinations(self.ranked, 2):
            tasks = [task for task in first.rows if task in second.rows]
            ours, theirs = first.table(tasks), second.table(tasks)
            if ours and theirs:
                probability = estimate(probability_of_improvement, ours, theirs)
                found.append(Comparison(first.name, second.name, tasks, probability))
        return found


@dataclass(frozen=True)
class Profile:
    """What a scaled suite found."""

    suite: Suite
    bounds: Mapping[str, Bounds]
    leagues: Sequence[League]
    gate: str

    @property
    def contenders(self) -> list[Contender]:
        return [member for league in self.leagues for member in league.ranked]

    def to_dict(self) -> dict[str, Any]:
        leagues = {
            "reward" if league.reward_only else "labels": {
                "rows": [self._row(member, league) for member in league.ranked],
                "comparisons": [
                    {"first": a, "second": b, "tasks": tasks}
                    | {"probability": p.value, "interval": list(p[1:])}
                    for a, b, tasks, p in league.comparisons
                ],
            }
            for league in self.leagues
        }
        bounds = {task: each._asdict() for task, each in self.bounds.items()}
        return {"bounds": bounds, "gate": self.gate, "leagues": leagues}

    def _row(self, member: Contender, league: League) -> dict[str, Any]:
        means = {tasks: member.mean(tasks) for tasks in league.task_sets}
        return {
            "algorithm": member.name,
            "given": member.entry.given,
            "masked": member.entry.masked,
            "self_reported": member.self_reported,
            "shipped": member.shipped,
            "trials": len(member.entry.trials),
            "means": [
                {"tasks": list(tasks), "score": mean.value, "interval": list(mean[1:])}
                for tasks, mean in means.items()
                if mean
            ],
            "tasks": {task.name: member.task_to_dict(task) for task in self.suite.tasks},
        }


def profile_of(results: Results, shipped: Iterable[Entry] = ()) -> Profile:
    """The profiles of the algorithms in `results`, beside those of the `shipped` ones."""
    suite, gate = results.suite, gate_of(results)
    bounds = {task.name: _bounds(results, task) for task in suite.tasks}

    def contender(entry: Entry, is_shipped: bool) -> Contender:
        if is_shipped and entry.name in results.entries:
            entry = replace(entry, name=f"{entry.name} (shipped)")
        rows = {
            task.name: Row(entry, True, [fits_on(entry, suite, task, entry.search(task).best)])
            for task in entry.tasks_in(suite)
        }
        return Contender(entry, rows, bounds, is_shipped, gate)

    everyone = [contender(e, False) for e in results.entries.values() if e.given != REFERENCE]
    everyone += [contender(e, True) for e in shipped if e.given != REFERENCE]
    leagues = [
        League(reward_only, [c for c in everyone if (c.entry.given == "reward") == reward_only])
        for reward_only in (False, True)
    ]
    return Profile(suite, bounds, [league for league in leagues if league.members], gate)


def gate_of(results: Results) -> str:
    """The stored score that must be above 0 for a fit to score at all. It is one for all fits.

    That is `gap_low`, but `least_gap` in a released suite, or while any fit has only that one.
    """
    stored = (fit.scores for entry in results.entries.values() for fit in entry.fits.values())
    earlier = any("least_gap" in scores and "gap_low" not in scores for scores in stored)
    released = (results.suite.name, results.suite.version) in _GATED_BY_ROUNDS
    return "least_gap" if earlier or released else "gap_low"


def _bounds(results: Results, task: TaskSpec) -> Bounds:
    def mean(name: str, score: str) -> float | None:
        """Over the seeds; `None` if the task has no such pair."""
        entry, keys = results.entries.get(name), [Key(task.name, s) for s in results.suite.seeds]
        if entry is None or not all(map(entry.has, keys)):
            return None
        return float(np.mean([entry.fits[key].scores[score] for key in keys]))

    floor = max(mean(DEAF, "test_accuracy") or 0.0, mean(SCRIPTED, "shuffled_accuracy") or 0.0)
    return Bounds(floor, mean(SCRIPTED, "test_accuracy"))
