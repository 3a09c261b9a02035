"""A user's own game in the environments, and the checker on games that are broken."""

import numpy as np
import pytest
from gymnasium.spaces import Box, Discrete, MultiBinary
from gymnasium.utils.env_checker import check_env
from own_games import Asked, Listed, Odd, name_of
from pettingzoo.test import parallel_api_test

import hrg_env
from hrg_env import GameConfig, InputError, check_game, split_observation
from hrg_env.games import Game
from hrg_env.policies import RandomReceiver, RandomSender

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("game", ["hierarchical", "reconstruction", Asked(), Odd()], ids=name_of)
def test_sound_games_pass_our_checker_and_the_libraries(game):
    config = GameConfig(game=game, attributes=3, values=3)
    check_game(config)
    parallel_api_test(hrg_env.parallel_env(config), num_cycles=20)
    for view, partner in [
        (hrg_env.sender_env, RandomReceiver),
        (hrg_env.receiver_env, RandomSender),
    ]:
        check_env(view(config, partner=partner(config)), skip_render_check=True)


def test_every_form_pays_the_games_own_reward():
    config = GameConfig(game=Asked(near=0.25), attributes=2)
    rounds = hrg_env.Rounds(config, [[0, 2]], [[True, True]], question=[1], decoy=[[0, 0]])
    for answer, reward in enumerate([0, 0.25, 1, 0.25]):
        view = hrg_env.receiver_env(rounds=rounds, partner=RandomSender(config))
        seen, _ = view.reset()
        assert split_observation(config, seen)["question"].tolist() == [0, 1]
        assert view.step(answer)[1] == reward
        batch = hrg_env.batched_env(1, rounds=rounds)
        batch.reset()
        batch.say([0])
        assert batch.pick([answer]) == [reward]
        played = hrg_env.evaluate(RandomSender(config), lambda *_, a=answer: [a], rounds)
        assert (played.accuracy, played.measures) == (reward, {"too_high": answer == 3})


def test_partial_credit_and_bits_as_libraries_give_them():
    config = GameConfig(game=Odd(), attributes=4)
    rounds = hrg_env.Rounds(config, [[1, 3, 2, 0]], [[True] * 4])
    view = hrg_env.receiver_env(rounds=rounds, partner=RandomSender(config))
    for kind in (bool, np.int8, np.float32):
        view.reset()
        assert view.step(np.array([1, 1, 0, 1], kind))[1] == 0.75


def test_two_equally_wide_views_must_be_named():
    class Mirror(Odd):
        def sender_sees(self, config):
            return {"mine": "objects"}

        def receiver_sees(self, config):
            return {"yours": "objects"}

        def meanings(self, rounds):
            return rounds.objects

    env = hrg_env.env(game=Mirror())
    env.reset()
    with pytest.raises(InputError, match="pass view='sender' or view='receiver'"):
        split_observation(env.config, env.observe("receiver_0"))
    assert "yours" in split_observation(env.config, env.observe("receiver_0"), "receiver")
    with pytest.warns(UserWarning, match="needs no message"):
        check_game(env.config)


def changed(**methods):
    return type("Broken", (Asked,), methods)()


def overwrite(game, config, objects, relevance, rng):
    objects[:] = 0
    return Asked.draw(game, config, objects, relevance, rng)


def unseeded(game, config, objects, relevance, *_):
    return Asked.draw(game, config, objects, relevance, np.random.default_rng())


def decoys(game, config, objects, relevance, rng, allowed=None):
    """With `allowed`, it picks the very objects that it should avoid."""
    pool = objects if allowed is None else np.indices(config.value_counts).reshape(3, -1).T
    pool = pool if allowed is None else pool[~allowed(pool)]
    return {
        **Asked.draw(game, config, objects, relevance, rng),
        "decoy": rng.choice(pool, len(objects)),
    }


def listing(change):
    return changed(dataset_rounds=lambda *given: change(*Listed.dataset_rounds(*given)))


def masking(mask):
    return changed(holdouts=("mine",), holdout_mask=lambda _, rounds, *__: mask(len(rounds)))


