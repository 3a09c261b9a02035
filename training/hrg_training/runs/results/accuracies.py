"""The blocks of `results.json` that say how well a pair plays, in all rounds and in some."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from hrg_env import Played, Rounds
from hrg_env.core.protocol import groups_of
from hrg_env.core.rounds import Bools, Ints
from hrg_env.core.world.items import look_of
from hrg_env.play.gap import gap_interval, units_of
from hrg_env.play.policy_turns import choose
from hrg_env.policies.chance import deaf_baselines
from hrg_training.runs.results.languages import entropy_scores

_DEAF_ROUNDS = 2_000  # of each split
MOST_PLAYED_ROUNDS = 50_000  # of a split in a world with features or pixels
SAMPLED_ROUNDS = 10_000  # of a larger one: an accuracy's standard error is then at most 0.005


def scored_rows(rounds: Rounds) -> Ints | slice:
    """The rows of a split that its accuracies are of: all, or always the same random sample.

    Only rounds with features or pixels are sampled, since they take far longer to play.
    """
    if len(rounds) <= MOST_PLAYED_ROUNDS or look_of(rounds.config) is None:
        return slice(None)
    return np.sort(np.random.default_rng(0).choice(len(rounds), SAMPLED_ROUNDS, replace=False))


def scored_rounds(rounds: Rounds) -> Rounds:
    """The rounds of `scored_rows`."""
    rows = scored_rows(rounds)
    return rounds if isinstance(rows, slice) else rounds[rows]


def accuracy_blocks(played: Mapping[str, Played], messages: Ints) -> dict[str, Any]:
    """The accuracies of each split that was `played`, and the game's further scores.

    Args:
        messages: [N, L] one sender's, for the training rounds that were played. In a population,
            those in `played` are a mix of several languages.
    """
    first = next(iter(played.values()))  # of training, unless a match had no such rounds
    levels = range(1, first.rounds.config.attributes + 1)
    blocks: dict[str, Any] = {
        "accuracy": {split: p.accuracy for split, p in played.items()},
        "shuffled_accuracy": {split: p.shuffled_accuracy for split, p in played.items()},
        "gap_interval": {split: list(p.gap_interval) for split, p in played.items()},
        "gap_sample": {split: _sample(p.rounds) for split, p in played.items()},
        "accuracy_by_level": {
            split: list(map(p.accuracy_by_level.get, levels)) for split, p in played.items()
        },
        "shuffled_accuracy_by_level": {
            split: list(map(p.shuffled_accuracy_by_level.get, levels))
            for split, p in played.items()
        },
    }
    if first.heard is not None:
        blocks["clean_accuracy"] = {split: p.clean_accuracy for split, p in played.items()}
    if first.replies is not None:
        blocks["shuffled_reply_accuracy"] = {
            s: p.shuffled_reply_accuracy for s, p in played.items()
        }
        blocks["reply_gap_interval"] = {
            split: list(gap_interval(p.rewards - p.shuffled_reply_rewards, units_of(p.rounds)))
            for split, p in played.items()
        }
    of_some_games = {
        "deaf": _deaf(played),
        "by_group": _by_group(played, messages),
        "measures": _measures(played),
    }
    return blocks | {name: block for name, block in of_some_games.items() if block}


def stored_gap_interval(results: Mapping[str, Any], split: str) -> list[float] | None:
    """A split's interval in a run's `results`, or `None` if an earlier release scored the run.

    Those stored no interval, or one that took every round as evidence and so is too narrow.
    """
    return list(results["gap_interval"][split]) if "gap_sample" in results else None


def _sample(rounds: Rounds) -> dict[str, int]:
    """The number of rounds, of distinct concepts and of distinct objects."""
    distinct = {kind: int(numbers.max()) + 1 for kind, numbers in units_of(rounds).items()}
    return {"rounds": len(rounds), **distinct}


def _measures(played: Mapping[str, Played]) -> dict[str, Any]:
    """For each of the game's further scores: its value, and that with shuffled messages."""
    blocks: dict[str, Any] = {}
    for split, each in played.items():
        shuffled = each.shuffled_measures
        for name, value in each.measures.items():
            block = blocks.setdefault(name, {"value": {}, "shuffled": {}})
            block["value"][split], block["shuffled"][split] = value, shuffled[name]
    return blocks


def _deaf(played: Mapping[str, Played]) -> dict[str, Any]:
    """For each of the game's deaf receivers: its accuracy and further scores, by split."""
    config, rng = next(iter(played.values())).rounds.config, np.random.default_rng(0)
    blocks: dict[str, Any] = {}
    for name, receiver in deaf_baselines(config).items():
        for split, each in played.items():
            rounds, messages = each.rounds[:_DEAF_ROUNDS], each.messages[:_DEAF_ROUNDS]
            answers = choose(receiver, rounds, messages, rng)
            deaf = Played(rounds, messages, answers, answers)
            for score, value in {"accuracy": deaf.accuracy, **deaf.measures}.items():
                blocks.setdefault(name, {}).setdefault(score, {})[split] = value
    return blocks


def _by_group(played: Mapping[str, Played], messages: Ints) -> dict[str, list[dict[str, Any]]]:
    """A row of scores for each value of a group such as the context: at all levels, and at each."""
    groups = {split: groups_of(each.rounds) for split, each in played.items()}
    levels = {split: each.rounds.levels for split, each in played.items()}
    blocks: dict[str, list[dict[str, Any]]] = {}
    for name in next(iter(groups.values())):
        values = {split: groups[split][name] for split in played}
        found = np.unique(np.hstack([[levels[split], values[split]] for split in played]), axis=1)
        at_all_levels = [(None, value) for value in np.unique(found[1]).tolist()]
        blocks[name] = []
        for level, value in [*at_all_levels, *found.T.tolist()]:
            chosen = {split: values[split] == value for split in played}
            if level is not None:
                chosen = {split: chosen[split] & (levels[split] == level) for split in played}
            parts = {s: _part(played[s], rows) for s, rows in chosen.items() if rows.any()}
            row = {
                "level": level,
                "value": value,
                "accuracy": {split: p.accuracy for split, p in parts.items()},
                "shuffled_accuracy": {split: p.shuffled_accuracy for split, p in parts.items()},
                "measures": _measures(parts),
            }
            if "train" in parts:
                row["language"] = entropy_scores(parts["train"].rounds, messages[chosen["train"]])
            blocks[name].append(row)
    return blocks


def _part(played: Played, rows: Bools) -> Played:
    """The play of the rounds that `rows` [N] chooses."""
    answers = played.choices[rows], played.shuffled_choices[rows]
    return Played(played.rounds[rows], played.messages[rows], *answers)
