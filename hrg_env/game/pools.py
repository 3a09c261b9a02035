"""Drawing objects that stand in a given relation to a concept, from a grid or from a table."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from hrg_env.game.config import GameConfig, features_of, table_of
from hrg_env.game.drawing import below
from hrg_env.game.rounds import Bools, Ints
from hrg_env.game.world import all_objects

_BLOCK = 1 << 20  # comparisons that are made at a time


@dataclass(frozen=True)
class Pools:
    """For each of N rounds, the objects that may be drawn.

    Those are the objects that have the `values` [N, n] wherever `equal` [N, n], and that differ
    from them in exactly `misses` [N] of the attributes `among` [N, n].
    """

    values: Ints
    equal: Bools
    among: Bools
    misses: Ints

    @staticmethod
    def instances(values: Ints, relevance: Bools) -> "Pools":
        """The instances of the concepts."""
        return Pools(values, relevance, np.zeros_like(relevance), np.zeros(len(values), np.int64))

    def __getitem__(self, rows: slice | Ints) -> "Pools":
        return Pools(self.values[rows], self.equal[rows], self.among[rows], self.misses[rows])


def pool_sizes(config: GameConfig, pools: Pools) -> NDArray[np.float64]:
    """[N] how many objects each pool has."""
    sizes = np.empty(len(pools.values))
    for rows in _blocks(config, len(sizes), config.attributes):
        if table_of(config):
            sizes[rows] = members(config, pools[rows]).sum(axis=1)
        else:
            sizes[rows] = _grid_sizes(config, pools[rows], _ways(config, pools[rows]))
    return sizes


def draw_from(
    config: GameConfig, pools: Pools, count: int, rng: Generator, halves: Ints | None = None
) -> Ints:
    """[N, count, n] uniform objects: different ones if a pool has enough, and else with repeats.

    Args:
        halves: [N] 0 or 1. In a world with features, a round then draws from that half of its pool,
            so that two agents can be shown different instances.
    """
    drawn = np.empty((len(pools.values), count, config.attributes), config.dtype)
    for rows in _blocks(config, len(drawn), count):
        if not table_of(config):
            drawn[rows] = _from_grid(config, pools[rows], count, rng)
            continue
        allowed = members(config, pools[rows])
        if halves is not None and features_of(config):
            in_half = allowed.cumsum(axis=1) % 2 == halves[rows, None]
            allowed &= in_half | (allowed.sum(axis=1, keepdims=True) == 1)
        drawn[rows] = all_objects(config)[pick_among(allowed, count, rng)]
    return drawn


def members(config: GameConfig, pools: Pools) -> Bools:
    """[N, M] which of a table's objects are in each pool."""
    objects = all_objects(config)
    unequal = count_misses(objects, pools.values, pools.equal)
    in_pool: Bools = (unequal == 0) & (
        count_misses(objects, pools.values, pools.among) == pools.misses[:, None]
    )
    return in_pool


def count_misses(objects: Ints, values: Ints, among: Bools) -> Ints:
    """[N, M] how often each of `objects` [M, n] differs from `values` [N, n], `among` [N, n]."""
    misses = np.zeros((len(values), len(objects)), np.int8)
    for i in np.flatnonzero(among.any(axis=0)):
        misses += (objects[:, i] != values[:, i, None]) & among[:, i, None]
    return misses


def pick_among(allowed: Bools, count: int, rng: Generator) -> Ints:
    """[N, count] uniform columns that are `allowed` [N, M], with repeats only if too few are."""
    order = (rng.random(allowed.shape) + ~allowed).argsort(axis=1)
    sizes = allowed.sum(axis=1, keepdims=True)
    places = np.where(sizes >= count, np.arange(count), below(sizes, (len(allowed), count), rng))
    return np.take_along_axis(order, places, axis=1)


def table_blocks(config: GameConfig, size: int) -> Iterator[slice]:
    """Rounds in blocks that can be compared with all of a table's objects at once."""
    return _blocks(config, size, 1)


def _blocks(config: GameConfig, size: int, count: int) -> Iterator[slice]:
    table = table_of(config)
    work = max(len(table.objects), count) if table else max(count, config.attributes) ** 2
    step = math.ceil(_BLOCK / work)
    return (slice(start, start + step) for start in range(0, size, step))


def _ways(config: GameConfig, pools: Pools) -> NDArray[np.float64]:
    """[n + 1, N, n + 1] in how many ways the attributes from i on can have exactly j misses."""
    n = config.attributes
    ways = np.zeros((n + 1, len(pools.values), n + 1))
    ways[n, :, 0] = 1
    for i in reversed(range(n)):
        wrong_values = pools.among[:, i, None] * (config.value_counts[i] - 1)
        ways[i] = ways[i + 1]
        ways[i, :, 1:] += wrong_values * ways[i + 1, :, :-1]
    return ways


def _grid_sizes(config: GameConfig, pools: Pools, ways: NDArray[np.float64]) -> NDArray[np.float64]:
    free = np.where(pools.equal | pools.among, 1.0, config.value_counts).prod(axis=1)
    sizes: NDArray[np.float64] = free * ways[0, np.arange(len(free)), pools.misses]
    return sizes


def _from_grid(config: GameConfig, pools: Pools, count: int, rng: Generator) -> Ints:
    """Draw independently, then draw again each object that repeats an earlier one."""
    size, ways = len(pools.values), _ways(config, pools)
    drawn = _one_each(config, pools, ways, np.arange(size).repeat(count), rng)
    drawn = drawn.reshape(size, count, config.attributes)
    rows = np.flatnonzero(_grid_sizes(config, pools, ways) >= count)
    while len(rows):
        numbers = np.ravel_multi_index(tuple(drawn[rows].transpose(2, 0, 1)), config.value_counts)
        repeats = np.tril(numbers[:, :, None] == numbers[:, None, :], -1).any(axis=2)
        which, slots = np.nonzero(repeats)
        drawn[rows[which], slots] = _one_each(config, pools, ways, rows[which], rng)
        rows = rows[repeats.any(axis=1)]
    return drawn


def _one_each(
    config: GameConfig, pools: Pools, ways: NDArray[np.float64], rows: Ints, rng: Generator
) -> Ints:
    """[len(rows), n] one uniform object from each of these pools, an attribute at a time."""
    drawn, left = pools.values[rows].astype(config.dtype), pools.misses[rows]
    for i, count in enumerate(config.value_counts):
        among, value = pools.among[rows, i], drawn[:, i]
        # The attribute is a miss in all of the ways but those in which it agrees.
        missed = rng.random(len(rows)) * ways[i, rows, left] >= ways[i + 1, rows, left]
        left = left - missed
        other = below(count - missed, rows.shape, rng)
        other += missed & (other >= value)
        drawn[:, i] = np.where(missed | ~(among | pools.equal[rows, i]), other, value)
    return drawn
