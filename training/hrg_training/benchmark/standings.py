"""The one table of final fits, in leagues, which every format shows and a rule scores.

No figure leaves out a fit that failed, and algorithms are only compared on the same tasks.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from hrg_training.algorithms.tuning import Settings
from hrg_training.benchmark.fits import Scores
from hrg_training.benchmark.results import REFERENCE, Entry, Fit, Key, Results
from hrg_training.benchmark.rules import Rule
from hrg_training.benchmark.statistics import (
    Estimate,
    estimate,
    interquartile_mean,
    probability_of_improvement,
)
from hrg_training.benchmark.suite import TaskSpec
from hrg_training.display.numbers import grouped

_LEAGUES = {
    "pairs": "Both agents learn",
    "fixed_sender": "A fixed sender",
    "labels": "Given labels or gradients",
    "reward": "Given only rewards",
}
_COSTS = ("rounds_played", "seconds")
_RANGE_SEEDS = 4  # with no more, over 2.5% of the redrawn means are the lowest seed's score


class TaskFits(NamedTuple):
    """An algorithm's fits on one task, a seed each, with `None` for one that is yet to run."""

    task: TaskSpec
    settings: Settings | None
    fits: list[Fit | None]

    @property
    def settings_text(self) -> str:
        """The settings as in `rate=0.3, batch_size=32`, or else `default`."""
        listed = (f"{name}={json.dumps(value)}" for name, value in (self.settings or {}).items())
        return ", ".join(listed) or "default"


@dataclass(frozen=True)
class Standing:
    """A row of a league: an algorithm with its default or its tuned settings.

    Attributes:
        tasks: its fits on each task that it enters, by the task's name.
        shipped: whether the fits came with the package.
    """

    entry: Entry
    rule: Rule
    tuned: bool
    tasks: Mapping[str, TaskFits]
    shipped: bool

    def on(self, tasks: Iterable[str]) -> "Standing":
        """The row on these tasks alone."""
        return replace(self, tasks={task: self.tasks[task] for task in tasks})

    def by_holdout(self) -> dict[str, "Standing"]:
        groups = grouped(self.tasks.values(), lambda each: each.task.holdout)
        return {g[0].task.holdout: self.on(each.task.name for each in g) for g in groups}

    @property
    def is_reference(self) -> bool:
        return self.entry.given == REFERENCE

    @property
    def problem(self) -> str:
        """Why the row has no figures, if it has none."""
        fits = [fit for each in self.tasks.values() for fit in each.fits]
        if failed := sum(bool(fit and fit.error) for fit in fits):
            return f"failed ({failed} of {len(fits)})"
        return f"incomplete ({fits.count(None)} of {len(fits)} missing)" if None in fits else ""

    def problem_on(self, task: TaskSpec) -> str:
        """Why the row has no figures on one of the suite's tasks, if it has none."""
        reason = self.entry.barred_from(task)
        return f"may not enter: {reason}" if reason else self.on([task.name]).problem

    def records(self, task: str) -> list[Scores]:
        """Each seed's stored figures, and its `score` if no seed of the task has a problem."""
        stored = [fit.scores if fit else {} for fit in self.tasks[task].fits]
        if self.on([task]).problem:
            return stored
        return [{"score": self.rule.score(task, each), **each} for each in stored]

    def table(self, name: str = "score") -> list[list[Any]]:
        """[tasks, seeds] one figure of the `records`, with `None` where there is none."""
        return [[record.get(name) for record in self.records(task)] for task in self.tasks]

    def figure(self, name: str) -> float | None:
        """The mean of a cost, or a score's interquartile mean; undefined if any fit's is."""
        table = np.array(self.table(name), float)
        if np.isnan(table).any():
            return None
        return float(table.mean() if name in _COSTS else interquartile_mean(table))

    def cost(self, name: str) -> float:
        """A cost of training one seed on all of the row's tasks, as the mean over the seeds."""
        return float(sum(map(np.mean, self.table(name))))

    @cached_property
    def estimate(self) -> Estimate:
        """The row's score, as its rule sums it up over the tasks and seeds."""
        return self.rule.aggregate(self.table())

    @property
    def interval_is_range(self) -> bool:
        """Whether a bootstrap has so few fits that it gives just the lowest and the highest."""
        first, *others = self.tasks.values()
        return not others and len(first.fits) <= _RANGE_SEEDS

    @property
    def worst(self) -> tuple[str, float]:
        """The first task with the lowest mean score, which an aggregate can hide, and that mean."""
        means = np.mean(self.table(), axis=1)
        return list(self.tasks)[means.argmin()], float(means.min())

    @property
    def played_no_round(self) -> bool:
        """Whether any of its fits did without training rounds, and so learned nothing from them."""
        return any(0 in counts for counts in self.table("rounds_played"))

    @property
    def self_reported(self) -> bool | None:
        """Whether the rounds played are the algorithm's own word; `None` if that is not stored."""
        marks = [mark for marks in self.table("self_reported") for mark in marks]
        if self.entry.given not in ("labels", "gradients") or any(marks):
            return any(marks)
        return None if None in marks and not self.problem else False


