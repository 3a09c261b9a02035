"""Topsim where a meaning is a vector of features, and not a row of values."""

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from hrg_env.game.rounds import Ints

MOST_ROWS = 1_000
_PERMUTATIONS = 5


def cosine_topsim(vectors: NDArray[np.floating], messages: list[Ints]) -> tuple[float, float]:
    """Spearman's correlation of the cosine distance and the edit distance, and its chance level.

    Each of the `vectors` [N, d] is another item's, and `messages` has its message, without the end.
    Both numbers are NaN if either distance never varies.
    """
    from scipy.stats import rankdata

    directions = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-30)
    words = [message.tolist() for message in messages]
    first, second = np.triu_indices(len(vectors), 1)
    meaning_ranks = rankdata((1 - directions @ directions.T)[first, second].round(6))
    edits = cdist(words, words, scorer=Levenshtein.distance)
    if len(first) == 0 or np.ptp(meaning_ranks) == 0 or np.ptp(edits[first, second]) == 0:
        return np.nan, np.nan

    def correlation(order: Ints) -> float:
        return float(np.corrcoef(meaning_ranks, rankdata(edits[order[first], order[second]]))[0, 1])

    rng = np.random.default_rng(0)
    by_chance = [correlation(rng.permutation(len(vectors))) for _ in range(_PERMUTATIONS)]
    return correlation(np.arange(len(vectors))), float(np.mean(by_chance))
