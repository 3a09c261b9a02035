"""Algorithms that take no time, and some that go wrong."""

import os
import signal
import sys

import numpy as np

from hrg_env.policies import RandomSender, ScriptedReceiver, scripted_pair
from hrg_training.benchmark import algorithm


@algorithm(space={"unsaid": [0, 1, None]})
def tunable(task, seed, unsaid=0):
    print("chatter")
    task.batched_env(10).reset()
    return scripted_pair(task.config, unsaid=unsaid)


@algorithm(given="labels")
def babbler(task, seed):
    list(task.batches(64))
    return RandomSender(task.config), ScriptedReceiver(task.config)


@algorithm(given="overheard")
def reader(task, seed):
    return ScriptedReceiver(task.config)


@algorithm(name="=a_b & c|d, <i>[x]")
def oddly_named(task, seed):
    return scripted_pair(task.config)


def _on_seed_one(fault):
    def train(task, seed):
        if seed == 1:
            fault()
        return scripted_pair(task.config)

    return train


raises = _on_seed_one(lambda: 1 / 0)
exits = _on_seed_one(sys.exit)
hoards = _on_seed_one(lambda: np.empty(10**10, np.int8))
dies = _on_seed_one(lambda: os.kill(os.getpid(), signal.SIGKILL))
