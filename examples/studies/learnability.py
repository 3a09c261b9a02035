"""Is a compositional language always the easier one to learn?

After Kharitonov and Baroni (2020). A receiver learns a fixed language, and must answer with the
object (a, b) or with a function of it. The claim: a language that is not compositional is learned
faster and generalises better, if it fits the task.
"""

from dataclasses import dataclass
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
from gymnasium.spaces import MultiDiscrete

from hrg_env import GameConfig, split_observation
from hrg_env.games import Game
from hrg_training import sweep

# Each row weighs a and b, modulo 31: the rotated pair is (a + b, a - b).
LANGUAGES = {"plain": ((1, 0), (0, 1)), "rotated": ((1, 1), (1, -1))}
TASKS = {**LANGUAGES, "other": ((2, 3), (5, 7))}
WORLD = {"attributes": 2, "values": 31, "levels": [2], "samples_per_level": 1}
RECEIVER = {"cell": "lstm", "hidden_size": 100, "embedding_size": 50, "input_gain": 10}
TRAINING = {"batch_size": 32, "learning_rate": 0.01, "weight_decay": 0, "anneal": False}


@dataclass(frozen=True)
class Compute(Game):
    """The receiver gives two weighted sums of the object's values."""

    weights: tuple

    def answer_space(self, config):
        return MultiDiscrete([31, 31])

    def solution(self, rounds):
        return rounds.objects @ np.transpose(self.weights) % 31


def say(observations, rng, *, game, weights):
    """A sender that says one weighted sum at each position."""
    seen = split_observation(game, observations)
    objects = seen["object"].reshape(-1, 2, 31).argmax(2)
    position = seen["message"].sum(axis=(1, 2)).astype(int)
    return (objects * np.array(weights)[position]).sum(1) % 31


def setup(language, task):
    game = GameConfig(game=Compute(task), vocab_size=31, fixed_length=True, **WORLD)
    return {"game": game, "sender_policy": partial(say, game=game, weights=language)}


def stop_once_learned(epoch):
    if epoch.metrics["train_accuracy"] == 1:
        epoch.stop()


def main(seeds=range(5), epochs=100, tasks=tuple(TASKS)):
    grid = {"language": LANGUAGES, "task": {name: TASKS[name] for name in tasks}}
    settings = {"epochs": epochs, "callback": stop_once_learned, **RECEIVER, **TRAINING}
    runs = sweep(None, grid, seeds=seeds, setup=setup, **settings)

    print(f"A block for each of {list(LANGUAGES)}, and a row for each task of {list(tasks)}")
    tables, shape = {}, (len(LANGUAGES), len(tasks), len(seeds))
    for score in ("trained_epochs", "test_accuracy", "test_shuffled_accuracy"):
        tables[score] = np.reshape([row[score] for row in runs.table], shape)
        print(f"{score}\n{tables[score].round(2)}")

    _, panels = plt.subplots(1, 2, figsize=(9, 3.6), layout="constrained")
    for axes, score in zip(panels, ("trained_epochs", "test_accuracy"), strict=True):
        for language, table, shift in zip(LANGUAGES, tables[score], (-0.2, 0.2), strict=True):
            places = np.arange(len(tasks)) + shift
            axes.bar(places, table.mean(1), width=0.4, label=f"{language} language")
            axes.plot(places, table, "k.", alpha=0.3)
        axes.set(xlabel="task", ylabel=score.replace("_", " "))
        axes.set_xticks(range(len(tasks)), tasks)
    panels[1].legend(loc="upper left", bbox_to_anchor=(1, 1))
    plt.savefig("learnability.png")
    return runs


if __name__ == "__main__":
    main()
