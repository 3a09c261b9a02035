"""Scoring a population: how its pairs play, met or not, and how far its senders agree."""

from collections.abc import Sequence
from dataclasses import fields
from itertools import product
from typing import Any

import numpy as np

from hrg_env import Dataset, Played, Policy, Rounds, evaluate
from hrg_env.core.config import script_of
from hrg_env.core.players import Pair
from hrg_env.core.rounds import Ints
from hrg_env.evaluation.language.counting import row_ids
from hrg_env.play.policy_turns import choose, converse, speak, told
from hrg_env.play.scoring import play_out
from hrg_training.runs.results.languages import language_block

_MOST_CROSS_PLAY = 2_000_000  # answers, over all cells of the matrix
_LEAST_ROUNDS = 200  # of a cell, and of a pair's share of a split


def play_in_turns(pairs: Sequence[tuple[Policy, Policy]], rounds: Rounds) -> Played:
    """Play each round once, and share the rounds out evenly among the pairs."""
    if len(pairs) == 1:
        return evaluate(*pairs[0], rounds)
    shares = np.array_split(np.arange(len(rounds)), min(len(pairs), len(rounds)))
    # A share may be too small to shuffle within, so the controls draw on all rounds.
    rng, is_dialogue = np.random.default_rng(0), script_of(rounds.config).is_dialogue
    further = np.linspace(0, len(rounds) - 1, _LEAST_ROUNDS if is_dialogue else 0, dtype=np.int64)
    parts = [
        evaluate(*pair, rounds[np.concatenate([rows, further])])
        for pair, rows in zip(pairs, shares, strict=False)
    ]
    joined: dict[str, Any] = {}
    for name in (field.name for field in fields(Played) if field.name != "rounds"):
        if getattr(parts[0], name) is not None:
            arrays = zip((getattr(part, name) for part in parts), shares, strict=True)
            joined[name] = np.concatenate([array[: len(rows)] for array, rows in arrays])
    if not is_dialogue:
        shuffled = []
        for (sender, receiver), rows in zip(pairs, shares, strict=False):
            others = rounds[rng.integers(len(rounds), size=len(rows))]
            heard = told(others, speak(sender, others, rng), rng).heard
            shuffled.append(choose(receiver, rounds[rows], heard, rng))
        joined["shuffled_choices"] = np.concatenate(shuffled)
    return Played(rounds, **joined)


def population_blocks(
    senders: Sequence[Policy], receivers: Sequence[Policy], met: Sequence[Pair], data: Dataset
) -> dict[str, Any]:
    """The entries `cross_play` and `population` of `results.json`."""
    rng = np.random.default_rng(0)
    size = max(_LEAST_ROUNDS, _MOST_CROSS_PLAY // (len(senders) * len(receivers)))
    rounds = data.validation[:size]
    said = [speak(sender, rounds, rng, receivers[0]) for sender in senders]
    accuracy, shuffled = np.zeros((2, len(senders), len(receivers)))
    for (i, sender), (j, receiver) in product(enumerate(senders), enumerate(receivers)):
        if script_of(rounds.config).is_dialogue:
            conversation = converse(sender, receiver, rounds, rng)
        else:  # the message is the same for every receiver
            conversation = told(rounds, said[i], rng)
        played = play_out({"sender": sender, "receiver": receiver}, conversation, rng)
        accuracy[i, j], shuffled[i, j] = played.accuracy, played.shuffled_accuracy

    have_met = np.zeros(accuracy.shape, bool)
    have_met[tuple(np.transpose(met))] = True
    groups = {"met": have_met, "never_met": ~have_met}
    agreement, chance = _agreement(said)
    partners = [receivers[j] for j in have_met.argmax(axis=1)]  # who ask in a dialogue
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
                language_block(data.train, speak(sender, data.train, rng, partner))
                for sender, partner in zip(senders, partners, strict=True)
            ],
        },
    }


def _agreement(said: Sequence[Ints]) -> tuple[list[list[float]], list[list[float]]]:
    """How often two senders say the same in a round, and how often in two unrelated rounds."""
    ids = row_ids(np.concatenate(said)).reshape(len(said), -1)
    shares = np.stack([np.bincount(each, minlength=ids.max() + 1) for each in ids]) / ids.shape[1]
    same = [(ids == each).mean(axis=1).tolist() for each in ids]
    return same, (shares @ shares.T).tolist()
