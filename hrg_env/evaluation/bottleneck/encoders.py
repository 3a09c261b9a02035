"""Information in bits about encoders: tables [M, W] of how likely each word is for each meaning.

The definitions are those of Zaslavsky, Kemp, Regier and Tishby (2018).
"""

import numpy as np
from numpy.typing import NDArray

from hrg_env.evaluation.language.rows import Score, undefined

Probabilities = NDArray[np.float64]

_NO_INFORMATION = 1e-9  # bits


def information(joint: Probabilities) -> float:
    """The mutual information of the rows and the columns of a `joint` distribution [A, B]."""
    bits = entropy(joint.sum(axis=1)) + entropy(joint.sum(axis=0)) - entropy(joint)
    return max(bits, 0.0)


def entropy(probabilities: Probabilities) -> float:
    """The entropy of a distribution of any shape."""
    possible = probabilities[probabilities > 0]
    return float(-possible @ np.log2(possible))


def complexity_and_accuracy(
    encoder: Probabilities, meanings: Probabilities, prior: Probabilities
) -> tuple[float, float]:
    """What a word tells about the `meanings` [M, U], and about the world's U states."""
    joint = prior[:, None] * encoder
    return information(joint), information(joint.T @ meanings)


def gnid(first: Probabilities, second: Probabilities, prior: Probabilities) -> Score:
    """The generalised normalised information distance of two encoders [M, W] and [M, V]."""

    def shared(one: Probabilities, other: Probabilities) -> float:
        return information((prior[:, None] * one).T @ other)

    most = max(shared(first, first), shared(second, second))
    if most < _NO_INFORMATION:
        return undefined("neither language tells any meanings apart")
    return Score(1 - shared(first, second) / most)
