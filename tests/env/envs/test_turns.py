"""Scripted rounds, the faults that users of similar packages have met, and bad input."""

import subprocess
import sys
import tracemalloc

import numpy as np
import pytest

import hrg_env
from hrg_env import GameConfig, InputError
from hrg_env.policies import ScriptedReceiver, ScriptedSender

SENDER, RECEIVER = "sender_0", "receiver_0"
ROUNDS = hrg_env.make_dataset(GameConfig()).test


def begun(form=hrg_env.env, *symbols, **game):
    env = form(**game)
    env.reset(seed=0, options={"unknown": 1})
    for symbol in symbols:
        env.step(symbol)
    return env


@pytest.mark.parametrize(
    ("game", "symbols", "said"),
    [
        ({}, [1, 2, 3, 4], [1, 2, 3]),
        ({}, [1, 2, 0], [1, 2, 0]),
        ({}, [0, 5, 5], [0]),
        ({"max_length": 1}, [7, 7], [7]),
        ({"fixed_length": True}, [0, 5, 0, 5], [0, 5, 0]),
    ],
)
def test_the_turn_passes_at_the_end_symbol_or_the_limit(game, symbols, said):
    env, symbols = begun(**game), iter(symbols)
    while env.agent_selection == SENDER:
        env.step(next(symbols))
    heard = hrg_env.split_observation(env.config, env.last()[0])["message"]
    assert env.message == said
    assert np.argwhere(heard).tolist() == [list(place) for place in enumerate(said)]


@pytest.mark.parametrize("reward", [0.0, 1.0])
def test_each_agent_sees_the_reward_exactly_once(reward):
    env, seen = begun(), []
    actions = iter([3, 0, (env.round.targets[0] + 1 - int(reward)) % 11])
    for agent in env.agent_iter():
        seen.append((agent, *env.last()[1:4]))
        env.step(None if env.terminations[agent] else next(actions))
        if len(seen) == 3:
            assert env.rewards == {SENDER: reward, RECEIVER: reward}
    turns = [(agent, 0, False, False) for agent in (SENDER, SENDER, RECEIVER)]
    assert seen == [*turns, (SENDER, reward, True, False), (RECEIVER, reward, True, False)]


def test_observing_at_any_time_is_in_the_space_and_changes_nothing():
    watched, plain = begun(), begun()
    for _ in range(20):
        for action in (1, 0, 1, None, None):
            watched.step(action)
            for agent in (SENDER, RECEIVER):
                observation = watched.observe(agent)
                assert observation in watched.observation_space(agent)
                observation[:] = 7
        watched.reset()
        plain.reset()
        assert np.array_equal(watched.state(), plain.state())


def test_infos_are_fresh_and_empty_since_libraries_write_into_them():
    env = hrg_env.parallel_env()
    for _ in range(2):
        infos = [env.reset()[1], env.step({SENDER: 0})[4], env.step({RECEIVER: 0})[4]]
        for info in (info for step in infos for info in step.values()):
            assert info == {}
            info["mark"] = 1
    env = begun()
    env.last()[4]["mark"] = 1
    env.reset()
    assert env.infos == {SENDER: {}, RECEIVER: {}}


def test_the_idle_agents_action_is_ignored():
    env = begun(hrg_env.parallel_env, {SENDER: 0, RECEIVER: 99})
    _, rewards, terminations, _, _ = env.step({SENDER: "anything", RECEIVER: env.round.targets[0]})
    assert rewards == terminations == {SENDER: 1, RECEIVER: 1}
    assert (env.message, env.agents) == ([0], [])


def test_memory_stays_flat_in_a_long_run():
    env, peaks = hrg_env.batched_env(4096), []
    tracemalloc.start()
    for _ in range(2):
        for _ in range(30):
            env.reset()
        peaks.append(tracemalloc.get_traced_memory()[1])
    tracemalloc.stop()
    assert peaks[1] < 1.1 * peaks[0]


