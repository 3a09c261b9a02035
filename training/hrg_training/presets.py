"""From the settings that a user gives to all of them. A preset never changes the game."""

from collections.abc import Mapping
from dataclasses import fields
from difflib import get_close_matches
from typing import Any

from hrg_env import GameConfig, InputError
from hrg_training.settings import TrainConfig

_ONLY_FOR = {
    "gumbel": ("temperature", "temperature_decay", "min_temperature", "straight_through"),
    "reinforce": ("reward_only",),
}


def resolve(
    game: GameConfig, given: Mapping[str, Any], stored: Mapping[str, Any] | None = None
) -> TrainConfig:
    """The `given` settings, over `stored` ones, over the preset's."""
    chosen = {
        "preset": "fast",
        **_budgeted(stored or {}),
    }
    chosen.update(_budgeted(given))
    check_names(chosen, TrainConfig)
    if chosen.get("holdout", "objects") is None:
        chosen["holdout"] = "none"
    settings = TrainConfig(**chosen)
    for algorithm, names in _ONLY_FOR.items():
        for name in names:
            if name in given and settings.algorithm != algorithm:
                if given[name] != (stored or {}).get(name, object()):
                    raise InputError(f"{name} applies to the algorithm {algorithm!r} only.")
    if settings.preset == "paper":
        return settings
    return TrainConfig(**{**_budgeted(_fast(game, settings)), **chosen})


def check_names(given: Mapping[str, Any], config: type[GameConfig | TrainConfig]) -> None:
    """Refuse a name that is not a field, and suggest the one that was meant."""
    names = [field.name for field in fields(config)]
    for name in given:
        if name not in names:
            hint = "".join(f": did you mean {near}?" for near in get_close_matches(name, names, 1))
            if name in GameConfig.__dataclass_fields__:
                hint = ": it belongs to the game."
            raise InputError(f"{name!r} is not a setting of {config.__name__}{hint or '.'}")


def _budgeted(settings: Mapping[str, Any]) -> dict[str, Any]:
    """A budget in one unit replaces one in the other."""
    if "epochs" in settings or "steps" in settings:
        return {"epochs": None, "steps": None, **settings}
    return dict(settings)


def _fast(game: GameConfig, settings: TrainConfig) -> dict[str, Any]:
    return {
        "steps": 2500,
        "batch_size": 128,
        "learning_rate": 0.003,
        "anneal": True,
        "hidden_size": 64,
        "embedding_size": 32,
        "layer_norm": True,
        "input_gain": 10.0,
        "attention": "gate",
        "temperature_decay": None,
        "entropy_bonus": 0.05,
    }
