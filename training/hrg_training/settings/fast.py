"""The values of the presets `fast` and `concise` for every game. `presets.py` adds the rest."""

from collections.abc import Mapping
from typing import Any

_FAST = {
    "batch_size": 128,
    "learning_rate": 0.01,
    "weight_decay": 0.3,
    "anneal": True,
    "cell": "none",
    "hidden_size": 128,
    "layer_norm": True,
    "attention": "gate",
    "temperature_decay": None,
    "entropy_bonus": 0.1,
}
_RECURRENT = {
    "learning_rate": 0.005,
    "weight_decay": 0.1,
    "hidden_size": 64,
    "embedding_size": 32,
    "input_gain": 10,
    "entropy_bonus": 0.05,
}


_TRANSFORMER = {"learning_rate": 0.005, "weight_decay": 0.1, "hidden_size": 64}
# Gumbel-softmax bears a higher rate, and its sender can be made sure of its words in the end.
_QUICK = {"learning_rate": 0.02, "entropy_penalty": 0.2}
_CONCISE = {"length_cost": 0.15, "length_cost_power": 20, "entropy_bonus": 0.2, "weight_decay": 0.6}
FOR_VECTORS = {"learning_rate": 0.005}  # at the quick rate, similar items come to share a message
FOR_IMAGES = {
    # It sees colour long before form. The large bonus keeps symbols free until it sees both.
    "deep": {"learning_rate": 0.005, "weight_decay": 0.1, "entropy_bonus": 0.4, "budget_factor": 4},
    "shallow": {"entropy_bonus": 0.15, "budget_factor": 3},
}
# Softer symbols and smoother steps keep a pair from settling on a one-way code before it has asked.
FOR_DIALOGUE = {
    "learning_rate": 0.015,
    "batch_size": 256,
    "entropy_bonus": 0.05,
    "temperature": 2.5,
}
# Soft symbols are hard to tell from lost or wrong ones, and then nobody learns to ask for a repeat.
FOR_REPAIR = FOR_DIALOGUE | {"learning_rate": 0.01, "temperature": 1.5}


def fast_values(chosen: Mapping[str, Any]) -> dict[str, Any]:
    """The preset's settings for the `chosen` agents and algorithm, without the budget."""
    values, cell = dict(_FAST), chosen.get("cell", "none")
    if cell != "none":
        values |= _TRANSFORMER if cell == "transformer" else _RECURRENT
    if is_quick(chosen):
        values |= _QUICK
    if chosen.get("preset") == "concise":
        values |= _CONCISE
    if chosen.get("algorithm") == "reinforce":  # its gradients are noisier
        values["entropy_bonus"] = 0.2
    if chosen.get("reward_only"):
        # The receiver gets the bonus too, and a large one keeps it guessing.
        values |= {"batch_size": 256, "entropy_bonus": 0.1}
    return values


def is_quick(chosen: Mapping[str, Any]) -> bool:
    """Whether these are the default agents and algorithm, which need the fewest steps by far."""
    return (chosen.get("cell", "none"), chosen.get("algorithm", "gumbel")) == ("none", "gumbel")
