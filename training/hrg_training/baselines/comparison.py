"""Learning, tuning and scoring every receiver at every number of overheard rounds."""

import warnings
from collections.abc import Iterable
from contextlib import closing
from functools import partial
from itertools import product
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from hrg_env import InputError, Rounds
from hrg_env.core.channel import is_clean
from hrg_env.core.rounds import Bools
from hrg_env.errors import check_integer
from hrg_env.play.policy_turns import speak
from hrg_env.policies import DeafReceiver
from hrg_training.algorithms.algorithm import Algorithm, fingerprint
from hrg_training.algorithms.lookup import find_algorithms
from hrg_training.algorithms.tuning import (
    MOST_TRIALS,
    USUAL_TRIALS,
    two_folds,
)
from hrg_training.backends.mapping import map_tasks
from hrg_training.backends.settings import Backend
from hrg_training.backends.worker import Failure
from hrg_training.baselines.lessons import Lesson, Said, default_and_tuned, row_of
from hrg_training.baselines.page import section
from hrg_training.baselines.results import DEAF, OWN, Findings, Finished, ReceiverRow, run_id
from hrg_training.display.page import Section
from hrg_training.display.progress import counted
from hrg_training.runs.run import Run


class Comparison(Findings):
    """Receivers on one run's language."""

    def section(self) -> Section:
        """The tables, learning curves and symbol maps, for `write_report(..., sections=[...])`."""
        return section(self)


def compare_receivers(
    run: Run,
    receivers: Iterable[Any] | None = None,
    *,
    sizes: Iterable[int] | None = None,
    trials: int | None = None,
    seed: int = 0,
    checkpoint: str | PathLike[str] | None = None,
    progress: bool = True,
    backend: Backend | None = None,
) -> Comparison:
    """Score the run's receiver, the deaf one, and others that overhear the run's training rounds.

    Each learner is scored with its defaults, and tuned anew at each size on those rounds alone.

    Args:
        receivers: algorithms with `given="overheard"`, or their names. All built-in ones, if None.
        sizes: the numbers of rounds to overhear. If None: 64, 256, 1,024 and so on, and all.
        trials: the settings that each may try. If None: as many as in the `paper` suite.
        seed: chooses the rounds that are overheard, and the first weights.
        checkpoint: a file that keeps the finished rows until the end, to go on from if interrupted.
        backend: where the receivers learn. If None: in this process.
    """
    from hrg_agents.baselines.overheard import check_has_target  # which loads torch
    from hrg_training.baselines.symbols import symbol_maps

    if not isinstance(run, Run):
        raise InputError(f"run must be a Run, such as load_run(folder), not {type(run).__name__}.")
    check_has_target(run.game)
    if run._is_match:
        raise InputError("The baselines need a run's validation rounds, and a match has none.")
    if not is_clean(run.game):
        raise InputError(
            "The baselines overhear a clean channel, so they do not compare with this run."
        )
    rng = np.random.default_rng([*b"heard", seed := check_integer("seed", seed, 0)])
    trials = USUAL_TRIALS if trials is None else trials
    trials = check_integer("trials", trials, 1, MOST_TRIALS)
    train, holdout = run.data.train, run.settings.holdout
    algorithms, sizes = _algorithms(receivers), _sizes(sizes, len(train))
    heard = Said(train, run.messages)[rng.permutation(len(train))]
    folds = {size: _folds(heard.rounds[:size], holdout) for size in sizes}

    tests, rows = _play_of_run(run)
    try:
        rows.append(row_of(DEAF, DeafReceiver(run.game), tests))
    except InputError as error:
        warnings.warn(str(error), stacklevel=2)
    digest = run_id(run)
    lessons = {
        f"{digest} {seed} {trials} {size} {fingerprint(algorithm)} {algorithm.name}": Lesson(
            algorithm, heard[:size], folds[size], trials, seed, tests
        )
        for size, algorithm in product(sizes, algorithms)
    }
    finished = Finished(checkpoint)
    missing = [key for key in lessons if key not in finished.rows]
    tasks, backend = [lessons[key] for key in missing], backend or Backend(workers=1)
    in_run_folder = checkpoint and Path(checkpoint).parent == run.folder  # as in `hrg baselines`
    folders = [[run.folder]] * len(tasks) if run.folder and in_run_folder else []
    outcomes = map_tasks(default_and_tuned, tasks, backend, isolate=False, folders=folders)
    with counted("Comparing", len(tasks), show=progress) as count, closing(outcomes):
        for index, outcome in outcomes:
            if isinstance(outcome, Failure):
                raise outcome.exception()
            finished.add(missing[index], outcome)
            count()
    rows += [row for key in lessons for row in finished.rows[key]]
    maps = symbol_maps(train, run.messages, seed)
    finished.remove()
    return Comparison(
        world=run.game.world,
        holdout=holdout,
        run_seed=run.seed,
        run_id=digest,
        seed=seed,
        trials=trials,
        rows=rows,
        symbol_maps=maps,
    )


def _play_of_run(run: Run) -> tuple[dict[str, Said], list[ReceiverRow]]:
    """The sender's messages for the splits that are scored, and the row of the run's receiver."""
    splits = {
        name: rounds for name, rounds in run.data.splits.items() if rounds and name != "train"
    }
    if run._spoken and (run._missing("sender") or run._missing("receiver")):
        scores: dict[str, Any] = {
            kind: {split: run.results[kind][split] for split in splits}
            for kind in ("accuracy", "shuffled_accuracy", "accuracy_by_level")
        }
        tests = {split: Said(rounds, run._spoken[split]) for split, rounds in splits.items()}
        return tests, [ReceiverRow(receiver=OWN, settings={}, **scores)]
    sender, receiver = run._first_pair()
    tests = {
        split: Said(rounds, speak(sender, rounds, np.random.default_rng(0)))
        for split, rounds in splits.items()
    }
    return tests, [row_of(OWN, receiver, tests)]


def _algorithms(receivers: Iterable[Any] | None) -> list[Algorithm]:
    from hrg_training.algorithms.receivers import ALGORITHMS

    receivers = ALGORITHMS.values() if receivers is None else receivers
    if isinstance(receivers, str) or not isinstance(receivers, Iterable):
        receivers = [receivers]
    algorithms = find_algorithms(receivers)
    if not algorithms:
        raise InputError("There are no receivers to compare.")
    names = [OWN, DEAF]
    for algorithm in algorithms:
        if algorithm.given != "overheard":
            raise InputError(
                f"{algorithm.name!r} trains a pair: a receiver declares given='overheard'."
            )
        if algorithm.name in names:
            raise InputError(f"Two receivers are called {algorithm.name!r}.")
        names.append(algorithm.name)
    return algorithms


def _sizes(asked: Iterable[int] | None, most: int) -> list[int]:
    if asked is None:
        return [*(4**power for power in range(3, most.bit_length()) if 2 * 4**power <= most), most]
    check = partial(check_integer, "A number of rounds to overhear", least=1, most=most)
    if not (sizes := sorted(set(map(check, asked if isinstance(asked, Iterable) else [asked])))):
        raise InputError("sizes must name at least one number of rounds.")
    return sizes


def _folds(rounds: Rounds, holdout: str) -> list[tuple[Bools, Bools]]:
    try:
        return two_folds(rounds, holdout)
    except InputError as error:
        warnings.warn(f"{error} The defaults stand in for tuned settings there.", stacklevel=2)
        return []
