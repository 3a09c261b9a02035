"""The package's own networks as algorithms: the `fast` agents, for as long as the budget lasts."""

from functools import partial
from importlib.metadata import version
from typing import Any

import numpy as np

from hrg_env import Dataset, Policy
from hrg_training.algorithms.declaring import Algorithm, Given
from hrg_training.algorithms.tasks import Task
from hrg_training.loop.api import train
from hrg_training.settings.presets import resolve

# Factors, since the preset's own values differ from world to world.
_SPACE = {"learning_rate_factor": [0.5, 1.0, 2.0, 4.0], "entropy_factor": [0.5, 1.0, 2.0, 4.0]}
# Stored results must stay comparable, so these do not follow the preset.
_PINNED = {"learning_rate": 0.01, "entropy_penalty": 0}
_LEAST_STEPS = 8  # in an epoch, each of which has its overhead


def _train(
    method: dict[str, Any],
    task: Task,
    seed: int,
    learning_rate_factor: float = 1.0,
    entropy_factor: float = 1.0,
) -> tuple[Policy, Policy]:
    preset = resolve(task.config, {**method, **_PINNED})
    size = min(preset.batch_size, task.budget)
    steps = task.budget // size
    # Even `reward_only` hands the trainer the targets, from which it computes the reward.
    rounds = task._reserve(steps * size)
    # Whole batches only, so that the steps play exactly what was reserved.
    length = size * max(_LEAST_STEPS, -(-len(rounds) // size))
    run = train(
        Dataset(rounds[np.arange(length) % len(rounds)], rounds[:1], rounds[:0]),
        seed=seed,
        steps=steps,
        batch_size=size,
        learning_rate=learning_rate_factor * preset.learning_rate,
        entropy_bonus=entropy_factor * preset.entropy_bonus,
        entropy_penalty=preset.entropy_penalty,
        device="cpu",
        progress=False,
        **method,
    )
    return run.policies()


def _algorithm(name: str, given: Given, **method: Any) -> Algorithm:
    train = partial(_train, method)
    return Algorithm(train=train, name=name, given=given, space=_SPACE, version=version("hrg-env"))


ALGORITHMS = {
    algorithm.name: algorithm
    for algorithm in (
        _algorithm("gumbel", "gradients", algorithm="gumbel"),
        _algorithm("reinforce", "labels", algorithm="reinforce"),
        _algorithm("reinforce-reward", "reward", algorithm="reinforce", reward_only=True),
    )
}
