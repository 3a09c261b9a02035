"""Running a benchmark: open its results, check the request, make the fits, write the files."""

import sys
import warnings
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from hrg_env import InputError
from hrg_training.algorithms.algorithm import SWITCHES, Algorithm, fingerprint, trials_of
from hrg_training.algorithms.lookup import find_algorithms
from hrg_training.algorithms.tuning import TUNING_SEED, two_folds
from hrg_training.backends.settings import Backend
from hrg_training.benchmark import formats
from hrg_training.benchmark.fits import reference_names, training_rounds
from hrg_training.benchmark.fitting import Fitter
from hrg_training.benchmark.results import RESULTS, Entry, Results, load_results, shipped_results
from hrg_training.benchmark.suite import Suite, load_suite
from hrg_training.benchmark.summary import Summary, summarize
from hrg_training.benchmark.task_rounds import checksum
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

    Each fit runs in a worker process, with one CPU thread unless `OMP_NUM_THREADS` says otherwise.
    One that kills its worker fails like one that raises an error. A trial that fails in tuning is
    listed too, and cannot be chosen. Unless the backend has a memory limit, the system decides
    which process to end when memory runs out.

    In a scaled suite, a fit scores only if its `gap_low`, the lower end of the gap's interval, is
    above 0. `frontier` uses `least_gap` instead, from an interval over the rounds. So does a folder
    in which any fit has no `gap_low`. The summary's `to_dict` names the one in use as `gate`.

    The folder `out` gets these files:

    - `results.jsonl`: the suite and every fit, with its settings and its scores or traceback
      (format version 2). The other files are made from it.
    - `report.html`: all tables, also by task, and the intervals as a chart.
    - `profile.png`: in a scaled suite, the picture of the profiles.
    - `tables.md`, `tables.tex`: the same tables. LaTeX needs `booktabs` and `graphicx`.
    - `scores.csv`: a line for each final fit. Text that begins like a formula gets a `'` before it.
    - `marl-eval.json`, `marl-eval-fixed-sender.json`: the final accuracies for marl-eval, under the
      environment `hrg`, tuned where there is tuning. An algorithm without figures is left out, as
      is a task that not all entered, and a comma in a name becomes `;`.

    Args:
        algorithms: functions, objects, built-in names, `module:name` or `file.py:name`.
        suite: `"quick"`, `"paper"`, `"frontier"`, `"frontier-2"`, either of those two with
            `-smoke`, a JSON file, or such a file's content. Unless given, that of `out` or
            `merge`, or else `"quick"`.
        out: the folder for the results and the tables. Without it no file is written.
        merge: folders whose results to take over first. They must be of the same suite and
            version, and two different algorithms of one name are not merged.
        drop: the names of algorithms to take out of the results.
        overwrite: make the fits of these algorithms anew, even if they are there.
        keep_runs: store their trained pairs as runs, in `out/runs/ALGORITHM/TASK`, and train anew
            those that were not kept. Such a run holds the pair's messages and scores for
            `hrg report` and `hrg analyze`, but not its weights.
        backend: where the fits run, and their limits of time and memory.
    """
    for name, listed in {"algorithms": algorithms, "merge": merge, "drop": drop}.items():
        if isinstance(listed, str) or not isinstance(listed, Iterable):
            raise InputError(f"{name} must be a list, not {listed!r}.")
    found, drop = find_algorithms(algorithms), list(dict.fromkeys(drop))
    merged = {str(folder): load_results(folder) for folder in merge}
    folder = None if out is None else Path(out)
    if keep_runs and not folder:
        raise InputError("keep_runs needs a folder for the runs: give out.")
    if folder and not overwrite:
        formats.check_free(folder)
    if folder and not (folder / RESULTS).exists():  # bad input must not even leave a lock behind
        _check(_open(suite, None, merged, draws=bool(found)), merged, found, drop, keep_runs)
    with locked([folder] if folder else []):
        results = _open(suite, folder, merged, draws=bool(found))
        _check(results, merged, found, drop, keep_runs)
        _warn_of_other_rounds(results)
        _drop_and_merge(results, merged, drop)
        _declare(results, found, overwrite=overwrite, progress=progress)
        kept_in = folder if keep_runs else None
        Fitter(results, found, backend or Backend(), kept_in, progress).complete()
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


def _declare(
    results: Results, found: Sequence[Algorithm], *, overwrite: bool, progress: bool
) -> None:
    """Start afresh the algorithms that are new, changed or to be overwritten."""
    for algorithm in found:
        entry = _entry(algorithm, results.suite)
        known = results.entries.get(entry.name)
        if known and known != entry and progress:
            print(f"{entry.name} has changed, so its fits are made anew.", file=sys.stderr)
        if overwrite or known != entry:
            results.declare(entry)


def _open(source: Any, out: Path | None, merged: Mapping[str, Results], draws: bool) -> Results:
    """The results in `out`, or empty ones. Stored results can be read under any NumPy."""
    path = out / RESULTS if out else None
    in_out = load_results(path) if path and path.exists() and path.stat().st_size else None
    stored = {**({str(out): in_out} if in_out else {}), **merged}
    name, first = next(iter(stored.items()), ("", None))
    suite = first.suite if first and source is None else load_suite(source or "quick")
    if not (first or draws or shipped_results(suite)):
        raise InputError("Name at least one algorithm, such as gumbel, or results to merge.")
    rounds = first.checksum if first and not draws else checksum(suite)
    if first:
        for other, results in stored.items():
            first.check_same_suite(results.suite, results.checksum, name, other)
        first.check_same_suite(suite, rounds, name, "this benchmark")
    return Results(suite, rounds, in_out.entries if in_out else {}, path)


def _warn_of_other_rounds(results: Results) -> None:
    if (suite := results.suite).checksum not in ("", results.checksum):
        warnings.warn(
            f"These are not the published rounds of the suite {suite}, perhaps because NumPy "
            "changed what a seed draws: do not compare the scores with published ones.",
            stacklevel=3,
        )


def _check(
    results: Results,
    merged: Mapping[str, Results],
    found: Sequence[Algorithm],
    drop: Sequence[str],
    keep_runs: bool,
) -> None:
    """Refuse what cannot work, before anything is written."""
    if keep_runs and any(task.disguise for task in results.suite.tasks):
        raise InputError(
            "A pair that learned a disguised task cannot play its true rounds, so it makes no run: "
            "leave out keep_runs."
        )
    stored: dict[str, Entry] = {}
    for folder, holder in {"": results, **merged}.items():
        for name, entry in holder.entries.items():
            if stored.setdefault(name, entry) != entry and name not in drop:
                raise InputError(f"{folder} has another algorithm called {name!r}: drop one first.")
    references = reference_names(results.suite.scaled)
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
