"""A trained pair or population, and its scores in a scaled suite."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hrg_env import InputError, Played, Policy, Rounds, evaluate
from hrg_env.core.rounds import Ints
from hrg_env.evaluation.catalogue import BENCHMARKED, SCORES
from hrg_env.play.gap import interval_over_rounds
from hrg_env.play.policy_turns import speak
from hrg_training.algorithms.tasks import Task, count_players
from hrg_training.benchmark.suite import TaskSpec
from hrg_training.benchmark.task_rounds import rounds_of

TEAM_SCORES = ("test_accuracy", "shuffled_accuracy", "least_gap", "gap_low", "validation_accuracy")
# The numbers that a scaled suite stores for each final fit.
FIGURES = (*TEAM_SCORES, *BENCHMARKED, "rounds_played", "seconds", "cpu_seconds")
LANGUAGE_TITLES = {name: SCORES[name] for name in BENCHMARKED} | {"message_length": "Length"}

_LANGUAGE_ROUNDS = 1_000
_CURVE_ROUNDS = 500
_CURVE_MARKS = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 3 / 4)  # shares of the budget


@dataclass(frozen=True)
class Team:
    """A task's senders and its receivers: one of each, or a population."""

    senders: Sequence[Policy]
    receivers: Sequence[Policy]

    def play(self, task: TaskSpec, rounds: Rounds, seed: int) -> list[Played]:
        """Each of the task's scored pairs plays all of the rounds."""
        pairs = task.scored_pairs
        return [evaluate(self.senders[s], self.receivers[r], rounds, seed) for s, r in pairs]

    def language(self, rounds: Rounds, seed: int) -> dict[str, Any]:
        """The language scores of the first sender."""
        return language_of(self.senders[0], self.receivers[0], rounds, seed)

    def accuracy(self, task: TaskSpec, rounds: Rounds, seed: int) -> float:
        return float(np.mean([played.accuracy for played in self.play(task, rounds, seed)]))


def as_team(name: str, returned: object, task: TaskSpec) -> Team:
    """Check what the algorithm called `name` returned, or gave to `Task.watch`."""
    if not (isinstance(returned, tuple | list) and len(returned) == 2):
        raise InputError(
            f"{name} must return a sender and a receiver policy, not {type(returned).__name__}."
        )
    sides = [side if isinstance(side, tuple | list) else [side] for side in returned]
    counts = count_players(task.pairs)
    for role, members, count in zip(("senders", "receivers"), sides, counts, strict=True):
        if len(members) != count:
            raise InputError(f"{name} must return {count} {role} here, not {len(members)}.")
        if len({id(getattr(member, "network", member)) for member in members}) < count:
            raise InputError(
                f"Two of the {role} of {name} are one agent, so they are no strangers."
            )
    return Team(*sides)


def score_team(team: Team, task: TaskSpec, seed: int) -> dict[str, Any]:
    """The `TEAM_SCORES`, each a mean over the scored pairs, and sender 0's language scores.

    `gap_low` is the lower end of the test's `gap_interval`. `least_gap` is that of an interval over
    the rounds, which is too narrow, and is kept for the results that were first scored by it.
    """

    def on_test(played: Played) -> tuple[float, ...]:
        least_gap, _ = interval_over_rounds(played.rewards - played.shuffled_rewards)
        return played.accuracy, played.shuffled_accuracy, least_gap, played.gap_interval[0]

    rounds = rounds_of(task)
    test = team.play(task, rounds.test, seed)
    means = np.mean([on_test(played) for played in test], axis=0)
    figures = [*means.tolist(), team.accuracy(task, rounds.validation, seed)]
    language = team.language(rounds.train[:_LANGUAGE_ROUNDS], seed)
    return dict(zip(TEAM_SCORES, figures, strict=True)) | language


def language_of(sender: Policy, receiver: Policy, rounds: Rounds, seed: int) -> dict[str, Any]:
    """The language scores of what this sender says to this receiver."""
    return language_scores(rounds, speak(sender, rounds, np.random.default_rng(seed), receiver))


def language_scores(rounds: Rounds, messages: Ints) -> dict[str, Any]:
    """The language scores that a benchmark stores, for the `messages` [N, T x L] of the rounds."""
    from hrg_training.runs.results.languages import language_block

    scores = language_block(rounds, messages)
    return {name: scores.get(name) for name in BENCHMARKED}


class Curve:
    """Validation accuracy against rounds played, of the policies that the task was told to watch.

    Attributes:
        points: the rounds played, and the accuracy then.
        seconds, cpu_seconds: what the scoring took, which is not the algorithm's cost.
    """

    def __init__(self, name: str, spec: TaskSpec, task: Task, seed: int) -> None:
        self._name, self._spec, self._task, self._seed = name, spec, task, seed
        self._marks = [share * task.budget for share in _CURVE_MARKS]
        self.points: list[tuple[int, float]] = []
        self.seconds = self.cpu_seconds = 0.0

    def add_if_due(self) -> None:
        played, watched = self._task.rounds_played, self._task._watched
        if watched and self._marks and played >= self._marks[0]:
            self._marks = [mark for mark in self._marks if mark > played]
            self.add(as_team(self._name, watched, self._spec))

    def add(self, team: Team) -> None:
        start, cpu_start = time.perf_counter(), time.process_time()
        rounds = rounds_of(self._spec).validation[:_CURVE_ROUNDS]
        self.points.append(
            (self._task.rounds_played, team.accuracy(self._spec, rounds, self._seed))
        )
        self.seconds += time.perf_counter() - start
        self.cpu_seconds += time.process_time() - cpu_start
