"""Drawing the objects of a round.

A round's *context* is the number of the concept's values that each distractor has too: from 0
(coarse) to the level minus 1 (fine). A *model* is one such distractor. With `shared` sampling all
distractors agree with the concept where the model does, and with `rival` they have all its values.
"""

import numpy as np
from numpy.random import Generator

from hrg_env.core.config import GameConfig, Granularity, table_of
from hrg_env.core.round_text import object_text
from hrg_env.core.rounds import Bools, Columns, Ints
from hrg_env.core.world.object_sets import Allowed
from hrg_env.core.world.pools import Pools, draw_from, pool_sizes
from hrg_env.errors import InputError


def possible_contexts(
    config: GameConfig,
    objects: Ints,
    relevance: Bools,
    granularity: Granularity,
    allowed: Allowed | None = None,
) -> Bools:
    """[N, n] the contexts of this granularity for which each concept has a distractor.

    Where a concept has distractors that are `allowed`, only those count.
    """
    levels, contexts = relevance.sum(axis=1), np.arange(config.attributes)
    possible: Bools = contexts < levels[:, None]
    if granularity != "mixed":
        possible &= contexts == (levels[:, None] - 1 if granularity == "fine" else 0)
    if table_of(config) or allowed:
        rows, asked = np.nonzero(possible)
        pools = _in_context(objects[rows], relevance[rows], asked)
        possible[rows, asked] = pool_sizes(config, pools, allowed) > 0
    lacking = np.flatnonzero(~possible.any(axis=1))
    if len(lacking) and allowed:
        possible[lacking] = possible_contexts(
            config, objects[lacking], relevance[lacking], granularity
        )
    elif len(lacking):
        values = np.where(relevance, objects, -1)[lacking[0]]
        raise InputError(
            f"The table is too small for a {granularity} context: no object is such a distractor "
            f"for the concept {' '.join(object_text(config, values).split())}."
        )
    return possible


def draw_models(
    config: GameConfig,
    objects: Ints,
    relevance: Bools,
    contexts: Ints,
    rng: Generator,
    allowed: Allowed | None = None,
) -> Ints:
    """[N, n] one uniform distractor for each round."""
    return draw_from(config, _in_context(objects, relevance, contexts), 1, rng, allowed)[:, 0]


def draw_columns(
    config: GameConfig,
    objects: Ints,
    relevance: Bools,
    models: Ints,
    rng: Generator,
    allowed: Allowed | None = None,
) -> Columns:
    """All columns of rounds with these concepts and `models` [N, n]. Each agent draws anew."""
    agree = relevance & (models == objects)
    contexts, size = agree.sum(axis=1), config.game_size
    instances, distractors = (
        Pools.instances(objects, relevance),
        _in_context(objects, relevance, contexts),
    )
    if config.distractor_sampling == "shared":
        distractors = Pools(objects, agree, relevance & ~agree, distractors.misses)
    elif config.distractor_sampling == "rival" or config.frequencies is not None:
        distractors = Pools.instances(models, relevance)

    half = rng.integers(2, size=len(objects))
    senders = [
        draw_from(config, pools, size, rng, allowed, half) for pools in (instances, distractors)
    ]
    receivers = [
        draw_from(config, pools, size, rng, allowed, 1 - half) for pools in (instances, distractors)
    ]
    if config.frequencies is not None:  # the object that was drawn by frequency comes first
        examples, everyone = senders[0], np.arange(len(objects))
        place = (examples == objects[:, None]).all(axis=2).argmax(axis=1)
        examples[everyone, place] = examples[:, 0].copy()
        examples[:, 0] = objects
    order = rng.permuted(np.tile(np.arange(2 * size, dtype=np.int16), (len(objects), 1)), axis=1)
    return {
        "objects": senders[0][:, 0],
        "relevance": relevance,
        "examples": senders[0],
        "counterexamples": senders[1],
        "candidates": np.take_along_axis(np.hstack(receivers), order[..., None], axis=1),
        "labels": order < size,
        "contexts": contexts,
    }


def with_twins(columns: Columns) -> Columns:
    """After each rival round, the same one with the concept and its rival changing places.

    The two have the same candidates and opposite labels, so a deaf receiver averages one half.
    """
    twins = {
        **columns,
        "objects": columns["counterexamples"][:, 0],
        "examples": columns["counterexamples"],
        "counterexamples": columns["examples"],
        "labels": ~columns["labels"],
    }
    return {
        name: np.stack([column, twins[name]], axis=1).reshape(-1, *column.shape[1:])
        for name, column in columns.items()
    }


def _in_context(objects: Ints, relevance: Bools, contexts: Ints) -> Pools:
    return Pools(objects, np.zeros_like(relevance), relevance, relevance.sum(axis=1) - contexts)
