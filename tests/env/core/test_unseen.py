"""The holdout `unseen`: no test object occurs in training or validation."""

from dataclasses import dataclass

import numpy as np
import pytest
from gymnasium.spaces import Discrete
from own_games import Odd
from scipy.stats import chisquare

from hrg_env import GameConfig, InputError, Rounds, make_dataset
from hrg_env.core.spec import spec_of
from hrg_env.games import Game, Objects

_CELLS = np.unique(np.random.default_rng(0).integers(5, size=(70, 3)), axis=0)
TABLE = dict(zip("abc", _CELLS.T, strict=True))
FULL_TABLE = dict(zip("abc", np.indices((4, 4, 3)).reshape(3, -1), strict=True))
WORLDS = {
    "grid": {},
    "uneven grid": {"values": (2, 7, 4)},
    "whole objects": {"levels": [3]},
    "pixels": {"pixels": True},
    "table": {"objects": TABLE},
    "table with features": {"objects": TABLE, "features": np.eye(len(_CELLS))},
    "full table with features": {"objects": FULL_TABLE, "features": np.eye(48)},
}


@dataclass(frozen=True)
class AmongStrangers(Game):
    """The sender's object is the first of some that are drawn from the whole grid."""

    count: int = 3

    def columns(self, config):
        return {"candidates": Objects(self.count)}

    def draw(self, config, objects, relevance, rng):
        candidates = rng.integers(config.value_counts, size=(len(objects), self.count, 3))
        candidates[:, 0] = objects
        return {"candidates": candidates}

    def receiver_sees(self, config):
        return {"candidates": "candidates"}

    def answer_space(self, config):
        return Discrete(self.count)

    def solution(self, rounds):
        return np.zeros(len(rounds), int)


GAMES = {
    "hierarchical": {},
    "with context": {"context": True},
    "reconstruction": {"game": "reconstruction"},
    "concept": {"game": "concept"},
    "shared": {"game": "concept", "distractor_sampling": "shared"},
    "rival": {"game": "concept", "distractor_sampling": "rival"},
}
CASES = {
    **{f"{g} in {w}": GAMES[g] | WORLDS[w] for g in GAMES for w in WORLDS},
    "balanced": {"distractor_sampling": "balanced"},
    "symmetric": {"distractor_sampling": "symmetric"},
    "large boxes": {"distractor_sampling": "symmetric", "distractors": 50},
    "many distractors": {"distractors": 100},
    "features alone": {"features": np.eye(40)},
    "own game": {"game": AmongStrangers()},
}


def objects_in(rounds):
    forms, n = spec_of(rounds.config).columns, rounds.config.attributes
    columns = [column for name, column in rounds.columns.items() if forms[name].kind == "objects"]
    return {tuple(row) for column in columns for row in column.reshape(-1, n).tolist()}


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("case", CASES)
def test_no_test_object_occurs_anywhere_in_training_or_validation(case, seed):
    config = GameConfig(samples_per_level=2, **CASES[case])
    data = make_dataset(config, "unseen", seed)
    held_out = set(map(tuple, data.test.objects.tolist()))
    others = objects_in(data.train) | objects_in(data.validation)
    assert not held_out & others
    assert 0.15 < len(held_out) / len(held_out | others) < 0.25
    for rounds in data.splits.values():
        Rounds(config, **rounds.columns)  # which refuses rounds that break the game's rules
    if "candidates" in data.test.columns:
        assert objects_in(data.test) & others


def test_it_has_the_concepts_and_the_test_rounds_of_the_holdout_objects():
    usual, unseen = (make_dataset(GameConfig(), holdout, 3) for holdout in ("objects", "unseen"))
    assert np.array_equal(usual.test.candidates, unseen.test.candidates)
    assert np.array_equal(usual.train.concepts, unseen.train.concepts)
    assert np.array_equal(usual.validation.objects, unseen.validation.objects)


def test_a_draw_that_changes_the_objects_changes_them_once():
    class Coarse(Odd):
        def draw(self, config, objects, relevance, rng):
            return {"objects": objects // 2}

    config = GameConfig(game=Coarse(), attributes=2, values=8)
    usual, unseen = (make_dataset(config, holdout) for holdout in ("objects", "unseen"))
    assert np.array_equal(usual.train.objects, unseen.train.objects)


def test_a_test_item_is_not_seen_in_training_under_another_row():
    features = np.tile(np.eye(20), (2, 1))
    data = make_dataset(GameConfig(features=features), "unseen")
    held_out = set((data.test.objects % 20).ravel().tolist())
    assert len(held_out) == 4
    assert not held_out & {item % 20 for (item,) in objects_in(data.train)}


def test_the_distractors_are_uniform_among_the_near_misses_that_are_left():
    data = make_dataset(GameConfig(levels=[3], samples_per_level=100), "unseen")
    rounds = data.train[(data.train.objects == data.train.objects[0]).all(axis=1)]
    drawn, counts = np.unique(rounds.candidates.reshape(-1, 3), axis=0, return_counts=True)
    misses = (drawn != rounds.objects[0]).sum(axis=1)
    held_out = np.unique(data.test.objects, axis=0)
    near_and_held_out = ((held_out != rounds.objects[0]).sum(axis=1) == 1).sum()
    assert (misses == 1).sum() == 9 - near_and_held_out == len(drawn) - 1
    assert chisquare(counts[misses == 1]).pvalue > 0.001


def test_among_symmetric_candidates_no_object_is_a_likelier_target_than_another():
    config = GameConfig(levels=[3], distractor_sampling="symmetric", samples_per_level=400)
    rounds = make_dataset(config, "unseen").train
    numbers = rounds.candidates @ [16, 4, 1]
    is_single = (numbers[:, :, None] == numbers[:, None]).sum(axis=2) == 1
    share = is_single / is_single.sum(axis=1, keepdims=True)
    expected = np.bincount(numbers.ravel(), share.ravel())
    chosen = np.bincount(numbers[np.arange(len(rounds)), rounds.targets])
    assert np.abs(chosen[expected > 0] / expected[expected > 0] - 1).max() < 0.25


@pytest.mark.parametrize("game", ["hierarchical", "concept"])
def test_a_concept_whose_only_distractor_is_held_out_is_left_out(game):
    columns = {**TABLE, "rare": np.arange(len(_CELLS)) == 0}
    config = GameConfig(game=game, objects=columns, samples_per_level=2)
    data = make_dataset(config, "unseen", seed=4)
    assert data.test.objects[:, 3].any()
    is_about_rare = (data.train.levels == 1) & data.train.relevance[:, 3]
    assert not is_about_rare.any()
    assert not any(rare for *_, rare in objects_in(data.train))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"game": AmongStrangers(60)}, "AmongStrangers game drew none in 300 tries"),
        ({"attributes": 1, "values": 2}, "for 100% of its concepts"),
        (
            {"game": "concept", "attributes": 1, "values": 2},
            "for 100% of its concepts",
        ),
        ({"objects": {"a": ["x", "y"], "b": ["u", "v"]}}, "for 100% of its concepts"),
    ],
)
def test_a_game_that_cannot_do_without_the_test_objects_is_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        make_dataset(GameConfig(**settings), "unseen")
