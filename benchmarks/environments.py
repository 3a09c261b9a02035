"""The environments' speed on D(3,4), against CartPole's in the same run.

Dealing and observations are counted. Actions are fixed, so that no policy is, and senders say all
three symbols. The AEC loop's two closing steps are timed but not counted as turns.
"""

import time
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


cases = {
    "CartPole-v1, steps": (
        partial(gymnasium_steps, actions=(0, 1)),
        gymnasium.make("CartPole-v1"),
        300,
    ),
    "AEC, turns": (aec_turns, hrg_env.env(), 8000),
    "Parallel, steps": (parallel_steps, hrg_env.parallel_env(), 8000),
    "hrg/Sender-v0, steps": (gymnasium_steps, gymnasium.make("hrg/Sender-v0"), 1000),
    "hrg/Receiver-v0, steps": (gymnasium_steps, gymnasium.make("hrg/Receiver-v0"), 500),
}
for sampling in ("unbalanced", "balanced", "symmetric"):
    env = hrg_env.batched_env(4096, distractor_sampling=sampling)
    cases[f"batched {sampling}, rounds"] = batched_rounds, env, 20

best = dict.fromkeys(cases, 0.0)
for _ in range(7):  # interleaved, so that a busy moment does not fall on one case alone
    for name, (play, env, count) in cases.items():
        start = time.process_time()
        done = play(env, count)
        best[name] = max(best[name], done / (time.process_time() - start))
for name, speed in best.items():
    print(f"{name:<28}{speed:>12,.0f} a second {speed / best['CartPole-v1, steps']:>6.2f} x")
