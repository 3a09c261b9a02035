"""What games, splits and a game's further scores are called in tables and charts."""

from hrg_env import GameConfig
from hrg_env.game.protocol import game_of

_TESTS = {"none": "Test", "specific": "Novel specific level", "generic": "Novel generic level"}


def title_of(config: GameConfig) -> str:
    """`D(3,4)` for the default game, and otherwise such as `D(3,4) reconstruction`."""
    name = game_of(config).name
    return config.world if name == GameConfig.game else f"{config.world} {name}"


def split_name(split: str, holdout: str) -> str:
    """`Training`, `Novel objects` and so on; a user's own test keeps its name."""
    test = _TESTS.get(holdout, f"Novel {holdout}")
    return {"train": "Training", "validation": "Validation", "test": test}.get(split, split)


def measure_name(name: str) -> str:
    """`Attributes right` for `attributes_right`."""
    return name.replace("_", " ").capitalize()
