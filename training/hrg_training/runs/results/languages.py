"""The blocks of `results.json` that describe a sender's language."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from hrg_env import InputError, Rounds
from hrg_env.core.config import GameConfig, features_of, has_only_items
from hrg_env.core.meanings import are_of_objects, meanings_of
from hrg_env.core.rounds import Ints
from hrg_env.evaluation import analyze
from hrg_env.evaluation.language.counting import row_ids
from hrg_env.evaluation.language.rows import Rows, to_json
from hrg_env.evaluation.scores import chance, information, usage
from hrg_env.evaluation.similarity.distances import NO_ATTRIBUTES, ItemDistance
from hrg_env.inputs.features import Features


def language_block(
    rounds: Rounds, messages: Ints, *, as_paper: bool = False, meanings: Ints | None = None
) -> dict[str, Any]:
    """A language block of `results.json`, for the training `rounds` and their messages [N, L].

    The game is asked for the `meanings` [N, m], unless a stored run gives its own.
    """
    convention: Any = "paper" if as_paper else "default"
    meanings = meanings_of(rounds) if meanings is None else meanings
    features = bare_features(rounds.config) if are_of_objects(rounds, meanings) else None
    analysis = analyze(
        meanings,
        messages,
        convention,
        vocab_size=rounds.config.num_symbols,
        fixed_length=rounds.config.fixed_length,
        concept_distance=ItemDistance(features) if features else "hamming",
    )
    decoding = "sampled" if as_paper else "greedy"
    block = {"split": "train", "decoding": decoding, "convention": convention, **analysis.to_dict()}
    if features:
        block["concept_distance"] = "cosine"
    return block


def bare_features(game: GameConfig) -> Features | None:
    """The features that a language is scored against, in a world that has no attributes."""
    return features_of(game) if has_only_items(game) else None


def entropy_scores(rounds: Rounds, messages: Ints) -> dict[str, Any]:
    """The entropy scores and message length of some rounds, such as those of one context."""
    config = rounds.config
    rows = Rows.of(
        meanings_of(rounds), messages, "default", config.fixed_length, config.num_symbols, 0
    )
    scores = {
        "nmi": information.nmi(rows),
        "effectiveness": information.effectiveness(rows),
        "consistency": information.consistency(rows),
    }
    by_chance = chance.of_information(rows)
    return {
        **{name: to_json(score) for name, score in scores.items()},
        "message_length": to_json(usage.message_length(rows)),
        "chance": {
            name: None if score.reason else to_json(by_chance[name])
            for name, score in scores.items()
        },
    }


def lexicon_block(said: Mapping[str, Ints]) -> dict[str, Any]:
    """Count training's different messages, and the share of the test's that are not new.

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


def correct_item_scores(
    results: dict[str, Any], metrics: list[dict[str, Any]], rounds: Rounds, messages: Ints
) -> None:
    """Correct, in place, a run whose scores took the numbers of its items for meanings.

    Earlier releases gave only the overall `topsim_distinct` on the features. The language of the
    training `rounds` and their `messages` [N, L] is scored again. Of the other languages the
    messages are not stored, so their wrong scores become undefined.
    """
    language = results["language"]
    if "concept_distance" not in language or language["undefined"].get("posdis") == NO_ATTRIBUTES:
        return
    members = results.get("population", {}).get("languages", [])
    for block in filter(None, [language, results["language_paper"], *members]):
        for name in ("topsim", "topsim_concrete", "symbol_redundancy"):
            block[name] = block["chance"][name] = None
            block["undefined"][name] = "it was stored for the items' numbers, not their features"
        for name in ("topsim", "symbol_redundancy"):
            block["by_level"][name], block["chance_by_level"][name] = [None], [None]
    for line in [*metrics, *results.get("generations", [])]:
        if "topsim_distinct" in line and results["language_paper"]:  # not a user's own history
            line.update({name: None for name in ("topsim", "chance_topsim") if name in line})
    with suppress(InputError):  # a stored run opens without its features
        results["language"] = language_block(rounds, messages, meanings=rounds.concepts)
