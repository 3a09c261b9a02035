"""Running a benchmark: what is missing is tuned, then trained with what tuning chose."""

import sys
import warnings
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from rich.progress import MofNCompleteColumn, Progress

from hrg_env import InputError
from hrg_training.algorithms.algorithm import SWITCHES, Algorithm, fingerprint, trials_of
from hrg_training.algorithms.lookup import find_algorithms
from hrg_training.algorithms.tuning import TUNING_SEED, two_folds
from hrg_training.backends.mapping import map_tasks
from hrg_training.backends.settings import Backend
from hrg_training.backends.worker import Failure
from hrg_training.benchmark import formats
from hrg_training.benchmark.fits import (
    REFERENCES,
    PlannedFit,
    fit,
    score_reference,
    training_rounds,
)
from hrg_training.benchmark.missing import after_tuning, before_tuning
from hrg_training.benchmark.results import (
    REFERENCE,
    RESULTS,
    Entry,
    Fit,
    Key,
    Results,
    load_results,
    shipped_results,
)
from hrg_training.benchmark.saved_runs import RUNS, run_folders, unpack_runs
from hrg_training.benchmark.suite import Suite, checksum, load_suite
from hrg_training.benchmark.summary import Summary, summarize
from hrg_training.benchmark.teams import BOUNDS, score_bound
from hrg_training.display.progress import progress_console
from hrg_training.runs.locks import locked

Source = str | PathLike[str]


def run_benchmark(
    algorithms: Iterable[Any] = (),
    suite: Source | Mapping[str, Any] | Suite | None = None,
    *,
    out: Source | None = None,
    merge: Iterable[Source] = (),
    drop: Iterable[str] = (),
    overwrite: bool = False,
    keep_runs: bool = False,
    backend: Backend | None = None,
    progress: bool = True,
) -> Summary:
    """Make the fits that `out` lacks or that failed there, and summarise all that it then holds.

    Args:
        algorithms: functions, objects, built-in names, `module:name` or `file.py:name`.
        suite: `"quick"`, `"paper"`, `"frontier"`, `"frontier-smoke"`, a JSON file, or such a
            file's content. Unless given, that of `out` or `merge`, or else `"quick"`.
        out: the folder for the results and the tables. Without it no file is written.
        merge: folders whose results to take over first.
        drop: the names of algorithms to take out of the results.
        overwrite: make the fits of these algorithms anew, even if they are there.
        keep_runs: store their trained pairs as runs, in `out/runs/ALGORITHM/TASK`.
    """
    for name, given in {"algorithms": algorithms, "merge": merge, "drop": drop}.items():
        if isinstance(given, str) or not isinstance(given, Iterable):
            raise InputError(f"{name} must be a list, not {given!r}.")
    found, drop = find_algorithms(algorithms), list(dict.fromkeys(drop))
    merged = {str(folder): load_results(folder) for folder in merge}
    folder = None if out is None else Path(out)
    if keep_runs and not folder:
        raise InputError("keep_runs needs a folder for the runs: give out.")
    if folder and not overwrite:
        formats.check_free(folder)
    if folder and not (folder / RESULTS).exists():  # bad input must not even leave a lock behind
        _check(_open(suite, None, merged, draws=bool(found)), merged, found, drop)
    with locked([folder] if folder else []):
        results = _open(suite, folder, merged, draws=bool(found))
        _check(results, merged, found, drop)
        _warn_of_other_rounds(results)
        _drop_and_merge(results, merged, drop)
        kept_in = folder if keep_runs else None
        backend = backend or Backend()
        _complete(results, found, backend, kept_in, overwrite=overwrite, progress=progress)
        summary = summarize(results)
        if folder:
            formats.write_files(summary, folder)
    return summary


def _drop_and_merge(results: Results, merged: Mapping[str, Results], drop: Sequence[str]) -> None:
    for name in drop:
        for holder in (results, *merged.values()):
            if name in holder.entries:
                holder.drop(name)
    for other in merged.values():
        results.merge(other)


def _complete(
    results: Results,
    found: Sequence[Algorithm],
    backend: Backend,
    kept_in: Path | None,
    *,
    overwrite: bool,
    progress: bool,
) -> None:
    """Make the fits of these algorithms that the results lack."""
    for algorithm in found:
        entry = _entry(algorithm, results.suite)
        known = results.entries.get(entry.name)
        if known and known != entry and progress:
            print(f"{entry.name} has changed, so its fits are made anew.", file=sys.stderr)
        if overwrite or known != entry:
            results.declare(entry)
    backend = replace(backend, time_limit=backend.time_limit or results.suite.time_limit)
    tables = {algorithm.given == "overheard" for algorithm in found}
    # Shipped results are scaled by the references too, also where no algorithm is named.
    _score_references(results, {False} if results.suite.scaled else tables)
    title = "Tuning" if results.suite.scaled else "Default settings, and tuning"
    missing = [each for algorithm in found for each in before_tuning(results, algorithm)]
    _run(results, missing, backend, kept_in, title if progress else None)
    missing = [each for algorithm in found for each in after_tuning(results, algorithm, kept_in)]
    _run(results, missing, backend, kept_in, "Final fits" if progress else None)


