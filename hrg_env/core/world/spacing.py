"""Keeping a round's candidates `min_distance` apart, in a world of features."""

from functools import lru_cache

import numpy as np
from numpy.random import Generator

from hrg_env.core.config import GameConfig
from hrg_env.core.rounds import Bools, Ints
from hrg_env.core.world.frequencies import NEVER, Shares, prior_of
from hrg_env.core.world.object_sets import Allowed
from hrg_env.errors import InputError
from hrg_env.inputs.distances import VectorDistance, distances
from hrg_env.inputs.features import Features

_BALANCING_STEPS = 50
_PROPOSALS = 20  # for one candidate, before all items are gone through
_TRIES = 100  # for one round
_ROUNDS = 256  # at a time
_BLOCK = 1 << 20  # pairs of items at a time


def draw_apart(
    config: GameConfig, targets: Ints, count: int, rng: Generator, allowed: Allowed | None
) -> Ints:
    """[N, count] the items `targets` [N], each followed by others that keep the distance."""
    far, weights = _far(config), _balanced_weights(config)
    if allowed:
        weights = weights * np.where(allowed(prior_of(config).objects), 1, NEVER)
    drawn, size = np.tile(targets[:, None].astype(np.int64), count), _ROUNDS
    for start in range(0, len(drawn), size):  # so that too large a distance is refused quickly
        left = np.arange(start, min(start + size, len(drawn)))
        for _ in range(_TRIES):
            drawn[left] = _extended(drawn[left], far, weights, rng)
            if len(left := left[drawn[left, -1] < 0]) == 0:
                break
        else:
            raise InputError(
                f"No {count} items that are all {config.min_distance:g} apart were found around "
                f"item {targets[left[0]]}: lower min_distance, or take fewer distractors."
            )
    return drawn


def are_too_close(config: GameConfig, items: Ints) -> Bools:
    """[N] True where two of a round's `items` [N, C] are nearer than `min_distance`."""
    first, second = np.triu_indices(items.shape[1], 1)
    return np.asarray(~_far(config)[items[:, first], items[:, second]].all(axis=1))


def _extended(drawn: Ints, far: Bools, weights: Shares, rng: Generator) -> Ints:
    """`drawn` [N, count] with new items after the first. The last is -1 where none was left."""
    ends, rows = weights.cumsum(), np.arange(len(drawn))
    drawn[:, 1:] = -1
    for place in range(1, drawn.shape[1]):
        waiting = rows
        for _ in range(_PROPOSALS):
            items = np.searchsorted(ends[:-1], rng.random(len(waiting)) * ends[-1])
            fits = far[drawn[waiting, :place], items[:, None]].all(axis=1)
            drawn[waiting[fits], place], waiting = items[fits], waiting[~fits]
        for block in np.array_split(waiting, 1 + len(waiting) * place * len(far) // _BLOCK):
            totals = (far[drawn[block, :place]].all(axis=1) * weights).cumsum(axis=1)
            items = (totals > rng.random((len(block), 1)) * totals[:, -1:]).argmax(axis=1)
            drawn[block, place] = np.where(totals[:, -1] > 0, items, -1)
        rows = rows[drawn[rows, place] >= 0]
    return drawn


def _balanced_weights(config: GameConfig) -> Shares:
    """[M] weights under which an item is the first distractor as often as it is the target.

    Without them, an item in the middle of the others would seldom be far enough to be a distractor,
    which would give it away as the target. This is Sinkhorn's scaling of a symmetric matrix.
    """
    if "_distractor_weights" not in vars(config):
        far, shares = _far(config).astype(np.float32), prior_of(config).shares + NEVER
        weights = shares
        for _ in range(_BALANCING_STEPS):
            weights = np.sqrt(weights * shares / (far @ weights.astype(np.float32)))
            weights = (weights / weights.max()).clip(NEVER)
        vars(config)["_distractor_weights"] = weights
    found: Shares = vars(config)["_distractor_weights"]
    return found


def _far(config: GameConfig) -> Bools:
    return _far_pairs(config.features, config.distance or "cosine", config.min_distance)


@lru_cache(maxsize=4)
def _far_pairs(features: Features, distance: VectorDistance, least: float) -> Bools:
    """[M, M] True for the pairs of items that may share a round."""
    vectors = features.array
    apart = distances(vectors, vectors, distance)
    if (farthest := apart.max(axis=1)).min() < least:
        raise InputError(
            f"min_distance is {least:g}, but no item is more than {farthest.min():.4g} from item "
            f"{farthest.argmin()}, by the {distance} distance: lower it, or change distance."
        )
    return apart >= least
