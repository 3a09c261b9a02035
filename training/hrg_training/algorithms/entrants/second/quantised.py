"""A quantised channel (after van den Oord et al. 2017), in which nothing is sampled.

A speaker makes a vector for each position, and says the index of the nearest one in its codebook.
Symbols are permuted on their way, so the receiver cannot share that codebook. Its gradient reaches
the vector through a softmax over the distances.
"""

from typing import Any

import torch
from torch import Tensor, nn

from hrg_agents import Batch, play, relaxed
from hrg_agents.transcripts import transcript_shape
from hrg_env import GameConfig
from hrg_training.algorithms.algorithm import algorithm
from hrg_training.algorithms.entrants.learners import Learners
from hrg_training.algorithms.entrants.vectors import blended, contrastive_loss, vector_networks
from hrg_training.algorithms.tasks import Task


class Quantiser(nn.Module):
    """A speaker whose `body` gives vectors in place of logits."""

    def __init__(self, body: Any, symbols: int) -> None:
        super().__init__()
        self.body, self.codebook = body, nn.Parameter(torch.eye(symbols))

    def start(self, view: Any) -> Any:
        return self.body.start(view)

    def step(self, state: Any, previous: Tensor) -> tuple[Tensor, Any]:
        """[B, V] minus half the squared distance to each entry, up to a constant."""
        vectors, state = self.body.step(state, previous)
        return vectors @ self.codebook.T - self.codebook.square().sum(1) / 2, state


@algorithm(name="quantised-2", given="gradients", version="1", space={"blend": [0.0, 0.25, 0.5]})
def train(task: Task, seed: int, blend: float = 0.5, budgets: float = 1) -> Any:
    def networks(game: GameConfig) -> tuple[nn.Module, nn.Module]:
        body, receiver = vector_networks(input_noise=0.5)(game)
        return Quantiser(body, game.num_symbols), receiver

    learners = Learners(task, seed, networks, learning_rate=0.06, weight_decay=1.0, anneal=True)
    sender, receiver = learners.playing
    nearest = relaxed(torch.zeros(1, *transcript_shape(task.config)), 1.0, straight_through=True)
    for rounds in task.batches(128, budgets):
        batch = blended(Batch.of(rounds), blend)
        learners.learn(contrastive_loss(receiver, play(sender, receiver, batch, nearest)))
    return learners.policies()
