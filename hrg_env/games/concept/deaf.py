"""Receivers that ignore the message."""

import numpy as np
from numpy.random import Generator

from hrg_env.core.answers import pick_best
from hrg_env.core.config import GameConfig
from hrg_env.core.protocol import Seen
from hrg_env.core.rounds import Bools, Ints
from hrg_env.core.world.objects import decode_objects

MOST_ATTRIBUTES = 10  # each set of them is tried


def compare_candidates(config: GameConfig, seen: Seen, rng: Generator) -> Ints:
    """[B, 2G] say yes to the half of the candidates that have the most values in common.

    This finds the targets of the published rounds. In rival rounds the two halves tie.
    """
    candidates = decode_objects(config, seen["candidates"])
    bits = 1 << np.arange(config.attributes, dtype=np.int16)
    # [B, 2G, 2G] a bit for each attribute in which two candidates agree
    agreements = (candidates[:, :, None] == candidates[:, None]) @ bits
    best: Bools = np.zeros(candidates.shape[:2], bool)
    best_size, everyone = np.zeros(len(candidates)), np.arange(len(candidates))
    for attributes in range(1, 1 << config.attributes):
        alike = agreements & attributes == attributes
        is_half = alike.sum(axis=2) == config.game_size
        size = attributes.bit_count() + rng.random(len(candidates)) / 2  # ties fall at random
        better = is_half.any(axis=1) & (size > best_size)
        best[better] = alike[everyone, pick_best(is_half, rng)][better]
        best_size[better] = size[better]
    return best.astype(np.int64)


def say_no(config: GameConfig, seen: Seen, rng: Generator) -> Ints:
    """[B, 2G] say no to all. In D(n,k), an object by itself is as likely a target as not."""
    return np.zeros((len(seen["candidates"]), 2 * config.game_size), np.int64)
