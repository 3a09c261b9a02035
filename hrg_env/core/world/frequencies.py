"""How often each of a world's objects is the sender's."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

from hrg_env.core.config import GameConfig, check_config, features_of, table_of
from hrg_env.core.rounds import Ints, Rewards, as_array
from hrg_env.core.row_keys import row_keys
from hrg_env.core.world.objects import all_objects
from hrg_env.errors import InputError
from hrg_env.inputs.frequencies import Frequencies

Shares = NDArray[np.float64]

NEVER = 1e-13  # stands for a share of 0, where a total must not be 0


class Prior(NamedTuple):
    """A world's `objects` [M, n] in their lexical order, and their `shares` [M] of all rounds."""

    objects: Ints
    shares: Shares


def object_frequencies(config: GameConfig, objects: ArrayLike) -> Shares:
    """[...] the share of fresh rounds in which each of the `objects` [..., n] is the sender's."""
    check_config(config)
    asked, counts = as_array("objects", objects), config.value_counts
    fits = asked.shape[-1:] == (len(counts),) and asked.dtype.kind in "iu"
    if not fits or ((asked < 0) | (asked >= counts)).any():
        raise InputError(f"objects must be rows of {len(counts)} values of {config.world}.")
    if config.frequencies is None and not config.objects:  # the world may be too large to list
        return np.full(asked.shape[:-1], np.prod(1 / np.array(counts)))
    prior = prior_of(config)
    known, keys = row_keys(prior.objects, counts), row_keys(asked, counts)
    places = np.searchsorted(known, keys).clip(max=len(known) - 1)
    return np.where(known[places] == keys, prior.shares[places], 0)


def prior_of(config: GameConfig) -> Prior:
    """The world's objects with their shares. An object with several rows has the sum of theirs."""
    if "_prior" not in vars(config):
        objects = all_objects(config)
        weights = _weights(config, objects)
        vars(config)["_prior"] = Prior(objects, weights / weights.sum())
    prior: Prior = vars(config)["_prior"]
    return prior


def draw_by_frequency(config: GameConfig, size: int, rng: Generator) -> Ints:
    """[size, n] objects, each drawn by itself."""
    objects, shares = prior_of(config)
    return objects[rng.choice(len(objects), size, p=shares)]


def allot_by_frequency(config: GameConfig, size: int, rng: Generator) -> Ints:
    """[size, n] objects in random order, each as often as it is due, but for the rounding."""
    objects, shares = prior_of(config)
    order = rng.permutation(np.flatnonzero(shares))
    points = (np.arange(size) + rng.random()) / max(size, 1)
    places = np.searchsorted(shares[order].cumsum(), points, "right").clip(max=len(order) - 1)
    allotted: Ints = objects[rng.permutation(order[places])]
    return allotted


def round_weights(config: GameConfig, objects: Ints) -> Shares:
    """[N] weights that add up to 1, under which the rounds' `objects` [N, n] have their shares."""
    keys = row_keys(objects, config.value_counts)
    _, which, rounds = np.unique(keys, return_inverse=True, return_counts=True)
    weights = object_frequencies(config, objects) / rounds[which]
    if not weights.any():
        raise InputError("All objects of these rounds have the frequency 0.")
    shares: Shares = weights / weights.sum()
    return shares


def accuracies_by_object(config: GameConfig, objects: Ints, rewards: Rewards) -> dict[str, float]:
    """The mean over the different `objects` [N, n] of their `rewards` [N]: by frequency, and not.

    Neither depends on how many rounds an object happens to have.
    """
    keys = row_keys(objects, config.value_counts)
    _, first, which = np.unique(keys, return_index=True, return_inverse=True)
    means = np.bincount(which, rewards) / np.bincount(which)
    shares = object_frequencies(config, objects[first]) + NEVER
    return {
        "weighted_accuracy": float(np.average(means, weights=shares)),
        "unweighted_accuracy": float(means.mean()),
    }


def _weights(config: GameConfig, objects: Ints) -> Shares:
    """[M] numbers in proportion to the frequencies of all the world's `objects` [M, n]."""
    chosen, table, size = config.frequencies, table_of(config), len(objects)
    of_rows = np.arange(size)  # each row's object
    if table:
        counts = config.value_counts
        of_rows = np.searchsorted(row_keys(objects, counts), row_keys(table.rows, counts))
    if chosen == "uniform":
        return np.ones(size)
    if chosen == "zipf":
        # A grid's own order would tie the frequency to its first attribute.
        is_listed = table or features_of(config)
        order = np.unique(of_rows, return_index=True)[1] if is_listed else _scrambled(size)
        return 1 / (1.0 + order.argsort().argsort())
    given: Frequencies | None = table.frequencies if table and isinstance(chosen, str) else chosen
    numbers = np.ones(len(of_rows)) if given is None else given.numbers / given.numbers.max()
    return np.bincount(of_rows, numbers).astype(np.float64)


def _scrambled(size: int) -> NDArray[np.uint64]:
    """[size] numbers in no order, from SplitMix64. Unlike NumPy's draws, they never change."""
    mixed = np.arange(1, size + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        mixed = (mixed ^ mixed >> np.uint64(shift)) * np.uint64(factor)
    return mixed
