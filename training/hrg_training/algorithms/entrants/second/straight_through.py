"""Straight-through Gumbel-softmax: the symbols are one-hot, and the gradient is the relaxed one."""

from typing import Any

from hrg_agents import Batch, gumbel_noise, play, relaxed
from hrg_training.algorithms.algorithm import algorithm
from hrg_training.algorithms.entrants.learners import Learners
from hrg_training.algorithms.entrants.vectors import blended, contrastive_loss, vector_networks
from hrg_training.algorithms.tasks import Task


@algorithm(
    name="straight-through-2",
    given="gradients",
    version="1",
    space={"blend": [0.0, 0.25, 0.5]},
)
def train(task: Task, seed: int, blend: float = 0.5, budgets: float = 1) -> Any:
    networks = vector_networks(input_noise=0.3)
    learners = Learners(task, seed, networks, learning_rate=0.06, weight_decay=1.0, anneal=True)
    sender, receiver = learners.playing
    for rounds in task.batches(128, budgets):
        batch, step = blended(Batch.of(rounds), blend), learners.step
        sampler = relaxed(
            gumbel_noise(batch, step.generator), 1.2 - step.progress / 2, straight_through=True
        )
        learners.learn(contrastive_loss(receiver, play(sender, receiver, batch, sampler)))
    return learners.policies()
