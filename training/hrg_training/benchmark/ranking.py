"""From fits to the figures that are shown. No figure leaves out a fit that failed."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from hrg_training.algorithms.tuning import Settings
from hrg_training.benchmark.fits import SCORES
from hrg_training.benchmark.results import REFERENCE, Entry, Fit, Key, Results
from hrg_training.benchmark.statistics import (
    Estimate,
    estimate,
    interquartile_mean,
    probability_of_improvement,
)
from hrg_training.benchmark.suite import Suite, TaskSpec

_COSTS = ("rounds_played", "seconds")
_RANGE_SEEDS = 4  # with no more, over 2.5% of the redrawn means are the lowest seed's score


@dataclass(frozen=True)
class TaskFits:
    """An algorithm's fits on one task, a seed each, with `None` for one that is yet to run."""

    task: TaskSpec
    settings: Settings | None
    fits: list[Fit | None]


@dataclass(frozen=True)
class Row:
    """An algorithm with its default or its tuned settings, on some tasks."""

    entry: Entry
    tuned: bool
    tasks: list[TaskFits]

    @property
    def problem(self) -> str:
        """Why the row has no figures, if it has none."""
        fits = [fit for each in self.tasks for fit in each.fits]
        if failed := sum(bool(fit and fit.error) for fit in fits):
            return f"failed ({failed} of {len(fits)})"
        return f"incomplete ({fits.count(None)} of {len(fits)} missing)" if None in fits else ""

    def table(self, score: str) -> list[list[Any]]:
        """[tasks, seeds] one score."""
        return [[fit and fit.scores.get(score) for fit in each.fits] for each in self.tasks]

    def figure(self, score: str) -> float | None:
        """The mean of a cost, or a score's interquartile mean; undefined if any fit's is."""
        table = np.array(self.table(score), float)
        if np.isnan(table).any():
            return None
        return float(table.mean() if score in _COSTS else interquartile_mean(table))

    @cached_property
    def test(self) -> Estimate:
        """What ranks the row, if it has no problem."""
        return estimate(interquartile_mean, self.table("test_accuracy"))

    @property
    def interval_is_range(self) -> bool:
        """Whether the bootstrap has so few fits that it gives just the lowest and the highest."""
        return len(self.tasks) == 1 and len(self.tasks[0].fits) <= _RANGE_SEEDS

    @property
    def worst(self) -> tuple[str, float]:
        """The task with the lowest mean test accuracy, which an interquartile mean can hide."""
        means = np.mean(self.table("test_accuracy"), axis=1)
        return self.tasks[means.argmin()].task.name, float(means.min())

    @property
    def self_reported(self) -> bool | None:
        """Whether the rounds played are the algorithm's own word; `None` if that is not stored."""
        marks = [mark for marks in self.table("self_reported") for mark in marks]
        if self.entry.given not in ("labels", "gradients") or any(marks):
            return any(marks)
        return None if None in marks and not self.problem else False

    def by_holdout(self) -> dict[str, "Row"]:
        holdouts = dict.fromkeys(each.task.holdout for each in self.tasks)
        return {h: self.on([r for r in self.tasks if r.task.holdout == h]) for h in holdouts}

    def on(self, tasks: list[TaskFits]) -> "Row":
        return Row(self.entry, self.tuned, tasks)

    def to_dict(self) -> dict[str, Any]:
        scores = None
        if not self.problem:
            scores = {score: self.figure(score) for score in SCORES}
            for holdout, part in self.by_holdout().items():
                scores[f"novel_{holdout}_accuracy"] = part.figure("test_accuracy")
        return {
            "algorithm": self.entry.name,
            "given": self.entry.given,
            "tuned": self.tuned,
            "trials": len(self.entry.trials) if self.tuned else 0,
            "problem": self.problem or None,
            "scores": scores,
            "test_interval": None if self.problem else list(self.test[1:]),
            "test_interval_kind": "range" if self.interval_is_range else "95% bootstrap",
            "worst_task": None
            if self.problem
            else dict(zip(("name", "test_accuracy"), self.worst, strict=True)),
            "self_reported": self.self_reported,
            "settings": {each.task.name: each.settings for each in self.tasks},
        }


