import itertools
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from hrg_env import Dataset, GameConfig, InputError, make_dataset

D34, UNEQUAL = GameConfig(), GameConfig(values=(2, 5, 3), samples_per_level=7)
HOLDOUTS = ["objects", "abstractions", "concepts", "none"]


def rows(*arrays):
    return [tuple(row) for array in arrays for row in array.tolist()]


def test_the_papers_sizes():
    data = make_dataset(D34)
    assert (len(data.train), len(data.validation), len(data.test)) == (1147, 383, 390)


@pytest.mark.parametrize("holdout", HOLDOUTS)
def test_the_splits_hold_every_object_at_every_level_equally_often(holdout):
    data = make_dataset(UNEQUAL, holdout)
    found = Counter(
        row for r in data.splits.values() for row in rows(np.column_stack([r.objects, r.levels]))
    )
    assert found == dict.fromkeys(itertools.product(range(2), range(5), range(3), (1, 2, 3)), 7)
    assert len(data.train) == (len(data.train) + len(data.validation)) * 3 // 4


def test_relevant_sets_are_uniform_within_a_level():
    rounds = make_dataset(GameConfig(attributes=4, values=3, samples_per_level=100), None).train
    for level, sets in [(1, 4), (2, 6), (3, 4), (4, 1)]:
        counts = np.array(list(Counter(rows(rounds.relevance[rounds.levels == level])).values()))
        assert counts / counts.sum() == pytest.approx([1 / sets] * sets, abs=0.02)


@pytest.mark.parametrize("config", [D34, UNEQUAL])
@pytest.mark.parametrize("seed", range(3))
def test_holdouts_do_not_leak(config, seed):
    data = make_dataset(config, "objects", seed)
    seen = set(rows(data.train.objects, data.validation.objects))
    assert len(seen) == int(0.8 * np.prod(config.value_counts))
    assert seen.isdisjoint(rows(data.test.objects))

    for name, rounds in make_dataset(config, "abstractions", seed).splits.items():
        for object_, relevance in zip(rows(rounds.objects), rows(rounds.relevance), strict=True):
            assert ((0, False) in zip(object_, relevance, strict=True)) == (name == "test")

    data = make_dataset(config, "concepts", seed)
    seen = set(rows(data.train.concepts, data.validation.concepts))
    held = set(rows(data.test.concepts))
    assert seen.isdisjoint(held)
    for free in range(3):
        kept, out = (sum(c.count(-1) == free for c in concepts) for concepts in (seen, held))
        assert out == -((kept + out) // -5)


@pytest.mark.parametrize("holdout", HOLDOUTS)
def test_a_seed_gives_the_same_split_and_concepts_under_every_sampling(holdout):
    first = make_dataset(D34, holdout, 5)
    for changes in [{"distractor_sampling": s} for s in ("balanced", "symmetric")] + [
        {"distractors": 3}
    ]:
        other = make_dataset(replace(D34, **changes), holdout, 5)
        for name, rounds in first.splits.items():
            assert np.array_equal(rounds.objects, other.splits[name].objects)
            assert np.array_equal(rounds.relevance, other.splits[name].relevance)
    assert np.array_equal(first.train.candidates, make_dataset(D34, holdout, 5).train.candidates)
    assert rows(first.train.objects) != rows(make_dataset(D34, holdout, 6).train.objects)


def test_no_holdout_a_function_and_chosen_levels():
    assert len(make_dataset(D34, None).test) == 0
    data = make_dataset(D34, lambda rounds: rounds.objects[:, 0] == 3, levels=[3, 1])
    assert len(data.test) == 16 * 2 * 10
    for name, rounds in data.splits.items():
        assert set(rounds.levels) == {1, 3}
        assert set(rounds.objects[:, 0]) == ({3} if name == "test" else {0, 1, 2})


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"holdout": "object"}, "holdout must be one of"),
        ({"holdout": np.ones(1920, bool)}, "holdout must be one of"),
        ({"holdout": lambda rounds: rounds.levels > 0}, "leaves no train rounds"),
        ({"holdout": lambda rounds: rounds.levels > 3}, "leaves no test rounds"),
        ({"holdout": lambda rounds: rounds.levels}, "one bool per round"),
        ({"holdout": lambda rounds: rounds.relevance}, r"shape \(1920, 3\)"),
        ({"holdout": "abstractions", "levels": [3]}, "'abstractions' leaves no test rounds"),
        ({"levels": []}, "at least one level"),
        ({"levels": 2}, "list of levels"),
        ({"levels": [4]}, "at most 3"),
        ({"seed": -1}, "seed must be at least 0"),
        ({"config": "D(3,4)"}, "config must be a GameConfig"),
        ({"config": GameConfig(attributes=10, values=10)}, "limit of 2 GB.*fresh rounds"),
        ({"config": GameConfig(attributes=1000, values=10_000)}, "limit of 2 GB"),
    ],
)
def test_bad_arguments_are_named(arguments, cause):
    with pytest.raises(InputError, match=cause):
        make_dataset(**{"config": D34} | arguments)


def test_a_data_set_of_ones_own_is_checked():
    data = make_dataset(D34)
    with pytest.raises(InputError, match="validation split has no rounds"):
        Dataset(data.train, data.validation[:0], data.test)
    with pytest.raises(InputError, match=r"test split is for D\(3,2x5x3\)"):
        Dataset(data.train, data.validation, make_dataset(UNEQUAL).test)
    with pytest.raises(InputError, match="test split is for 3 distractors"):
        Dataset(data.train, data.validation, make_dataset(GameConfig(distractors=3)).test)
    with pytest.raises(InputError, match="test split must be Rounds"):
        Dataset(data.train, data.validation, None)
