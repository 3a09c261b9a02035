"""Drawing candidates among the objects of a user's table."""

import numpy as np
from numpy.random import Generator

from hrg_env.core.config import GameConfig
from hrg_env.core.random_draws import below, distinct
from hrg_env.core.rounds import IRRELEVANT, Bools, Ints
from hrg_env.core.row_keys import concept_keys
from hrg_env.core.world.object_sets import Allowed, ObjectIndex, Sets, set_sizes


def draw_nearest_misses(
    config: GameConfig, objects: Ints, relevance: Bools, rng: Generator, allowed: Allowed | None
) -> tuple[Ints, Ints]:
    """Candidates [N, C, n] and targets [N]. The distractors are the concept's nearest misses.

    They are different objects, unless the table has too few that are no instances.
    """
    index, size = ObjectIndex(config, allowed), config.num_candidates
    candidates = np.empty((len(objects), size, config.attributes), config.dtype)
    keys = concept_keys(np.where(relevance, objects, IRRELEVANT), config.value_counts)
    for rows, first, which in index.blocks(keys):
        misses = index.misses(objects[first], relevance[first])
        instances = index.narrowed(index.with_misses(misses, 0))
        ranks = below(set_sizes(instances)[which], rows.shape, rng)
        candidates[rows, 0] = index.members(instances, which, ranks)
        candidates[rows, 1:] = _nearest(config, index, misses, which, rng)
    targets, everyone = rng.integers(size, size=len(objects)), np.arange(len(objects))
    candidates[:, 0], candidates[everyone, targets] = (
        candidates[everyone, targets],
        candidates[:, 0].copy(),
    )
    return candidates, targets


def _nearest(
    config: GameConfig, index: ObjectIndex, misses: Sets, which: Ints, rng: Generator
) -> Ints:
    """[B, D, n] distractors in random order, for rounds about the concepts `which` [B].

    First come the objects that miss one of the concept's values, then those that miss two, and so
    on. `misses` are the concepts' counts, as `ObjectIndex.misses` gives them.
    """
    count = config.distractors
    eligible = index.narrowed(index.everything & ~index.with_misses(misses, 0))
    nearest_first = np.empty((len(which), count, config.attributes), config.dtype)
    found = np.zeros(len(which), np.int64)
    for distance in range(1, config.attributes + 1):
        if found.min() == count:
            break
        ring = index.with_misses(misses, distance) & eligible
        sizes = set_sizes(ring)[which]
        taken = np.minimum(sizes, count - found)
        if len(rows := np.flatnonzero(taken)):
            ranks = distinct(sizes[rows], int(taken.max()), rng)
            nth, column = np.nonzero(np.arange(len(ranks))[:, None] < taken[rows])
            row = rows[column]
            nearest_first[row, found[row] + nth] = index.members(
                ring, which[row], ranks[nth, column]
            )
            found += taken
    places = rng.permuted(np.arange(count) % found[:, None], axis=1)
    shuffled: Ints = nearest_first[np.arange(len(which))[:, None], places]
    return shuffled


def draw_other_instances(
    config: GameConfig, objects: Ints, relevance: Bools, rng: Generator, allowed: Allowed | None
) -> Ints:
    """[N, n] an instance of each concept that is not the sender's object, if it has another."""
    index, drawn = ObjectIndex(config, allowed), objects.copy()
    keys = concept_keys(np.where(relevance, objects, IRRELEVANT), config.value_counts)
    for rows, first, which in index.blocks(keys):
        misses = index.misses(objects[first], relevance[first])
        instances = index.narrowed(index.with_misses(misses, 0))
        last = set_sizes(instances)[which] - 1
        # Draw among all instances but the last, which then stands in for the sender's object.
        others = index.members(instances, which, below(last, rows.shape, rng))
        is_senders = (others == objects[rows]).all(axis=1, keepdims=True)
        drawn[rows] = np.where(is_senders, index.members(instances, which, last), others)
    return drawn