def _open(source: Any, out: Path | None, merged: Mapping[str, Results], draws: bool) -> Results:
    """The results in `out`, or empty ones. Stored results can be read under any NumPy."""
    path = out / RESULTS if out else None
    own = load_results(path) if path and path.exists() and path.stat().st_size else None
    stored = {**({str(out): own} if own else {}), **merged}
    name, first = next(iter(stored.items()), ("", None))
    suite = first.suite if first and source is None else load_suite(source or "quick")
    if not (first or draws or shipped_results(suite)):
        raise InputError("Name at least one algorithm, such as gumbel, or results to merge.")
    rounds = first.checksum if first and not draws else checksum(suite)
    if first:
        for other, results in stored.items():
            first.check_same_suite(results.suite, results.checksum, name, other)
        first.check_same_suite(suite, rounds, name, "this benchmark")
    return Results(suite, rounds, own.entries if own else {}, path)


def _warn_of_other_rounds(results: Results) -> None:
    if (suite := results.suite).checksum not in ("", results.checksum):
        warnings.warn(
            f"These are not the published rounds of the suite {suite}, perhaps because NumPy "
            "changed what a seed draws: do not compare the scores with published ones.",
            stacklevel=3,
        )


def _check(
    results: Results, merged: Mapping[str, Results], found: Sequence[Algorithm], drop: Sequence[str]
) -> None:
    """Refuse what cannot work, before anything is written."""
    stored: dict[str, Entry] = {}
    for folder, holder in {"": results, **merged}.items():
        for name, entry in holder.entries.items():
            if stored.setdefault(name, entry) != entry and name not in drop:
                raise InputError(f"{folder} has another algorithm called {name!r}: drop one first.")
    references = _references(results.suite)
    for name in drop:
        if name not in stored or name in references:
            raise InputError(f"The results have no algorithm called {name!r} to drop.")
    named = [algorithm.name for algorithm in found]
    seen: dict[str, str] = {}
    for name in [*references, *named, *sorted(set(stored) - {*references, *named, *drop})]:
        if (key := name.lower().replace(",", ";")) in seen:  # as marl-eval reads them
            raise InputError(f"Two rows would be called {seen[key]!r} and {name!r}: rename one.")
        seen[key] = name
    for algorithm in found:
        fixed = algorithm.given == "overheard"
        if not results.suite.tasks_of(fixed):
            kind = "with a fixed sender" if fixed else "in which both agents learn"
            raise InputError(f"{algorithm.name} needs tasks {kind}, and the suite has none.")
        if not (tasks := _entry(algorithm, results.suite).tasks_in(results.suite)):
            raise InputError(f"{algorithm.name} may enter none of the suite's tasks.")
        for task in tasks if len(trials_of(algorithm, results.suite.trials)) > 1 else ():
            two_folds(training_rounds(task, TUNING_SEED), task.holdout)


def _entry(algorithm: Algorithm, suite: Suite) -> Entry:
    trials = trials_of(algorithm, suite.trials)
    switches = {switch: getattr(algorithm, switch) for switch in SWITCHES}
    return Entry(algorithm.name, algorithm.given, fingerprint(algorithm), trials, **switches)


def _references(suite: Suite) -> list[str]:
    """The names of the pairs that do not learn."""
    return list(BOUNDS if suite.scaled else REFERENCES)


def _score_references(results: Results, tables: set[bool]) -> None:
    """In this process, since they train nothing."""
    suite = results.suite
    keys = {Key(t.name, s): t for t in suite.tasks if bool(t.sender) in tables for s in suite.seeds}
    score = score_bound if suite.scaled else score_reference
    for name in _references(suite) if keys else ():
        entry = results.entries.get(name) or results.declare(Entry(name, REFERENCE))
        for key, task in keys.items():
            if not entry.has(key):
                try:
                    outcome = Fit(score(name, task, key.seed))
                except InputError as error:  # the game has no room for a scripted language, say
                    outcome = Fit(error=str(error))
                results.record(entry, key, outcome)


def _run(
    results: Results,
    missing: Sequence[tuple[Key, PlannedFit]],
    backend: Backend,
    kept_in: Path | None,
    title: str | None,
) -> None:
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    hidden = not (title and missing)
    jobs = [job for _, job in missing]
    homes = [[results.path.parent]] * len(jobs) if results.path else []
    with (
        Progress(*columns, console=progress_console(), disable=hidden, refresh_per_second=1) as bar,
        closing(map_tasks(fit, jobs, backend, folders=homes)) as outcomes,
    ):
        done, warned = bar.add_task(title or "", total=len(missing)), set()
        for index, outcome in outcomes:
            key, job = missing[index]
            entry = results.entries[job.algorithm.name]
            if isinstance(outcome, Failure):
                results.record(entry, key, Fit({}, outcome.error, outcome.traceback))
                if title and (entry.name, key.task) not in warned:
                    warned.add((entry.name, key.task))
                    print(f"{entry.name} failed on {key.task}: {outcome.error!r}", file=sys.stderr)
            else:
                if kept_in and job.keep:
                    folders = run_folders(entry.name, job.task, key.seed)
                    unpack_runs(outcome.pop(RUNS), folders, kept_in)
                    outcome["kept"] = True
                results.record(entry, key, Fit(outcome))
            bar.advance(done)