def test_importing_and_playing_load_neither_torch_nor_matplotlib():
    code = (
        "import sys, hrg_env; env = hrg_env.env(render_mode='ansi'); env.reset(); env.render();"
        "print({'torch', 'matplotlib', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize("action", [-1, 16, 1.0, "1", None, [1], np.array([1, 2])], ids=repr)
def test_an_action_outside_its_space_is_refused_and_the_round_goes_on(action):
    env = begun()
    with pytest.raises(InputError, match="sender_0 must be an integer from 0 to 15"):
        env.step(action)
    env.step(np.array(0))
    with pytest.raises(InputError, match="receiver_0 must be an integer from 0 to 10"):
        env.step(action)
    env.step(env.round.targets[0])
    assert (env.message, env.last()[1]) == ([0], 1)


def batch(*steps):
    env = hrg_env.batched_env(2)
    env.reset()
    for method, actions in steps:
        getattr(env, method)(actions)


SAY_END, PICK = ("say", [0, 0]), ("pick", [0, 0])
MISTAKES = {
    r"step\(\) was called before reset": lambda: hrg_env.env().step(0),
    r"last\(\) was called before reset": lambda: hrg_env.env().last(),
    r"agent_iter\(\) was called before": lambda: hrg_env.env().agent_iter(),
    r"state\(\) was called before": lambda: hrg_env.parallel_env().state(),
    r"observe\(\) was called before": lambda: hrg_env.batched_env(2).observe(SENDER),
    "the only action is None": lambda: begun(hrg_env.env, 0, 0, 0),
    "an action for sender_0": lambda: begun(hrg_env.parallel_env, {RECEIVER: 0}),
    "must be a dict": lambda: begun(hrg_env.parallel_env, 0),
    "after the end of all messages": lambda: batch(SAY_END, SAY_END),
    "senders still have the turn": lambda: batch(("say", [0, 1]), PICK),
    "after the rounds' end": lambda: batch(SAY_END, PICK, PICK),
    r"symbols must have shape \(2,\), not \(\)": lambda: batch(("say", 1)),
    "choices must be from 0 to 10, not 11": lambda: batch(SAY_END, ("pick", [0, 11])),
    "size must be at most": lambda: hrg_env.batched_env(10**9),
    "agent must be one of": lambda: begun().observe("sender"),
    "seed must be at least 0": lambda: hrg_env.env().reset(seed=-1),
    "setting must be one of .* not 'value'": lambda: hrg_env.env(value=4),
    "config must be a GameConfig": lambda: hrg_env.env(3),
    "render_mode must be one of": lambda: hrg_env.env(render_mode="text"),
    "on_rounds must be a function": lambda: hrg_env.env(on_rounds=5),
    "past the limit of 10,000,000": lambda: hrg_env.env(attributes=1000, values=10_000),
    "at least one round": lambda: hrg_env.env(rounds=ROUNDS[:0]),
    "such as data.test": lambda: hrg_env.env(rounds=hrg_env.make_dataset(GameConfig())),
    r"round is for D\(3,4\) .* game is D\(3,8\)": lambda: hrg_env.env(rounds=ROUNDS, values=8),
    "distractors 10, not 3": lambda: hrg_env.env(rounds=ROUNDS, distractors=3),
    "'unbalanced', not 'symmetric'": lambda: hrg_env.env(
        rounds=ROUNDS, distractor_sampling="symmetric"
    ),
    r"sender is for D\(3,8\)": lambda: hrg_env.receiver_env(
        partner=ScriptedSender(GameConfig(values=8))
    ),
    "are they swapped": lambda: hrg_env.receiver_env(partner=ScriptedReceiver(GameConfig())),
    r"sender's actions must have shape \(1,\)": lambda: begun(
        hrg_env.receiver_env, partner=lambda observations, rng: 1
    ),
    "explicit language needs a max_length of 3": lambda: hrg_env.sender_env(max_length=2),
}


@pytest.mark.parametrize("cause", MISTAKES)
def test_a_mistake_is_named(cause):
    with pytest.raises(InputError, match=cause):
        MISTAKES[cause]()


@pytest.mark.parametrize(
    ("form", "actions"),
    [
        (hrg_env.env, [0, 0, None, None]),
        (hrg_env.parallel_env, [{SENDER: 0}, {RECEIVER: 0}]),
        (hrg_env.sender_env, [0]),
        (hrg_env.receiver_env, [0]),
    ],
)
def test_a_step_after_the_end_is_refused(form, actions):
    env = begun(form, *actions)
    with pytest.raises(InputError, match="after the round's end: call reset"):
        env.step(actions[-1])


def test_a_view_whose_partner_failed_does_not_play_its_turn():
    env = begun(hrg_env.sender_env, partner=lambda observations, rng: [0.5])
    with pytest.raises(InputError, match="receiver's actions must be integers"):
        env.step(0)
    with pytest.raises(InputError, match="after the partner failed"):
        env.step(0)
    env.partner = ScriptedReceiver(env.config)
    env.reset()
    assert env.step(0)[2]
