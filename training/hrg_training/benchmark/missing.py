"""Which fits a benchmark still lacks."""

from collections.abc import Iterator
from pathlib import Path

from hrg_training.algorithms.algorithm import Algorithm
from hrg_training.algorithms.tuning import TUNING_SEED
from hrg_training.benchmark.fits import PlannedFit
from hrg_training.benchmark.results import Key, Results
from hrg_training.benchmark.saved_runs import run_folders
from hrg_training.benchmark.suite import TaskSpec, rounds_of

Missing = Iterator[tuple[Key, PlannedFit]]


def before_tuning(results: Results, algorithm: Algorithm) -> Missing:
    """Tuning's attempts, and the fits with default settings where a row shows them beside tuned."""
    suite, entry = results.suite, results.entries[algorithm.name]
    for task in entry.tasks_in(suite):
        attempts = entry.search(task).attempts
        keys = [Key(task.name, TUNING_SEED, *attempt) for attempt in attempts]
        if attempts and not suite.scaled:
            keys = [Key(task.name, seed) for seed in suite.seeds] + keys
        for key in keys:
            if not entry.has(key):
                yield key, _plan(results, algorithm, task, key, keep=False)


def after_tuning(results: Results, algorithm: Algorithm, kept_in: Path | None) -> Missing:
    """The fits with the chosen settings. With `kept_in`, also those whose runs are not there."""
    suite, entry = results.suite, results.entries[algorithm.name]
    for task in entry.tasks_in(suite):
        search = entry.search(task)
        if search.best is None:  # every trial failed
            continue
        just_tried = search.best == 0 and search.attempts and not suite.scaled
        for key in (Key(task.name, seed, search.best) for seed in suite.seeds):
            if not entry.has(key):
                needed = not just_tried
            elif kept_in:  # the mark tells a fit's own runs from those of an earlier version
                folders = [kept_in / run for run in run_folders(entry.name, task, key.seed)]
                needed = not (entry.fits[key].scores.get("kept") and all(map(Path.is_dir, folders)))
            else:
                needed = False
            if needed:
                yield key, _plan(results, algorithm, task, key, keep=bool(kept_in))


def _plan(
    results: Results, algorithm: Algorithm, task: TaskSpec, key: Key, *, keep: bool
) -> PlannedFit:
    settings = results.entries[algorithm.name].trials[key.trial]
    checksum, scaled = rounds_of(task).checksum, results.suite.scaled
    return PlannedFit(algorithm, task, key.seed, key.fold, checksum, settings, scaled, keep)
