"""Candidates among which a frequent object is no likelier to be the target than a rare one.

The concepts with a round's relevant attributes lie on a circle in random order, each on an arc as
long as its frequency. The target is a random point of its arc, and the C candidates are at equal
steps from there around the circle. Each of the C points is then as likely as any other to have been
the first. Only a concept that fills over 1 / C of the circle tells anything, and no drawing could
hide that: it is the target in more than 1 / C of all rounds.
"""

import numpy as np
from numpy.random import Generator

from hrg_env.core.config import GameConfig
from hrg_env.core.random_draws import below
from hrg_env.core.rounds import Bools, Ints
from hrg_env.core.row_keys import row_keys
from hrg_env.core.world.frequencies import NEVER, Shares, prior_of
from hrg_env.core.world.object_sets import Allowed
from hrg_env.core.world.spacing import draw_apart
from hrg_env.core.world_settings import check_listable
from hrg_env.errors import InputError, check_integer

_MOST_PLACES = 1 << 20  # on all circles of one call; beyond, rounds share their circle's order


def fair_candidates(
    config: GameConfig,
    objects: Ints,
    relevance: Bools,
    count: int,
    rng: Generator,
    allowed: Allowed | None = None,
) -> Ints:
    """[N, count, n] an instance of each concept, and then distractors, for a game's `draw`.

    The distractors follow the config's `frequencies`, so that those do not give the target away,
    and they keep its `min_distance`. They are of different concepts, if there are enough. Shuffle
    the candidates before the receiver sees them.

    Args:
        objects, relevance: [N, n] the concepts, as `draw` gets them.
        allowed: as `draw_among` gets it.
    """
    count = check_integer("count", count, 2)
    check_listable(config, "fair_candidates")
    drawn = np.empty((len(objects), count, config.attributes), config.dtype)
    if config.min_distance:
        drawn[..., 0] = draw_apart(config, objects[:, 0], count, rng, allowed)
    else:
        world, shares = prior_of(config)
        usable = allowed(world) if allowed else np.ones(len(world), bool)
        masks = row_keys(relevance.astype(np.int8), [2] * config.attributes)
        order = np.argsort(masks, kind="stable")
        for rows in np.split(order, np.unique(masks[order], return_index=True)[1])[1:]:
            relevant = relevance[rows[0]]
            counts = np.compress(relevant, config.value_counts).tolist()
            keys, asked = (row_keys(each[:, relevant], counts) for each in (world, objects[rows]))
            budget = _MOST_PLACES * len(rows) // len(objects)
            drawn[rows] = world[_among(keys, asked, shares, usable, count, budget, rng)]
    drawn[:, 1:] = np.take_along_axis(
        drawn[:, 1:], rng.random((len(drawn), count - 1, 1)).argsort(axis=1), axis=1
    )
    return drawn


def _among(
    keys: Ints, asked: Ints, shares: Shares, usable: Bools, count: int, budget: int, rng: Generator
) -> Ints:
    """[B, count] numbers of objects, for the concepts `asked` [B] among the objects' `keys` [M]."""
    if not (usable.all() or (np.isin(asked, keys[usable]).all() and _vary(keys[usable]))):
        usable = np.ones(len(keys), bool)  # the caller leaves out the rounds that this spoils
    members = np.flatnonzero(usable)[np.argsort(keys[usable], kind="stable")]
    concepts, starts, sizes = np.unique(keys[members], return_index=True, return_counts=True)
    targets = np.searchsorted(concepts, asked).clip(max=len(concepts) - 1)
    if (concepts[targets] != asked).any():
        raise InputError("A round is about a concept that no object of the table has.")
    arcs = np.add.reduceat(shares[members] + NEVER, starts)
    if len(arcs) < count:
        chosen = _all_and_copies(targets, len(arcs), count, rng)
    else:
        chosen = _around_circles(targets, arcs / arcs.sum(), count, budget, rng)
    instances: Ints = members[starts[chosen] + below(sizes[chosen], chosen.shape, rng)]
    return instances


def _vary(keys: Ints) -> bool:
    return bool((keys != keys[0]).any())


def _all_and_copies(targets: Ints, concepts: int, count: int, rng: Generator) -> Ints:
    """[B, count] the `targets` [B], every other concept, and then copies of one of those."""
    steps = np.tile(np.arange(count), (len(targets), 1))
    steps[:, concepts:] = 1 + below(concepts - 1, (len(targets), 1), rng)
    return (targets[:, None] + steps) % concepts


def _around_circles(targets: Ints, arcs: Shares, count: int, budget: int, rng: Generator) -> Ints:
    """[B, count] different concepts, from the `targets` [B] on. `arcs` [K] add up to 1."""
    size, everyone, steps = len(arcs), np.arange(len(targets)), np.arange(count)
    circles = max(1, min(len(targets), budget // size))
    orders = rng.permuted(np.tile(np.arange(size), (circles, 1)), axis=1)
    circle = rng.permutation(len(targets)) % circles
    ends = arcs[orders].cumsum(axis=1)
    own = orders.argsort(axis=1)[circle, targets]  # the target's place on its circle
    point = (ends[circle, own] - rng.random(len(targets)) * arcs[targets]) * count
    turn = point.astype(np.int64).clip(0, count - 1)  # which of the C points that is
    # Circle c spans from c to c + 1, so that one search serves all.
    points = circle[:, None] + ((point - turn)[:, None] + steps) / count
    places = np.searchsorted((np.arange(circles)[:, None] + ends).ravel(), points)
    places -= size * circle[:, None]
    places[everyone, turn] = own  # whatever the rounding
    # A concept that is met twice gives way to a neighbour, whichever point is the target.
    places = np.maximum.accumulate(np.sort(places.clip(0, size - 1)) - steps, axis=1)
    places = places.clip(max=size - count) + steps
    chosen: Ints = orders[circle[:, None], places]
    chosen[everyone, (places == own[:, None]).argmax(axis=1)] = chosen[:, 0].copy()
    chosen[:, 0] = targets
    return chosen
