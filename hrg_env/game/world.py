"""The world: which objects there are, and how an agent perceives one.

An object is a row of n values, and an agent perceives it as n one-hot vectors, joined.
"""

import numpy as np
from numpy.random import Generator

from hrg_env.game.config import GameConfig
from hrg_env.game.drawing import below
from hrg_env.game.rounds import Floats, Ints


def all_objects(config: GameConfig) -> Ints:
    """[objects, n] every object of the world."""
    return np.indices(config.value_counts, config.dtype).reshape(config.attributes, -1).T


def draw_objects(config: GameConfig, size: int, rng: Generator) -> Ints:
    """[size, n] uniform objects, without listing the world."""
    return below(counts_column(config), (config.attributes, size), rng, config.dtype).T.copy()


def counts_column(config: GameConfig) -> Ints:
    """[n, 1] the value counts, or [1, 1] where they are equal, which saves arithmetic."""
    return np.array(config.values).reshape(-1, 1)


def decode_objects(config: GameConfig, encoded: Floats) -> Ints:
    """[..., n] the values of one-hot objects [..., F]."""
    if isinstance(config.values, int):  # one call, which counts when a partner plays one round
        shape = (*encoded.shape[:-1], config.attributes, config.values)
        objects: Ints = encoded.reshape(shape).argmax(axis=-1)
        return objects
    attributes = np.split(encoded, np.cumsum(config.value_counts[:-1]), axis=-1)
    return np.stack([attribute.argmax(axis=-1) for attribute in attributes], axis=-1)
