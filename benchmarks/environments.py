"""The environments' speed on D(3,4), against CartPole's in the same run.

Times are CPU times, with dealing and observations. The agents' actions are fixed, and senders say
all three symbols. A Gymnasium form plays with its scripted partner, or with a fixed one that costs
next to nothing. The AEC loop's two closing steps are timed but not counted as turns. Vector
environments have 64 copies, and are compared with Gymnasium's `SyncVectorEnv` of as many CartPoles.
"""

import time
from collections import Counter
from functools import partial

import gymnasium
import numpy as np

import hrg_env


def gymnasium_steps(env, rounds, actions=(1, 2)):
    steps = 0
    for _ in range(rounds):
        env.reset()
        over = False
        while not over:
            _, _, terminated, truncated, _ = env.step(actions[steps % 2])
            over, steps = terminated or truncated, steps + 1
    return steps


def aec_turns(env, rounds):
    turns = 0
    for _ in range(rounds):
        env.reset()
        for _ in env.agent_iter():
            _, _, terminated, _, _ = env.last()
            env.step(None if terminated else 1)
            turns += not terminated
    return turns


def parallel_steps(env, rounds):
    steps = 0
    for _ in range(rounds):
        env.reset()
        while env.agents:
            env.step({"sender_0": 1, "receiver_0": 1})
            steps += 1
    return steps


def batched_rounds(env, batches):
    actions = np.ones(env.size, int)
    for _ in range(batches):
        env.reset()
        while env.speaking.any():
            env.observe("sender_0")
            env.say(actions)
        env.observe("receiver_0")
        env.pick(actions)
    return batches * env.size


def vector_steps(envs, steps):
    """A copy's step counts only if its action is played, and so not if it autoresets."""
    actions = np.random.default_rng(0).integers(2, size=(steps, envs.num_envs))
    actions += envs.spec.id.startswith("hrg/")  # so that no sender says the end symbol
    same_step = envs.spec.kwargs.get("autoreset_mode") == "SameStep"
    envs.reset()
    played, terminated = 0, False
    for action in actions:
        played += envs.num_envs - (0 if same_step else np.count_nonzero(terminated))
        _, _, terminated, _, _ = envs.step(action)
    return played


def says_one(observations, rng):
    return np.ones(len(observations), int)


CARTPOLE, CARTPOLES = "CartPole-v1, steps", "SyncVectorEnv of CartPole-v1, steps"
cases = {
    CARTPOLE: (
        partial(gymnasium_steps, actions=(0, 1)),
        gymnasium.make("CartPole-v1"),
        300,
    ),
    "AEC, turns": (aec_turns, hrg_env.env(), 8000),
    "Parallel, steps": (parallel_steps, hrg_env.parallel_env(), 8000),
    "hrg/Sender-v0, steps": (gymnasium_steps, gymnasium.make("hrg/Sender-v0"), 2000),
    "hrg/Receiver-v0, steps": (gymnasium_steps, gymnasium.make("hrg/Receiver-v0"), 2000),
}
for name in ("hrg/Sender-v0", "hrg/Receiver-v0"):
    env = gymnasium.make(name, partner=says_one)
    cases[f"{name}, fixed partner, steps"] = gymnasium_steps, env, 2000
for sampling in ("unbalanced", "balanced", "symmetric"):
    env = hrg_env.batched_env(4096, distractor_sampling=sampling)
    cases[f"batched {sampling}, rounds"] = batched_rounds, env, 20

vector_cases = {CARTPOLES: (vector_steps, gymnasium.make_vec("CartPole-v1", 64, "sync"), 200)}
for name in ("hrg/Sender-v0", "hrg/Receiver-v0"):
    for mode in ("NextStep", "SameStep"):
        envs = gymnasium.make_vec(name, 64, autoreset_mode=mode)
        vector_cases[f"vector {name}, {mode}, steps"] = vector_steps, envs, 1000
    envs = gymnasium.make_vec(name, 64, autoreset_mode="SameStep", partner=says_one)
    vector_cases[f"vector {name}, fixed partner, steps"] = vector_steps, envs, 1000


def compare(cases, baseline):
    """Print the speeds over seven passes. All count, since some deal rounds for the later ones."""
    done, seconds = Counter(), Counter()
    for _ in range(7):  # interleaved, so that a busy moment does not fall on one case alone
        for name, (play, env, count) in cases.items():
            start = time.process_time()
            done[name] += play(env, count)
            seconds[name] += time.process_time() - start
    speeds = {name: done[name] / seconds[name] for name in cases}
    for name, speed in speeds.items():
        print(f"{name:<46}{speed:>12,.0f} a second {speed / speeds[baseline]:>6.2f} x")


compare(cases, CARTPOLE)
print()
compare(vector_cases, CARTPOLES)
