"""The concept game's data sets, which go through concepts where other games go through objects."""

import math
from itertools import combinations
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from hrg_env.core.config import GameConfig, advice_for_many_attributes
from hrg_env.core.dealing.fresh import check_data_size
from hrg_env.core.rounds import IRRELEVANT, Bools, Columns, Ints
from hrg_env.core.row_keys import concept_keys
from hrg_env.core.world.objects import all_objects, count_listed
from hrg_env.core.world.pools import pick_among
from hrg_env.errors import InputError
from hrg_env.games.concept.sampling import draw_columns, draw_models, possible_contexts, with_twins

_MAX_COMPARISONS = 20_000_000  # of objects with sets of attributes, to list the concepts
_TRIES = 100  # for a rival from the same split; about one in five is, even in the test


def list_rounds(
    config: GameConfig, holdout: str | None, levels: tuple[int, ...], rng: Generator
) -> tuple[Columns, Bools]:
    """`samples_per_level` rounds for each concept and context, and which [N] are the test."""
    rivals = config.distractor_sampling == "rival"
    if rivals and holdout is None:
        raise InputError("A rival must come from its concept's split, so it needs a named holdout.")
    objects, relevance = _all_concepts(config, levels)
    check_data_size(config, config.samples_per_level * len(objects))  # before the slow part
    held_out = _held_out(config, holdout, relevance.sum(axis=1), rng)

    possible = possible_contexts(config, objects, relevance, "mixed")
    seen = ~held_out  # the test keeps every context
    possible[seen] = possible_contexts(config, objects[seen], relevance[seen], config.granularity)
    repeats = math.ceil(config.samples_per_level / 2) if rivals else config.samples_per_level
    if config.sampled_context:
        concepts = np.arange(len(objects)).repeat(repeats)
        contexts = pick_among(possible[concepts], 1, rng)[:, 0]
    else:
        check_data_size(config, config.samples_per_level * int(possible.sum()))
        concepts, contexts = (each.repeat(repeats) for each in np.nonzero(possible))
    order = rng.permutation(len(concepts))
    concepts, contexts = concepts[order], contexts[order]

    test_concepts = _keys(config, objects[held_out], relevance[held_out])
    objects, relevance, test = objects[concepts], relevance[concepts], held_out[concepts]
    models = draw_models(config, objects, relevance, contexts, rng)
    if not rivals:
        return draw_columns(config, objects, relevance, models, rng), test

    def strangers(rows: Ints) -> Ints:
        """The rows, among `rows`, whose rival is from the other split."""
        rival_is_held_out = np.isin(_keys(config, models[rows], relevance[rows]), test_concepts)
        return rows.compress(rival_is_held_out != test[rows])

    lacking = strangers(np.arange(len(models)))
    for _ in range(_TRIES):
        models[lacking] = draw_models(
            config, objects[lacking], relevance[lacking], contexts[lacking], rng
        )
        lacking = strangers(lacking)
    kept = np.delete(np.arange(len(models)), lacking)
    columns = draw_columns(config, objects[kept], relevance[kept], models[kept], rng)
    return with_twins(columns), test[kept].repeat(2)


def _all_concepts(config: GameConfig, levels: tuple[int, ...]) -> tuple[Ints, Bools]:
    """An instance [K, n] and the relevance [K, n] of every concept that has an instance."""
    sets = sum(math.comb(config.attributes, level) for level in levels)
    if sets * count_listed(config) > _MAX_COMPARISONS:
        raise InputError(
            f"{config.world} has too many concepts to list in a data set: choose fewer levels, or "
            "let hrg_env.env() or hrg_env.deal() draw fresh rounds."
            + advice_for_many_attributes(config)
        )
    world, instances, relevance = all_objects(config), [], []
    for level in levels:
        for fixed in combinations(range(config.attributes), level):
            relevant = np.isin(np.arange(config.attributes), fixed)
            _, first = np.unique(_keys(config, world, relevant), return_index=True)
            instances.append(world[first])
            relevance.append(np.tile(relevant, (len(first), 1)))
    return np.concatenate(instances), np.concatenate(relevance)


def _held_out(config: GameConfig, holdout: str | None, levels: Ints, rng: Generator) -> Bools:
    """[K] True for the test's concepts, whose `levels` [K] are given."""
    held_out: Bools = np.zeros(len(levels), bool)
    if holdout == "concepts":
        held_out[rng.permutation(len(levels))[len(levels) * 4 // 5 :]] = True
    elif holdout in ("specific", "generic"):
        held_out = levels == (config.attributes if holdout == "specific" else 1)
    return held_out


def _keys(config: GameConfig, objects: Ints, relevance: Bools) -> NDArray[Any]:
    """[N] a key for each concept."""
    return concept_keys(np.where(relevance, objects, IRRELEVANT), config.value_counts)
