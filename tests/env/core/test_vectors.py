"""Meanings that are vectors: a game's `Box` column, and features that are kept apart."""

import numpy as np
import pytest
from gymnasium.spaces import Box
from own_games import Shades
from pettingzoo.test import api_test
from scipy.spatial.distance import cdist

import hrg_env
from hrg_env import GameConfig, InputError, Rounds, deal, evaluate, make_dataset
from hrg_env.games.hierarchical.rules import Hierarchical

POINTS = np.random.default_rng(0).random((60, 2)) * 10
APART = {"features": POINTS, "distance": "euclidean", "min_distance": 4}


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_box_column_is_seen_as_it_is():
    config = GameConfig(game=Shades(), attributes=1, max_length=1)
    hrg_env.check_game(config)
    api_test(hrg_env.env(config), 20)
    rounds = deal(config, 200, np.random.default_rng(0))

    def sender(seen, rng):
        assert np.array_equal(seen[:, :2], rounds.shade)
        return 1 + (seen[:, :2] > 0.5) @ [2, 1]

    played = evaluate(sender, lambda seen, rng: seen.argmax(axis=1) - 1, rounds)
    assert played.accuracy == 1
    assert played.shuffled_accuracy < 0.35


@pytest.mark.parametrize(
    ("shade", "cause"),
    [([0.5, np.nan], "NaN"), ([0.5, 1.5], "outside the bounds"), (["a", "b"], "numbers")],
)
def test_values_that_do_not_fit_the_box_are_refused(shade, cause):
    with pytest.raises(InputError, match=cause):
        Rounds(GameConfig(game=Shades(), attributes=1), [[0]], [[True]], shade=[shade])


def test_an_answer_stays_discrete():
    class Pointing(Shades):
        def answer_space(self, config):
            return Box(0, 1, (2,))

    with pytest.raises(InputError, match="discrete"):
        GameConfig(game=Pointing())


@pytest.mark.parametrize("holdout", ["none", "unseen"])
@pytest.mark.parametrize("frequencies", [None, "zipf"])
def test_candidates_keep_the_least_distance(holdout, frequencies):
    data = make_dataset(GameConfig(**APART, distractors=2, frequencies=frequencies), holdout)
    shown = np.concatenate([part.candidates[..., 0] for part in data.splits.values()])
    apart = cdist(POINTS, POINTS)[shown, np.roll(shown, 1, axis=1)]
    assert 4 <= apart.min() < 4.1


def test_the_least_distance_does_not_give_central_items_away():
    config = GameConfig(**APART, distractors=1)
    rounds = deal(config, 30_000, np.random.default_rng(0))
    wins = np.bincount(rounds.objects[:, 0]) / np.bincount(rounds.candidates.ravel())
    assert wins == pytest.approx(0.5, abs=0.06)


class Careless(Hierarchical):
    def draw(self, config, objects, relevance, rng):
        candidates = np.stack([objects, (objects + 1) % 60], axis=1)
        return {"candidates": candidates, "targets": np.zeros(len(objects), int)}


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"distance": "euclidean"}, "These meanings are attributes"),
        ({"similarity_width": 2}, "These meanings are attributes"),
        ({"min_distance": 1}, "needs features"),
        ({**APART, "distance": "far"}, "distance"),
        ({**APART, "min_distance": -1}, "min_distance"),
        ({**APART, "min_distance": 50}, "no item is more than"),
        ({**APART, "distractors": 30}, "No 31 items"),
        ({**APART, "distractors": 1, "game": Careless()}, "fair_candidates"),
    ],
)
def test_distances_that_cannot_hold_are_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        deal(GameConfig(**settings), 50, np.random.default_rng(0))
