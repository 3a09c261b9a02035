"""Objects are dealt at their frequencies, and those give nothing away."""

import warnings
from itertools import product

import gymnasium
import numpy as np
import pytest
from own_games import Asked, Listed, name_of
from scipy.stats import chisquare

import hrg_env
from hrg_env import GameConfig, InputError, deal, evaluate, make_dataset, object_frequencies
from hrg_env.play.policy_turns import choose
from hrg_env.policies import DeafReceiver, RandomSender, scripted_pair
from hrg_env.policies.chance import deaf_baselines

COUNTS = np.array([30, 1, 8, 2, 0, 12, 5, 20, 3])
SHARES = COUNTS / COUNTS.sum()
GRID = {"attributes": 2, "values": 3}
COLUMNS = {"colour": list("rrrgggbbb"), "shape": list("xyzxyzxyz")}
VECTORS = np.random.default_rng(0).normal(size=(9, 4))
WORLDS = {
    "grid": {**GRID, "frequencies": COUNTS},
    "pixels": {**GRID, "pixels": True, "frequencies": COUNTS.tolist()},
    "table": {"objects": {**COLUMNS, "n": COUNTS}, "frequencies": "n"},
    "table and features": {"objects": COLUMNS, "features": VECTORS, "frequencies": COUNTS},
    "items": {"features": VECTORS, "frequencies": COUNTS},
}
GAMES = ["hierarchical", "reconstruction", "concept", "task-and-talk", Asked(), Listed()]


def rows_of(config, objects):
    """Each object's row in `COUNTS`."""
    listed = config.objects.rows if config.objects else list(np.ndindex(*config.value_counts))
    return (np.asarray(objects)[:, None] == np.asarray(listed)).all(axis=2).argmax(axis=1)


def fit(config, objects):
    """The chi-squared test's p for `SHARES`."""
    seen = np.bincount(rows_of(config, objects), minlength=9)
    assert seen[COUNTS == 0] == 0
    return chisquare(seen[COUNTS > 0], SHARES[COUNTS > 0] * len(objects)).pvalue


CASES = [(g, w) for g, w in product(GAMES, WORLDS) if w != "items" or g == "hierarchical"]


@pytest.mark.parametrize(("game", "world"), CASES, ids=name_of)
def test_every_game_and_world_deals_and_trains_at_the_frequencies(game, world):
    config = GameConfig(game=game, samples_per_level=60, **WORLDS[world])
    assert fit(config, deal(config, 3000, np.random.default_rng(0)).objects) > 0.001
    assert fit(config, make_dataset(config, None).train.objects) > 0.001


def one_at_a_time(make):
    def objects(config):
        env = make(config)
        for seed in (0, *[None] * 599):
            env.reset(seed=seed)
            yield env.unwrapped.round.objects[0]

    return objects


def batched(config):
    env = hrg_env.batched_env(600, config)
    env.reset(seed=0)
    return env.rounds.objects


def vector(config):
    env = gymnasium.make_vec("hrg/Sender-v0", 600, config=config)
    observations, _ = env.reset(seed=0)
    return observations[:, :6].reshape(-1, 2, 3).argmax(axis=2)


FORMS = {
    name: one_at_a_time(getattr(hrg_env, name))
    for name in ("env", "parallel_env", "sender_env", "receiver_env", "text_env")
} | {"batched": batched, "vector": vector}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_deals_at_the_frequencies(form):
    config = GameConfig(**WORLDS["grid"])
    assert fit(config, list(FORMS[form](config))) > 0.001


def test_zipf_ranks_a_table_by_its_rows_and_a_grid_in_a_fixed_shuffle():
    law = 1 / np.arange(1, 10) / (1 / np.arange(1, 10)).sum()
    backwards = {name: column[::-1] for name, column in COLUMNS.items()}
    table = GameConfig(objects=backwards, frequencies="zipf")
    assert object_frequencies(table, table.objects.rows) == pytest.approx(law)
    small = object_frequencies(GameConfig(**GRID, frequencies="zipf"), list(np.ndindex(3, 3)))
    assert np.sort(small)[::-1] == pytest.approx(law)
    assert (-small).argsort().tolist() == [2, 4, 6, 8, 5, 1, 7, 0, 3]  # stored runs rely on it
    objects = np.array(list(np.ndindex(10, 10, 10)))
    ranks = object_frequencies(GameConfig(values=10, frequencies="zipf"), objects).argsort()
    assert abs(np.corrcoef(ranks.argsort(), objects.T)[0, 1:]).max() < 0.1


