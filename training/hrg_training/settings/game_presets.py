"""The training settings in which a built-in game departs from a preset."""

import math
from typing import Any

from hrg_env import GameConfig
from hrg_env.core.config import levels_of
from hrg_env.core.game_choice import is_built_in
from hrg_env.core.protocol import game_of
from hrg_training.settings.config import TrainConfig

_FEW_OBJECTS = 256


def game_preset(config: GameConfig, settings: TrainConfig) -> dict[str, Any]:
    """The game's values for this preset and algorithm. `budget_factor` scales the steps."""
    game = game_of(config)
    if is_built_in(game) and game.name in _BY_GAME:
        return _BY_GAME[game.name](config, settings)
    return {}


def _concept(config: GameConfig, settings: TrainConfig) -> dict[str, Any]:
    if settings.preset == "paper":  # that of Kobrock and others
        return {
            "hidden_size": 128,
            "embedding_size": 64,
            "learning_rate": 0.001,
            "temperature": 2.0,
        }
    # More steps, since a fifth of the concepts are new in the test.
    return {"budget_factor": 3 if settings.algorithm == "gumbel" else 1}


def _reconstruction(config: GameConfig, settings: TrainConfig) -> dict[str, Any]:
    """Every value needs a word in this game, so the sender has to explore more."""
    if settings.preset == "paper":
        return {}
    if settings.algorithm == "gumbel":
        return {"weight_decay": 1.5 if _is_easy_to_memorise(config) else 0.6, "entropy_bonus": 0.2}
    return {"learning_rate": 0.004, "entropy_bonus": 0.4}


def _is_easy_to_memorise(config: GameConfig) -> bool:
    """Whether only a few whole objects are named. A pair tends to give each a name of its own."""
    only_objects = list(levels_of(config)) == [config.attributes]
    return only_objects and config.attributes > 1 and math.prod(config.value_counts) <= _FEW_OBJECTS


_BY_GAME = {"concept": _concept, "reconstruction": _reconstruction}
