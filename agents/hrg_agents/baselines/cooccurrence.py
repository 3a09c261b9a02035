"""The counts that all four embeddings start from.

Subsampling and dynamic windows are random in word2vec. Here each pair gets its expected count,
so no seed is involved and no rare pair is lost by chance.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from hrg_agents.baselines.overheard import UNSPOKEN, Matrix, Overheard, distinct, tokenize
from hrg_agents.baselines.settings import DynamicWindow, Settings
from hrg_env import GameConfig, InputError
from hrg_env.core.rounds import Ints
from hrg_env.evaluation.language.counting import count

MAX_CELLS = 4_000_000


class Cooccurrence(NamedTuple):
    """The `counts` [T, contexts] of the `tokens` [T] that were heard and not deleted, in order."""

    tokens: Ints
    counts: Matrix


def with_values(overheard: Overheard, settings: Settings) -> Cooccurrence:
    """Each token against the F values of the targets."""
    messages, rounds, values = overheard._tally
    tokens, index, keep = _vocabulary(overheard.config, messages, rounds, settings)
    _check_size(len(tokens), values.shape[1])
    counts = np.asarray(bag(index, keep, len(tokens)).T @ values)
    return Cooccurrence(tokens, counts + settings.pseudocount)


def with_neighbours(config: GameConfig, messages: Ints, settings: Settings) -> Cooccurrence:
    """Each token against those within its window, which closes over any that are dropped."""
    messages, ids = distinct(messages)
    rounds = count(ids, np.ones(len(ids)))
    tokens, index, keep = _vocabulary(config, messages, rounds, settings)
    _check_size(size := len(tokens), size)
    length = config.num_positions
    reach = np.arange(1, min(settings.window, length) + 1)
    weights = window_weights(reach, settings.window, settings.dynamic_window)
    counts = np.zeros(size * size)
    for left in range(length - 1 if size else 0):
        # Expected rounds with the left token kept, by the distance that the right one would have.
        at_distance = np.zeros((len(messages), len(weights)))
        at_distance[:, 0] = rounds * keep[:, left]
        for right in range(left + 1, length):
            kept = at_distance * keep[:, [right]]
            counts += count(index[:, left] * size + index[:, right], kept @ weights, size * size)
            at_distance -= kept
            at_distance[:, 1:] += kept[:, :-1]
            if not at_distance.any():
                break
    one_way = counts.reshape(size, size)
    return Cooccurrence(tokens, one_way + one_way.T + settings.pseudocount)


def window_weights(distances: Ints, window: int, dynamic: DynamicWindow) -> Matrix:
    """The weights of neighbours at `distances` from 1 to `window`."""
    if dynamic == "linear":
        return 1 - (distances - 1) / window
    return 1 / distances if dynamic == "harmonic" else np.ones(len(distances))


def keep_probabilities(counts: Matrix, threshold: float | None) -> Matrix:
    """[T] the chance that subsampling keeps a token which was said `counts` [T] times."""
    if threshold is None:
        return np.ones(len(counts))
    kept: Matrix = np.minimum(1, np.sqrt(threshold * counts.sum() / counts))
    return kept


def bag(index: Ints, weights: Matrix, size: int) -> "csr_array[np.float64]":
    """[M, T] each token's total in each message, from their `index` and `weights` [M, L]."""
    rows, positions = np.nonzero(weights)
    return csr_array((weights[rows, positions], (rows, index[rows, positions])), (len(index), size))


def locate(vocabulary: Ints, tokens: Ints) -> tuple[Ints, Matrix]:
    """The index of `tokens` [M, L] in the `vocabulary` [T], and 1 where they are in it."""
    known = np.isin(tokens, vocabulary)
    return np.searchsorted(vocabulary, tokens) * known, known.astype(np.float64)


def _vocabulary(
    config: GameConfig, messages: Ints, rounds: Matrix, settings: Settings
) -> tuple[Ints, Ints, Matrix]:
    """The tokens [T], and each place's index in them and chance of being kept, both [M, L]."""
    said = tokenize(config, messages, bool(settings.positions))
    heard, ids = np.unique(said.ravel(), return_inverse=True)
    counts = count(ids, np.repeat(rounds, config.num_positions))
    common = (heard != UNSPOKEN) & (counts >= settings.min_count)
    keep = np.zeros(len(heard))
    keep[common] = keep_probabilities(counts[common], settings.subsampling)
    return heard[common], locate(heard[common], said)[0], keep[ids].reshape(said.shape)


def _check_size(tokens: int, contexts: int) -> None:
    if tokens * contexts > MAX_CELLS:
        raise InputError(
            f"Counting {tokens:,} symbols against {contexts:,} contexts would pass the limit of "
            f"{MAX_CELLS:,} cells: raise min_count, or set positions=False."
        )
