"""The causal checks of a run: every symbol deleted and replaced, and the order permuted."""

from dataclasses import replace
from typing import Any

import numpy as np

from hrg_env import Rounds, evaluate
from hrg_env.evaluation import causal_influence, delete_symbol, permute_symbols, replace_symbol
from hrg_env.game.messages import END
from hrg_training.display.page import Table
from hrg_training.runs.run import Run

_MAX_ROUNDS = 5_000


def causal_checks(run: Run, seed: int) -> dict[str, Any]:
    """The effects on the run's greedy receiver, on a sample of its validation rounds."""
    rounds, (sender, receiver) = run.data.validation, run.policies()
    rounds = rounds[np.sort(np.random.default_rng(seed).permutation(len(rounds))[:_MAX_ROUNDS])]
    # Each change is to be the only one, so the channel is made clean.
    rounds = Rounds._unchecked(replace(run.game, noise=0, channel=None), rounds.columns)
    played, fixed = evaluate(sender, receiver, rounds, seed), run.game.fixed_length
    given = receiver, rounds, played.messages
    symbols = [symbol for symbol in np.unique(played.messages).tolist() if fixed or symbol != END]
    effects = [
        {"action": "permute", "symbol": None, **permute_symbols(*given, seed=seed).to_dict()}
    ]
    for symbol in symbols:
        if not fixed:
            effect = delete_symbol(*given, symbol, seed=seed)
            effects.append({"action": "delete", "symbol": symbol, **effect.to_dict()})
        if len(symbols) > 1:
            effect = replace_symbol(*given, symbol, seed=seed)
            effects.append({"action": "replace", "symbol": symbol, **effect.to_dict()})
    return {
        "split": "validation",
        "rounds": len(rounds),
        "accuracy": played.accuracy,
        "shuffled_accuracy": played.shuffled_accuracy,
        "effects": effects,
        "influence": causal_influence(*given, seed=seed)._asdict(),
    }


def causal_tables(checks: dict[str, Any]) -> list[str | Table]:
    """The result of `causal_checks` as text."""
    rows = []
    for effect in checks["effects"]:
        changes = (
            effect["change_where_touched"],
            effect["change"],
            *effect["change_by_level"].values(),
        )
        name = "permute" if effect["symbol"] is None else "{action} {symbol}".format_map(effect)
        rows.append(
            [name, f"{effect['touched']:,}", *("" if x is None else f"{x:+.3f}" for x in changes)]
        )
    levels = [f"Level {level}" for level in checks["effects"][0]["change_by_level"]]
    caption = (
        "Causal checks on {rounds:,} validation rounds, on a clean channel: the change from an "
        "accuracy of "
        "{accuracy:.3f} ({shuffled_accuracy:.3f} with shuffled messages), on the messages that "
        "were touched, on all, and at each level."
    ).format_map(checks)
    influence = (
        "Causal influence: {nats:.3f} nats ({chance:.3f} by chance). It is the mutual information "
        "of the receiver's answer and a message that it is made to hear."
    ).format_map(checks["influence"])
    return [Table(["Change", "Touched", "On those", "On all", *levels], rows, caption), influence]
