"""PettingZoo's and Gymnasium's own checkers. A warning that is not listed here fails."""

import warnings
from functools import partial

import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo import test as zoo
from pettingzoo.utils import aec_to_parallel

import hrg_env

pytestmark = pytest.mark.filterwarnings("error")

VIEWS = ["hrg/Sender-v0", "hrg/Receiver-v0"]
GAMES = {
    "default": {},
    "unequal": {"values": (2, 5, 3), "distractor_sampling": "symmetric", "fixed_length": True},
    "given": {"rounds": hrg_env.make_dataset(hrg_env.GameConfig(attributes=2)).test},
    "reconstruction": {"game": "reconstruction"},
    "unequal reconstruction": {"game": "reconstruction", "values": (2, 5, 3), "levels": [1, 3]},
    "concept": {"game": "concept", "context": True, "distractor_sampling": "rival"},
    "noisy": {"noise": 0.2, "symbol_cost": 0.1, "context": True},
    "dialogue": {"exchanges": 3, "reply_length": 2, "erasure": 0.2},
    "asking first": {"game": "task-and-talk", "exchanges": 2, "first_speaker": "receiver"},
    "dialogue in turns": {"exchanges": 2, "first_speaker": "receiver", "answer_in_turns": True},
}
games = pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)

# The sender and the receiver see and do different things, which is the point of the game.
SPACES_DIFFER = {
    "Agents have different observation space sizes",
    "Agents have different action space sizes",
    "Observations are different shapes",
}
# An answer with several entries is no single choice. `answer_in_turns=True` makes it one.
WHOLE_ANSWERS = {
    "Action space for each agent probably should be gymnasium.spaces.box or "
    "gymnasium.spaces.discrete",
    "The class of action spaces is different between two agents",
}


@games
def test_pettingzoos_api_test(game):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        zoo.api_test(env := hrg_env.env(**game), num_cycles=50)
    one_choice = isinstance(env.action_space("receiver_0"), gymnasium.spaces.Discrete)
    allowed = SPACES_DIFFER if one_choice else SPACES_DIFFER | WHOLE_ANSWERS
    assert {str(warning.message) for warning in caught} <= allowed  # 1.25 gives fewer


@games
def test_pettingzoos_parallel_seed_and_state_tests(game):
    aec, parallel = partial(hrg_env.env, **game), partial(hrg_env.parallel_env, **game)
    zoo.parallel_api_test(parallel(), num_cycles=50)
    zoo.seed_test(aec)
    zoo.parallel_seed_test(parallel)
    zoo.state_test(aec(), parallel())


@pytest.mark.parametrize("game", [{"distractors": 1}, {"game": "reconstruction"}])
def test_pettingzoos_render_test(game):
    zoo.render_test(partial(hrg_env.env, attributes=2, **game))


def test_the_checkers_take_an_answer_in_turns():
    game = {"game": "reconstruction", "values": (2, 5, 3), "answer_in_turns": True}
    test_pettingzoos_api_test(game)
    test_pettingzoos_parallel_seed_and_state_tests(game)
    test_gymnasiums_checker("hrg/Receiver-v0", game)


def test_the_aec_form_cannot_be_forced_into_parallel():
    with pytest.raises(AssertionError, match="is_parallelizable"):
        aec_to_parallel(hrg_env.env())


@pytest.mark.skipif(not hasattr(pettingzoo, "make"), reason="the registry exists from 1.27")
def test_pettingzoos_registry_knows_both_forms():
    for form, kind in [("aec", hrg_env.env), ("parallel", hrg_env.parallel_env)]:
        env = pettingzoo.make(form, "hrg_v0", values=8)
        assert (type(env), env.config.world) == (kind, "D(3,8)")


@pytest.mark.parametrize("name", VIEWS)
@games
def test_gymnasiums_checker(name, game):
    if name == "hrg/Sender-v0":  # whose partner gives whole answers
        game = {key: value for key, value in game.items() if key != "answer_in_turns"}
    check_env(gymnasium.make(name, **game).unwrapped, skip_render_check=bool(game))


def first_observations(envs, seed):
    observations, _ = envs.reset(seed=seed)
    rest = [envs.step(np.zeros(4, int))[0] for _ in range(12)]
    return np.concatenate([observations, *rest], axis=1)


@pytest.mark.parametrize("name", VIEWS)
def test_four_vector_copies_with_one_seed_have_four_repeatable_streams(name):
    envs = gymnasium.make_vec(name, 4)
    streams = first_observations(envs, 3)
    assert len(np.unique(streams, axis=0)) == 4
    assert np.array_equal(streams, first_observations(envs, 3))
    assert np.array_equal(streams, first_observations(gymnasium.make_vec(name, 4), 3))


def test_copies_in_worker_processes_play_the_same_streams():
    workers = gymnasium.make_vec(VIEWS[1], 4, "async")
    try:
        streams = first_observations(workers, 3)
    finally:
        workers.close()
    assert np.array_equal(streams, first_observations(gymnasium.make_vec(VIEWS[1], 4), 3))


@pytest.mark.skipif(not hasattr(gymnasium.vector, "AutoresetMode"), reason="modes exist from 1.1")
@pytest.mark.parametrize("name", VIEWS)
@pytest.mark.parametrize("mode", ["NextStep", "SameStep", "Disabled"])
def test_a_perfect_agent_wins_every_round_in_each_autoreset_mode(name, mode):
    envs = gymnasium.make_vec(name, 4, "sync", vector_kwargs={"autoreset_mode": mode})
    agent = hrg_env.policies.scripted_pair(hrg_env.GameConfig())[VIEWS.index(name)]
    observations, _ = envs.reset(seed=0)
    rng, won = np.random.default_rng(0), 0
    for _ in range(12):
        observations, rewards, over, _, infos = envs.step(agent(observations, rng))
        assert np.array_equal(rewards, over)
        won += infos.get("final_info", infos).get("is_success", np.zeros(4)).sum()
        if mode == "Disabled" and over.any():
            observations, _ = envs.reset(options={"reset_mask": over})
    steps_a_round = (3 if name == VIEWS[0] else 1) + (mode == "NextStep")
    assert won == 4 * 12 // steps_a_round