BROKEN = {
    "draw: One seed gives different rounds": changed(
        draw=lambda game, *given: Asked.draw(game, *given[:3], np.random.default_rng())
    ),
    "draw: It changes the objects": changed(draw=overwrite),
    "draw: Rounds of the Broken game need question": changed(draw=lambda *_: {}),
    "draw: Round .* has question outside the range from 0 to 1": changed(
        columns=lambda game, config: {**Asked.columns(game, config), "question": Discrete(2)}
    ),
    "draw: Round .* has question outside the range from 0 to 2": changed(
        draw=lambda *given: {**Asked.draw(*given), "question": given[2][:, 0]}, trusted_draws=True
    ),
    "trusted_draws: Trusted draws skip complete": changed(
        draw=lambda *given: {"question": Asked.draw(*given)["question"]},
        complete=lambda _, rounds: {"decoy": rounds.objects},
        trusted_draws=True,
    ),
    "draw_among: One seed gives different rounds": changed(draw_among=unseeded),
    "draw_among: Rounds of the Broken game need question": changed(draw_among=lambda *_: {}),
    "draw_among: It shows objects that are not allowed": changed(draw=decoys, draw_among=decoys),
    "redraw_rounds: The new rounds must be about the same concepts": changed(
        redraw_rounds=lambda _, config, rounds, rng: rounds[::-1].columns
    ),
    "redraw_rounds: One seed gives different rounds": changed(
        redraw_rounds=lambda game, config, r, _: unseeded(game, config, r.objects, r.relevance)
    ),
    "dataset_rounds: .* must return a dict of columns and a mask": listing(lambda c, _: c),
    "dataset_rounds: .* need objects and relevance": listing(lambda _, test: ({}, test)),
    "dataset_rounds: A holdout must return one bool": listing(lambda c, test: (c, test[1:])),
    "dataset_rounds: Under the holdout 'none'": listing(lambda c, test: (c, test | True)),
    "dataset_rounds: One seed": listing(
        lambda c, test: ({**c, "decoy": np.random.default_rng().permutation(c["objects"])}, test)
    ),
    "holdouts must be a tuple": changed(holdouts="objects"),
    "holdout must be a name of up to 40": changed(holdouts=("a/b",)),
    "needs the method holdout_mask": changed(holdouts=("objects", "mine")),
    "holdout_mask: A holdout must return one bool": masking(np.arange),
    "holdout_mask: One seed": masking(lambda size: np.random.default_rng().random(size) < 0.2),
    "'mine' leaves no rounds to train on": masking(lambda size: np.ones(size, bool)),
    "fair_settings: Each name must be one of": changed(fair_settings={"fair": True}),
    "fair_settings: context does not apply": changed(fair_settings={"context": True}),
    "round_groups: The group 'half' must be one integer": changed(
        round_groups=lambda _, rounds: {"half": rounds.question / 2}
    ),
    "round_groups: A round's group must depend on that round alone": changed(
        round_groups=lambda _, rounds: {"place": np.arange(len(rounds))}
    ),
    "deaf_baselines: Each receiver needs a name": changed(deaf_baselines=lambda *_: {0: None}),
    "deaf_baselines: .* 9": changed(
        deaf_baselines=lambda *_: {"nine": lambda seen, rng: np.full(len(seen["decoy"]), 9)}
    ),
    r"solution: solutions must have shape \(2000,\)": changed(solution=lambda _, r: r.objects),
    "solution: Round .* has solutions outside": changed(answer_space=lambda *_: Discrete(3)),
    "solution: A round's solution must depend on that round alone": changed(
        solution=lambda _, rounds: np.sort(rounds.question)
    ),
    "solution: It raised AttributeError": changed(solution=lambda _, rounds: rounds.targets),
    "reward: The solution of round 0 earns 0": changed(
        reward=lambda game, rounds, answers: answers != game.solution(rounds)
    ),
    "reward: The rewards of Broken must be from 0 to 1, not -1": changed(
        reward=lambda game, rounds, answers: 2 * (answers == game.solution(rounds)) - 1
    ),
    "reward: Every random answer earns 1": changed(reward=lambda _, r, a: np.ones(len(r))),
    "measures: The measure 'mean' must be one": changed(measures=lambda *_: {"mean": 0.5}),
    r"meanings: .* must have shape \(2000, m\)": changed(meanings=lambda _, r: r.question),
    "meanings: .* must hold integers": changed(meanings=lambda _, r: r.objects / 2),
    "meanings: Round .* has a meaning outside": changed(meanings=lambda _, r: r.objects - 2),
    "meanings: A round's meaning must depend on that round alone": changed(
        meanings=lambda _, rounds: np.sort(rounds.objects, axis=0)
    ),
    "describe or paint: ": changed(describe=lambda *_: None),
    "shows 'hint', which is none of the columns": changed(receiver_sees=lambda *_: {"a": "hint"}),
    "cannot be called 'message'": changed(receiver_sees=lambda *_: {"message": "decoy"}),
    "An answer is discrete": changed(answer_space=lambda *_: Box(0, 1)),
    "needs the method answer_space": Game.__new__(type("Empty", (Game,), {})),
    "give an instance": Asked,
}


@pytest.mark.parametrize("cause", BROKEN)
def test_the_checker_names_what_is_wrong(cause):
    with pytest.raises(InputError, match=cause):
        check_game(GameConfig(game=BROKEN[cause]))


def test_the_checker_warns_of_an_answer_that_nobody_can_know():
    class Blind(Odd):
        def columns(self, config):
            return {"coins": MultiBinary(config.attributes)}

        def draw(self, config, objects, relevance, rng):
            return {"coins": rng.integers(2, size=objects.shape)}

        def solution(self, rounds):
            return rounds.coins

    with pytest.warns(UserWarning, match="no pair can be always right"):
        check_game(GameConfig(game=Blind()))


def test_players_that_the_game_lacks_are_refused_by_name():
    config = GameConfig(game=Asked())
    for make in (hrg_env.sender_env, hrg_env.receiver_env, hrg_env.policies.DeafReceiver):
        with pytest.raises(InputError, match="The game Asked has no"):
            make(config)
