"""The causal checks of a pair: every symbol deleted and replaced, and the order permuted."""

from dataclasses import replace
from typing import Any

import numpy as np

from hrg_env import Policy, Rounds, evaluate
from hrg_env.core.channel import END
from hrg_env.evaluation import causal_influence, delete_symbol, permute_symbols, replace_symbol

_MAX_ROUNDS = 5_000


def causal_checks(
    sender: Policy, receiver: Policy, rounds: Rounds, seed: int, most_symbols: int | None = None
) -> dict[str, Any]:
    """The effects on the receiver, on a sample of the validation `rounds`.

    Only the `most_symbols` commonest symbols are changed, if that is given.
    """
    rounds = rounds[np.sort(np.random.default_rng(seed).permutation(len(rounds))[:_MAX_ROUNDS])]
    # Each change is to be the only one, so the channel is made clean.
    rounds = Rounds._unchecked(
        replace(rounds.config, noise=0, erasure=0, channel=None), rounds.columns
    )
    played, fixed = evaluate(sender, receiver, rounds, seed), rounds.config.fixed_length
    arguments = receiver, rounds, played.messages
    said, counts = np.unique(played.messages[(played.messages != END) | fixed], return_counts=True)
    effects = [
        {"action": "permute", "symbol": None, **permute_symbols(*arguments, seed=seed).to_dict()}
    ]
    for symbol in sorted(said[np.argsort(-counts, kind="stable")][:most_symbols].tolist()):
        if not fixed:
            effect = delete_symbol(*arguments, symbol, seed=seed)
            effects.append({"action": "delete", "symbol": symbol, **effect.to_dict()})
        if len(said) > 1:
            effect = replace_symbol(*arguments, symbol, seed=seed)
            effects.append({"action": "replace", "symbol": symbol, **effect.to_dict()})
    for each in effects:  # as they come back from JSON
        each["change_by_level"] = {str(k): v for k, v in each["change_by_level"].items()}
    return {
        "split": "validation",
        "rounds": len(rounds),
        "accuracy": played.accuracy,
        "shuffled_accuracy": played.shuffled_accuracy,
        "effects": effects,
        "influence": causal_influence(*arguments, seed=seed)._asdict(),
    }
