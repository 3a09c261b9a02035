"""The four ways from counts [T, C] to vectors. No row or column of the counts is all zero.

SGNS and GloVe minimise their whole objective with L-BFGS. With so few symbols that is quicker than
sampling pairs, and it has no learning rate to get wrong.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.optimize import minimize
from scipy.special import expit

from hrg_agents.baselines.overheard import Matrix
from hrg_agents.baselines.settings import Method, Settings

_GLOVE_CAP, _GLOVE_POWER = 100, 0.75  # x_max and alpha of Pennington et al. (2014)

Loss = Callable[[Matrix], tuple[float, Matrix]]  # from a prediction to its loss and gradient


class Factors(NamedTuple):
    """Vectors for `symbols` [T, d] and `contexts` [C, d], and the `association` [T, C] they fit."""

    symbols: Matrix
    contexts: Matrix
    association: Matrix


def expected_negatives(counts: Matrix, settings: Settings) -> Matrix:
    """[T, C] k times what each pair would count by chance, with the contexts smoothed."""
    contexts = counts.sum(axis=0) ** settings.context_smoothing
    return np.outer(settings.negatives * counts.sum(axis=1), contexts / contexts.sum())


def ppmi(counts: Matrix, settings: Settings, rng: Generator) -> Factors:
    """max(PMI - log k, 0). A symbol's vector is its row, with one dimension for each context."""
    positive = np.log(np.maximum(counts / expected_negatives(counts, settings), 1))
    return Factors(positive, np.zeros((counts.shape[1], 0)), positive)


def svd(counts: Matrix, settings: Settings, rng: Generator) -> Factors:
    """The leading singular vectors of the PPMI matrix."""
    left, values, right = np.linalg.svd(ppmi(counts, settings, rng).symbols, full_matrices=False)
    # Directions past the rank are arbitrary, and a power of 0 would give them full weight.
    rank = min(settings.dimensions, int(np.sum(values > 1e-10)))
    scale = values[:rank] ** settings.eigenvalue_weight
    symbols, contexts = left[:, :rank] * scale, right[:rank].T * scale
    return Factors(symbols, contexts, symbols @ contexts.T)


def sgns(counts: Matrix, settings: Settings, rng: Generator) -> Factors:
    """Skip-gram with negative sampling, in expectation over the negative samples."""
    both = counts + expected_negatives(counts, settings)
    positives, pairs = counts / both.sum(), both / both.sum()

    def loss(logits: Matrix) -> tuple[float, Matrix]:
        value = np.sum(pairs * np.logaddexp(0, logits) - positives * logits)
        return float(value), pairs * expit(logits) - positives

    return _fit(loss, counts.shape, settings, rng, biases=False)


def glove(counts: Matrix, settings: Settings, rng: Generator) -> Factors:
    """Weighted least squares on the log counts, with biases. Pairs never seen have no say.

    The association is the fitted log count, less what each pair would have by chance.
    """
    weights = np.minimum(counts / _GLOVE_CAP, 1) ** _GLOVE_POWER
    weights /= weights.sum()
    logs = np.log(np.where(counts > 0, counts, 1))

    def loss(fitted: Matrix) -> tuple[float, Matrix]:
        gradient = weights * (fitted - logs)
        return float(np.sum(gradient * (fitted - logs))) / 2, gradient

    symbols, contexts, fitted = _fit(loss, counts.shape, settings, rng, biases=True)
    return Factors(symbols, contexts, fitted - np.log(expected_negatives(counts, settings)))


FACTORISATIONS: dict[Method, Callable[[Matrix, Settings, Generator], Factors]] = {
    "ppmi": ppmi,
    "svd": svd,
    "sgns": sgns,
    "glove": glove,
}


def _fit(
    loss: Loss, shape: tuple[int, ...], settings: Settings, rng: Generator, *, biases: bool
) -> Factors:
    """The vectors whose products, plus biases if asked for, minimise the loss."""
    rows, width = shape[0], min(settings.dimensions, *shape)

    def unpack(flat: Matrix) -> Factors:
        table = flat.reshape(sum(shape), width + biases)
        symbols, contexts = table[:rows, :width], table[rows:, :width]
        offsets = table[:rows, width:] + table[rows:, width] if biases else 0
        return Factors(symbols, contexts, symbols @ contexts.T + offsets)

    def objective(flat: Matrix) -> tuple[float, Matrix]:
        symbols, contexts, predicted = unpack(flat)
        value, slope = loss(predicted)
        gradient = np.vstack([slope @ contexts, slope.T @ symbols])
        if biases:
            gradient = np.column_stack([gradient, np.r_[slope.sum(axis=1), slope.sum(axis=0)]])
        return value, gradient.ravel()

    start = rng.normal(0, 0.1 / np.sqrt(width), sum(shape) * (width + biases))
    found = minimize(
        objective,
        start,
        jac=True,
        method="L-BFGS-B",
        options={"maxiter": settings.iterations, "ftol": 1e-12, "gtol": 1e-10},
    )
    return unpack(found.x)
