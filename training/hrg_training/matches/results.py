"""From the rounds that a match played to its results, its curve and its transcript."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, get_args

import numpy as np

from hrg_env import Played
from hrg_env.core.protocol import solutions_of
from hrg_env.core.rounds import Bools
from hrg_env.core.script import Role
from hrg_env.core.spec import spec_of
from hrg_env.evaluation.language.counting import row_ids
from hrg_env.play.scoring import is_answered
from hrg_training.display.text import csv_text, printable
from hrg_training.matches.calls import Place
from hrg_training.matches.referee import Call
from hrg_training.runs.results.accuracies import accuracy_blocks
from hrg_training.runs.results.languages import language_block

_POINTS = 10  # of the curve, at most
_LEAST_IN_A_POINT = 10  # rounds
_QUOTED_CALLS, _QUOTED_CHARACTERS = 12, 300  # of each split, for the report
_ROUNDS = {"train": "rounds with feedback", "test": "test rounds"}


def match_results(played: Mapping[str, Played], calls: Sequence[Call]) -> dict[str, Any]:
    """The content of `results.json`. Its language is that of the first split that was played."""
    first = next(iter(played))
    languages = {
        split: language_block(each.rounds, each.messages) | {"split": split, "decoding": "played"}
        for split, each in played.items()
    }
    made = Counter(call.place.role for call in calls)
    invalid = Counter(call.place.role for call in calls if call.invalid)
    results = {
        **accuracy_blocks(played, played[first].messages),
        "calls": {role: made[role] for role in get_args(Role)},
        "invalid_share": {role: invalid[role] / (made[role] or 1) for role in get_args(Role)},
        "lost_share": {split: float(np.mean(~_valid(each))) for split, each in played.items()},
        "valid_accuracy": {split: _mean(each, _valid(each)) for split, each in played.items()},
        "lexicon": {"size": len(np.unique(row_ids(played[first].messages))), "reuse_rate": None},
        "language": languages[first],
        "test_language": languages.get("test"),
        "language_paper": {},
        "causal": {"undefined": "It is a match, whose files do not hold its players."},
        "epochs": None,
        "steps": None,
        "train_seconds": None,
        "excerpt": [row for split in played for row in _excerpt(played, calls, split)],
    }
    results.pop("clean_accuracy", None)  # it would take a third call for each round
    if spec_of(played[first].rounds.config).picks_a_candidate:
        results["by_position"] = {split: _by_position(each) for split, each in played.items()}
    return results


def curve(played: Played) -> list[dict[str, Any]]:
    """The lines of `metrics.jsonl`: the accuracy in each stretch of the rounds with feedback."""
    size = len(played.rounds)
    points = min(_POINTS, math.ceil(size / _LEAST_IN_A_POINT))
    rewards = played.rewards
    return [
        {"epoch": number, "steps": int(rows[-1]) + 1, "train_accuracy": float(rewards[rows].mean())}
        for number, rows in enumerate(np.array_split(np.arange(size), points), 1)
    ]


def score_warnings(results: Mapping[str, Any]) -> list[str]:
    """Sentences on a gap that may be none, and on rounds that invalid replies have lost."""
    found, split = [], list(results["accuracy"])[-1]
    low, high = results["gap_interval"][split]
    if low <= 0:
        found.append(
            f"Communication is not shown: accuracy in the {_ROUNDS[split]} is "
            f"{results['accuracy'][split]:.3f}, and {results['shuffled_accuracy'][split]:.3f} with "
            f"shuffled messages. The gap's 95% interval runs from {low:+.3f} to {high:+.3f}."
        )
    shares = [f"{s:.1%} of the {_ROUNDS[name]}" for name, s in results["lost_share"].items() if s]
    if shares:
        found.append(
            f"Invalid replies lost {' and '.join(shares)}. Each of those earns 0, and the "
            "language scores take a missing message as one of zeros, which is usually silence."
        )
    return found


def transcript_csv(played: Mapping[str, Played], calls: Sequence[Call]) -> bytes:
    """`transcript.csv`, in which control characters are spelled out and no cell is a formula."""
    rows = [row.values() for row in _rows(played, calls)]
    header = [*Place._fields, "view", "reply", "invalid", "reward"]
    return csv_text([header, *rows]).encode()


def _rows(played: Mapping[str, Played], calls: Sequence[Call]) -> list[dict[str, Any]]:
    """A row for each call with its round's reward, by split, control and round."""
    rewards = {}
    for split, each in played.items():
        rewards[split, ""], rewards[split, "messages"] = each.rewards, each.shuffled_rewards
        rewards[split, "replies"] = each.shuffled_reply_rewards
    in_order = sorted(calls, key=lambda call: (call.place.split == "test", call.place))
    return [
        {
            **place._asdict(),
            "view": printable(view),
            "reply": printable(reply),
            "invalid": printable(invalid),
            "reward": float(rewards[place.split, place.shuffled][place.round - 1]),
        }
        for place, view, reply, invalid in in_order
    ]


def _excerpt(
    played: Mapping[str, Played], calls: Sequence[Call], split: str
) -> list[dict[str, Any]]:
    """The first calls of a split's play, with long texts shortened."""

    def short(text: str) -> str:
        return text if len(text) <= _QUOTED_CHARACTERS else f"{text[:_QUOTED_CHARACTERS]}…"

    first = sorted(call for call in calls if call.place[:2] == (split, ""))[:_QUOTED_CALLS]
    rows = _rows(played, first)
    return [row | {name: short(row[name]) for name in ("view", "reply")} for row in rows]


def _valid(played: Played) -> Bools:
    return is_answered(played.choices)


def _mean(played: Played, rows: Bools) -> float | None:
    return float(played.rewards[rows].mean()) if rows.any() else None


def _by_position(played: Played) -> dict[str, list[Any]]:
    """For each place among the candidates: its targets, their accuracy, and its picks."""
    targets = solutions_of(played.rounds)
    places = range(spec_of(played.rounds.config).answer.width)
    return {
        "rounds": [int(np.sum(targets == place)) for place in places],
        "accuracy": [_mean(played, targets == place) for place in places],
        "picks": [int(np.sum(played.choices == place)) for place in places],
    }
