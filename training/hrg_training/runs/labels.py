"""The names of games, splits, variables and a game's further scores in tables and charts."""

from collections.abc import Mapping, Sequence
from typing import Any

from hrg_env import GameConfig, InputError
from hrg_env.core.protocol import game_of

UNNAMED = "own agents"

_MAX_NAME = 80
_TESTS = {
    "none": "Test",
    "unseen": "Unseen objects",
    "specific": "Novel specific level",
    "generic": "Novel generic level",
}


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


def value_text(value: Any) -> str:
    """A variable's value as one would type it: `0` for 0.0, `none`, or `1 2` for a list."""
    if isinstance(value, list | tuple):
        return " ".join(map(value_text, value))
    if isinstance(value, bool | None):
        return str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def variables_text(variables: Mapping[str, Any]) -> str:
    """Such as `vocab_size 8, noise 0.1`."""
    return ", ".join(f"{name} {value_text(value)}" for name, value in variables.items())


def check_name(what: str, name: object) -> None:
    """Refuse a name that a table cannot show on one line."""
    if not (isinstance(name, str) and name.isprintable() and 0 < len(name.strip()) <= _MAX_NAME):
        raise InputError(f"{what} must be 1 to {_MAX_NAME} printable characters, not {name!r}.")


def some_labels(labels: Sequence[str], most: int = 3) -> str:
    """The first labels in quotation marks, and the number of the others."""
    more = f" and {len(labels) - most} more" if len(labels) > most else ""
    return ", ".join(f"“{label}”" for label in labels[:most]) + more
