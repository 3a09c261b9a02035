"""Policies that guess, and the fair way to break a tie."""

from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from hrg_env.game.config import GameConfig, check_config
from hrg_env.game.rounds import Floats, Ints


class _Random:
    def __init__(self, config: GameConfig) -> None:
        check_config(config)
        self.config = config


class RandomSender(_Random):
    """Says uniform symbols, the end symbol among them."""

    role = "sender"

    def __call__(self, observations: Floats, rng: Generator) -> Ints:
        return rng.integers(self.config.num_symbols, size=len(observations))


class RandomReceiver(_Random):
    """Picks a uniform candidate."""

    role = "receiver"

    def __call__(self, observations: Floats, rng: Generator) -> Ints:
        return rng.integers(self.config.num_candidates, size=len(observations))


def pick_best(scores: NDArray[Any], rng: Generator) -> Ints:
    """[B] a uniform choice among each row's highest `scores` [B, C], rounding errors aside."""
    best = scores >= scores.max(axis=1, keepdims=True) - 1e-9
    choices: Ints = np.argmax(best * (1 + rng.random(scores.shape)), axis=1)
    return choices
