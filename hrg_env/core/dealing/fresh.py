"""Drawing rounds of any game: first the concepts, and then what the game adds to them."""

from collections.abc import Mapping

import numpy as np
from numpy.random import Generator

from hrg_env.core.config import GameConfig, advice_for_many_attributes, check_config, levels_of
from hrg_env.core.protocol import game_of, is_built_in
from hrg_env.core.random_draws import below, subsets
from hrg_env.core.rounds import Bools, Ints, Rounds
from hrg_env.core.spec import spec_of
from hrg_env.core.world.item_columns import as_rounds
from hrg_env.core.world.object_sets import Allowed
from hrg_env.core.world.objects import draw_objects
from hrg_env.errors import InputError, check_integer

MAX_BYTES = 2 * 10**9


def deal(config: GameConfig, size: int, rng: Generator) -> Rounds:
    """Draw `size` fresh rounds, with uniform objects and levels."""
    check_config(config)
    size = check_integer("size", size, 0, most_rounds(config))
    if not isinstance(rng, Generator):
        raise InputError(f"rng must be a generator such as np.random.default_rng(0), not {rng!r}.")
    objects, levels = draw_objects(config, size, rng), np.array(levels_of(config))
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
    if allowed is None:
        drawn = game.draw(config, objects.copy(), relevance.copy(), rng)
    else:
        drawn = game.draw_among(config, objects.copy(), relevance.copy(), rng, allowed)
    if is_built_in(game):  # tests hold these to their rules, so no time goes into checks
        return as_rounds(config, {**concepts, **drawn}, rng)
    if not isinstance(drawn, Mapping):
        raise InputError(f"{game.name}.draw must return a dict of columns, not {drawn!r}.")
    return game._checked_rounds(config, {**drawn, **concepts}, rng)


def draw_again(config: GameConfig, rounds: Rounds, rng: Generator) -> Rounds:
    """New rounds about the concepts of `rounds`, which belong to the same split as those."""
    columns = game_of(config)._draw_again(config, rounds, rng)
    if columns is None:
        return draw_rounds(config, rounds.objects, rounds.relevance, rng)
    return as_rounds(config, columns, rng)
