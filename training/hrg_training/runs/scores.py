"""The blocks of `results.json`: how well a pair plays, and what language it speaks."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.random import Generator

from hrg_env import Played, Rounds
from hrg_env.evaluation import analyze
from hrg_env.evaluation.cosine import MOST_ROWS, cosine_topsim
from hrg_env.evaluation.counting import row_ids
from hrg_env.game.config import has_only_items
from hrg_env.game.items import items_of
from hrg_env.game.messages import lengths
from hrg_env.game.observations import split_batch
from hrg_env.game.protocol import game_of
from hrg_env.game.rounds import Floats, Ints
from hrg_env.play import choose

_DEAF_ROUNDS = 2_000  # of each split


def accuracy_blocks(played: Mapping[str, Played]) -> dict[str, Any]:
    """The accuracies of each split that was `played`, and the game's further scores."""
    blocks: dict[str, Any] = {
        "accuracy": {split: p.accuracy for split, p in played.items()},
        "shuffled_accuracy": {split: p.shuffled_accuracy for split, p in played.items()},
        "gap_interval": {split: list(p.gap_interval) for split, p in played.items()},
        "accuracy_by_level": {split: _by_level(p) for split, p in played.items()},
    }
    if played["train"].heard is not None:
        blocks["clean_accuracy"] = {split: p.clean_accuracy for split, p in played.items()}
    blocks["lexicon"] = _lexicon(played)
    if deaf := _deaf(played):
        blocks["deaf"] = deaf
    if groups := _by_group(played):
        blocks["by_group"] = groups
    ours = {split: p.measures for split, p in played.items()}
    if ours["train"]:
        shuffled = {split: p.shuffled_measures for split, p in played.items()}
        blocks["measures"] = {
            name: {
                "value": {split: ours[split][name] for split in played},
                "shuffled": {split: shuffled[split][name] for split in played},
            }
            for name in ours["train"]
        }
    return blocks


def _by_level(played: Played) -> list[float | None]:
    found = played.accuracy_by_level
    return [found.get(level) for level in range(1, played.rounds.config.attributes + 1)]


def _lexicon(played: Mapping[str, Played]) -> dict[str, Any]:
    """How many different messages training has, and the share of the test's that are not new."""
    said = [played[split].messages for split in ("train", "validation", "test") if split in played]
    ids = np.split(row_ids(np.concatenate(said)), np.cumsum([len(each) for each in said[:-1]]))
    lexicon: dict[str, Any] = {"size": len(np.unique(ids[0])), "reuse_rate": None}
    if "test" in played:
        lexicon["reuse_rate"] = float(np.isin(np.unique(ids[-1]), np.concatenate(ids[:-1])).mean())
    return lexicon


def _deaf(played: Mapping[str, Played]) -> dict[str, Any]:
    """For each of the game's deaf receivers: its accuracy and further scores, by split."""
    config, rng = played["train"].rounds.config, np.random.default_rng(0)
    blocks: dict[str, Any] = {}
    for name, answer in game_of(config)._deaf_rows(config).items():

        def receiver(observations: Floats, rng: Generator, answer: Any = answer) -> Any:
            return answer(split_batch(config, observations, "receiver"), rng)

        for split, each in played.items():
            rounds, messages = each.rounds[:_DEAF_ROUNDS], each.messages[:_DEAF_ROUNDS]
            answers = choose(receiver, rounds, messages, rng)
            deaf = Played(rounds, messages, answers, answers)
            for score, value in {"accuracy": deaf.accuracy, **deaf.measures}.items():
                blocks.setdefault(name, {}).setdefault(score, {})[split] = value
    return blocks


def _by_group(played: Mapping[str, Played]) -> dict[str, list[dict[str, Any]]]:
    """A row of scores for each value of a group such as the context: at all levels, and at each."""
    train = played["train"]
    game = game_of(train.rounds.config)
    rewards = {split: (each.rewards, each.shuffled_rewards) for split, each in played.items()}
    blocks: dict[str, list[dict[str, Any]]] = {}
    for name in game._groups(train.rounds):
        values = {split: game._groups(each.rounds)[name] for split, each in played.items()}
        levels = {split: each.rounds.levels for split, each in played.items()}
        cells = np.unique(np.hstack([[levels[split], values[split]] for split in played]), axis=1)
        for level, value in [*((None, v) for v in np.unique(cells[1]).tolist()), *cells.T.tolist()]:
            row: dict[str, Any] = {
                "level": level,
                "value": value,
                "accuracy": {},
                "shuffled_accuracy": {},
            }
            for split in played:
                chosen = (values[split] == value) & ((levels[split] == level) | (level is None))
                if chosen.any():
                    row["accuracy"][split] = float(rewards[split][0][chosen].mean())
                    row["shuffled_accuracy"][split] = float(rewards[split][1][chosen].mean())
                if chosen.any() and split == "train":
                    row["language"] = _entropy_scores(train.rounds[chosen], train.messages[chosen])
            blocks.setdefault(name, []).append(row)
    return blocks


def _entropy_scores(rounds: Rounds, messages: Ints) -> dict[str, Any]:
    """Those scores of a part of a language that the concept game's papers give by context."""
    block = language_block(rounds, messages)
    names = ("nmi", "effectiveness", "consistency")
    return {
        **{name: block[name] for name in (*names, "message_length")},
        "chance": {name: block["chance"][name] for name in names},
    }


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
