"""The holdout `unseen`: rounds in which no test object occurs, in any column."""

import numpy as np
from numpy.random import Generator

from hrg_env.core.dealing.fresh import draw_rounds, goes_with_draw
from hrg_env.core.protocol import game_of
from hrg_env.core.rounds import Bools, Ints, Rounds
from hrg_env.core.row_keys import row_keys
from hrg_env.core.spec import spec_of
from hrg_env.core.world.object_sets import Allowed
from hrg_env.errors import InputError

Concepts = tuple[Ints, Bools]
"""Objects [N, n] and their relevance [N, n]."""

_TRIES = 300  # for each round
_PROBE = 200  # rounds, which show quickly whether the game can do without the test objects
_MOST_LOST = 0.1  # of the rounds
_BLOCK = 50_000  # rounds


def without_test_objects(
    rounds: Rounds, test_objects: Ints, rng: Generator, asked: Concepts | None = None
) -> Rounds:
    """New rounds about the concepts of `rounds`, which show none of the `test_objects` [T, n].

    A concept for which no such round is found is left out. If that is common, the game is refused.

    Args:
        asked: the concepts that `draw` was given for these rounds. It gets those again, so that
            what it does to them is not done twice. A game's `draw_among` gets the rounds' own.
    """
    config = rounds.config
    if len(rounds) == 0:
        return rounds
    allowed = all_but(test_objects, config.value_counts)
    if asked is None or goes_with_draw(game_of(config), "draw_among"):
        asked = rounds.objects, rounds.relevance
    _, lost = _drawn_among(rounds[:_PROBE], asked, allowed, rng)
    if lost.mean() > _MOST_LOST:
        raise InputError(
            f"The holdout 'unseen' needs rounds without a test object, and in {config.world} the "
            f"{game_of(config).name} game drew none in {_TRIES} tries for {lost.mean():.0%} of its "
            f"concepts: take a larger world, or choose another holdout."
        )
    drawn, lost = _drawn_among(rounds, asked, allowed, rng)
    return drawn[~lost]


def all_but(test_objects: Ints, counts: tuple[int, ...]) -> Allowed:
    """A test that allows every object but the `test_objects` [T, n]."""
    test_keys = np.unique(row_keys(test_objects, counts))

    def allowed(objects: Ints) -> Bools:
        keys = row_keys(objects, counts)
        is_other: Bools = test_keys.take(np.searchsorted(test_keys, keys), mode="clip") != keys
        return is_other

    return allowed


def _drawn_among(
    rounds: Rounds, asked: Concepts, allowed: Allowed, rng: Generator
) -> tuple[Rounds, Bools]:
    """The rounds drawn again, and which of them [N] still show an object that is not allowed."""
    objects, relevance = asked
    drawn, lost = rounds[np.arange(len(rounds))], np.ones(len(rounds), bool)
    for _ in range(_TRIES):
        left = np.flatnonzero(lost)
        for start in range(0, len(left), _BLOCK):
            rows = left[start : start + _BLOCK]
            new = draw_rounds(rounds.config, objects[rows], relevance[rows], rng, allowed)
            for name, column in new.columns.items():
                getattr(drawn, name)[rows] = column
            lost[rows] = ~shows_only(new, allowed)
    return drawn, lost


def shows_only(rounds: Rounds, allowed: Allowed) -> Bools:
    """[N] True where all the objects of a round are allowed."""
    is_clear = np.ones(len(rounds), bool)
    for name, form in spec_of(rounds.config).columns.items():
        if form.kind == "objects":
            is_clear &= allowed(getattr(rounds, name)).reshape(len(rounds), -1).all(axis=1)
    return is_clear
