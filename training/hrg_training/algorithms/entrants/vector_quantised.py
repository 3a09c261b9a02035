"""A vector-quantised channel (van den Oord et al. 2017).

The sender makes a unit vector for each position, and says the index of the nearest one in a
codebook. The receiver looks the index up, and its gradient goes straight to the sender's vector.
The two share the codebook, so this algorithm cannot train a population.
"""

from dataclasses import replace
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize, pad

from hrg_agents import Batch, Record, greedy
from hrg_agents.objectives.channel import transmit
from hrg_agents.objectives.record import listen
from hrg_env import GameConfig
from hrg_env.core.config import refuse_dialogue
from hrg_training.algorithms.algorithm import algorithm
from hrg_training.algorithms.entrants.learners import Learners, feedforward
from hrg_training.algorithms.tasks import Task


class Speaker(nn.Module):
    def __init__(self, body: Any, codebook: Tensor, game: GameConfig) -> None:
        super().__init__()
        refuse_dialogue(game, "The vector-quantised channel carries a single message")
        self.body, self.codebook = body, codebook
        # No gradient says when to end a message, so it never says the end symbol.
        self._barred = 3.0 * (torch.arange(game.num_symbols) == 0) * (not game.fixed_length)

    def start(self, view: Any) -> Tensor:
        """[B, L, D] the vectors."""
        return normalize(torch.stack(self.body.start(view), 1), dim=-1)

    def step(self, vectors: Tensor, previous: Tensor) -> tuple[Tensor, Tensor]:
        return self.nearness(vectors[:, 0]), vectors[:, 1:]

    def nearness(self, vectors: Tensor) -> Tensor:
        """[..., V] the cosine with each symbol's vector."""
        return vectors @ normalize(self.codebook).T - self._barred


class Listener(nn.Module):
    def __init__(self, body: Any, codebook: Tensor) -> None:
        super().__init__()
        self.body, self.codebook = body, codebook

    def forward(self, message: Tensor, candidates: Tensor, shift: Tensor | float = 0) -> Any:
        return self.body(message @ normalize(self.codebook).detach() + shift, candidates)


def loss_of(sender: Speaker, receiver: Listener, batch: Batch, commitment: float) -> Tensor:
    """[B] the receiver's cross-entropy, and what draws vectors and codebook to each other."""
    game, vectors = batch.config, sender.start(batch.view)
    nearness = sender.nearness(vectors).detach()
    sent = greedy(nearness)
    codes = sent @ normalize(sender.codebook)
    # Zeros that carry the gradient; the receiver may read an end symbol after the L positions.
    shift = pad(vectors - vectors.detach(), (0, 0, 0, int(not game.fixed_length)))
    hearing: Any = lambda message, candidates: receiver(message, candidates, shift)  # noqa: E731
    heard = listen(hearing, game, transmit(game, sent), batch.candidates)
    record = Record(batch, nearness, sent, *heard)
    gaps = (codes - vectors.detach()).square() + commitment * (vectors - codes.detach()).square()
    return record.at_end(record.losses) + gaps.sum(2).mean(1)


@algorithm(
    name="vector-quantised",
    given="gradients",
    version="1",
    space={"learning_rate": [0.005, 0.01, 0.02]},
)
def train(
    task: Task, seed: int, learning_rate: float = 0.01, width: int = 8, commitment: float = 0.25
) -> Any:
    def networks(game: GameConfig) -> tuple[Speaker, Listener]:
        bodies = feedforward(hidden_size=128, layer_norm=True, attention="gate")
        speaking, hearing = bodies(replace(game, vocab_size=width))
        codebook = nn.Parameter(torch.randn(game.num_symbols, width))
        return Speaker(speaking, codebook, game), Listener(hearing, codebook)

    learners = Learners(
        task, seed, networks, learning_rate=learning_rate, weight_decay=0.3, anneal=True
    )
    for rounds in task.batches(128):
        learners.learn(loss_of(*learners.playing, Batch.of(rounds), commitment))
    return learners.policies()
