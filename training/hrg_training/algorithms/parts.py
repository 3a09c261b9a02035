"""The parts and settings that one passes to `train`, as an algorithm."""

import hashlib
import inspect
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from hrg_env import Dataset, GameConfig, InputError, Policy
from hrg_training.algorithms.algorithm import Algorithm, Given
from hrg_training.algorithms.tasks import Task
from hrg_training.algorithms.tuning import Space
from hrg_training.loop.api import train
from hrg_training.planning.part_checks import check_parts
from hrg_training.settings import presets
from hrg_training.settings.config import TrainConfig
from hrg_training.settings.naming import describe

FACTORS = [0.5, 1.0, 2.0, 4.0]  # on the preset's values, which differ from world to world

# Stored fits are made anew if this changes. It is the last release in which `train` gave other
# results for the same settings.
TRAINER_VERSION = "0.1.0"

_ENCODER = {"encoder": "deep"}  # unless chosen, so that stored results on pictures stay comparable
_PARTS = ("sender", "receiver", "objective")
_THE_TASKS = ("epochs", "steps", "patience", "generations", "holdout", "data_seed")
_LEAST_STEPS = 8  # in an epoch, each of which has its overhead


def from_parts(name: str, *, space: Space | None = None, **arguments: Any) -> Algorithm:
    """An algorithm that calls `train` with these arguments, for as long as a task's budget lasts.

    With an objective of your own, it is ranked among those that are given targets and gradients.

    Examples:
        >>> from_parts("wide", hidden_size=256, algorithm="reinforce").given
        'labels'

    Args:
        space: the values that tuning may try for training settings. Unless given, it tries factors
            on the learning rate and the entropy bonus, as for the built-in algorithms.
        arguments: your own `sender`, `receiver` or `objective`, and training settings.
    """
    parts = {key: arguments[key] for key in _PARTS if arguments.get(key) is not None}
    settings = {key: value for key, value in arguments.items() if key not in _PARTS}
    check_parts(parts)
    presets.check_names({**settings, **(space or {})}, TrainConfig)
    if taken := [key for key in _THE_TASKS if key in settings or key in (space or {})]:
        raise InputError(f"The task decides the rounds and the budget: leave out {taken[0]}.")
    if tuned := [key for key in ("algorithm", "reward_only") if key in (space or {})]:
        raise InputError(f"{tuned[0]} decides what an algorithm is given, so it cannot be tuned.")
    if space is None:
        space = {"learning_rate_factor": FACTORS}
        if "objective" not in parts:
            space = {**space, "entropy_factor": FACTORS}
    return Algorithm(
        train=partial(_train, parts, settings),
        name=name,
        given=_given(parts, resolve(GameConfig(), settings)),
        space=space,
        version=f"{TRAINER_VERSION} {_digest(parts)}",
        masked=settings.get("attention") == "mask" or "mask" in space.get("attention", ()),
    )


def resolve(game: GameConfig, settings: Mapping[str, Any]) -> TrainConfig:
    """An algorithm's settings, made whole by the preset."""
    return presets.resolve(game, {**_ENCODER, **settings})


def train_on_budget(
    task: Task, seed: int, batch_size: int, **arguments: Any
) -> tuple[Policy, Policy]:
    """Call `train` for as many whole batches as the budget has, and give the greedy policies."""
    size = min(batch_size, task.budget)
    steps = task.budget // size
    # Even `reward_only` hands the trainer the targets, from which it computes the reward.
    rounds = task._reserve(steps * size)
    # Whole batches only, so that the steps play exactly what was reserved.
    length = size * max(_LEAST_STEPS, -(-len(rounds) // size))
    data = Dataset(rounds[np.arange(length) % len(rounds)], rounds[:1], rounds[:0])
    options: dict[str, Any] = {
        "steps": steps,
        "batch_size": size,
        "device": "cpu",
        "progress": False,
    }
    return train(data, seed=seed, **options, **(_ENCODER | arguments)).policies()


def _train(
    parts: Mapping[str, Any],
    settings: Mapping[str, Any],
    task: Task,
    seed: int,
    learning_rate_factor: float = 1.0,
    entropy_factor: float = 1.0,
    **tuned: Any,
) -> tuple[Policy, Policy]:
    settings = {**settings, **tuned}
    whole = resolve(task.config, settings)
    settings["batch_size"] = whole.batch_size
    settings["learning_rate"] = learning_rate_factor * whole.learning_rate
    if "objective" not in parts:
        settings["entropy_bonus"] = entropy_factor * whole.entropy_bonus
    return train_on_budget(task, seed, **parts, **settings)


def _given(parts: Mapping[str, Any], settings: TrainConfig) -> Given:
    """An objective of the user's has the targets and the gradients at hand."""
    if "objective" in parts or settings.algorithm == "gumbel":
        return "gradients"
    return "reward" if settings.reward_only else "labels"


def _digest(parts: Mapping[str, Any]) -> str:
    """A digest of the parts and their source, so that a change has stored results made anew."""
    texts = [describe(dict(parts))]
    for part in parts.values():
        code = part.func if isinstance(part, partial) else part
        is_named = inspect.isroutine(code) or inspect.isclass(code)
        with suppress(OSError, TypeError):  # typed at a prompt
            texts.append(inspect.getsource(code if is_named else type(code)))
    return hashlib.sha256(ascii(texts).encode()).hexdigest()[:16]
