"""Choosing a game: the built-in ones by name, and the settings that only some games read.

A built-in game that is a frozen dataclass brings its own settings. Each of its fields is a keyword
of `GameConfig`, and one whose metadata has a `help` is a flag too.
"""

from collections.abc import Callable, Iterable
from dataclasses import Field, fields, is_dataclass, replace
from functools import wraps
from typing import Any, Protocol, TypeVar, runtime_checkable

from hrg_env.errors import InputError, check_choice

# The fields of `GameConfig` that only some games read. Each game lists its own in `Game.settings`.
GAME_SETTINGS = (
    "distractors",
    "distractor_sampling",
    "context",
    "game_size",
    "granularity",
    "sampled_context",
)

_Config = TypeVar("_Config")


@runtime_checkable
class AnyGame(Protocol):
    """As much of a `Game` as a config needs. The whole protocol is built on the config."""

    name: str

    def _read_spec(self, config: Any) -> Any: ...


BUILT_IN_GAMES: dict[str, Any] = {}  # `hrg_env.games` enters them


def find_game(game: object) -> Any:
    """The `Game` that a config's field `game` is or names."""
    if isinstance(game, str):
        check_choice("game", game, BUILT_IN_GAMES)
        return BUILT_IN_GAMES[game]
    if isinstance(game, type):
        raise InputError(f"game is the class {game.__name__}: give an instance of it.")
    if not isinstance(game, AnyGame):
        raise InputError(f"game must be a name or an hrg_env.games.Game, not {game!r}.")
    return game


def is_built_in(game: AnyGame) -> bool:
    """Whether the package has the game's code, so that a run need store only its name."""
    return type(game) is type(BUILT_IN_GAMES.get(game.name))


def game_fields() -> dict[str, Field[Any]]:
    """The fields of all built-in games, by name."""
    games = filter(is_dataclass, BUILT_IN_GAMES.values())
    return {field.name: field for game in games for field in fields(game)}


def field_values(game: AnyGame) -> dict[str, Any]:
    """A built-in game's fields with their values; none for a user's game."""
    if is_built_in(game) and is_dataclass(game):
        return {field.name: getattr(game, field.name) for field in fields(game)}
    return {}


def check_game_reads(game: Any, names: Iterable[str]) -> None:
    """Refuse a setting, among `names`, that only other games read."""
    others = {*GAME_SETTINGS, *game_fields()} - {*game.settings, *field_values(game)}
    for name in names:
        if name in others:
            raise InputError(f"{name} does not apply to the {game.name} game.")


def with_game_fields(config: type[_Config]) -> type[_Config]:
    """Let the class take a built-in game's fields as keywords, and keep them in its `game`."""
    plain_init: Callable[..., None] = config.__init__

    @wraps(plain_init)
    def init(self: Any, **settings: Any) -> None:
        if values := {name: settings.pop(name) for name in game_fields() if name in settings}:
            settings["game"] = _with_values(settings.get("game", self.game), values)
        plain_init(self, **settings)

    config.__init__ = init  # type: ignore[method-assign]
    return config


def _with_values(chosen: object, values: dict[str, Any]) -> object:
    """The `chosen` game with these values in its fields. Another game's must be their defaults."""
    game, known = find_game(chosen), game_fields()
    # Flags and JSON give lists, which a frozen game could not hash.
    values = {name: tuple(v) if isinstance(v, list) else v for name, v in values.items()}
    check_game_reads(game, [name for name in values if values[name] != known[name].default])
    changes = {name: values.get(name, old) for name, old in field_values(game).items()}
    return chosen if changes == field_values(game) else replace(game, **changes)
