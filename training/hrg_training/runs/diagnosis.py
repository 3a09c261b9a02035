"""The `warnings` of a run: sentences that say where its scores are not what they seem."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from hrg_env import GameConfig
from hrg_env.evaluation.counting import row_ids
from hrg_env.game.messages import END
from hrg_env.game.protocol import game_of
from hrg_env.game.rounds import Ints

_NEARLY_ALL = 0.99  # of the rounds
_FAR_APART = 0.15  # in accuracy
_HIGH_WITHOUT_MESSAGES = 0.6


def diagnose(
    game: GameConfig,
    config: Mapping[str, Any],
    results: Mapping[str, Any],
    metrics: Sequence[Mapping[str, Any]],
    messages: Ints,
) -> list[str]:
    """The warnings, from a run's `config.json`, results, metrics and greedy `messages` [N, L]."""
    found = [
        _one_message(game, config, results, messages) or _no_gain(game, config, results),
        _unlike_training(config, results, metrics),
    ]
    return [sentence for sentence in found if sentence]


def _one_message(
    game: GameConfig, config: Mapping[str, Any], results: Mapping[str, Any], messages: Ints
) -> str | None:
    ids = row_ids(messages)
    counts = np.bincount(ids)
    share = counts.max() / len(messages)
    if share < _NEARLY_ALL:
        return None
    silent = not game.fixed_length and messages[np.argmax(ids == counts.argmax()), 0] == END
    what = "is silent" if silent else "is constant, and says the same message"
    where = "every training round" if share == 1 else f"{share:.1%} of the training rounds"
    return f"Communication failed: the sender {what} in {where}. {_cause(game, config, results)}"


def _no_gain(game: GameConfig, config: Mapping[str, Any], results: Mapping[str, Any]) -> str | None:
    """Validation tells whether there is a language, and the tests whether it carries over."""
    accuracy, shuffled = results["accuracy"], results["shuffled_accuracy"]
    for split in [split for split in accuracy if split != "train"]:
        gap = accuracy[split] - shuffled[split]
        low, high = results.get("gap_interval", {}).get(split, (gap, gap))  # older runs have none
        if low > 0:
            continue
        finding = (
            f"accuracy on the {split} rounds ({accuracy[split]:.3f}) is no better than with "
            f"shuffled messages ({shuffled[split]:.3f})"
        )
        if low < high:
            finding += f", as the gap's 95% interval runs from {low:+.3f} to {high:+.3f}"
        if gap > _FAR_APART:
            return f"Communication is not shown: {finding}. There are too few such rounds to tell."
        if split != "validation":
            return f"The language does not carry over: {finding}."
        return f"Communication failed: {finding}. {_cause(game, config, results)}"
    return None


def _needs_no_message(game: GameConfig) -> str:
    fair = game_of(game)._fair_settings.items()
    changes = [f"{name}={value!r}" for name, value in fair if getattr(game, name) != value]
    advice = f": try {', '.join(changes)}." if changes else "."
    return f"The receiver seems to find the answer without the message{advice}"


def _cause(game: GameConfig, config: Mapping[str, Any], results: Mapping[str, Any]) -> str:
    """The likeliest reason why no language emerged."""
    settings, own = config["training"], config["own"]
    if results["shuffled_accuracy"]["validation"] > _HIGH_WITHOUT_MESSAGES:
        return _needs_no_message(game)
    if "name" in config:
        return "The agents are your own: check what the sender says, and how long they learned."
    if "sender_policy" in own:
        return "The sender is a policy of your own: check what it says."
    if settings["freeze"] == "sender":
        return "The sender is frozen, so it could not learn to say more."
    if "objective" in own:
        return "Your own objective may charge too much for symbols, or the run may be too short."
    if cost := settings["length_cost"]:
        return (
            f"The likely cause is the length cost of {cost:g}, which makes silence pay before a "
            "language has formed: lower length_cost."
        )
    if settings["algorithm"] == "reinforce" and not settings["entropy_bonus"]:
        return "The likely cause is that REINFORCE stopped exploring: raise entropy_bonus."
    return "The likely cause is too short a run, or too high a learning_rate."


def _unlike_training(
    config: Mapping[str, Any], results: Mapping[str, Any], metrics: Sequence[Mapping[str, Any]]
) -> str | None:
    """Whether the pair that is scored is not the one that the training loop saw."""
    logged = metrics[-1].get("train_accuracy") if metrics else None
    if logged is None:
        return None
    played = results["accuracy"]["train"]
    finding = (
        f"The last epoch of training had an accuracy of {logged:.3f}, but the pair scores "
        f"{played:.3f} in play on the same rounds, and all scores are of that play."
    )
    if logged - played > _FAR_APART:
        return (
            f"{finding} The usual causes are a receiver that peeks at later symbols, an objective "
            "with a channel or a population of its own, and soft symbols that carry more than "
            "discrete ones can."
        )
    # With our objectives, a lower figure in training comes from sampling, and misleads nobody.
    if played - logged > _FAR_APART and "objective" in config["own"]:
        return (
            f"{finding} The usual causes are an objective with a channel or a population of its "
            "own, since play knows only those in the settings, and a sender that still explores."
        )
    return None
