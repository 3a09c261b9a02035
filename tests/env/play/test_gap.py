"""The gap's interval, whose sample is the distinct concepts or objects."""

import numpy as np
import pytest
from gap_coverage import Simulation, cases
from own_games import Odd
from scipy import stats

from hrg_env import GameConfig, Played, Rounds, deal, evaluate, make_dataset
from hrg_env.core.protocol import game_of
from hrg_env.policies import scripted_pair

GAME = GameConfig(game="reconstruction")
CASES = cases()


def played_on(objects, right, shuffled_right):
    """Reconstruction of whole objects [N, n], with the right answer in the rounds [N] marked."""
    rounds = Rounds(GAME, objects, np.ones_like(objects, bool))
    solutions = evaluate(*scripted_pair(GAME), rounds).choices
    answers = (
        np.where(np.c_[ok], solutions, (solutions + 1) % 4) for ok in (right, shuffled_right)
    )
    return Played(rounds, None, *answers)


def distinct_objects(size):
    return np.stack(np.unravel_index(np.arange(size), (4, 4, 4)), axis=1)


@pytest.mark.parametrize("copies", [1, 10, 100])
def test_one_lucky_object_of_twelve_by_hand(copies):
    rows = np.arange(12).repeat(copies)
    played = played_on(distinct_objects(12)[rows], rows == 0, rows < 0)
    gains = np.array([1] + [0] * 11 + [1, -1])
    low, _ = stats.t.interval(0.95, 11, gains.mean(), stats.sem(gains, ddof=0))
    _, high = stats.t.interval(0.95, 11, 1 / 12, stats.sem(gains, ddof=0))
    assert played.gap_interval == pytest.approx((low, high))


@pytest.mark.parametrize("size", [1, 2, 3, 4])
def test_a_few_units_with_equal_gains_give_a_wide_interval(size):
    rows = np.arange(size).repeat(500)
    low, high = played_on(distinct_objects(size)[rows], rows >= 0, rows < 0).gap_interval
    assert low < 0
    assert high == 1


def test_a_unit_with_most_of_the_rounds_is_no_large_sample():
    rows = np.r_[np.zeros(500, int), np.arange(1, 60)]
    played = played_on(distinct_objects(60)[rows], rows == 0, rows < 0)
    assert played.gap_interval[0] < 0 < 0.8 < played.accuracy


def test_copying_played_rounds_leaves_the_interval_as_it_is():
    played = evaluate(*scripted_pair(GameConfig(), unsaid=0), make_dataset(GameConfig()).test)
    rows = np.tile(np.arange(len(played.rounds)), 7)
    copied = Played(played.rounds[rows], None, played.choices[rows], played.shuffled_choices[rows])
    low, high = played.gap_interval
    assert copied.gap_interval == pytest.approx((low, high))
    assert 0 < low < played.accuracy - played.shuffled_accuracy < high


@pytest.mark.parametrize("kind", ["objects", "concepts"])
def test_hand_made_rounds_need_not_say_what_is_held_out(kind):
    """Two units have many rounds, and so many distinct units of the other kind."""
    rounds = deal(GAME, 5_000, np.random.default_rng(0))
    two = {"objects": [[0, 0, 0], [1, 1, 1]], "concepts": [[0, -1, -1], [-1, 1, -1]]}[kind]
    test = rounds[(getattr(rounds, kind)[:, None] == two).all(axis=2).any(axis=1)]
    played = evaluate(*scripted_pair(GAME), test)
    assert played.accuracy > played.shuffled_accuracy + 0.3
    assert played.gap_interval[0] < 0


def test_the_interval_covers_where_each_round_is_fresh_luck():
    rng, objects = np.random.default_rng(0), distinct_objects(40)
    rounds = played_on(objects, np.ones(40, bool), np.zeros(40, bool))

    def covers(accuracy, shuffled):
        right, wrong = rounds.choices, rounds.shuffled_choices
        answers = (np.where(rng.random((40, 1)) < p, right, wrong) for p in (accuracy, shuffled))
        low, high = Played(rounds.rounds, None, *answers).gap_interval
        return low <= accuracy - shuffled <= high

    for pair in [(0.1, 0.1), (0.6, 0.3), (0.99, 0.05)]:
        assert 0.93 < np.mean([covers(*pair) for _ in range(500)]) < 0.999


@pytest.mark.parametrize("name", [name for name in CASES if not name.startswith("reconstruction")])
def test_simulated_languages_on_held_out_units(name):
    simulation = Simulation(*CASES[name], copies=10)
    assert simulation.false_alarms(300)[0] <= 0.04
    assert simulation.coverage(0.5, 300) >= 0.93


@pytest.mark.parametrize("name", ["hierarchical", "reconstruction", "concept"])
def test_a_perfect_pair_has_a_clear_gap_under_any_holdout(name):
    game = GameConfig(game=name, samples_per_level=3)
    for holdout in set(game_of(game).holdouts) - {"none"}:
        played = evaluate(*scripted_pair(game), make_dataset(game, holdout).test)
        assert played.gap_interval[0] > 0.1, holdout


def test_a_games_own_meanings_are_units_too():
    class TwoMeanings(Odd):
        def meanings(self, rounds):
            return rounds.objects[:, :1] % 2

    def low(game):
        rounds = deal(GameConfig(game=game), 500, np.random.default_rng(0))
        return Played(rounds, None, rounds.objects % 2, 1 - rounds.objects % 2).gap_interval[0]

    assert low(TwoMeanings()) < 0 < low(Odd())