@dataclass(frozen=True)
class Ranking:
    """One of the two tables: best algorithm first, tuned before default, and references last."""

    fixed_sender: bool
    rows: list[Row]

    @property
    def contenders(self) -> list[Row]:
        """Each algorithm's tuned row, or its only one, if that has figures."""
        first = {row.entry.name: row for row in reversed(self.rows)}
        rows = [row for row in self.rows if first[row.entry.name] is row]
        return [row for row in rows if not row.problem and row.entry.given != REFERENCE]

    @cached_property
    def comparisons(self) -> list[tuple[str, str, Estimate]]:
        """The probability that one algorithm beats another on the test rounds."""
        tables = {row.entry.name: row.table("test_accuracy") for row in self.contenders}
        return [
            (first, second, estimate(probability_of_improvement, tables[first], tables[second]))
            for first, second in combinations(tables, 2)
        ]


@dataclass(frozen=True, repr=False)
class Standings:
    """What a benchmark found."""

    suite: Suite
    checksum: str
    rankings: list[Ranking]
    _entries: list[Entry]

    @property
    def failed(self) -> list[str]:
        """The algorithms of which a fit failed, be it only in tuning."""
        return list(dict.fromkeys(name for name, _, _ in self._failures()))

    def to_dict(self) -> dict[str, Any]:
        """Ready for JSON."""
        tables = {
            "fixed_sender" if ranking.fixed_sender else "pairs": {
                "rows": [row.to_dict() for row in ranking.rows],
                "comparisons": [
                    {"first": a, "second": b, "probability": p.value, "interval": list(p[1:])}
                    for a, b, p in ranking.comparisons
                ],
            }
            for ranking in self.rankings
        }
        failures = [
            {"algorithm": name, **key._asdict(), "error": fit.error}
            for name, key, fit in self._failures()
        ]
        suite = {"suite": self.suite.name, "version": self.suite.version, "checksum": self.checksum}
        return {**suite, **tables, "failures": failures}

    def _failures(self) -> Iterator[tuple[str, Key, Fit]]:
        """Those of settings that tuning has since passed over no longer count."""
        tasks = {task.name: task for task in self.suite.tasks}
        for entry in self._entries:
            for key, fit in sorted(entry.fits.items(), key=lambda item: str(item[0])):
                current = key.fold is not None or key.trial in (
                    0,
                    entry.search(tasks[key.task]).best,
                )
                if fit.error and current and entry.given != REFERENCE:
                    yield entry.name, key, fit


def rank(results: Results) -> list[Ranking]:
    """The two tables, or those of them that have an algorithm."""
    suite, entries, rankings = results.suite, list(results.entries.values()), []
    references = [entry for entry in entries if entry.given == REFERENCE]
    for fixed in (False, True):
        ours = [e for e in entries if e.given != REFERENCE and (e.given == "overheard") == fixed]
        if ours:
            groups = [_rows(entry, suite, fixed) for entry in sorted(ours, key=lambda e: e.name)]
            groups.sort(key=lambda rows: 1 if rows[0].problem else -rows[0].test.value)
            groups += [_rows(entry, suite, fixed) for entry in references]
            rankings.append(Ranking(fixed, [row for rows in groups for row in rows]))
    return rankings


def fits_on(entry: Entry, suite: Suite, task: TaskSpec, trial: int | None) -> TaskFits:
    """The final fits with one trial's settings. `None` is a trial that tuning has not chosen."""
    if trial is None:
        fit = Fit(error="Every trial failed.") if entry.search(task).finished else None
        return TaskFits(task, None, [fit] * len(suite.seeds))
    fits = [entry.fits.get(Key(task.name, seed, trial)) for seed in suite.seeds]
    return TaskFits(task, entry.trials[trial], fits)


def _rows(entry: Entry, suite: Suite, fixed_sender: bool) -> list[Row]:
    rows = []
    for tuned in (True, False) if len(entry.trials) > 1 else (False,):
        trials = {
            task: entry.search(task).best if tuned else 0 for task in suite.tasks_of(fixed_sender)
        }
        rows.append(Row(entry, tuned, [fits_on(entry, suite, *each) for each in trials.items()]))
    return rows