def test_holdouts_ignore_the_frequencies_and_tests_cover_rare_objects():
    plain, zipf = (make_dataset(GameConfig(frequencies=f), seed=3) for f in (None, "zipf"))
    objects, counts = np.unique(zipf.test.objects, axis=0, return_counts=True)
    assert np.array_equal(objects, np.unique(plain.test.objects, axis=0))
    assert set(counts) == {30}
    assert len(np.unique(zipf.validation.objects, axis=0)) == 64 - len(objects)
    assert not (zipf.train.objects[:, None] == objects).all(axis=2).any()


@pytest.mark.parametrize("game", ["hierarchical", "concept"])
def test_unseen_objects_stay_unseen(game):
    data = make_dataset(GameConfig(game=game, frequencies="zipf", samples_per_level=2), "unseen")
    shown = data.train.candidates.reshape(-1, 1, 3)
    assert not (shown == np.unique(data.test.objects, axis=0)).all(axis=2).any()


def test_no_frequency_makes_a_candidate_likelier_to_be_the_target():
    """The best deaf receiver picks the candidate that is the target most often when shown."""
    config = GameConfig(attributes=1, values=100, distractors=3, frequencies="zipf")
    rounds = deal(config, 40_000, np.random.default_rng(0))
    shown = rounds.candidates[..., 0]
    assert (np.diff(np.sort(shown)) > 0).all()
    wins = np.bincount(rounds.objects[:20_000, 0]) / np.bincount(shown[:20_000].ravel())
    picks = wins[shown[20_000:]].argmax(axis=1)
    assert np.mean(picks == rounds.targets[20_000:]) == pytest.approx(1 / 4, abs=0.012)
    assert chisquare(np.bincount(rounds.targets)).pvalue > 0.001


def deaf_accuracy(config, name):
    rng = np.random.default_rng(0)
    rounds = deal(config, 4000, rng)
    silence = np.zeros((len(rounds), config.num_positions), int)
    return np.mean(choose(deaf_baselines(config)[name], rounds, silence, rng) == solution(rounds))


def solution(rounds):
    return np.asarray(rounds.config._game.solution(rounds))


def test_deaf_receivers_show_what_the_frequencies_give_away():
    def hierarchical(**settings):
        config = GameConfig(levels=3, distractors=1, **settings)
        return deaf_accuracy(config, "picking the most frequent")

    assert hierarchical(frequencies="zipf") == pytest.approx(0.5, abs=0.025)
    assert hierarchical(frequencies=[9 * 63, *[1] * 63]) == pytest.approx(0.9, abs=0.025)
    concept = GameConfig(game="concept", levels=3, frequencies="zipf")
    assert deaf_accuracy(concept, "accepting the more frequent half") == pytest.approx(
        0.5, abs=0.03
    )
    naming = GameConfig(game="reconstruction", attributes=1, values=9, frequencies=COUNTS)
    assert deaf_accuracy(naming, "giving the commonest answer") == pytest.approx(30 / 81, abs=0.025)


@pytest.mark.parametrize("game", ["hierarchical", "reconstruction", "concept", "task-and-talk"])
def test_a_game_with_frequencies_can_be_won(game):
    config = GameConfig(game=game, frequencies="zipf")
    rounds = deal(config, 500, np.random.default_rng(0))
    assert evaluate(*scripted_pair(config), rounds).accuracy > 0.99
    hrg_env.check_game(config)


def test_accuracy_is_given_weighted_and_unweighted():
    config = GameConfig(game="reconstruction", attributes=1, values=3, frequencies=[6, 3, 1])
    rounds = make_dataset(config, None).validation
    played = evaluate(RandomSender(config), lambda seen, rng: np.ones((len(seen), 1), int), rounds)
    assert played.measures["weighted_accuracy"] == pytest.approx(0.3)
    assert played.measures["unweighted_accuracy"] == pytest.approx(1 / 3)


