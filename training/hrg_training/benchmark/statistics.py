"""Aggregates over tasks and seeds, after Agarwal et al. (2021). Scores are [tasks, seeds]."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]

_RESAMPLES = 10_000
_BLOCK = 500  # resamples held at a time


class Estimate(NamedTuple):
    """A value with its 95% interval, which one seed cannot give."""

    value: float
    low: float | None
    high: float | None

    def __str__(self) -> str:
        interval = "" if self.low is None else f" ({self.low:.3f}, {self.high:.3f})"
        return f"{self.value:.3f}{interval}"


def interquartile_mean(scores: Array) -> Array:
    """[...] the mean without the lowest and the highest quarter, each rounded down."""
    ordered = np.sort(scores.reshape(*scores.shape[:-2], -1))
    cut = ordered.shape[-1] // 4
    mean: Array = ordered[..., cut : ordered.shape[-1] - cut].mean(axis=-1)
    return mean


def mean_over_tasks(scores: ArrayLike) -> Estimate:
    """The mean, with Student's interval for the seeds (Satterthwaite 1946), within 0 and 1.

    Unlike a bootstrap's, it is not too narrow with three seeds. It takes the tasks as fixed.
    """
    from scipy.stats import t

    table = np.asarray(scores, np.float64)
    (tasks, seeds), value = table.shape, float(table.mean())
    if seeds < 2:
        return Estimate(value, None, None)
    parts = table.var(axis=1, ddof=1) / (seeds * tasks**2)  # each task's part of the variance
    if not parts.any():
        return Estimate(value, value, value)
    freedom = (seeds - 1) * parts.sum() ** 2 / np.square(parts).sum()
    margin = float(t.ppf(0.975, freedom) * np.sqrt(parts.sum()))
    return Estimate(value, max(0.0, value - margin), min(1.0, value + margin))


def probability_of_improvement(first: Array, second: Array) -> Array:
    """[...] how often a run of the first beats one of the second on a task. A tie counts half.

    It is averaged over the tasks, and like the bootstrap is tested against the library rliable.
    """
    signs = np.sign(first[..., :, None] - second[..., None, :])
    probability: Array = (signs.mean(axis=(-3, -2, -1)) + 1) / 2
    return probability


def estimate(statistic: Callable[..., Array], *scores: ArrayLike) -> Estimate:
    """The statistic, and the percentiles of a bootstrap that redraws the seeds within each task.

    Each algorithm's scores are redrawn independently. The same scores give the same interval.
    """
    tables = [np.asarray(table, np.float64) for table in scores]
    value = float(statistic(*tables))
    if any(table.shape[1] < 2 for table in tables):
        return Estimate(value, None, None)
    rng = np.random.default_rng(0)

    def redrawn(table: Array) -> Array:
        seeds = rng.integers(table.shape[1], size=(_BLOCK, *table.shape))
        return np.take_along_axis(table[None], seeds, axis=2)

    values = [statistic(*map(redrawn, tables)) for _ in range(_RESAMPLES // _BLOCK)]
    low, high = np.percentile(values, [2.5, 97.5])
    return Estimate(value, float(low), float(high))
