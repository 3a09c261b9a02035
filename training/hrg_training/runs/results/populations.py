"""Scoring a population: how its pairs play, met or not, and how far its senders agree."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np

from hrg_env import Dataset, Played, Policy, Rounds, evaluate
from hrg_env.core.players import Pair
from hrg_env.core.rounds import Ints
from hrg_env.evaluation.language.counting import row_ids
from hrg_env.play.policy_turns import choose, speak, told
from hrg_env.play.scoring import play_out
from hrg_training.runs.results.languages import language_block

_MOST_CROSS_PLAY = 2_000_000  # answers, over all cells of the matrix
_LEAST_ROUNDS = 200  # of a cell, and of a pair's share of a split


def play_in_turns(pairs: Sequence[tuple[Policy, Policy]], rounds: Rounds) -> Played:
    """Play each round once, and share the rounds out evenly among the pairs."""
    if len(pairs) == 1:
        return evaluate(*pairs[0], rounds)
    shares = np.array_split(np.arange(len(rounds)), min(len(pairs), len(rounds)))
    parts = [evaluate(*pair, rounds[rows]) for pair, rows in zip(pairs, shares, strict=False)]

    def joined(name: str) -> Any:
        arrays = [getattr(part, name) for part in parts]
        return None if arrays[0] is None else np.concatenate(arrays)

    # A share may be too small to shuffle within, so each receiver hears messages of all rounds.
    rng, shuffled = np.random.default_rng(0), []
    for (sender, receiver), rows in zip(pairs, shares, strict=False):
        others = rounds[rng.integers(len(rounds), size=len(rows))]
        heard = told(others, speak(sender, others, rng), rng).heard
        shuffled.append(choose(receiver, rounds[rows], heard, rng))
    return Played(
        rounds,
        joined("messages"),
        joined("choices"),
        np.concatenate(shuffled),
        joined("heard"),
        joined("_clean_choices"),
    )


def population_blocks(
    senders: Sequence[Policy], receivers: Sequence[Policy], met: Sequence[Pair], data: Dataset
) -> dict[str, Any]:
    """The entries `cross_play` and `population` of `results.json`."""
    rng = np.random.default_rng(0)
    size = max(_LEAST_ROUNDS, _MOST_CROSS_PLAY // (len(senders) * len(receivers)))
    rounds = data.validation[:size]
    said = [speak(sender, rounds, rng) for sender in senders]
    accuracy, shuffled = np.zeros((2, len(senders), len(receivers)))
    for (i, messages), (j, receiver) in product(enumerate(said), enumerate(receivers)):
        played = play_out({"receiver": receiver}, told(rounds, messages, rng), rng)
        accuracy[i, j], shuffled[i, j] = played.accuracy, played.shuffled_accuracy

    have_met = np.zeros(accuracy.shape, bool)
    have_met[tuple(np.transpose(met))] = True
    groups = {"met": have_met, "never_met": ~have_met}
    agreement, chance = _agreement(said)
    return {
        "cross_play": accuracy.tolist(),
        "population": {
            "shuffled_cross_play": shuffled.tolist(),
            "accuracy": {
                name: float(accuracy[cells].mean()) for name, cells in groups.items() if cells.any()
            },
            "shuffled_accuracy": {
                name: float(shuffled[cells].mean()) for name, cells in groups.items() if cells.any()
            },
            "agreement": agreement,
            "chance_agreement": chance,
            "languages": [
                language_block(data.train, speak(sender, data.train, rng)) for sender in senders
            ],
        },
    }


def _agreement(said: Sequence[Ints]) -> tuple[list[list[float]], list[list[float]]]:
    """How often two senders say the same in a round, and how often in two unrelated rounds."""
    ids = row_ids(np.concatenate(said)).reshape(len(said), -1)
    shares = np.stack([np.bincount(each, minlength=ids.max() + 1) for each in ids]) / ids.shape[1]
    same = [(ids == each).mean(axis=1).tolist() for each in ids]
    return same, (shares @ shares.T).tolist()
