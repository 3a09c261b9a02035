"""Drawing rounds of any game: first the concepts, and then what the game adds to them."""

from collections.abc import Mapping

import numpy as np
from numpy.random import Generator

from hrg_env.core.config import GameConfig, advice_for_many_attributes, check_config, levels_of
from hrg_env.core.game_checks import checked_rounds
from hrg_env.core.protocol import Game, game_of, overrides
from hrg_env.core.random_draws import below, subsets
from hrg_env.core.rounds import Bools, Columns, Ints, Rounds, refuse_rounds
from hrg_env.core.spec import spec_of
from hrg_env.core.world.frequencies import draw_by_frequency
from hrg_env.core.world.item_columns import draw_items
from hrg_env.core.world.object_sets import Allowed
from hrg_env.core.world.objects import draw_objects
from hrg_env.core.world.spacing import are_too_close
from hrg_env.errors import InputError, check_integer

MAX_BYTES = 2 * 10**9
_DRAWING = ("columns", "draw", "draw_among", "dataset_rounds", "redraw_rounds", "complete")


def deal(config: GameConfig, size: int, rng: Generator) -> Rounds:
    """Draw `size` fresh rounds, with uniform levels, and objects by the config's `frequencies`.

    Without those, the objects are uniform, and a game's `draw` may replace them.
    """
    check_config(config)
    size = check_integer("size", size, 0, most_rounds(config))
    if not isinstance(rng, Generator):
        raise InputError(f"rng must be a generator such as np.random.default_rng(0), not {rng!r}.")
    draw = draw_objects if config.frequencies is None else draw_by_frequency
    objects, levels = draw(config, size, rng), np.array(levels_of(config))
    relevance = draw_relevance(config, levels[below(len(levels), (size,), rng)], rng)
    return draw_rounds(config, objects, relevance, rng)


def most_rounds(config: GameConfig) -> int:
    """The most rounds that fit into `MAX_BYTES`."""
    return MAX_BYTES // spec_of(config).round_bytes


def check_data_size(config: GameConfig, size: int) -> None:
    """Refuse a data set of `size` rounds if it would not fit."""
    if size > most_rounds(config):
        sizes = [name for name in ("distractors", "game_size") if name in game_of(config).settings]
        raise InputError(
            f"A data set of {config.world} would pass the limit of {MAX_BYTES / 1e9:.0f} GB "
            f"({most_rounds(config):,} such rounds): lower "
            f"{' or '.join(['samples_per_level', *sizes])}, choose fewer levels, "
            "or let hrg_env.env() or hrg_env.deal() draw fresh rounds without listing the world."
            + advice_for_many_attributes(config)
        )


def draw_relevance(config: GameConfig, levels: Ints, rng: Generator) -> Bools:
    """[B, n] a uniform set of relevant attributes for each of `levels` [B]."""
    return subsets(config.attributes, levels, rng).T.copy()


def draw_rounds(
    config: GameConfig,
    objects: Ints,
    relevance: Bools,
    rng: Generator,
    allowed: Allowed | None = None,
) -> Rounds:
    """Rounds about the concepts that `objects` [N, n] and `relevance` [N, n] define.

    With `allowed`, the game is asked to avoid all other objects, which it may fail to do.
    """
    game, concepts = game_of(config), {"objects": objects, "relevance": relevance}
    if allowed is not None and goes_with_draw(game, "draw_among"):
        drawn = game.draw_among(config, objects.copy(), relevance.copy(), rng, allowed)
    else:
        drawn = game.draw(config, objects.copy(), relevance.copy(), rng)
    rounds = as_rounds(config, concepts, drawn, rng)
    if config.frequencies is not None and not np.array_equal(rounds.objects, objects):
        raise InputError(
            f"{game.name}.draw replaces the objects, which would undo their frequencies: keep the "
            "objects that it is given, or leave out frequencies."
        )
    return rounds


def draw_again(config: GameConfig, rounds: Rounds, rng: Generator) -> Rounds:
    """New rounds about the concepts of `rounds`, which belong to the same split as those."""
    game, concepts = game_of(config), {"objects": rounds.objects, "relevance": rounds.relevance}
    can_redraw = goes_with_draw(game, "redraw_rounds")
    if can_redraw and (drawn := game.redraw_rounds(config, rounds, rng)) is not None:
        return as_rounds(config, concepts, drawn, rng)
    again = draw_rounds(config, rounds.objects, rounds.relevance, rng)
    if not all(np.array_equal(again.columns[name], concepts[name]) for name in concepts):
        raise InputError(
            f"{game.name}.draw replaces the objects or their relevance, so rounds that it draws "
            "again would leave their split: give the game the method redraw_rounds."
        )
    return again


def as_rounds(config: GameConfig, concepts: Columns, drawn: object, rng: Generator) -> Rounds:
    """Rounds of the columns that a game has `drawn`, beside the `concepts` or in their place."""
    game = game_of(config)
    if not isinstance(drawn, Mapping):
        raise InputError(f"{game.name}.draw must return a dict of columns, not {drawn!r}.")
    arrays = {**concepts, **drawn}
    if not {"objects", "relevance"} <= set(arrays):
        raise InputError(f"Rounds of the {game.name} game need objects and relevance.")
    if not has_trusted_draws(game):
        rounds = checked_rounds(config, arrays, rng)
        if config.min_distance:
            shown = rounds.columns[spec_of(config).receiver["candidates"]]
            fault = "has candidates nearer than min_distance: draw them with fair_candidates"
            refuse_rounds(are_too_close(config, shown[..., 0]), fault)
        return rounds
    specs = spec_of(config).columns
    columns = {
        name: np.asarray(arrays[name], specs[name].dtype) for name in specs if name in arrays
    }
    return Rounds._unchecked(config, {**columns, **draw_items(config, columns, rng)})


def goes_with_draw(game: Game, method: str) -> bool:
    """Whether the game has this `method`, written for its `draw` and not for an earlier one."""
    written_for = getattr(_class_with(game, method), "draw", Game.draw)
    return overrides(game, method) and written_for in (Game.draw, type(game).draw)


def has_trusted_draws(game: Game) -> bool:
    """Whether `trusted_draws` is set, and no subclass has changed the drawing since."""
    if not game.trusted_draws:
        return False
    trusted = _class_with(game, "trusted_draws")
    return trusted is Game or all(
        getattr(trusted, method, None) is getattr(type(game), method) for method in _DRAWING
    )


def _class_with(game: Game, attribute: str) -> type:
    """The class from which the game has this attribute."""
    return next(base for base in type(game).__mro__ if attribute in vars(base))
