"""A run's language as the arrays that `efficiency` takes."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from hrg_env import Dataset, InputError
from hrg_env.core.meanings import Meanings, are_vectors, vector_space
from hrg_env.core.rounds import Ints
from hrg_env.core.world.frequencies import Shares, round_weights
from hrg_env.evaluation import gaussian_meanings
from hrg_env.evaluation.language.counting import row_ids
from hrg_env.inputs.distances import distances

MOST_MEANINGS = 330  # as many as the World Color Survey has; the frontier takes seconds for them


class Naming(NamedTuple):
    """K different pairs of a meaning and a message.

    Attributes:
        meanings: [K, U] probabilities of the world's states.
        words: [K] the numbers of the messages.
        prior: [K] how often each pair occurs.
        width: the distance at which two meanings are easily confused.
        is_sample: whether the language has more meanings than these.
    """

    meanings: Shares
    words: Ints
    prior: Shares
    width: float
    is_sample: bool


def naming_of(
    data: Dataset,
    meanings: Meanings,
    said: Mapping[str, Ints],
    width: float | None,
    *,
    by_world: bool,
) -> Naming:
    """The language of the messages [N, L] that were `said` in each split.

    Args:
        meanings: [N, m] those of the training rounds.
        width: as in `Naming`; None for the usual distance between neighbours.
        by_world: take items from all splits, each at its frequency in the world, which gives every
            seed the same frontier. Otherwise the training rounds count, each of them once.
    """
    config, space = data.config, vector_space(data.train, meanings)
    if space is None:
        raise InputError(
            "Efficiency needs meanings with a similarity: features without a table, or a Box "
            "column. These meanings are attributes, so accuracy would equal complexity, and every "
            "language would be optimal. Give your own similarity to hrg_env.evaluation.efficiency."
        )
    items, messages = space.items[:, 0], said["train"]
    weights = np.ones(len(items))
    if by_world and not are_vectors(meanings):
        objects = np.concatenate([data.splits[split].objects for split in said])
        items, messages = objects[:, 0], np.concatenate(list(said.values()))
        weights = round_weights(config, objects)

    occurring = np.unique(items[weights > 0])
    chosen = np.sort(np.random.default_rng(0).permutation(occurring)[:MOST_MEANINGS])
    kept = np.isin(items, chosen)
    rows = np.c_[np.searchsorted(chosen, items[kept]), row_ids(messages[kept])]
    pairs, ids = np.unique(rows, axis=0, return_inverse=True)
    vectors = space.features.array[chosen].reshape(len(chosen), -1)
    if width is None:
        width = _usual_width(distances(vectors, vectors, space.distance))
    return Naming(
        meanings=gaussian_meanings(vectors, width, space.distance)[pairs[:, 0]],
        words=pairs[:, 1],
        prior=np.bincount(ids.ravel(), weights[kept]).astype(np.float64),
        width=width,
        is_sample=len(chosen) < len(occurring),
    )


def _usual_width(apart: Shares) -> float:
    """The median distance from a meaning to the nearest other one, given all distances [M, M]."""
    if not apart.any():
        raise InputError("All meanings are at the distance 0, so a language has nothing to tell.")
    return float(np.median(np.where(apart > 0, apart, apart.max()).min(axis=1)))
