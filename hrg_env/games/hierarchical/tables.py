"""Drawing candidates among the objects of a user's table."""

import numpy as np
from numpy.random import Generator

from hrg_env.game.config import GameConfig
from hrg_env.game.pools import count_misses, pick_among, table_blocks
from hrg_env.game.rounds import Bools, Ints
from hrg_env.game.world import all_objects


def draw_nearest_misses(
    config: GameConfig, objects: Ints, relevance: Bools, rng: Generator
) -> tuple[Ints, Ints]:
    """Candidates [N, C, n] and targets [N]. The distractors are the concept's nearest misses.

    They are different objects, unless the table has too few that are no instances.
    """
    world, size = all_objects(config), config.num_candidates
    candidates = np.empty((len(objects), size, config.attributes), config.dtype)
    for rows in table_blocks(config, len(objects)):
        misses = count_misses(world, objects[rows], relevance[rows])
        nearest_first = np.where(misses > 0, misses + rng.random(misses.shape), np.inf).argsort(1)
        places = np.arange(config.distractors) % (misses > 0).sum(axis=1, keepdims=True)
        distractors = np.take_along_axis(nearest_first, rng.permuted(places, axis=1), axis=1)
        candidates[rows] = world[np.hstack([pick_among(misses == 0, 1, rng), distractors])]
    targets, everyone = rng.integers(size, size=len(objects)), np.arange(len(objects))
    candidates[:, 0], candidates[everyone, targets] = (
        candidates[everyone, targets],
        candidates[:, 0].copy(),
    )
    return candidates, targets


def draw_other_instances(
    config: GameConfig, objects: Ints, relevance: Bools, rng: Generator
) -> Ints:
    """[N, n] an instance of each concept that is not the sender's object, if it has another."""
    world, drawn = all_objects(config), objects.copy()
    for rows in table_blocks(config, len(objects)):
        instances = count_misses(world, objects[rows], relevance[rows]) == 0
        others = instances & (count_misses(world, objects[rows], ~relevance[rows]) > 0)
        allowed = np.where(others.any(axis=1, keepdims=True), others, instances)
        drawn[rows] = world[pick_among(allowed, 1, rng)[:, 0]]
    return drawn
