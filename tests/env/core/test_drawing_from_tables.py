"""Drawing among a table's objects, against plain comparisons of every object."""

from collections import Counter

import numpy as np
import pytest
from scipy.stats import chisquare

from hrg_env import GameConfig, Rounds, deal, evaluate, make_dataset
from hrg_env.core.dealing.fresh import draw_rounds
from hrg_env.core.row_keys import row_keys
from hrg_env.core.world.pools import Pools, draw_from, pool_sizes
from hrg_env.policies import scripted_pair


def table(rows, attributes, values, **settings):
    cells = np.random.default_rng(0).integers(values, size=(rows, attributes))
    columns = {f"a{i}": column for i, column in enumerate(np.unique(cells, axis=0).T)}
    return GameConfig(objects=columns, **settings)


def in_pool(objects, pool):
    differs = objects != pool.values
    return ~(differs & pool.equal).any(-1) & ((differs & pool.among).sum(-1) == pool.misses)


def is_uniform(rows, expected):
    counts = Counter(map(tuple, rows.tolist()))
    assert set(counts) == set(map(tuple, expected.tolist()))
    return chisquare(list(counts.values())).pvalue > 0.001


@pytest.mark.parametrize("shape", [(200, 5, 4), (70, 300, 2)])
def test_pools_hold_the_objects_that_a_plain_comparison_finds(shape):
    config, rng = table(*shape), np.random.default_rng(0)
    world = config.objects.objects
    values, others = world[rng.integers(len(world), size=(2, 300))]
    equal = (values == others) & (rng.random(values.shape) < 1 / shape[1])
    among = ~equal & (rng.random(values.shape) < rng.random((300, 1)))
    pools = Pools(values, equal, among, ((values != others) & among).sum(axis=1))

    sizes, drawn = pool_sizes(config, pools, None), draw_from(config, pools, 4, rng, None)
    for i in range(300):
        assert sizes[i] == in_pool(world, pools[i]).sum()
        assert in_pool(drawn[i], pools[i]).all()
        assert sizes[i] < 4 or len(np.unique(drawn[i], axis=0)) == 4
    assert sizes.min() < 4 < sizes.max()


def test_each_place_draws_each_member_of_a_pool_equally_often():
    config = table(300, 5, 4)
    world = config.objects.objects
    pools = Pools.instances(world[[0] * 3000], np.tile(np.arange(5) == 4, (3000, 1)))
    drawn = draw_from(config, pools, 3, np.random.default_rng(0), None)
    for place in range(3):
        assert is_uniform(drawn[:, place], world[world[:, 4] == world[0, 4]])


def test_the_target_and_the_farthest_distractors_are_uniform():
    config = table(150, 4, 9)
    world, relevant = config.objects.objects, np.array([False, True, True, True])
    misses = ((world != world[0]) & relevant).sum(axis=1)
    assert 0 < (misses == 1).sum() < 10 < (misses <= 2).sum()
    rng, objects = np.random.default_rng(0), world[[0] * 2000]
    rounds = draw_rounds(config, objects, np.tile(relevant, (2000, 1)), rng)
    drawn_misses = ((rounds.candidates != world[0]) & relevant).sum(axis=2)
    assert is_uniform(rounds.candidates[drawn_misses == 2], world[misses == 2])
    assert ((drawn_misses == 1).sum(axis=1) == (misses == 1).sum()).all()
    assert chisquare((drawn_misses == 1).sum(axis=0)).pvalue > 0.001  # no place tells anything

    rounds = draw_rounds(config, objects, np.tile(np.arange(4) == 3, (2000, 1)), rng)
    targets = rounds.candidates[np.arange(2000), rounds.targets]
    assert is_uniform(targets, world[world[:, 3] == world[0, 3]])


def test_the_nearest_misses_are_found_among_hundreds_of_attributes():
    config = table(70, 600, 2, distractors=3)
    rounds = deal(config, 60, np.random.default_rng(0))
    for concept, candidates in zip(rounds.concepts, rounds.candidates, strict=True):
        misses, all_misses = (
            sorted(((things != concept) & (concept >= 0)).sum(axis=1))
            for things in (candidates, config.objects.objects)
        )
        assert misses == [0, *[count for count in all_misses if count][:3]]


@pytest.mark.parametrize("holdout", ["concepts", "unseen"])
@pytest.mark.parametrize("game", ["hierarchical", "reconstruction", "concept"])
def test_a_wide_table_with_features_gives_rounds_that_keep_the_rules(game, holdout):
    features = np.arange(30.0)[:, None]
    config = table(30, 140, 2, game=game, features=features, levels=[140], samples_per_level=1)
    for rounds in make_dataset(config, holdout).splits.values():
        assert len(Rounds(config, **rounds.columns)) == len(rounds) > 0
        assert evaluate(*scripted_pair(config), rounds).accuracy == 1


@pytest.mark.parametrize("counts", [(3, 5), (2,) * 61, (2,) * 70, (300,) * 9])
def test_keys_sort_as_their_rows_do(counts):
    rows = np.random.default_rng(0).integers(counts, size=(200, len(counts)))
    rows[::2, 2:] = 0
    by_key = np.unique(row_keys(rows, counts), return_inverse=True)[1]
    assert np.array_equal(by_key, np.unique(rows, axis=0, return_inverse=True)[1].ravel())
