"""Drawing objects that stand in a given relation to a concept, from a grid or from a table."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from hrg_env.core.config import GameConfig, features_of, table_of
from hrg_env.core.random_draws import below, distinct
from hrg_env.core.rounds import Bools, Ints
from hrg_env.core.row_keys import row_keys
from hrg_env.core.world.object_sets import Allowed, ObjectIndex, Sets, set_sizes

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


def pool_sizes(config: GameConfig, pools: Pools, allowed: Allowed | None) -> NDArray[np.float64]:
    """[N] how many objects each pool has, of those that are `allowed`."""
    sizes = np.empty(len(pools.values))
    if table_of(config) or allowed:
        index = ObjectIndex(config, allowed)
        for block, sets, which in _as_sets(config, index, pools):
            sizes[block] = set_sizes(sets & index.allowed)[which]
    else:
        for rows in _grid_blocks(config, len(sizes), config.attributes):
            sizes[rows] = _grid_sizes(config, pools[rows], _ways(config, pools[rows]))
    return sizes


def draw_from(
    config: GameConfig,
    pools: Pools,
    count: int,
    rng: Generator,
    allowed: Allowed | None,
    halves: Ints | None = None,
) -> Ints:
    """[N, count, n] uniform objects: different ones if a pool has enough, and else with repeats.

    Args:
        allowed: a pool that has any of these objects gives only these.
        halves: [N] 0 or 1. In a world with features, a round then draws from that half of its pool,
            so that two agents can be shown different instances.
    """
    drawn = np.empty((len(pools.values), count, config.attributes), config.dtype)
    if not (table_of(config) or allowed):
        for rows in _grid_blocks(config, len(drawn), count):
            drawn[rows] = _from_grid(config, pools[rows], count, rng)
        return drawn
    index = ObjectIndex(config, allowed)
    for block, whole_pools, which in _as_sets(config, index, pools):
        sets = index.narrowed(whole_pools)
        sizes = set_sizes(sets)[which]
        if halves is not None and features_of(config):  # a half is every other member
            half = halves[block] * (sizes > 1)
            ranks = 2 * _ranks((sizes + 1 - half) // 2, count, rng) + half[:, None]
        else:
            ranks = _ranks(sizes, count, rng)
        drawn[block] = index.members(sets, which[:, None], ranks)
    return drawn


def pick_among(allowed: Bools, count: int, rng: Generator) -> Ints:
    """[N, count] uniform columns that are `allowed` [N, M], with repeats only if too few are."""
    order = (rng.random(allowed.shape) + ~allowed).argsort(axis=1)
    sizes = allowed.sum(axis=1, keepdims=True)
    places = np.where(sizes >= count, np.arange(count), below(sizes, (len(allowed), count), rng))
    return np.take_along_axis(order, places, axis=1)


def _as_sets(
    config: GameConfig, index: ObjectIndex, pools: Pools
) -> Iterator[tuple[Ints, Sets, Ints]]:
    """For each block of the pools: its rows [B], its different pools [K, W], and each row's [B]."""
    n, values = config.attributes, np.where(pools.equal | pools.among, pools.values, 0)
    roles = pools.equal + pools.among * np.int8(2)
    settings = np.hstack([values, roles, pools.misses[:, None]], dtype=np.int16)
    keys = row_keys(settings, [*config.value_counts, *[3] * n, n + 1])
    for rows, first, which in index.blocks(keys):
        each = pools[first]
        sets = index.with_misses(index.misses(each.values, each.equal), 0)
        sets &= index.with_misses(index.misses(each.values, each.among), each.misses)
        yield rows, sets, which


def _ranks(sizes: Ints, count: int, rng: Generator) -> Ints:
    """[B, count] uniform numbers below `sizes` [B], with repeats only where there are too few."""
    with_repeats = below(sizes, (count, len(sizes)), rng)
    return np.where(sizes >= count, distinct(sizes, count, rng), with_repeats).T


def _grid_blocks(config: GameConfig, size: int, count: int) -> Iterator[slice]:
    step = math.ceil(_BLOCK / max(count, config.attributes) ** 2)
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
        numbers = row_keys(drawn[rows], config.value_counts)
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
