"""The values of the preset `fast` that hold for every game. `presets.py` adds the rest."""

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


def fast_values(*, recurrent: bool, reinforce: bool, reward_only: bool) -> dict[str, Any]:
    """The preset's settings for these agents and this algorithm, without the budget."""
    values = {**_FAST, **(_RECURRENT if recurrent else {})}
    if reinforce:  # its gradients are noisier
        values["entropy_bonus"] = 0.2
    if reward_only:  # the receiver gets the bonus too, and a large one keeps it guessing
        values |= {"batch_size": 256, "entropy_bonus": 0.1}
    return values
