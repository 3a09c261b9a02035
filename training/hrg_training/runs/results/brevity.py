"""The block `brevity` of `results.json`: whether frequent meanings have short messages."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from hrg_env import Dataset
from hrg_env.core.channel import lengths
from hrg_env.core.meanings import are_vectors, meanings_of
from hrg_env.core.rounds import Ints
from hrg_env.core.world.frequencies import Shares, round_weights
from hrg_env.evaluation import optimal_lengths
from hrg_env.evaluation.language.counting import row_ids
from hrg_env.evaluation.scores.brevity import permutation_test

# Validation has even the rarest object. A held-out one never occurred at its frequency.
_SPLITS = ("train", "validation")
_BINS = 12


def brevity_block(data: Dataset, said: Mapping[str, Ints]) -> dict[str, Any]:
    """Compare the lengths of the messages [N, L] that were `said` in each split with frequencies.

    A meaning's frequency is the sum of its rounds' weights, and its length is their weighted mean.
    """
    config, splits = data.config, [data.splits[split] for split in _SPLITS]
    objects = np.concatenate([rounds.objects for rounds in splits])
    meanings = np.concatenate([meanings_of(rounds) for rounds in splits])
    if are_vectors(meanings):  # a vector may never occur twice, so only its object has a frequency
        meanings = objects
    weights = round_weights(config, objects)
    occurs = weights > 0
    ids, weights = row_ids(meanings[occurs].astype(np.int64) + 1), weights[occurs]
    spoken = lengths(config, np.concatenate([said[split] for split in _SPLITS]))[occurs]
    shares = np.bincount(ids, weights).astype(np.float64)
    by_meaning = {"frequency": shares, "length": np.bincount(ids, weights * spoken) / shares}
    if config.exchanges == 1:  # several messages have more short combinations than one has
        by_meaning["optimal_length"] = optimal_lengths(shares, config.num_symbols).astype(float)
    shorter, longer = permutation_test(shares, by_meaning["length"], seed=0)
    optimal = by_meaning.get("optimal_length")
    return {
        "meanings": len(shares),
        "weighted_length": float(shares @ by_meaning["length"]),
        "unweighted_length": float(by_meaning["length"].mean()),
        "optimal_length": None if optimal is None else float(shares @ optimal),
        "p_shorter": shorter,
        "p_longer": longer,
        "curve": _binned(by_meaning),
    }


def _binned(by_meaning: Mapping[str, Shares]) -> dict[str, list[float]]:
    """The means of each array [M] among meanings of about the same frequency, from the highest."""
    rarity = -np.log(by_meaning["frequency"]).round(9)
    edges = np.linspace(rarity.min(), rarity.max(), _BINS + 1)[1:-1]
    bins = np.unique(np.digitize(rarity, edges), return_inverse=True)[1]
    return {
        name: (np.bincount(bins, values) / np.bincount(bins)).tolist()
        for name, values in by_meaning.items()
    }
