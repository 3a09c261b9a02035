"""The blocks of `results.json` that describe a sender's language."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from hrg_env import InputError, Rounds
from hrg_env.core.channel import END, lengths, trim
from hrg_env.core.config import GameConfig, features_of, has_only_items
from hrg_env.core.meanings import Meanings, as_integers, meanings_of, vector_space
from hrg_env.core.rounds import IRRELEVANT, Ints
from hrg_env.evaluation import Analysis, analyze
from hrg_env.evaluation.language.counting import row_ids
from hrg_env.evaluation.language.rows import Rows, Score, to_json
from hrg_env.evaluation.scores import chance, information
from hrg_env.evaluation.similarity.distances import NO_ATTRIBUTES, ItemDistance
from hrg_env.inputs.features import Features


def language_block(
    rounds: Rounds, messages: Ints, *, as_paper: bool = False, meanings: Meanings | None = None
) -> dict[str, Any]:
    """A language block of `results.json`, for the training `rounds` and their messages [N, L].

    The game is asked for the `meanings` [N, m], unless a stored run gives its own.
    """
    convention: Any = "paper" if as_paper else "default"
    meanings = meanings_of(rounds) if meanings is None else meanings
    analysis = analysis_of_messages(rounds, meanings, messages, convention=convention)
    decoding = "sampled" if as_paper else "greedy"
    block = {"split": "train", "decoding": decoding, "convention": convention, **analysis.to_dict()}
    if space := vector_space(rounds, meanings):
        block["concept_distance"] = space.distance
    return block


def analysis_of_messages(
    rounds: Rounds, meanings: Meanings, messages: Ints, **options: Any
) -> Analysis:
    """`analyze` one message [N, L] of each round, or all of a dialogue's, `joined`."""
    config, space = rounds.config, vector_space(rounds, meanings)
    meanings = space.items if space else meanings
    is_one_message = messages.shape[1] == config.num_positions
    analysis = analyze(
        meanings,
        messages if is_one_message else joined(config, messages),
        vocab_size=config.num_symbols if is_one_message else symbols_when_joined(config),
        fixed_length=config.fixed_length,
        concept_distance=ItemDistance(space.features, space.distance) if space else "hamming",
        **options,
    )
    return analysis if is_one_message else with_true_lengths(analysis, config, meanings, messages)


def joined(game: GameConfig, messages: Ints) -> Ints:
    """A dialogue's `messages` [N, T x L] as one message for each round, which is what is scored.

    Where lengths vary, the padding goes, and the symbol V marks each break that a symbol follows.
    So no two conversations become one, and silence at the end changes nothing.
    """
    if symbols_when_joined(game) == game.num_symbols:
        return messages
    turns = trim(game, messages).astype(np.int64).reshape(len(messages), game.exchanges, -1)
    is_spoken = turns[:, :, 0] != END
    still_to_come = is_spoken.sum(axis=1, keepdims=True) - is_spoken.cumsum(axis=1)
    breaks = np.where(still_to_come > 0, game.num_symbols, END)
    row = np.concatenate([turns, breaks[..., None]], axis=2).reshape(len(messages), -1)[:, :-1]
    return np.take_along_axis(row, np.argsort(row == END, axis=1, kind="stable"), axis=1)


def symbols_when_joined(game: GameConfig) -> int:
    """The size of the vocabulary of `joined` messages."""
    return game.num_symbols + (game.exchanges > 1 and not game.fixed_length)


def with_true_lengths(
    analysis: Analysis, game: GameConfig, meanings: Ints, messages: Ints
) -> Analysis:
    """The analysis of a dialogue's `messages` [N, T x L], whose breaks add no length."""
    if game.fixed_length or game.exchanges == 1:
        return analysis
    said, levels = lengths(game, messages), (meanings != IRRELEVANT).sum(axis=1)
    by_level = [
        score if score.reason else Score(said[levels == level].mean())
        for level, score in enumerate(analysis.by_level["message_length"], 1)
    ]
    return replace(
        analysis,
        message_length=Score(said.mean()),
        by_level=analysis.by_level | {"message_length": by_level},
    )


def bare_features(game: GameConfig) -> Features | None:
    """The features that a language is scored against, in a world that has no attributes."""
    return features_of(game) if has_only_items(game) else None


def entropy_scores(rounds: Rounds, messages: Ints) -> dict[str, Any]:
    """The entropy scores and message length of some rounds, such as those of one context."""
    config, meanings = rounds.config, as_integers(meanings_of(rounds))
    said, symbols = joined(config, messages), symbols_when_joined(config)
    rows = Rows.of(meanings, said, "default", config.fixed_length, symbols, 0)
    scores = {
        "nmi": information.nmi(rows),
        "effectiveness": information.effectiveness(rows),
        "consistency": information.consistency(rows),
    }
    by_chance = chance.of_information(rows)
    return {
        **{name: to_json(score) for name, score in scores.items()},
        "message_length": float(lengths(config, messages).mean()),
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
