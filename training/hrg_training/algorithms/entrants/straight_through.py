"""Straight-through Gumbel-softmax: the symbols are one-hot, and the gradient is the relaxed one."""

from typing import Any

from hrg_agents import Batch, GumbelSoftmax
from hrg_training.algorithms.algorithm import algorithm
from hrg_training.algorithms.entrants.learners import Learners, feedforward
from hrg_training.algorithms.tasks import Task


@algorithm(
    name="straight-through",
    given="gradients",
    version="1",
    populations=True,
    space={"learning_rate": [0.01, 0.02, 0.04]},
)
def train(task: Task, seed: int, learning_rate: float = 0.02) -> Any:
    networks = feedforward(hidden_size=128, layer_norm=True, attention="gate")
    learners = Learners(
        task, seed, networks, learning_rate=learning_rate, weight_decay=0.3, anneal=True
    )
    objective = GumbelSoftmax(
        temperature=1.5,
        temperature_decay=None,
        min_temperature=0.5,
        straight_through=True,
        entropy_bonus=0.1,
        anneal=True,
        entropy_penalty=0.2,
        length_cost=0,
    )
    for rounds in task.batches(128):
        loss, _ = objective(*learners.playing, Batch.of(rounds), learners.step)
        learners.learn(loss)
    return learners.policies()
