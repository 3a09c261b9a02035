"""Data sets in a world with frequencies.

Twice the usual N rounds are drawn. The first N have every object equally often, and supply the
test. The others follow the frequencies: three quarters are for training, and one for validation.
The holdout sees them all, so it chooses among the same objects as it does without frequencies.
"""

import numpy as np
from numpy.random import Generator

from hrg_env.core.config import GameConfig
from hrg_env.core.dealing.fresh import check_data_size, draw_relevance
from hrg_env.core.rounds import Bools, Ints, Rounds
from hrg_env.core.row_keys import row_keys
from hrg_env.core.world.frequencies import allot_by_frequency


def with_frequent_concepts(
    config: GameConfig, objects: Ints, relevance: Bools, levels: tuple[int, ...], rng: Generator
) -> tuple[Ints, Bools]:
    """[2N, n] the even `objects` and `relevance` [N, n], followed by as many by frequency."""
    size = len(objects)
    check_data_size(config, 2 * size)
    frequent = [allot_by_frequency(config, part, rng) for part in _sizes(size)]
    their_relevance = draw_relevance(config, np.resize(levels, size), rng)
    return np.concatenate([objects, *frequent]), np.concatenate([relevance, their_relevance])


def frequent_splits(rounds: Rounds, held_out: Bools) -> dict[str, Bools]:
    """[2N] for each split, given which of the 2N `rounds` are `held_out`."""
    size = len(rounds) // 2
    even, train, validation = np.eye(3, dtype=bool).repeat([size, *_sizes(size)], axis=1)
    validation &= ~held_out
    # One even round for each object that validation lacks, so that the rare ones are scored too.
    keys = row_keys(rounds.objects, rounds.config.value_counts)
    spare = np.flatnonzero(even & ~held_out & ~np.isin(keys, keys[validation]))
    validation[spare[np.unique(keys[spare], return_index=True)[1]]] = True
    return {"train": train & ~held_out, "validation": validation, "test": even & held_out}


def _sizes(size: int) -> tuple[int, int]:
    return size * 3 // 4, size - size * 3 // 4
