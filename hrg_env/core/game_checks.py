"""Holding a game to what it declares: its columns, parts and answers, and then its rounds."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import MultiBinary
from numpy.random import Generator
from numpy.typing import ArrayLike

from hrg_env.core.column_spec import ColumnSpec, Objects
from hrg_env.core.config import GameConfig, script_of
from hrg_env.core.rounds import Rounds, as_array, refuse_rounds
from hrg_env.core.spec import GameSpec, items_column, spec_of
from hrg_env.core.world.item_columns import check_items, draw_items, item_specs
from hrg_env.errors import InputError

_TAKEN_PARTS = ("message", "turn", "answer")
_TAKEN_IN_A_DIALOGUE = ("reply", "stage", "transcript")
_TAKEN_COLUMNS = ("config", "objects", "relevance", "columns", "concepts", "levels")


def read_spec(config: GameConfig) -> GameSpec:
    """Ask the config's game for its declarations, and check them."""
    game = config._game
    game.check(config)
    added = _named("column", game.columns(config), _TAKEN_COLUMNS)
    declared = {"objects": Objects(), "relevance": MultiBinary(config.attributes), **added}
    columns = {
        name: ColumnSpec.of(f"The column {name!r}", space, config)
        for name, space in declared.items()
    }
    taken = _TAKEN_PARTS + (_TAKEN_IN_A_DIALOGUE if script_of(config).is_dialogue else ())
    sender = _named("sender's part", game.sender_sees(config), taken)
    receiver = _named("receiver's part", game.receiver_sees(config), (*taken, *sender))
    if not sender:
        raise InputError(f"The sender of {game.name} sees nothing, so it has nothing to say.")
    for part, column in {**sender, **receiver}.items():
        if not isinstance(column, str) or column not in columns:
            raise InputError(
                f"The part {part!r} shows {column!r}, which is none of the columns of "
                f"{game.name}: {', '.join(columns)}."
            )
    answer = ColumnSpec.of("The answer space", game.answer_space(config), config)
    if answer.kind == "objects":
        raise InputError("To answer with an object, use MultiDiscrete(config.value_counts).")
    if answer.kind == "floats":
        raise InputError("An answer is discrete, so it cannot be a Box: let the receiver choose.")
    seen = {name: columns[name] for name in (*sender.values(), *receiver.values())}
    columns |= item_specs(config, seen)
    return GameSpec(columns, sender, receiver, answer, bool(game.partial_credit))


def checked_rounds(
    config: GameConfig, arrays: Mapping[str, ArrayLike], rng: Generator | None = None
) -> Rounds:
    """Rounds with these columns, if they keep the game's rules. `rng` draws missing items."""
    game, specs = config._game, spec_of(config).columns
    size = len(np.atleast_1d(as_array("objects", arrays["objects"])))
    if unknown := [name for name in arrays if name not in specs]:
        raise InputError(f"Rounds of the {game.name} game have no {unknown[0]}.")
    columns = {name: specs[name].checked_column(name, arrays[name], size) for name in arrays}
    rounds = Rounds._unchecked(config, columns)
    refuse_rounds(rounds.levels == 0, "has no relevant attribute")
    columns.update(game.complete(rounds))
    for name, spec in specs.items():
        if name not in columns and spec.kind != "items":
            raise InputError(f"Rounds of the {game.name} game need {name}.")
    check_items(config, columns)
    columns.update(draw_items(config, columns, rng or np.random.default_rng(0)))
    return Rounds._unchecked(config, {name: columns[name] for name in specs})


class CheckedGame:
    """The base of `Game`, through which `GameConfig` and `Rounds` reach the two checks above.

    They cannot import this module, since it is built on both.
    """

    _read_spec = staticmethod(read_spec)
    _checked_rounds = staticmethod(checked_rounds)


def _named(what: str, declared: object, taken: Sequence[str]) -> dict[str, Any]:
    """A game's columns or parts, if they are a mapping whose keys can be attributes' names."""
    if not isinstance(declared, Mapping):
        raise InputError(f"A game gives each {what} by name in a dict, not as {declared!r}.")
    for name in declared:
        if not (isinstance(name, str) and name.isidentifier()) or name.startswith("_"):
            raise InputError(f"A {what} needs a name like a variable's, not {name!r}.")
        if name in taken or name.endswith(items_column("")):
            raise InputError(f"A {what} cannot be called {name!r}, since that name is taken.")
    return dict(declared)
