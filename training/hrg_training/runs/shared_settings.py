"""The settings that runs must share before their figures may be averaged."""

from collections.abc import Mapping
from typing import Any

from hrg_env import GameConfig
from hrg_env.core.protocol import game_of
from hrg_training.runs.labels import UNNAMED
from hrg_training.runs.start import start_condition
from hrg_training.settings.games import comparable


def shared_settings(config: Mapping[str, Any], game: GameConfig) -> dict[str, Any]:
    """Every setting in a run's `config.json` but the seeds, as one flat dict of hashable values."""
    parts, training = dict(config["own"]), dict(config["training"])
    agents, variables = config.get("name"), config.get("variables", {})
    del training["data_seed"]
    if agents:  # the name stands for the agents and their data, which may differ with the seed
        training = {"name": agents, "holdout": training["holdout"]}
        if agents != UNNAMED:
            for part in ("sender_policy", "receiver_policy", "learn"):
                parts.pop(part, None)
        if "data" in parts:
            parts["data"] = "Dataset"
    settings = {**comparable(config["game"]), **training, **config.get("match", {})}
    settings |= {f"own_{name}": part for name, part in parts.items()}
    settings["game"] = game_of(game).name
    if config.get("by_seed"):  # the sweep's variables tell such conditions apart
        made = [*(f"own_{name}" for name in parts), "objects", "features"]
        settings |= {name: "by seed" for name in made if settings[name]}
    if start := start_condition(config):
        settings["start"] = variables.get("start", start)
    settings |= {name: value for name, value in variables.items() if name not in settings}
    return {name: _hashable(value) for name, value in settings.items()}


def _hashable(value: Any) -> Any:
    return tuple(map(_hashable, value)) if isinstance(value, list) else value
