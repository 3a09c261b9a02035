"""A fit: one algorithm learns one task with one seed and one choice of settings, and is scored."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hrg_env import GameConfig, InputError, Played, Policy, Rounds, evaluate
from hrg_env.core.dealing.fresh import draw_again
from hrg_env.core.dealing.unseen import without_test_objects
from hrg_env.core.rounds import concatenate
from hrg_env.evaluation.catalogue import BENCHMARKED
from hrg_env.play.policy_turns import speak
from hrg_env.policies import DeafReceiver, RandomReceiver, RandomSender, scripted_pair
from hrg_env.policies.scripted import Language
from hrg_training.algorithms.algorithm import Algorithm
from hrg_training.algorithms.tasks import Task
from hrg_training.algorithms.tuning import TUNING_SEED, Settings, two_folds
from hrg_training.benchmark.codebook import codebook_pair, naming_pair
from hrg_training.benchmark.disguise.world import Disguiser
from hrg_training.benchmark.disguised_pair import DisguisedPair
from hrg_training.benchmark.saved_runs import RUNS, pack_runs
from hrg_training.benchmark.stranger import play_with_strangers
from hrg_training.benchmark.suite import TaskSpec
from hrg_training.benchmark.task_rounds import rounds_of
from hrg_training.benchmark.teams import Curve, Team, as_team, language_of, score_team

PolicyPair = tuple[Policy, Policy]
Scores = dict[str, Any]

ACCURACIES = (
    "test_accuracy",
    "validation_accuracy",
    "shuffled_accuracy",
    "paper_accuracy",
    "concrete_accuracy",
    "paper_concrete_accuracy",
)
SCORES = (*ACCURACIES, *BENCHMARKED, "rounds_played", "seconds")

_LEAST_IN_A_FOLD = 1_000  # rounds

SCRIPTED, DEAF = "scripted pair", "deaf receiver"
_REFERENCES: dict[str, Callable[[GameConfig, Language], PolicyPair]] = {
    "perfect pair": scripted_pair,
    "one attribute unsaid": lambda game, language: scripted_pair(game, language, unsaid=0),
    DEAF: lambda game, _: (RandomSender(game), DeafReceiver(game)),
    "random pair": lambda game, _: (RandomSender(game), RandomReceiver(game)),
    SCRIPTED: lambda game, _: codebook_pair(game),
}


@dataclass(frozen=True)
class PlannedFit:
    """A fit that is yet to be made.

    Attributes:
        fold: 0 or 1 while tuning, which is scored without the validation and test rounds.
        checksum: of the task's rounds, which a worker draws for itself.
        scaled: whether the task's suite is.
        keep: return the files of the trained pairs' runs with the scores.
    """

    algorithm: Algorithm
    task: TaskSpec
    seed: int
    fold: int | None
    checksum: str
    settings: Settings = field(default_factory=dict)
    scaled: bool = False
    keep: bool = False


def fit(job: PlannedFit) -> Scores:
    """Train and score. This is what a worker runs."""
    task, rounds = job.task, rounds_of(job.task)
    if rounds.checksum != job.checksum:
        raise InputError(
            f"This node draws other rounds for {task.name}: give all nodes the same versions of "
            "NumPy and hrg-env."
        )
    train = training_rounds(task, job.seed)
    if job.fold is not None:
        learned, scored = fold_rounds(task, train, job.fold)
        team, cost = _train(job, learned)
        return {"fold_accuracy": team.accuracy(task, scored, TUNING_SEED), **cost}
    team, cost = _train(job, train)
    if job.scaled:
        scores = score_team(team, task, job.seed)
    else:
        scores = _score(task, lambda _: (team.senders[0], team.receivers[0]), job.seed)
    if job.keep:
        scores[RUNS] = pack_runs(job.algorithm.name, team, task, job.seed, cost.get("curve", []))
    return scores | cost


def reference_names(scaled: bool) -> list[str]:
    """The pairs that do not learn: a scaled suite's bounds, or another's last rows."""
    return [SCRIPTED, DEAF] if scaled else [name for name in _REFERENCES if name != SCRIPTED]


def score_reference(name: str, task: TaskSpec, seed: int, scaled: bool) -> Scores:
    """The scores of a pair that does not learn. The deaf receiver knows each sampling it meets."""

    def pair_for(game: GameConfig) -> PolicyPair:
        return _REFERENCES[name](game, task.sender or "explicit")

    if not scaled:
        return _score(task, pair_for, seed) | {"rounds_played": 0, "seconds": 0.0}
    is_ceiling, rounds = name == SCRIPTED and task.training_rounds, rounds_of(task)
    sender, receiver = naming_pair(task.game) if is_ceiling else pair_for(task.game)
    if is_ceiling and task.lessons:
        rng = np.random.default_rng(seed)
        messages = speak(sender, concatenate([rounds.train, rounds.test]), rng)
        played = play_with_strangers(rounds.train, task.lessons, rounds.test, messages, rng)
    else:
        played = evaluate(sender, receiver, rounds.test, seed)
    return {"test_accuracy": played.accuracy, "shuffled_accuracy": played.shuffled_accuracy}


def training_rounds(task: TaskSpec, seed: int) -> Rounds:
    """A copy of the training rounds, or of as many as are overheard, which the seed chooses."""
    train = rounds_of(task).train
    if not task.sender:
        return train[np.arange(len(train))]
    return train[np.random.default_rng([*b"heard", seed]).permutation(len(train))[: task.budget]]


def fold_rounds(task: TaskSpec, train: Rounds, fold: int) -> tuple[Rounds, Rounds]:
    """The rounds that a fold of tuning learns from, and those that it is scored on."""
    learned, scored = (train[mask] for mask in two_folds(train, task.holdout)[fold])
    if task.holdout == "unseen":  # the fold's own test objects must not occur either
        held_out = np.concatenate([scored.objects, rounds_of(task).test.objects])
        learned = without_test_objects(learned, held_out, np.random.default_rng(TUNING_SEED))
    if task.training_rounds:  # a few dozen rounds would choose the trial by luck
        rng = np.random.default_rng([*b"fold", fold])
        repeats = -(-_LEAST_IN_A_FOLD // len(scored))
        scored = draw_again(task.game, concatenate([scored] * repeats), rng)
        if task.holdout == "unseen":
            scored = without_test_objects(scored, rounds_of(task).test.objects, rng)
    return learned, scored


def _train(job: PlannedFit, rounds: Rounds) -> tuple[Team, Scores]:
    """The trained agents, and what they cost."""
    if job.task.sender:
        return _train_receiver(job, rounds)
    algorithm, spec = job.algorithm, job.task
    disguiser = spec.disguise and Disguiser(spec.game, spec.disguise, job.seed, spec.name)
    task = Task(
        disguiser(rounds) if disguiser else rounds,
        spec.budget,
        job.seed,
        labels=algorithm.given != "reward",
        pairs=spec.pairs,
        replay=bool(spec.training_rounds),
    )
    # A curve is over the rounds played, which say nothing where they may be replayed.
    has_curve = job.scaled and job.fold is None and not spec.training_rounds
    curve = Curve(algorithm.name, spec, task, job.seed)
    if has_curve:
        task._before_dealing = curve.add_if_due
    start, cpu_start = time.perf_counter(), time.process_time()
    team = as_team(algorithm.name, algorithm.train(task, job.seed, **job.settings), spec)
    if spec.training_rounds and algorithm.given == "reward" and task.rounds_played > spec.budget:
        raise InputError(f"With rewards alone, the budget of {spec.budget:,} cannot be raised.")
    cost: Scores = {
        "rounds_played": task.rounds_played,
        "seconds": time.perf_counter() - start - curve.seconds,
        "cpu_seconds": time.process_time() - cpu_start - curve.cpu_seconds,
        "self_reported": task._self_reported,
    }
    if has_curve:
        curve.add(team)
        cost["curve"] = curve.points
    if disguiser:
        team = DisguisedPair(team.senders, team.receivers, disguiser, rounds)
    return team, cost


def _train_receiver(job: PlannedFit, rounds: Rounds) -> tuple[Team, Scores]:
    from hrg_agents.baselines import overhear  # which loads torch

    sender = job.task.fixed_sender()
    overheard, start = overhear(sender, rounds), time.perf_counter()
    receiver = job.algorithm.train(overheard, job.seed, **job.settings)
    cost: Scores = {"rounds_played": len(overheard), "seconds": time.perf_counter() - start}
    return Team([sender], [receiver]), cost


def _score(task: TaskSpec, pair_for: Callable[[GameConfig], PolicyPair], seed: int) -> Scores:
    rounds, top = rounds_of(task), task.game.attributes

    def play(split: Rounds) -> Played:
        return evaluate(*pair_for(split.config), split, seed)

    validation, test = play(rounds.validation), play(rounds.test)
    paper = play(rounds.paper_test) if rounds.paper_test else None
    # Novel abstractions have no round in which every attribute is relevant.
    concrete = (test, paper)
    if top not in test.accuracy_by_level:
        concrete = (validation, play(rounds.paper_validation) if rounds.paper_validation else None)
    accuracies = (
        *(test.accuracy, validation.accuracy, test.shuffled_accuracy),
        paper.accuracy if paper else None,
        *(played.accuracy_by_level.get(top) if played else None for played in concrete),
    )
    language = {} if task.sender else language_of(*pair_for(task.game), rounds.train, seed)
    scores: Scores = dict(zip(ACCURACIES, accuracies, strict=True))
    return scores | {name: language.get(name) for name in BENCHMARKED}
