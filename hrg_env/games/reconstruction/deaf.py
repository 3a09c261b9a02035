"""The best that a receiver can do without the message."""

import math

import numpy as np
from numpy.random import Generator

from hrg_env.core.config import GameConfig, levels_of
from hrg_env.core.protocol import Seen
from hrg_env.core.rounds import Ints


class LikeliestConcept:
    """Names one of the concepts that fresh rounds have most often, with random values.

    The levels are equally likely, and so are the relevant sets of a level. So within a level, the
    likeliest concepts are those of the attributes that have the fewest values.
    """

    def __init__(self, config: GameConfig) -> None:
        self._counts = np.array(config.value_counts)
        fewest_first = self._counts.argsort(kind="stable")

        def rarity(level: int) -> int:
            values = math.prod(self._counts[fewest_first[:level]].tolist())
            return math.comb(config.attributes, level) * values

        self._relevant = np.zeros(config.attributes, bool)
        self._relevant[fewest_first[: min(levels_of(config), key=rarity)]] = True

    def __call__(self, seen: Seen, rng: Generator) -> Ints:
        values = rng.integers(self._counts, size=(len(seen["message"]), len(self._counts)))
        return np.where(self._relevant, values, self._counts)
