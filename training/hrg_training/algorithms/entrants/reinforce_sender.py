"""REINFORCE (Williams 1992) for the sender, whose reward is minus the receiver's cross-entropy."""

from typing import Any

from hrg_agents import Batch, Reinforce
from hrg_training.algorithms.algorithm import algorithm
from hrg_training.algorithms.entrants.learners import Learners, feedforward
from hrg_training.algorithms.tasks import Task


@algorithm(
    name="reinforce-sender",
    given="labels",
    version="1",
    populations=True,
    space={"learning_rate": [0.005, 0.01, 0.02]},
)
def train(task: Task, seed: int, learning_rate: float = 0.01) -> Any:
    networks = feedforward(hidden_size=128, layer_norm=True, attention="gate")
    learners = Learners(
        task, seed, networks, learning_rate=learning_rate, weight_decay=0.3, anneal=True
    )
    objective = Reinforce(
        reward_only=False, entropy_bonus=0.2, anneal=True, entropy_penalty=0, length_cost=0
    )
    for rounds in task.batches(128):
        loss, _ = objective(*learners.playing, Batch.of(rounds), learners.step)
        learners.learn(loss)
    return learners.policies()
