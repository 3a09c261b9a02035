"""A user's game can do all that a built-in one does."""

from dataclasses import make_dataclass

import numpy as np
import pytest
from own_games import Asked, Diagonal, Listed, Odd

from hrg_env import GameConfig, InputError, check_game, deal, make_dataset
from hrg_env.core.dealing.fresh import draw_again
from hrg_env.core.game_choice import BUILT_IN_GAMES
from hrg_env.core.meanings import meanings_of

pytestmark = pytest.mark.filterwarnings("error")

TABLE = dict(zip("abc", np.indices((4, 4, 4)).reshape(3, -1)[:, 3:], strict=True))
SETTINGS = [
    ("hierarchical", {"context": True, "distractors": 3}),
    ("hierarchical", {"objects": TABLE, "features": np.eye(61), "distractors": 3}),
    ("reconstruction", {"objects": TABLE}),
    ("concept", {"game_size": 6}),
    ("concept", {"game_size": 6, "distractor_sampling": "rival", "pixels": True}),
]


def subclass(name, **members):
    return type("Child", (type(BUILT_IN_GAMES[name]),), members)()


def content(*several):
    return [
        (name, column.dtype, column.tobytes())
        for rounds in several
        for name, column in rounds.columns.items()
    ]


def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("members", [{}, {"trusted_draws": False}], ids=["empty", "checked"])
@pytest.mark.parametrize(("name", "settings"), SETTINGS)
def test_a_subclass_of_a_built_in_game_deals_the_same_rounds(name, settings, members):
    def everything(game):
        config = GameConfig(game=game, samples_per_level=2, **settings)
        fresh = deal(config, 50, rng())
        data = [make_dataset(config, holdout) for holdout in BUILT_IN_GAMES[name].holdouts]
        splits = [rounds for each in data for rounds in each.splits.values()]
        return content(fresh, draw_again(config, fresh, rng()), *splits)

    assert everything(subclass(name, **members)) == everything(name)


@pytest.mark.filterwarnings("ignore:The sender cannot see the meanings")
@pytest.mark.parametrize(("name", "settings"), SETTINGS[:4])
def test_the_built_in_games_pass_the_checker_in_tables_too(name, settings):
    assert check_game(GameConfig(game=name, **settings)) is None


class Skewed(Asked):
    def draw(self, config, objects, relevance, rng):
        objects = np.minimum(objects, rng.integers(4, size=objects.shape))
        return {**super().draw(config, objects, relevance, rng), "objects": objects}


def test_a_draw_may_replace_the_objects():
    config = GameConfig(game=Skewed())
    check_game(config)
    shares = np.bincount(deal(config, 5_000, rng()).objects.ravel()) / 15_000
    assert shares == pytest.approx(np.array([7, 5, 3, 1]) / 16, abs=0.015)  # the lower of two dice
    data = make_dataset(config)
    assert not set(map(bytes, data.train.objects)) & set(map(bytes, data.test.objects))
    with pytest.raises(InputError, match="would leave their split"):
        draw_again(config, data.test, rng())


def test_a_new_draw_is_checked_though_its_parent_is_trusted():
    parent = type(BUILT_IN_GAMES["hierarchical"])

    def draw(game, *arguments):
        drawn = parent.draw(game, *arguments)
        return {**drawn, "targets": (drawn["targets"] + 1) % 11}

    with pytest.raises(InputError, match="has a target that is not the instance"):
        deal(GameConfig(game=subclass("hierarchical", draw=draw)), 5, rng())
    trusted = GameConfig(game=subclass("hierarchical", draw=draw, trusted_draws=True))
    assert len(deal(trusted, 5, rng())) == 5
    with pytest.raises(InputError, match="has a target that is not the instance"):
        check_game(trusted)


@pytest.mark.parametrize("holdout", ["concepts", "unseen"])
def test_a_new_draw_makes_every_round(holdout):
    class Sorted(type(BUILT_IN_GAMES["concept"])):
        def draw(self, *arguments):
            drawn = super().draw(*arguments)
            order = np.argsort(~drawn["labels"], axis=1)
            candidates = np.take_along_axis(drawn["candidates"], order[..., None], axis=1)
            return {**drawn, "candidates": candidates, "labels": np.sort(drawn["labels"])[:, ::-1]}

    config = GameConfig(game=Sorted(), game_size=1, samples_per_level=1)
    data = make_dataset(config, holdout)
    for rounds in data.splits.values():
        assert (rounds.labels == [True, False]).all()


def test_a_game_names_a_holdout_of_its_own():
    config = GameConfig(game=Diagonal(), attributes=2)
    check_game(config)
    for data in (make_dataset(config), make_dataset(config, "diagonal")):
        on_diagonal = {k: np.ptp(r.objects, axis=1) == 0 for k, r in data.splits.items()}
        assert on_diagonal["test"].all()
        assert not on_diagonal["train"].any()
        assert not on_diagonal["validation"].any()
    with pytest.raises(InputError, match=r"'none', 'diagonal', not 'diagonl'"):
        make_dataset(config, "diagonl")
    with pytest.raises(InputError, match="holdout must be one of"):
        make_dataset(GameConfig(), "diagonal")


def test_a_game_lists_its_data_set_with_public_names_alone():
    config = GameConfig(game=Listed(), attributes=2, samples_per_level=1)
    check_game(config)
    data = make_dataset(config)
    assert [len(rounds) for rounds in data.splits.values()] == [18, 6, 8]
    assert (data.test.objects[:, 0] == 0).all()
    by_function = make_dataset(config, lambda rounds: rounds.question == 1)
    assert len(by_function.test) == 16
    assert by_function.test.question.all()


NEWER_METHODS = [
    *("draw_among", "dataset_rounds", "redraw_rounds", "holdout_mask"),
    *("round_groups", "meanings", "deaf_baselines"),
]


def play_everything(game):
    config = GameConfig(game=game, attributes=2)
    check_game(config)
    rounds = draw_again(config, make_dataset(config, "unseen").test, rng())
    assert np.array_equal(meanings_of(rounds), rounds.concepts)
    assert content(make_dataset(config).test) == content(
        make_dataset(GameConfig(game=Odd(), attributes=2)).test
    )


def test_a_game_may_have_fields_named_as_the_newer_methods():
    fields = [(name, int) for name in [*NEWER_METHODS, "last"]]  # with no defaults
    game = make_dataclass("Crowded", fields, bases=(Odd,), frozen=True)(*range(len(fields)))
    play_everything(game)
    assert game.meanings == 5


def test_a_helper_named_as_a_newer_method_is_left_alone_with_a_warning():
    game = type("Crowded", (Odd,), dict.fromkeys(NEWER_METHODS, lambda self: 3))()
    with pytest.warns(UserWarning, match="is not used as Game") as caught:
        play_everything(game)
    assert any(
        "Game.meanings, which takes the arguments (rounds)" in str(w.message) for w in caught
    )


def test_the_checker_lists_no_large_world():
    class Listing(Odd):
        def draw_among(self, config, objects, relevance, rng, allowed):
            raise MemoryError

        def dataset_rounds(self, config, holdout, levels, rng):
            raise MemoryError

    check_game(GameConfig(game=Listing(), attributes=10, values=10))
    with pytest.raises(InputError, match="MemoryError"):
        check_game(GameConfig(game=Listing()))
