"""Random integers and sets in bulk. The rounds are on the last axis, where NumPy's loop is long."""

from typing import Any

import numpy as np
from numpy.random import Generator

from hrg_env.core.rounds import Bools, Ints


def subsets(size: int, levels: Ints, rng: Generator) -> Bools:
    """[size, ...] uniform subsets with `levels` [...] members each."""
    members = np.empty((size, *levels.shape), bool)
    missing = levels.astype(np.int16)
    for i in range(size):
        members[i] = rng.random(levels.shape) * (size - i) < missing
        missing -= members[i]
    return members


def distinct(high: Ints, count: int, rng: Generator) -> Ints:
    """[count, B] different numbers below `high` [B], in random order; junk from row `high` on."""
    bounds = np.maximum(high - np.arange(count, dtype=float)[:, None], 1)
    dtype = np.int16 if high.max() + count < 2**15 else np.int64
    draws = below(bounds, bounds.shape, rng, dtype)
    for row in reversed(range(count - 1)):  # decode the draws as a Lehmer code
        draws[row + 1 :] += draws[row + 1 :] >= draws[row]
    return draws


def below(high: Any, shape: tuple[int, ...], rng: Generator, dtype: Any = np.int64) -> Ints:
    """Uniform integers from 0; `rng.integers` is far slower when its bound is an array."""
    numbers: Ints = (rng.random(shape) * high).astype(dtype)
    return numbers


def blend(condition: Bools, first: Ints, second: Ints) -> Ints:
    """`np.where` without its branch, which a random condition makes several times slower."""
    return second + condition * (first - second)
