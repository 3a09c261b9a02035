"""A game of your own: do messages carry more than the task needs?

After Kharitonov, Chaabouni, Bouchacourt and Baroni (2020). The sender sees 8 bits and says one of
256 symbols, which has room for them all. The receiver already sees all but `hidden` of the bits,
and must give all 8. The claims: the messages' entropy stays near the `hidden` bits that are needed,
so it falls with what the receiver already knows. It is lower where the channel is more discrete
in training, as it is at a lower Gumbel-softmax temperature.
"""

from dataclasses import dataclass

import matplotlib.pyplot as plt
import numpy as np
from gymnasium.spaces import MultiBinary
from scipy.stats import entropy

from hrg_env import GameConfig, check_game
from hrg_env.games import Game
from hrg_training import sweep


@dataclass(frozen=True)
class GuessTheBits(Game):
    """The receiver names the sender's object, of which it sees all but the first `hidden` bits."""

    hidden: int

    def columns(self, config):
        return {"known": MultiBinary(config.attributes)}

    def draw(self, config, objects, relevance, rng):
        known = objects.copy()
        known[:, : self.hidden] = 0
        return {"known": known}

    def sender_sees(self, config):
        return {"object": "objects"}

    def receiver_sees(self, config):
        return {"known": "known"}

    def answer_space(self, config):
        return MultiBinary(config.attributes)

    def solution(self, rounds):
        return rounds.objects


WORLD = {"attributes": 8, "values": 2, "levels": [8]}
CHANNEL = {"vocab_size": 256, "max_length": 1, "fixed_length": True}
TRAINING = {"learning_rate": 0.01, "weight_decay": 0, "hidden_size": 32, "holdout": None}
# Nothing in the loss may pay the sender for using more symbols, or for using fewer.
NO_PRESSURE = {"entropy_bonus": 0, "entropy_penalty": 0}


def bits(run):
    """The entropy of the run's messages."""
    _, counts = np.unique(run.messages, return_counts=True)
    return entropy(counts, base=2)


def main(seeds=range(5), steps=800, hidden=(1, 2, 3, 4, 5), temperatures=(0.5, 1.5)):
    games = {count: GameConfig(game=GuessTheBits(count), **WORLD, **CHANNEL) for count in hidden}
    check_game(games[hidden[0]])
    grid = {"temperature": temperatures, "game": games}  # each temperature falls to 0.5
    runs = sweep(None, grid, seeds=seeds, steps=steps, **TRAINING, **NO_PRESSURE)

    scores = {"entropy": [bits(run) for run in runs]}
    for name in ("validation_accuracy", "validation_shuffled_accuracy"):
        scores[name] = [row[name] for row in runs.table]
    shape = len(temperatures), len(hidden), len(seeds)
    print(f"A block for each temperature of {temperatures}, a row for each of {hidden} hidden bits")
    for name, values in scores.items():
        print(f"{name}\n{np.reshape(values, shape).round(3)}")

    _, panels = plt.subplots(1, 2, figsize=(9, 3.6), layout="constrained")
    panels[0].axhline(8, linestyle=":", color="grey", label="what the sender sees")
    panels[0].plot(hidden, hidden, "--", color="grey", label="what the receiver lacks")
    for axes, name in zip(panels, ("entropy", "validation_accuracy"), strict=True):
        for temperature, table in zip(temperatures, np.reshape(scores[name], shape), strict=True):
            (means,) = axes.plot(hidden, table.mean(1), label=f"first temperature {temperature}")
            axes.plot(hidden, table, ".", color=means.get_color(), alpha=0.4)
        axes.set(xlabel="hidden bits", ylabel=name.replace("_", " "), xticks=hidden)
    panels[0].legend(loc="upper left", bbox_to_anchor=(0, 0.95))
    plt.savefig("entropy_minimisation.png")
    return runs


if __name__ == "__main__":
    main()