def table(tmp_path, counts, header="count"):
    path = tmp_path / "things.csv"
    rows = [f"{c},{s},{n}" for c, s, n in zip("rrgg", "xyxy", counts, strict=True)]
    path.write_text("\n".join([f"colour,shape,{header}", *rows]))
    return path


@pytest.mark.parametrize(
    ("counts", "cause"),
    [
        ([3, -1, 2, 2], "row 3 has the frequency -1"),
        ([3, 1, "", 2], "row 4 has no frequency"),
        ([3, 1, 2, "NaN"], "row 5 has the frequency 'NaN'"),
        (["often", 1, 2, 2], "row 2 has the frequency 'often'"),
        ([3, "1e999", 2, 2], "row 3 has the frequency inf"),
        ([0, 0, 0, 0], "every row from 2 to 5 has the frequency 0"),
    ],
)
def test_a_column_of_bad_frequencies_is_refused_with_the_row(tmp_path, counts, cause):
    with pytest.raises(InputError, match=cause):
        GameConfig(objects=table(tmp_path, counts), frequencies="count")


class Swapping(Asked):
    def draw(self, config, objects, relevance, rng):
        return super().draw(config, objects, relevance, rng) | {"objects": np.zeros_like(objects)}


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"frequencies": [1, 1, -2, *[1] * 6]}, "row 2, counted from 0, has the frequency -2"),
        ({"frequencies": [1, None, *[1] * 7]}, "row 1, counted from 0, has no frequency"),
        ({"frequencies": np.r_[np.ones(8), np.nan]}, "row 8, counted from 0, has the frequency n"),
        ({"frequencies": np.zeros(9)}, "every row from 0 to 8"),
        ({"frequencies": [1] * 8}, "8 numbers for 9 objects, so row 8"),
        ({"frequencies": [1] * 10}, "10 numbers for 9 objects, so row 9"),
        ({"frequencies": 2}, "flat list"),
        ({"frequencies": "Zipf"}, "neither 'zipf'"),
        ({"frequencies": "zipf", "values": 1000}, "up to 100,000 objects"),
        ({"frequencies": "zipf", "distractor_sampling": "balanced"}, "give it away"),
        ({"frequencies": "zipf", "game": "concept", "granularity": "fine"}, "rival"),
        ({"frequencies": "zipf", "game": Swapping()}, "undo their frequencies"),
    ],
)
def test_other_bad_frequencies_are_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        deal(GameConfig(**GRID | settings), 20, np.random.default_rng(0))


@pytest.mark.parametrize("game", ["hierarchical", "reconstruction", "task-and-talk"])
def test_exact_deaf_receivers_refuse_frequencies(game):
    with pytest.raises(InputError, match="has no exact deaf receiver"):
        DeafReceiver(GameConfig(game=game, frequencies="zipf"))


@pytest.mark.parametrize("header", ["frequency", "Count", "weight", "word_freq"])
def test_a_column_like_frequencies_gets_a_hint_unless_it_is_named(tmp_path, header):
    path = table(tmp_path, [5, 5, 1, 2], header)
    with pytest.warns(UserWarning, match=f"--frequencies '{header}'"):
        assert GameConfig(objects=path).attributes == 3
    with warnings.catch_warnings(action="error"):
        assert GameConfig(objects=path, frequencies=header).attributes == 2
        GameConfig(objects=table(tmp_path, ["light", "light", "heavy", "light"], header))
        GameConfig(objects=table(tmp_path, [5, 5, 1, 2], "country"))


def test_the_frequencies_of_repeated_rows_add_up():
    columns = {"colour": list("rrggr"), "shape": list("xyxyx"), "n": [1, 2, 2, 1, 4]}
    with pytest.warns(UserWarning, match="add up"):
        config = GameConfig(objects=columns, frequencies="n")
    assert object_frequencies(config, config.objects.rows) == pytest.approx([0.5, 0.2, 0.2, 0.1])
