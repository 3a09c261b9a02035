"""The package's own networks as algorithms: the `fast` agents, for as long as the budget lasts."""

from functools import partial
from typing import Any

from hrg_env import Policy
from hrg_training.algorithms.algorithm import Algorithm, Given
from hrg_training.algorithms.parts import FACTORS, TRAINER_VERSION, resolve, train_on_budget
from hrg_training.algorithms.tasks import Task

_SPACE = {"learning_rate_factor": FACTORS, "entropy_factor": FACTORS}
# Stored results must stay comparable, so these do not follow the preset.
_PINNED = {"learning_rate": 0.01, "entropy_penalty": 0}


def _train(
    method: dict[str, Any],
    task: Task,
    seed: int,
    learning_rate_factor: float = 1.0,
    entropy_factor: float = 1.0,
) -> tuple[Policy, Policy]:
    preset = resolve(task.config, {**method, **_PINNED})
    return train_on_budget(
        task,
        seed,
        batch_size=preset.batch_size,
        learning_rate=learning_rate_factor * preset.learning_rate,
        entropy_bonus=entropy_factor * preset.entropy_bonus,
        entropy_penalty=preset.entropy_penalty,
        **method,
    )


def _algorithm(name: str, given: Given, **method: Any) -> Algorithm:
    train = partial(_train, method)
    return Algorithm(train=train, name=name, given=given, space=_SPACE, version=TRAINER_VERSION)


ALGORITHMS = {
    algorithm.name: algorithm
    for algorithm in (
        _algorithm("gumbel", "gradients", algorithm="gumbel"),
        _algorithm("reinforce", "labels", algorithm="reinforce"),
        _algorithm("reinforce-reward", "reward", algorithm="reinforce", reward_only=True),
    )
}
