"""One receiver learning from one number of overheard rounds: with its defaults, and tuned."""

import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hrg_env import Played, Policy, Rounds
from hrg_env.core.protocol import rewards_of
from hrg_env.core.rounds import Bools, Ints
from hrg_env.play.policy import check_policy
from hrg_env.play.policy_turns import choose, shuffling, told
from hrg_env.play.scoring import play_out
from hrg_training.algorithms.algorithm import Algorithm, trials_of
from hrg_training.algorithms.tuning import TUNING_SEED, Search, Settings, fit_and_tune
from hrg_training.baselines.results import ReceiverRow

_MOST_SCORED = 10_000  # rounds of a fold


@dataclass(frozen=True)
class Said:
    """Rounds, and the sender's `messages` [N, L] for them."""

    rounds: Rounds
    messages: Ints

    def __getitem__(self, rows: Any) -> "Said":
        return Said(self.rounds[rows], self.messages[rows])

    def teach(self, algorithm: Algorithm, seed: int, settings: dict[str, Any]) -> Policy:
        from hrg_agents.baselines import Overheard  # which loads torch

        heard = Overheard.of(self.rounds, self.messages.copy())
        receiver: Policy = algorithm.train(heard, seed, **settings)
        check_policy("receiver", receiver, heard.config)
        return receiver

    def accuracy(self, receiver: Policy) -> float:
        choices = choose(receiver, self.rounds, self.messages, np.random.default_rng(TUNING_SEED))
        return float(rewards_of(self.rounds, choices).mean())

    def play(self, receiver: Policy) -> Played:
        """As `evaluate`, without asking the sender again."""
        rng = np.random.default_rng(0)
        control = shuffling(len(self.rounds), rng)  # drawn first, as in the stored comparisons
        return play_out({"receiver": receiver}, told(self.rounds, self.messages), rng, control)


@dataclass(frozen=True)
class Lesson:
    """A receiver, the rounds that it overhears, their `folds` to tune on, and `tests` by split."""

    algorithm: Algorithm
    heard: Said
    folds: list[tuple[Bools, Bools]]
    trials: int
    seed: int
    tests: dict[str, Said]


def default_and_tuned(lesson: Lesson) -> list[ReceiverRow]:
    """A worker's job: the receiver's row with its default settings, and its tuned one."""
    algorithm, heard = lesson.algorithm, lesson.heard
    search = Search(trials_of(algorithm, lesson.trials if lesson.folds else 1))
    halves = [(heard[learn], heard[scored][:_MOST_SCORED]) for learn, scored in lesson.folds]
    rows: dict[int, ReceiverRow] = {}  # by trial

    def fit(trial: int, fold: int | None) -> float | None:
        settings = search.trials[trial]
        if fold is not None:
            return _fold_accuracy(algorithm, settings, *halves[fold])
        if trial not in rows:
            receiver = heard.teach(algorithm, lesson.seed, settings)
            row = row_of(algorithm.name, receiver, lesson.tests)
            rows[trial] = replace(row, overheard=len(heard.rounds), settings=settings)
        return None

    fit_and_tune(
        {algorithm.name: search},
        lambda planned, last: [fit(*attempt) for _, attempt in planned],
        with_defaults=True,
    )
    return [rows[0], replace(rows[search.best or 0], tuned=True, trials=len(search.attempts) // 2)]


def _fold_accuracy(
    algorithm: Algorithm, settings: Settings, learn: Said, scored: Said
) -> float | None:
    try:
        return scored.accuracy(learn.teach(algorithm, TUNING_SEED, settings))
    except Exception as error:  # such a trial cannot be chosen
        warnings.warn(f"{algorithm.name} failed with {settings}: {error!r}", stacklevel=2)
        return None


def row_of(name: str, receiver: Policy, tests: dict[str, Said]) -> ReceiverRow:
    """Score a receiver on each split of the `tests`."""
    played = {split: said.play(receiver) for split, said in tests.items()}
    levels = range(1, played["validation"].rounds.config.attributes + 1)
    return ReceiverRow(
        receiver=name,
        settings={},
        accuracy={split: p.accuracy for split, p in played.items()},
        shuffled_accuracy={split: p.shuffled_accuracy for split, p in played.items()},
        accuracy_by_level={
            split: list(map(p.accuracy_by_level.get, levels)) for split, p in played.items()
        },
    )
