"""A `GameConfig` as JSON, and back. A user's own game comes back without its code."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any, NoReturn

from hrg_env import GameConfig, InputError, Rounds
from hrg_env.game.forms import Form
from hrg_env.game.protocol import Game, game_of, is_built_in
from hrg_env.game.shapes import shapes_of
from hrg_training.settings.naming import describe


def settings_of_game(config: GameConfig) -> dict[str, Any]:
    """The config's fields by name. Unlike `asdict`, it leaves a user's game as it is."""
    return {field.name: getattr(config, field.name) for field in fields(config)}


def game_to_json(config: GameConfig) -> dict[str, Any]:
    """The config's fields. Under `game` stands a built-in game's name, or what another declares."""
    game, shapes = game_of(config), shapes_of(config)
    stored: Any = game.name
    if not is_built_in(game):
        stored = {
            "name": game.name,
            "description": game.description if isinstance(game, StoredGame) else describe(game),
            "settings": game.settings,
            **asdict(shapes),
        }
    return dict(json.loads(json.dumps({**settings_of_game(config), "game": stored})))


def game_from_json(stored: Mapping[str, Any], own: Game | None = None) -> GameConfig:
    """The way back. A user's game is played by their `own` object, if they hand it in."""
    game = stored.get("game", "hierarchical")
    if not isinstance(game, Mapping):
        if own is not None:
            raise InputError(f"This is the built-in {game} game, so it takes no game of your own.")
        return GameConfig(**stored)
    config = GameConfig(**{**stored, "game": StoredGame(game) if own is None else own})
    if own is not None and game_to_json(config)["game"] != game:
        raise InputError(
            f"The stored game is {game['description']}, and {describe(own)} has other settings or "
            "declares other columns."
        )
    return config


@dataclass(frozen=True)
class StoredGame(Game):
    """Stands in for a user's game: it knows the shapes, so its rounds open, but not the rules."""

    declared: Mapping[str, Any]

    def __post_init__(self) -> None:
        vars(self).update(
            name=str(self.declared["name"]),
            settings=tuple(self.declared["settings"]),
            partial_credit=self.declared["partial_credit"],
        )

    @property
    def description(self) -> str:
        """The game's class, with the settings that it was given."""
        return str(self.declared["description"])

    def columns(self, config: GameConfig) -> Mapping[str, Any]:
        _objects, _relevance, *others = self.declared["columns"].items()
        return {name: _form(form).declared() for name, form in others}

    def sender_sees(self, config: GameConfig) -> Any:
        return self.declared["sender"]

    def receiver_sees(self, config: GameConfig) -> Any:
        return self.declared["receiver"]

    def answer_space(self, config: GameConfig) -> Any:
        return _form(self.declared["answer"]).space()

    def draw(self, *arguments: Any) -> NoReturn:
        self._refuse()

    def solution(self, rounds: Rounds) -> NoReturn:
        self._refuse()

    def _refuse(self) -> NoReturn:
        raise InputError(
            f"The game is your own {self.description}, whose rules the files do not hold: hand it "
            "in again from Python, as in load_run(folder, game=...)."
        )


def _form(stored: Mapping[str, Any]) -> Form:
    return Form(stored["kind"], tuple(stored["shape"]), tuple(stored["counts"]))
