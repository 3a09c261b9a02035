"""A `GameConfig` as JSON, and back.

A user's own game or channel comes back without its code, and the features' numbers stay in a file.
"""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any, NoReturn

import numpy as np

from hrg_env import GameConfig, InputError, Rounds
from hrg_env.core.column_spec import ColumnSpec
from hrg_env.core.config import OwnChannel
from hrg_env.core.game_choice import field_values, is_built_in
from hrg_env.core.protocol import Game, game_of
from hrg_env.core.spec import spec_of
from hrg_env.inputs.features import Features
from hrg_env.inputs.frequencies import Frequencies
from hrg_env.inputs.object_table import ObjectTable
from hrg_training.settings.naming import describe


def settings_of_game(config: GameConfig) -> dict[str, Any]:
    """The config's fields by name, and a built-in game's. A user's game stays as it is."""
    settings = {field.name: getattr(config, field.name) for field in fields(config)}
    return settings | field_values(game_of(config))


def game_to_json(config: GameConfig) -> dict[str, Any]:
    """The config's fields. Under `game` stands a built-in game's name, or what another declares."""
    stored = {
        **settings_of_game(config),
        "game": _declared(config),
        "objects": _table_to_json(config.objects),
        "features": _features_to_json(config.features),
        "frequencies": _frequencies_to_json(config.frequencies),
        "channel": config.channel and _channel_name(config.channel),
    }
    del stored["columns"]  # the table holds them
    return dict(json.loads(json.dumps(stored)))


def comparable(stored: Mapping[str, Any]) -> dict[str, Any]:
    """A stored game with short names for its table, its features and listed frequencies."""
    worlds = {
        name: stored[name]["digest"]
        for name in ("objects", "features", "frequencies")
        if isinstance(stored.get(name), Mapping)
    }
    return {**stored, **worlds}


def _declared(config: GameConfig) -> str | dict[str, Any]:
    game, spec = game_of(config), asdict(spec_of(config))
    if is_built_in(game):
        return game.name
    for form in (*spec["columns"].values(), spec["answer"]):
        if form["kind"] != "floats":  # only those have bounds
            del form["low"], form["high"]
    spec["columns"] = {
        name: form for name, form in spec["columns"].items() if form["kind"] != "items"
    }
    return {
        "name": game.name,
        "description": game.description if isinstance(game, StoredGame) else describe(game),
        "settings": game.settings,
        **spec,
    }


def _channel_name(channel: object) -> str:
    return channel.description if isinstance(channel, StoredChannel) else describe(channel)


def game_from_json(
    stored: Mapping[str, Any], user_game: Game | None = None, channel: OwnChannel | None = None
) -> GameConfig:
    """Rebuild a `GameConfig` from its JSON, with a user's game and channel if handed in."""
    settings = with_world(stored)
    game, stored_channel = stored.get("game", "hierarchical"), stored.get("channel")
    if isinstance(game, Mapping):
        settings["game"] = StoredGame(game) if user_game is None else user_game
    elif user_game is not None:
        raise InputError(f"This is the built-in {game} game, so it takes no game of your own.")
    if channel is not None and _channel_name(channel) != stored_channel:
        raise InputError(f"The stored channel is {stored_channel}, not {_channel_name(channel)}.")
    if stored_channel is not None:
        settings["channel"] = channel or StoredChannel(stored_channel)
    config = GameConfig(**settings)
    if user_game is not None and game_to_json(config)["game"] != game:
        raise InputError(
            f"The stored game is {game['description']}, and {describe(user_game)} has other "
            "settings or declares other columns."
        )
    return config


@dataclass(frozen=True)
class StoredChannel:
    """Stands in for a user's channel, so that a run's rounds and results open."""

    description: str

    def __call__(self, *arguments: Any) -> NoReturn:
        raise InputError(
            f"The channel is your own {self.description}, which the files do not hold: hand in the "
            "GameConfig again from Python, as in load_run(folder, game=...)."
        )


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

    def meanings(self, rounds: Rounds) -> NoReturn:
        self._refuse()

    def _refuse(self) -> NoReturn:
        raise InputError(
            f"The game is your own {self.description}, whose rules the files do not hold: hand it "
            "in again from Python, as in load_run(folder, game=...)."
        )


def _form(stored: Mapping[str, Any]) -> ColumnSpec:
    sizes = {name: tuple(stored.get(name, ())) for name in ("shape", "counts", "low", "high")}
    return ColumnSpec(stored["kind"], unordered=stored["unordered"], **sizes)


def _frequencies_to_json(frequencies: Frequencies | str | None) -> Any:
    """Numbers stand in one string, to keep the file short. A name stays as it is."""
    if not isinstance(frequencies, Frequencies):
        return frequencies
    numbers = " ".join(repr(number).removesuffix(".0") for number in frequencies.numbers.tolist())
    return {"digest": frequencies.digest, "column": frequencies.column, "numbers": numbers}


def _frequencies_from_json(stored: Mapping[str, Any]) -> Frequencies:
    return Frequencies(np.array(stored["numbers"].split(), np.float64), stored["column"])


def _table_to_json(table: ObjectTable | None) -> dict[str, Any] | None:
    """A table as JSON. Each row is its values' numbers in one string, to keep the file short."""
    if table is None:
        return None
    rows = [" ".join(map(str, row)) for row in table.rows.tolist()]
    names = {
        header: [f"{row} {name}" for name, row in named] for header, named in table.names.items()
    }
    return {
        "digest": table.digest,
        "attributes": table.attributes,
        "values": table.values,
        "rows": rows,
        **({"names": names} if names else {}),
        **({"frequencies": _frequencies_to_json(table.frequencies)} if table.frequencies else {}),
    }


def _name_from_json(entry: str, rows: int) -> tuple[str, int]:
    """`("sea lion", 7)` for `"7 sea lion"`."""
    row, _, name = entry.partition(" ")
    if not (row.isdecimal() and int(row) < rows):
        raise InputError(f"The stored table has no row for the name {entry!r}.")
    return name, int(row)


def _features_to_json(features: Features | None) -> dict[str, Any] | None:
    if features is None:
        return None
    return {name: value for name, value in vars(features).items() if name != "held"}


def with_world(settings: Mapping[str, Any]) -> dict[str, Any]:
    """A game's settings, with a stored table and stored features as `GameConfig` takes them."""
    found, table, features = dict(settings), settings.get("objects"), settings.get("features")
    if isinstance(table, Mapping) and isinstance(table.get("digest"), str):
        rows = np.loadtxt(table["rows"], np.int16, ndmin=2)
        names = {
            header: tuple(_name_from_json(entry, len(rows)) for entry in entries)
            for header, entries in table.get("names", {}).items()
        }
        counts = _frequencies_from_json(table["frequencies"]) if "frequencies" in table else None
        words = tuple(table["attributes"]), tuple(map(tuple, table["values"]))
        found["objects"] = ObjectTable(*words, rows, names=names, frequencies=counts)
        if found["objects"].digest != table["digest"]:
            raise InputError(
                "The stored table was edited: give a changed one as a file, in objects."
            )
    if isinstance(listed := settings.get("frequencies"), Mapping) and "digest" in listed:
        found["frequencies"] = _frequencies_from_json(listed)
    if isinstance(features, Mapping):
        found["features"] = Features(**{**features, "shape": tuple(features["shape"])})
    return found
