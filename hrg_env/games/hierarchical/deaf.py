"""The best that a receiver can do without the message.

Each sampling has a function from candidates [B, C, n] to scores [B, C]: the log-probability of
those candidates with each as the target, summed over the relevant sets [S, n]. Terms that are the
same for every target are left out.
"""

import math
from collections.abc import Iterator
from itertools import islice

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from hrg_env.core.answers import pick_best
from hrg_env.core.config import GameConfig
from hrg_env.core.protocol import Seen
from hrg_env.core.rounds import Bools, Ints
from hrg_env.core.world.objects import decode_objects
from hrg_env.errors import InputError

Logs = NDArray[np.float64]

_MAX_TERMS = 5_000_000  # summed for one round
_BLOCK = 1 << 18  # terms held at a time


class LikeliestTarget:
    """Picks the likeliest target given the other candidates.

    The posterior is exact for fresh rounds of `config.distractor_sampling`, so on those no receiver
    does better without communication. Ties are broken at random.
    """

    def __init__(self, config: GameConfig) -> None:
        self.config = config
        sampling, size = config.distractor_sampling, config.num_candidates
        volume = size if sampling == "symmetric" else math.inf
        pairs = max(size**2, config.attributes)
        sets = list(islice(_sets(config.value_counts, volume), _MAX_TERMS // pairs + 1))
        objects = math.prod(config.value_counts) if sampling == "balanced" else 0
        self._terms = max(pairs * len(sets), size * objects, size**2 * config.attributes)
        if self._terms > _MAX_TERMS:
            raise InputError(
                f"The deaf receiver for {sampling} rounds of {config.world} would pass the limit "
                f"of {_MAX_TERMS:,} terms a round: use the accuracy with shuffled messages."
            )
        self._sets = np.zeros((len(sets), config.attributes), bool)
        for row, members in zip(self._sets, sets, strict=True):
            row[members] = True

    def __call__(self, seen: Seen, rng: Generator) -> Ints:
        config = self.config
        candidates = decode_objects(config, seen["candidates"])
        # The causal checks ask about one round thousands of times in a row.
        is_new = np.ones(len(candidates), bool)
        is_new[1:] = (candidates[1:] != candidates[:-1]).any(axis=(1, 2))
        candidates = candidates[is_new]
        score = _SCORES[config.distractor_sampling]
        scores = np.zeros(candidates.shape[:2])
        block = max(1, _BLOCK // self._terms)
        with np.errstate(divide="ignore"):  # what cannot happen has a log of -inf
            for start in range(0, len(candidates), block):
                rows = slice(start, start + block)
                scores[rows] = score(np.array(config.value_counts), self._sets, candidates[rows])
        return pick_best(scores[is_new.cumsum() - 1], rng)


def _unbalanced(counts: Ints, sets: Bools, candidates: Ints) -> Logs:
    """Every distractor misses the target in exactly one relevant attribute."""
    differ, distractors = _differences(candidates), candidates.shape[1] - 1
    possible = ((differ @ sets.T) == 1).sum(axis=2) == distractors
    spoiled = differ.sum(axis=2) * np.log(counts - 1) @ sets.T
    each = np.log(sets.sum(axis=1)) + ~sets @ np.log(counts)
    return _log_sum(np.log(possible) - spoiled - distractors * each + _prior(sets))


def _balanced(counts: Ints, sets: Bools, candidates: Ints) -> Logs:
    """Sum over the sender's object too, which the distractors resemble.

    A distractor's probability is the share of the relevant attributes in which it misses the
    target, times a weight that depends only on which values it shares with the sender's object.
    """
    batch, size, n = candidates.shape
    bits = 1 << np.arange(n)
    misses = _differences(candidates) @ sets.T / sets.sum(axis=1)
    misses[:, np.arange(size), np.arange(size)] = 1
    # For each target and each set of values that it may share with the sender's object,
    # add up the relevant sets within those.
    within = np.full((batch, size, 2**n), -np.inf)
    within[..., sets @ bits] = np.log(misses).sum(axis=2) - ~sets @ np.log(counts) + _prior(sets)
    for bit in bits:
        halves = within.reshape(-1, 2, bit)
        halves[:, 1] = np.logaddexp(halves[:, 0], halves[:, 1])

    # The spoiled attribute may or may not have been among those that the distractor kept.
    kept = np.array([0, *(1 / math.comb(n, level) for level in range(1, n + 1)), 0])
    patterns = np.arange(2**n)[:, None] & bits > 0
    matches = patterns.sum(axis=1)
    weights = np.log(kept[matches] + kept[matches + 1]) - ~patterns @ np.log(counts - 1)

    shared = np.zeros((batch, size, 1), np.int64)  # [B, C, objects] a bit for each equal value
    for i, count in enumerate(counts):
        equal = (candidates[:, :, i, None] == np.arange(count)) * bits[i]
        shared = (equal[..., None] + shared[:, :, None]).reshape(batch, size, -1)
    offsets = 2**n * np.arange(batch * size).reshape(batch, size, 1)
    everyone = weights.take(shared).sum(axis=1, keepdims=True)
    return _log_sum((within - weights).take(shared + offsets) + everyone)


def _symmetric(counts: Ints, sets: Bools, candidates: Ints) -> Logs:
    """Only a box with too few cells tells anything: the copied cell is never the target's."""
    size = candidates.shape[1]
    cells = np.where(sets, counts, 1).prod(axis=1)
    copies = ((_differences(candidates) @ sets.T) == 0).sum(axis=2)
    alone = copies == 1
    possible = (alone.sum(axis=1) == cells - 1) & (copies.max(axis=1) == size - cells + 1)
    orders = np.array([math.lgamma(size - m + 2) for m in cells])
    likelihood = orders - np.log(cells * (cells - 1)) + size * (sets @ np.log(counts))
    return _log_sum(np.log(alone & possible[:, None]) + likelihood + _prior(sets))


_SCORES = {"unbalanced": _unbalanced, "balanced": _balanced, "symmetric": _symmetric}


def _sets(counts: tuple[int, ...], volume: float, start: int = 0) -> Iterator[list[int]]:
    """The sets of attributes from `start` on whose values make fewer cells than `volume`."""
    for i in reversed(range(start, len(counts))):  # short sets first, which keeps the stack low
        if counts[i] < volume:
            yield [i]
            yield from ([i, *rest] for rest in _sets(counts, volume / counts[i], i + 1))


def _prior(sets: Bools) -> Logs:
    """[S] levels are uniform, and so are the sets of one level."""
    n = sets.shape[1]
    return -np.log([float(math.comb(n, level)) for level in sets.sum(axis=1)])


def _differences(candidates: Ints) -> Logs:
    """[B, C, C, n] 1 where two candidates differ, as floats for the matrix products."""
    differ: Logs = (candidates[:, :, None] != candidates[:, None]).astype(float)
    return differ


def _log_sum(logs: Logs) -> Logs:
    """The log of the sum over the last axis, which may be empty or all -inf."""
    top = logs.max(axis=-1, keepdims=True, initial=-1e300)
    total: Logs = np.log(np.exp(logs - top).sum(axis=-1)) + top[..., 0]
    return total
