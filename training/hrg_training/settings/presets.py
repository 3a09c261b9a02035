"""From the settings that a user gives to all of them. A preset never changes the game."""

import math
from collections.abc import Mapping
from dataclasses import fields
from difflib import get_close_matches
from typing import Any

from hrg_env import GameConfig, InputError
from hrg_env.game.shapes import shapes_of
from hrg_training.settings.config import TrainConfig
from hrg_training.settings.fast import fast_values

_MEANT = {"lr": "learning_rate", "loss": "objective"}

# Settings that have an effect only where another has one of these values.
_NEEDS = {
    **dict.fromkeys(
        ("temperature", "temperature_decay", "min_temperature", "straight_through", "compile"),
        ("algorithm", ("gumbel",)),
    ),
    "reward_only": ("algorithm", ("reinforce",)),
    **dict.fromkeys(("embedding_size", "input_gain"), ("cell", ("gru", "lstm", "rnn"))),
}


def resolve(
    game: GameConfig, given: Mapping[str, Any], stored: Mapping[str, Any] | None = None
) -> TrainConfig:
    """The `given` settings, over `stored` ones, over the preset's."""
    stored = stored or {}
    chosen = {"preset": "fast", **budgeted(stored), **budgeted(given)}
    check_names(chosen, TrainConfig)
    if chosen.get("holdout", "objects") is None:
        chosen["holdout"] = "none"
    settings, fast = TrainConfig(**chosen), {}
    if settings.preset == "fast":
        fast = _fast(game, settings, recurrent=chosen.get("cell", "none") != "none")
        settings = TrainConfig(**{**budgeted(fast), **chosen})
    for name, (other, values) in _NEEDS.items():
        default = getattr(TrainConfig, name)
        unasked = default, fast.get(name, default), stored.get(name, default)
        changed = name in given and given[name] not in unasked
        if changed and getattr(settings, other) not in values:
            raise InputError(f"{name} applies only where {other} is {' or '.join(values)}.")
    return settings


def check_names(given: Mapping[str, Any], config: type[GameConfig | TrainConfig]) -> None:
    """Refuse a name that is not a field, and suggest the one that was meant."""
    names = [field.name for field in fields(config)]
    for name in given:
        if name not in names:
            near = [_MEANT[name]] if name in _MEANT else get_close_matches(name, names, 1)
            hint = "".join(f": did you mean {meant}?" for meant in near)
            if name in GameConfig.__dataclass_fields__:
                hint = ": it belongs to the game."
            raise InputError(f"{name!r} is not a setting of {config.__name__}{hint or '.'}")


def budgeted(settings: Mapping[str, Any]) -> dict[str, Any]:
    """A budget in one unit replaces one in the other. `None` in both is no budget at all."""
    if settings.get("epochs") is None and settings.get("steps") is None:
        return {name: value for name, value in settings.items() if name not in ("epochs", "steps")}
    return {"epochs": None, "steps": None, **settings}


def _fast(game: GameConfig, settings: TrainConfig, *, recurrent: bool) -> dict[str, Any]:
    """One rule for all worlds: the budget grows with the number of values to find words for."""
    steps = 500 * math.ceil(math.sqrt(2 * game.num_features))
    reinforce = settings.algorithm == "reinforce"
    rule = fast_values(recurrent=recurrent, reinforce=reinforce, reward_only=settings.reward_only)
    rule["steps"] = 2 * steps if reinforce else steps  # its gradients are noisier
    if not shapes_of(game).sender_sees_concept:  # there is no relevance to gate by
        rule["attention"] = "none"
    return rule
