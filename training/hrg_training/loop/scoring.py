"""Playing networks for their scores. It draws on no stream of the run's."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import nn

from hrg_agents import Batch, categorical, greedy, gumbel_noise, play, relaxed
from hrg_agents.batch import DeviceRounds
from hrg_agents.objectives.record import unroll
from hrg_env.game.rounds import Ints

_BLOCK = {"cpu": 512, "cuda": 16_384}  # rounds at a time


@torch.no_grad()
def greedy_accuracy(sender: nn.Module, receiver: nn.Module, rounds: DeviceRounds) -> float:
    """The mean reward when both agents take their likeliest action."""
    hits = sum(play(sender, receiver, batch, greedy).hits.sum().item() for batch in _blocks(rounds))
    return hits / len(rounds)


@torch.no_grad()
def sampled_messages(
    sender: nn.Module, rounds: DeviceRounds, temperature: float | None, generator: torch.Generator
) -> Ints:
    """[N, L] messages as the paper took them: the argmax of training's samples, at all positions.

    With a `temperature` the sender hears its own relaxed symbols, as it does in training.
    """
    # Made at once: small arrays kept between the large ones would stop freed memory from returning.
    messages, done = np.empty((len(rounds), rounds.config.num_positions), np.int64), 0
    for batch in _blocks(rounds):
        noise = gumbel_noise(batch, generator)
        sampler = categorical(noise) if temperature is None else relaxed(noise, temperature)
        symbols = unroll(sender, batch, sampler)[1].argmax(-1)
        messages[done : done + len(batch)] = symbols.cpu().numpy()
        done += len(batch)
    return messages


def _blocks(rounds: DeviceRounds) -> Iterator[Batch]:
    size = _BLOCK[rounds.device.type]
    return (rounds[start : start + size] for start in range(0, len(rounds), size))
