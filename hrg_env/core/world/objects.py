"""The world: which objects there are, and how an agent perceives one.

An object is a row of n values. A grid, D(n,k), has every such row, and a table has some. An agent
perceives an object as n one-hot vectors, joined, or through an item: see `items.py`.
"""

import math

import numpy as np
from numpy.random import Generator

from hrg_env.core.config import GameConfig, table_of
from hrg_env.core.random_draws import below
from hrg_env.core.rounds import Floats, Ints
from hrg_env.core.world.items import items_of, look_of


def all_objects(config: GameConfig) -> Ints:
    """[objects, n] every object of the world."""
    if table := table_of(config):
        return table.objects.astype(config.dtype)
    return np.indices(config.value_counts, config.dtype).reshape(config.attributes, -1).T


def listed_objects(config: GameConfig) -> Ints:
    """[R, n] the objects that a data set goes through: with features, one for each item."""
    table = table_of(config)
    return table.rows.astype(config.dtype) if table and config.features else all_objects(config)


def count_listed(config: GameConfig) -> int:
    """R, without listing them."""
    return len(listed_objects(config)) if table_of(config) else math.prod(config.value_counts)


def is_sparse(config: GameConfig) -> bool:
    """Whether the world lacks some combination of values."""
    table = table_of(config)
    return table is not None and len(table.objects) < math.prod(config.value_counts)


def draw_objects(config: GameConfig, size: int, rng: Generator) -> Ints:
    """[size, n] uniform objects, without listing the world."""
    if table_of(config):
        listed = listed_objects(config)
        return listed[below(len(listed), (size,), rng)]
    return below(counts_column(config), (config.attributes, size), rng, config.dtype).T.copy()


def counts_column(config: GameConfig) -> Ints:
    """[n, 1] the value counts, or [1, 1] where they are equal, which saves arithmetic."""
    return np.array(config.values).reshape(-1, 1)


def decode_objects(config: GameConfig, encoded: Floats) -> Ints:
    """[..., n] the values of objects as an agent sees them: one-hot [..., F], or as items."""
    if look_of(config):
        return items_of(config).recognise(encoded)
    if isinstance(config.values, int):  # one call, which counts when a partner plays one round
        shape = (*encoded.shape[:-1], config.attributes, config.values)
        objects: Ints = encoded.reshape(shape).argmax(axis=-1)
        return objects
    attributes = np.split(encoded, np.cumsum(config.value_counts[:-1]), axis=-1)
    return np.stack([attribute.argmax(axis=-1) for attribute in attributes], axis=-1)
