"""The blocks of `results.json` that describe a sender's language."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from hrg_env import Rounds
from hrg_env.evaluation import analyze
from hrg_env.evaluation.cosine import MOST_ROWS, cosine_topsim
from hrg_env.evaluation.counting import row_ids
from hrg_env.game.config import has_only_items
from hrg_env.game.items import items_of
from hrg_env.game.messages import lengths
from hrg_env.game.rounds import Ints


def language_block(rounds: Rounds, messages: Ints, *, as_paper: bool = False) -> dict[str, Any]:
    """A language block of `results.json`, for the training `rounds` and their messages [N, L]."""
    convention: Any = "paper" if as_paper else "default"
    analysis = analyze(
        rounds.concepts,
        messages,
        convention,
        vocab_size=rounds.config.num_symbols,
        fixed_length=rounds.config.fixed_length,
    )
    decoding = "sampled" if as_paper else "greedy"
    block = {"split": "train", "decoding": decoding, "convention": convention, **analysis.to_dict()}
    if has_only_items(rounds.config):
        _use_cosine_topsim(block, rounds, messages)
    return block


def entropy_scores(rounds: Rounds, messages: Ints) -> dict[str, Any]:
    """Those scores of a part of a language that the concept game's papers give by context."""
    block = language_block(rounds, messages)
    names = ("nmi", "effectiveness", "consistency")
    return {
        **{name: block[name] for name in (*names, "message_length")},
        "chance": {name: block["chance"][name] for name in names},
    }


def lexicon_block(said: Mapping[str, Ints]) -> dict[str, Any]:
    """How many different messages training has, and the share of the test's that are not new.

    Args:
        said: the messages [N, L] for the training, the validation and any test rounds.
    """
    ends = np.cumsum([len(messages) for messages in said.values()])
    all_ids = row_ids(np.concatenate(list(said.values())))
    ids = dict(zip(said, np.split(all_ids, ends[:-1]), strict=True))
    reuse_rate = None
    if "test" in ids:
        known = np.concatenate([ids["train"], ids["validation"]])
        reuse_rate = float(np.isin(np.unique(ids["test"]), known).mean())
    return {"size": len(np.unique(ids["train"])), "reuse_rate": reuse_rate}


def _use_cosine_topsim(block: dict[str, Any], rounds: Rounds, messages: Ints) -> None:
    """Items have no attributes, so the distance between two is that between their features."""
    _, rows = np.unique(rounds.objects[:, 0], return_index=True)
    if len(rows) > MOST_ROWS:
        rows = np.sort(rows)[:MOST_ROWS]  # the rounds are in random order
        block["sampled"]["topsim_distinct"] = MOST_ROWS
    vectors = items_of(rounds.config).seen(rounds.objects[rows, 0]).reshape(len(rows), -1)
    ends = lengths(rounds.config, messages[rows])
    topsim, chance = cosine_topsim(
        vectors.astype(float), [m[:end] for m, end in zip(messages[rows], ends, strict=True)]
    )
    block["concept_distance"] = "cosine"
    if not np.isnan(topsim):
        block["topsim_distinct"], block["chance"]["topsim_distinct"] = topsim, chance
        block["undefined"].pop("topsim_distinct", None)
