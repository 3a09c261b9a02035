"""Making the fits that a benchmark's results lack, on a backend, and recording them."""

import sys
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from itertools import product
from pathlib import Path

from hrg_env import InputError
from hrg_training.algorithms.algorithm import Algorithm
from hrg_training.algorithms.tuning import TUNING_SEED, Attempt, fit_and_tune
from hrg_training.backends.mapping import map_tasks
from hrg_training.backends.settings import Backend
from hrg_training.backends.worker import Failure
from hrg_training.benchmark.fits import PlannedFit, fit, reference_names, score_reference
from hrg_training.benchmark.results import REFERENCE, Entry, Fit, Key, Results
from hrg_training.benchmark.saved_runs import RUNS, run_folders, unpack_runs
from hrg_training.benchmark.suite import TaskSpec
from hrg_training.benchmark.task_rounds import rounds_of
from hrg_training.display.progress import counted

Entered = tuple[str, TaskSpec]  # an algorithm's name, and a task that it enters


class Fitter:
    """Completes the results of these algorithms. With `kept_in`, it saves their runs there."""

    def __init__(
        self,
        results: Results,
        algorithms: Sequence[Algorithm],
        backend: Backend,
        kept_in: Path | None,
        progress: bool,
    ) -> None:
        self._results, self._suite = results, results.suite
        self._algorithms = {algorithm.name: algorithm for algorithm in algorithms}
        self._backend = replace(backend, time_limit=backend.time_limit or self._suite.time_limit)
        self._kept_in, self._progress = kept_in, progress
        self._failed: set[tuple[str, Key]] = set()  # which only the next command tries again

    def complete(self) -> None:
        """Score the references, tune, and make the final fits."""
        self._score_references()
        suite, entries = self._suite, [self._results.entries[name] for name in self._algorithms]
        searches = {(e.name, task): e.search(task) for e in entries for task in e.tasks_in(suite)}
        fit_and_tune(searches, self._make_fits, with_defaults=not suite.scaled)

    def _score_references(self) -> None:
        """Score the pairs that do not learn, in this process, since they train nothing."""
        results, suite = self._results, self._suite
        fixed = {algorithm.given == "overheard" for algorithm in self._algorithms.values()}
        # Shipped results are scaled by the references too, also where no algorithm is named.
        tasks = [task for task in suite.tasks if suite.scaled or bool(task.sender) in fixed]
        for name in reference_names(suite.scaled) if tasks else ():
            entry = results.entries.get(name) or results.declare(Entry(name, REFERENCE))
            for task, seed in product(tasks, suite.seeds):
                if not entry.has(key := Key(task.name, seed)):
                    try:
                        outcome = Fit(score_reference(name, task, seed, suite.scaled))
                    except InputError as error:  # the game has no room for a scripted language, say
                        outcome = Fit(error=str(error))
                    results.record(entry, key, outcome)

    def _make_fits(self, planned: list[tuple[Entered, Attempt]], last: bool) -> list[float | None]:
        """Make those of the planned fits that are needed: a final one for each seed."""
        entries, scaled, missing = self._results.entries, self._suite.scaled, []
        keep = last and self._kept_in is not None
        for (name, task), (trial, fold) in planned:
            algorithm, settings = self._algorithms[name], entries[name].trials[trial]
            checksum = rounds_of(task).checksum
            for seed in self._suite.seeds if fold is None else [TUNING_SEED]:
                job = PlannedFit(algorithm, task, seed, fold, checksum, settings, scaled, keep)
                if self._is_needed(key := Key(task.name, seed, trial, fold), job):
                    missing.append((key, job))
        tuning = "Tuning" if scaled else "Default settings, and tuning"
        self._run(missing, "Final fits" if last else tuning)
        return [entries[name].search(task).accuracies.get(each) for (name, task), each in planned]

    def _is_needed(self, key: Key, job: PlannedFit) -> bool:
        entry = self._results.entries[job.algorithm.name]
        if not entry.has(key):
            return (entry.name, key) not in self._failed
        if not (job.keep and self._kept_in):
            return False
        folders = [self._kept_in / run for run in run_folders(entry.name, job.task, key.seed)]
        # The mark tells a fit's own runs from those of an earlier version.
        return not (entry.fits[key].scores.get("kept") and all(map(Path.is_dir, folders)))

    def _run(self, missing: Sequence[tuple[Key, PlannedFit]], title: str) -> None:
        results, jobs = self._results, [job for _, job in missing]
        homes = [[results.path.parent]] * len(jobs) if results.path else []
        warned = set()
        with (
            counted(title, len(missing), show=self._progress) as count,
            closing(map_tasks(fit, jobs, self._backend, folders=homes)) as outcomes,
        ):
            for index, outcome in outcomes:
                key, job = missing[index]
                entry = results.entries[name := job.algorithm.name]
                if isinstance(outcome, Failure):
                    results.record(entry, key, Fit({}, outcome.error, outcome.traceback))
                    self._failed.add((name, key))
                    if self._progress and (name, key.task) not in warned:
                        warned.add((name, key.task))
                        print(f"{name} failed on {key.task}: {outcome.error!r}", file=sys.stderr)
                else:
                    if self._kept_in and job.keep:
                        folders = run_folders(name, job.task, key.seed)
                        unpack_runs(outcome.pop(RUNS), folders, self._kept_in)
                        outcome["kept"] = True
                    results.record(entry, key, Fit(outcome))
                count()
