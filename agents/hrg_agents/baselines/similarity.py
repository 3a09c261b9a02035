"""Whether symbols that keep the same company also mean the same."""

import math
from typing import NamedTuple

import numpy as np

from hrg_agents.baselines.embeddings import SymbolVectors
from hrg_agents.baselines.overheard import Matrix
from hrg_env.core.rounds import Bools
from hrg_env.evaluation import Dictionary
from hrg_env.evaluation.lexicon.dictionary import Meaning


class Agreement(NamedTuple):
    """The chance that two symbols which share a meaning are more similar than two which do not.

    Each score is an area under the ROC curve: 0.5 is chance, and NaN means that there are no pairs
    of one kind or the other.

    Attributes:
        attribute: for symbols that speak of the same attribute.
        value: for synonyms, which speak of the same value.
        symbols: those that have both a vector and a meaning.
    """

    attribute: float
    value: float
    symbols: int


def dictionary_agreement(vectors: SymbolVectors, dictionary: Dictionary) -> Agreement:
    """Score the vectors' similarities against each symbol's strongest meaning."""
    meanings = strongest_meanings(vectors, dictionary)
    rows = np.array(list(meanings), np.int64)
    senses = np.array([(m.attribute, m.value) for m in meanings.values()]).reshape(-1, 2)
    first, second = np.triu_indices(len(rows), 1)
    cosines = vectors.similarity[rows[first], rows[second]]
    same = senses[first] == senses[second]
    return Agreement(_area(cosines, same[:, 0]), _area(cosines, same.all(axis=1)), len(rows))


def strongest_meanings(vectors: SymbolVectors, dictionary: Dictionary) -> dict[int, Meaning]:
    """The strongest meaning of each row of the vectors that has one."""
    found: dict[int, Meaning] = {}
    for meaning in sorted(dictionary.meanings, key=lambda meaning: -meaning.strength):
        fits = vectors.symbols == meaning.symbol
        if vectors.positions is not None and meaning.position is not None:
            fits &= vectors.positions == meaning.position
        found = dict.fromkeys(np.flatnonzero(fits).tolist(), meaning) | found
    return dict(sorted(found.items()))


def _area(scores: Matrix, positive: Bools) -> float:
    """The chance that a positive outscores a negative. A tie, rounding errors aside, is half."""
    if positive.all() or not positive.any():
        return math.nan
    others = np.sort(scores[~positive])
    beaten = [others.searchsorted(scores[positive] + margin) for margin in (-1e-9, 1e-9)]
    return float(np.mean(beaten)) / len(others)