class Duel(NamedTuple):
    """The probability that a fit of the first beats one of the second, on the tasks of both."""

    first: Standing
    second: Standing
    probability: Estimate


@dataclass(frozen=True)
class League:
    """Rows that are ranked together: best algorithm first, tuned before default, references last.

    Attributes:
        name: its key in the JSON.
        task_sets: the sets of tasks that its algorithms enter. All enter the first, which ranks.
    """

    name: str
    rows: Sequence[Standing]
    task_sets: Sequence[tuple[str, ...]]

    @property
    def title(self) -> str:
        return _LEAGUES[self.name]

    @property
    def contenders(self) -> list[Standing]:
        """Each algorithm's tuned row, or its only one."""
        groups = grouped(self.rows, lambda row: row.entry.name)
        return [first for first, *_ in groups if not first.is_reference]

    @cached_property
    def duels(self) -> list[Duel]:
        """A duel for any two contenders that have figures on the tasks of both."""
        found = []
        for pair in combinations(self.contenders, 2):
            first, second = (row.on(shared_tasks(pair)) for row in pair)
            if not (first.problem or second.problem):
                probability = estimate(probability_of_improvement, first.table(), second.table())
                found.append(Duel(first, second, probability))
        return found


def shared_tasks(rows: Sequence[Standing]) -> list[str]:
    """The names of the tasks that all of these rows enter."""
    return [task for task in rows[0].tasks if all(task in row.tasks for row in rows)]


def leagues_of(results: Results, rule: Rule, shipped: Iterable[Entry]) -> list[League]:
    """Rank the algorithms in `results` and the `shipped` ones. A league without any is left out."""
    suite = results.suite

    def rows_of(
        entry: Entry, tasks: Sequence[TaskSpec], is_shipped: bool = False
    ) -> list[Standing]:
        variants = [True] if len(entry.trials) > 1 else []
        if not (variants and suite.scaled):  # a scaled suite shows only the tuned settings
            variants.append(False)
        rows = []
        for tuned in variants:
            fits = {task.name: _fits_on(entry, task, suite.seeds, tuned) for task in tasks}
            rows.append(Standing(entry, rule, tuned, fits, is_shipped))
        return rows

    entries = [(entry, False) for entry in results.entries.values()]
    for entry in shipped:
        name = f"{entry.name} (shipped)" if entry.name in results.entries else entry.name
        entries.append((replace(entry, name=name), True))
    # A scaled suite's references are shown as its bounds, and not as rows.
    references = [e for e in results.entries.values() if e.given == REFERENCE and not suite.scaled]
    leagues = []
    for name in _LEAGUES:
        algorithms = [
            rows_of(entry, entry.tasks_in(suite), is_shipped)
            for entry, is_shipped in entries
            if entry.given != REFERENCE and rule.league(entry.given) == name
        ]
        if algorithms:
            task_sets = sorted({tuple(rows[0].tasks) for rows in algorithms}, key=len)
            algorithms.sort(key=lambda rows: _place(rows[0].on(task_sets[0])))
            algorithms += [rows_of(e, suite.tasks_of(name == "fixed_sender")) for e in references]
            leagues.append(League(name, [row for rows in algorithms for row in rows], task_sets))
    return leagues


def _place(row: Standing) -> tuple[float, str]:
    """The key that sorts the best row first, and last those without figures."""
    return 1 if row.problem else -row.estimate.value, row.entry.name


def _fits_on(entry: Entry, task: TaskSpec, seeds: Sequence[int], tuned: bool) -> TaskFits:
    search = entry.search(task)
    trial = search.best if tuned else 0
    if trial is None:
        fit = Fit(error="Every trial failed.") if search.finished else None
        return TaskFits(task, None, [fit] * len(seeds))
    fits = [entry.fits.get(Key(task.name, seed, trial)) for seed in seeds]
    return TaskFits(task, entry.trials[trial], fits)
