"""Which rounds each of a benchmark's accuracies is about."""

import numpy as np
import pytest

from hrg_env import split_observation
from hrg_env.policies import scripted_pair
from hrg_training.benchmark import algorithm, run_benchmark


@algorithm(given="labels")
def by_heart(task, seed):
    """The sender names the objects that it trained on, and is silent about all others."""
    sender, receiver = scripted_pair(task.config)
    known = {tuple(each) for each in next(iter(task.batches(task.budget))).objects.tolist()}

    def speak(observations, rng):
        objects = split_observation(task.config, observations)["object"].reshape(-1, 2, 4).argmax(2)
        return sender(observations, rng) * np.array([tuple(o) in known for o in objects.tolist()])

    return speak, receiver


def test_a_language_learned_by_heart_passes_validation_and_fails_the_test(jobs):
    game = {"attributes": 2, "distractors": 3, "levels": [2], "samples_per_level": 100}
    task = {"name": "Whole", "game": game, "budget": 500}
    suite = {"name": "tiny", "scaled": True, "seeds": [0], "trials": 1, "tasks": [task]}
    [row] = run_benchmark([by_heart], suite, progress=False).to_dict()["leagues"]["labels"]["rows"]
    [fit] = row["tasks"]["Whole"]["fits"]
    assert fit["validation_accuracy"] == 1
    assert fit["test_accuracy"] == pytest.approx(1 / 4, abs=0.1)
