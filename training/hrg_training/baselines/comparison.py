"""Learning, tuning and scoring every receiver at every number of overheard rounds."""

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from os import PathLike
from typing import Any

import numpy as np
from rich.progress import track

from hrg_env import InputError, Played, Policy, Rounds
from hrg_env.errors import check_integer
from hrg_env.game.dataset import Holdout
from hrg_env.game.rounds import Bools, Ints
from hrg_env.play import check_policy, choose, speak
from hrg_env.policies import DeafReceiver
from hrg_training.algorithms.declaring import Algorithm, fingerprint, trials_of
from hrg_training.algorithms.lookup import find_algorithms
from hrg_training.algorithms.tuning import MOST_TRIALS, TUNING_SEED, best_trial, two_folds
from hrg_training.baselines.results import DEAF, OWN, Comparison, Finished, Row, run_id
from hrg_training.benchmark.suite import load_suite
from hrg_training.display.progress import progress_console
from hrg_training.runs.run import Run

_MOST_SCORED = 10_000  # rounds of a fold


@dataclass(frozen=True)
class _Said:
    """Rounds, and the sender's `messages` [N, L] for them."""

    rounds: Rounds
    messages: Ints

    def __getitem__(self, rows: Any) -> "_Said":
        return _Said(self.rounds[rows], self.messages[rows])

    def teach(self, algorithm: Algorithm, seed: int, settings: dict[str, Any]) -> Policy:
        from hrg_agents.baselines import Overheard  # which loads torch

        heard = Overheard.of(self.rounds, self.messages.copy())
        receiver: Policy = algorithm.train(heard, seed, **settings)
        check_policy("receiver", receiver, heard.config)
        return receiver

    def accuracy(self, receiver: Policy) -> float:
        choices = choose(receiver, self.rounds, self.messages, np.random.default_rng(TUNING_SEED))
        return float(np.mean(choices == self.rounds.targets))

    def play(self, receiver: Policy) -> Played:
        """As `evaluate`, without asking the sender again."""
        rng = np.random.default_rng(0)
        shuffled = self.messages[rng.permutation(len(self.rounds))]
        choices = (choose(receiver, self.rounds, heard, rng) for heard in (self.messages, shuffled))
        return Played(self.rounds, self.messages, *choices)


def compare_receivers(
    run: Run,
    receivers: Iterable[Any] | None = None,
    *,
    sizes: Iterable[int] | None = None,
    trials: int | None = None,
    seed: int = 0,
    checkpoint: str | PathLike[str] | None = None,
    progress: bool = True,
) -> Comparison:
    """Score the run's receiver, the deaf one, and others that overhear the run's training rounds.

    Each learner is scored with its defaults, and tuned anew at each size on those rounds alone.

    Args:
        receivers: algorithms with `given="overheard"`, or their names. All built-in ones, if None.
        sizes: the numbers of rounds to overhear. If None: 64, 256, 1,024 and so on, and all.
        trials: the settings that each may try. If None: as many as in the `paper` suite.
        seed: chooses the rounds that are overheard, and the first weights.
        checkpoint: a file that keeps the finished rows until the end, to go on from if interrupted.
    """
    from hrg_training.baselines.symbols import symbol_maps

    if not isinstance(run, Run):
        raise InputError(f"run must be a Run, such as load_run(folder), not {type(run).__name__}.")
    rng = np.random.default_rng([*b"heard", seed := check_integer("seed", seed, 0)])
    trials = load_suite("paper").trials if trials is None else trials
    trials = check_integer("trials", trials, 1, MOST_TRIALS)
    train, holdout = run.data.train, run.settings.holdout
    algorithms, sizes = _algorithms(receivers), _sizes(sizes, len(train))
    heard = _Said(train, run.messages)[rng.permutation(len(train))]
    folds = {size: _folds(heard.rounds[:size], holdout) for size in sizes}

    sender, own = run.policies()
    tests = {
        split: _Said(rounds, speak(sender, rounds, np.random.default_rng(0)))
        for split, rounds in run.data.splits.items()
        if rounds and split != "train"
    }
    rows = [_row(OWN, own, tests)]
    try:
        rows.append(_row(DEAF, DeafReceiver(run.game), tests))
    except InputError as error:
        warnings.warn(str(error), stacklevel=2)
    digest = run_id(run)
    work, finished = list(product(sizes, algorithms)), Finished(checkpoint)
    for size, algorithm in track(
        work, "Comparing", console=progress_console(), disable=not progress
    ):
        key = f"{digest} {seed} {trials} {size} {fingerprint(algorithm)} {algorithm.name}"
        if key not in finished.rows:
            found = _default_and_tuned(algorithm, heard[:size], folds[size], trials, seed, tests)
            finished.add(key, list(found))
        rows += finished.rows[key]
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


def _default_and_tuned(
    algorithm: Algorithm,
    heard: _Said,
    folds: list[tuple[Bools, Bools]],
    budget: int,
    seed: int,
    tests: dict[str, _Said],
) -> Iterator[Row]:
    def score(settings: dict[str, Any]) -> Row:
        row = _row(algorithm.name, heard.teach(algorithm, seed, settings), tests)
        return replace(row, overheard=len(heard.rounds), settings=settings)

    def validate(settings: dict[str, Any], learn: _Said, scored: _Said) -> float | None:
        try:
            return scored.accuracy(learn.teach(algorithm, TUNING_SEED, settings))
        except Exception as error:  # as in the benchmark, such a trial cannot be chosen
            warnings.warn(f"{algorithm.name} failed with {settings}: {error!r}", stacklevel=2)
            return None

    yield (default := score({}))
    trials = trials_of(algorithm, budget if folds else 1)
    halves = [(heard[learn], heard[scored][:_MOST_SCORED]) for learn, scored in folds]
    scores = [[validate(trial, *half) for half in halves] for trial in trials if trials[1:]]
    best = trials[best_trial(scores) or 0]
    yield replace(score(best) if best else default, tuned=True, trials=len(scores))


def _row(name: str, receiver: Policy, tests: dict[str, _Said]) -> Row:
    played = {split: said.play(receiver) for split, said in tests.items()}
    levels = range(1, played["validation"].rounds.config.attributes + 1)
    return Row(
        receiver=name,
        settings={},
        accuracy={split: p.accuracy for split, p in played.items()},
        shuffled_accuracy={split: p.shuffled_accuracy for split, p in played.items()},
        accuracy_by_level={
            split: list(map(p.accuracy_by_level.get, levels)) for split, p in played.items()
        },
    )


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


def _sizes(given: Iterable[int] | None, most: int) -> list[int]:
    if given is None:
        return [*(4**power for power in range(3, most.bit_length()) if 2 * 4**power <= most), most]
    check = partial(check_integer, "A number of rounds to overhear", least=1, most=most)
    if not (sizes := sorted(set(map(check, given if isinstance(given, Iterable) else [given])))):
        raise InputError("sizes must name at least one number of rounds.")
    return sizes


def _folds(rounds: Rounds, holdout: Holdout) -> list[tuple[Bools, Bools]]:
    try:
        return two_folds(rounds, holdout)
    except InputError as error:
        warnings.warn(f"{error} The defaults stand in for tuned settings there.", stacklevel=2)
        return []
