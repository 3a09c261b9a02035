"""Filling in the settings that a user leaves out. A preset never changes the game."""

import math
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

from hrg_env import GameConfig, InputError
from hrg_env.core.config import setting_fields
from hrg_env.core.dealing.dataset import GAMES_OWN, checked_holdout
from hrg_env.core.spec import spec_of
from hrg_env.core.world.items import look_of
from hrg_training.settings.config import TrainConfig
from hrg_training.settings.fast import (
    FOR_DIALOGUE,
    FOR_IMAGES,
    FOR_REPAIR,
    FOR_VECTORS,
    fast_values,
    is_quick,
)
from hrg_training.settings.game_presets import game_preset

_MOST_VALUES = 50  # features without a table have a value for each item, and share their words
_MANY_CONCEPTS = 1_000
_RATE_TIMES_ATTRIBUTES = 0.4  # at most; it lowers the quick rate from 21 attributes on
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
    game: GameConfig, asked: Mapping[str, Any], stored: Mapping[str, Any] | None = None
) -> TrainConfig:
    """Make the settings whole: those `asked` for override `stored` ones, and both the preset's."""
    stored = stored or {}
    chosen = {"preset": "fast", **budgeted(stored), **budgeted(asked)}
    check_names(chosen, TrainConfig)
    chosen["holdout"] = checked_holdout(game, chosen.get("holdout", GAMES_OWN))
    if game.pixels and chosen["preset"] != "paper":  # the preset's other values depend on it
        chosen.setdefault("encoder", "shallow")
    preset = _for_game(game, TrainConfig(**chosen))
    settings = TrainConfig(**{**budgeted(preset), **chosen})
    for name, (other, values) in _NEEDS.items():
        default = getattr(TrainConfig, name)
        unasked = default, fast_values(chosen).get(name, default), stored.get(name, default)
        changed = name in asked and asked[name] not in unasked
        if changed and getattr(settings, other) not in values:
            raise InputError(f"{name} applies only where {other} is {' or '.join(values)}.")
    return settings


def check_names(asked: Mapping[str, Any], config: type[GameConfig | TrainConfig]) -> None:
    """Refuse a name that is not a field, and suggest the one that was meant."""
    names = list(setting_fields(config))
    for name in asked:
        if name not in names:
            near = [_MEANT[name]] if name in _MEANT else get_close_matches(name, names, 1)
            hint = "".join(f": did you mean {meant}?" for meant in near)
            if name in setting_fields(GameConfig):
                hint = ": it belongs to the game."
            raise InputError(f"{name!r} is not a setting of {config.__name__}{hint or '.'}")


def budgeted(settings: Mapping[str, Any]) -> dict[str, Any]:
    """A budget in one unit replaces one in the other. `None` in both is no budget at all."""
    if settings.get("epochs") is None and settings.get("steps") is None:
        return {name: value for name, value in settings.items() if name not in ("epochs", "steps")}
    return {"epochs": None, "steps": None, **settings}


def _for_game(game: GameConfig, settings: TrainConfig) -> dict[str, Any]:
    """The values of the settings' preset that depend on the game."""
    values = game_preset(game, settings)
    if settings.preset != "paper":
        if settings.reward_only:  # a game's larger bonus would keep this receiver guessing
            values.pop("entropy_bonus", None)
            values.pop("learning_rate", None)
        if _is_dialogue_or_its_control(game) and is_quick(vars(settings)):
            values |= FOR_REPAIR if game.noise or game.erasure else FOR_DIALOGUE
        if (look := look_of(game)) and is_quick(vars(settings)):
            values |= FOR_VECTORS if len(look) == 1 else FOR_IMAGES[settings.encoder]
        if not look:  # each attribute is an input, and too large a step kills the hidden units
            rate = values.get("learning_rate", settings.learning_rate)
            values["learning_rate"] = min(rate, _RATE_TIMES_ATTRIBUTES / game.attributes)
        values["steps"] = round(_budget(game, settings) * values.pop("budget_factor", 1))
        if not spec_of(game).sender_sees_concept:  # there is no relevance to gate by
            values["attention"] = "none"
    return values


def _budget(game: GameConfig, settings: TrainConfig) -> int:
    """One rule for all worlds: it grows with the number of values to find words for."""
    values = min(game.num_features, _MOST_VALUES) if game.features else game.num_features
    steps = (125 if is_quick(vars(settings)) else 500) * math.ceil(math.sqrt(2 * values))
    if is_quick(vars(settings)) and math.prod(k + 1 for k in game.value_counts) > _MANY_CONCEPTS:
        steps *= 2
    if is_quick(vars(settings)) and _is_dialogue_or_its_control(game):
        steps *= 2 if game.noise or game.erasure else 3
    if settings.cell == "transformer":
        steps //= 2
    if settings.algorithm == "reinforce":  # its gradients are noisier
        steps *= 2
    if settings.preset == "concise" and is_quick(vars(settings)):  # messages shorten slowly
        steps *= 3
    return round(steps * math.sqrt(max(settings.senders, settings.receivers)))


def _is_dialogue_or_its_control(game: GameConfig) -> bool:
    """With `reply_length=0` there may be just one message, but a fair control trains alike."""
    return game.exchanges > 1 or game.first_speaker == "receiver"
