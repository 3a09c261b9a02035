"""The rounds that a suite's tasks stand for, and their checksums."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from hrg_env import GameConfig, InputError, Rounds, make_dataset
from hrg_env.core.dealing.fresh import draw_again
from hrg_env.core.dealing.unseen import without_test_objects
from hrg_env.core.protocol import game_of
from hrg_training.benchmark.suite import Suite, TaskSpec

_LEAST_SCORED = 2_000  # rounds; a smaller split is repeated with new candidates


@dataclass(frozen=True)
class TaskRounds:
    """A task's rounds.

    The `paper_` ones have the same concepts under the game's default settings, which are those of
    its paper. They are `None` in a disguised task, and in a game whose default rounds already need
    a message.
    """

    train: Rounds
    validation: Rounds
    test: Rounds
    paper_validation: Rounds | None
    paper_test: Rounds | None
    checksum: str


@lru_cache(maxsize=32)
def rounds_of(task: TaskSpec) -> TaskRounds:
    """Draw the task's rounds. They are cached, so hand out only copies."""

    def other_levels(rounds: Rounds) -> Any:
        return ~np.isin(rounds.levels, task.train_levels or ())

    holdout = other_levels if task.train_levels else task.holdout
    data = make_dataset(task.game, holdout, task.data_seed)
    if task.sender and task.budget > len(data.train):
        raise InputError(
            f"{task.name} has {len(data.train):,} training rounds, so {task.budget:,} cannot be "
            "overheard: lower its budget, or raise samples_per_level."
        )
    if (task.training_rounds or 0) > len(data.train):
        raise InputError(
            f"{task.name} has {len(data.train):,} training rounds, not {task.training_rounds:,}: "
            "raise samples_per_level."
        )
    rng = np.random.default_rng([*b"scoring", task.data_seed])
    parts = [data.train[: task.training_rounds]]
    defaults = {name: getattr(GameConfig, name) for name in game_of(task.game).fair_settings}
    games = (
        [task.game, replace(task.game, **defaults)]
        if defaults and not task.disguise
        else [task.game]
    )
    for game in games:
        for split in (data.validation, data.test):
            rows = np.tile(np.arange(len(split)), -(-_LEAST_SCORED // len(split)))
            parts.append(draw_again(game, split[rows], rng))
            if holdout == "unseen" and split is data.validation:
                parts[-1] = without_test_objects(parts[-1], data.test.objects, rng)
    arrays = [column for rounds in parts for column in rounds.columns.values()]
    if task.sender:
        arrays.append(task.fixed_sender().messages(data.train.concepts))
    train, validation, test = parts[:3]
    paper_validation, paper_test = parts[3:] or (None, None)
    digest = _digest(array.astype("<i4").tobytes() for array in arrays)
    return TaskRounds(train, validation, test, paper_validation, paper_test, digest)


def checksum(suite: Suite) -> str:
    """A name for all of the suite's rounds, as they are drawn here and now."""
    return _digest(rounds_of(task).checksum.encode() for task in suite.tasks)


def _digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]
