"""One receiver learning from one number of overheard rounds: with its defaults, and tuned."""

import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hrg_env import Played, Policy, Rounds
from hrg_env.core.protocol import rewards_of
from hrg_env.core.rounds import Bools, Ints
from hrg_env.play.playing import choose, shuffling, told
from hrg_env.play.policy import check_policy
from hrg_env.play.scoring import play_out
from hrg_training.algorithms.algorithm import Algorithm, trials_of
from hrg_training.algorithms.tuning import TUNING_SEED, Search, Settings
from hrg_training.baselines.results import Row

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
        return play_out(receiver, told(self.rounds, self.messages), rng, control)


@dataclass(frozen=True)
class Lesson:
    """What a receiver overhears, the `folds` of that to tune on, and the `tests` by split."""

    algorithm: Algorithm
    heard: Said
    folds: list[tuple[Bools, Bools]]
    trials: int
    seed: int
    tests: dict[str, Said]


def default_and_tuned(lesson: Lesson) -> list[Row]:
    """The receiver's two rows. This is what a worker runs."""
    algorithm, heard = lesson.algorithm, lesson.heard

    def score(settings: Settings) -> Row:
        row = row_of(algorithm.name, heard.teach(algorithm, lesson.seed, settings), lesson.tests)
        return replace(row, overheard=len(heard.rounds), settings=settings)

    default = score({})
    search = Search(trials_of(algorithm, lesson.trials if lesson.folds else 1))
    halves = [(heard[learn], heard[scored][:_MOST_SCORED]) for learn, scored in lesson.folds]
    for attempt in search.attempts:
        settings, (learn, scored) = search.trials[attempt.trial], halves[attempt.fold]
        try:
            accuracy = scored.accuracy(learn.teach(algorithm, TUNING_SEED, settings))
        except Exception as error:  # such a trial cannot be chosen
            warnings.warn(f"{algorithm.name} failed with {settings}: {error!r}", stacklevel=2)
            accuracy = None
        search.accuracies[attempt] = accuracy
    tuned = score(search.trials[search.best]) if search.best else default
    return [default, replace(tuned, tuned=True, trials=len(search.attempts) // 2)]


def row_of(name: str, receiver: Policy, tests: dict[str, Said]) -> Row:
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
