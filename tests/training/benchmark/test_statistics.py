import numpy as np
import pytest
from scipy.stats import mannwhitneyu, trim_mean

from hrg_training.benchmark.statistics import (
    estimate,
    interquartile_mean,
    probability_of_improvement,
)


def test_interquartile_mean_by_hand():
    assert interquartile_mean(np.array([[0, 100, 2, 7], [3, 4, -50, 1]])) == (1 + 2 + 3 + 4) / 4


def test_probability_by_hand():
    first, second = np.array([[1, 2], [5, 6]]), np.array([[2, 3], [0, 5]])
    assert probability_of_improvement(first, second) == (0.5 / 4 + 3.5 / 4) / 2


@pytest.mark.parametrize("shape", [(1, 1), (1, 3), (2, 3), (3, 5), (12, 5)])
def test_against_scipy(shape):
    first, second = np.random.default_rng(0).integers(5, size=(2, *shape)) / 4
    assert interquartile_mean(first) == pytest.approx(trim_mean(first, 0.25, axis=None))
    wins = mannwhitneyu(first, second, axis=1, method="asymptotic").statistic
    assert probability_of_improvement(first, second) == pytest.approx(wins.mean() / shape[1] ** 2)


def test_tasks_are_never_redrawn():
    assert estimate(interquartile_mean, [[0, 0], [1, 1]]) == (0.5, 0.5, 0.5)


def test_intervals_by_hand():
    # Three draws from 0, 0, 1 are all 1 in 1 of 27 cases, which is more than 2.5%.
    assert estimate(interquartile_mean, [[0, 0, 1]]) == pytest.approx((1 / 3, 0, 1))
    # Six draws from a fair coin are all alike in 1 of 64 cases each, which is less.
    wins = estimate(probability_of_improvement, [[0, 2] * 3], [[1] * 6])
    assert wins == pytest.approx((0.5, 1 / 6, 5 / 6))


def test_one_seed_gives_no_interval():
    assert estimate(interquartile_mean, [[0.25], [0.75]]) == (0.5, None, None)
