"""A game of your own: do messages carry more than the task needs?

After Kharitonov, Chaabouni, Bouchacourt and Baroni (2020). The sender sees 8 bits and says one of
256 symbols, which has room for them all. The receiver already sees all but `hidden` of the bits,
and must give all 8. The claim: the messages' entropy stays near the `hidden` bits that are needed,
so it falls with what the receiver already knows.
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


def main(seeds=range(5), steps=800, hidden=(1, 2, 3, 4, 5)):
    games = {count: GameConfig(game=GuessTheBits(count), **WORLD, **CHANNEL) for count in hidden}
    check_game(games[hidden[0]])
    runs = sweep(None, {"game": games}, seeds=seeds, steps=steps, **TRAINING, **NO_PRESSURE)

    shape = len(hidden), len(seeds)
    entropies = np.reshape([bits(run) for run in runs], shape)
    print(f"A row for each of {hidden} hidden bits, and a column for each seed")
    print(f"entropy\n{entropies.round(2)}")
    for score in ("validation_accuracy", "validation_shuffled_accuracy"):
        print(f"{score}\n{np.reshape([row[score] for row in runs.table], shape).round(2)}")

    _, axes = plt.subplots(figsize=(6, 3.6), layout="constrained")
    axes.axhline(8, linestyle=":", color="grey", label="what the sender sees")
    axes.plot(hidden, entropies.mean(1), label="messages (each seed, and their mean)")
    axes.plot(hidden, entropies, ".", color="C0", alpha=0.4)
    axes.plot(hidden, hidden, "--", color="grey", label="what the receiver lacks")
    axes.set(xlabel="bits hidden from the receiver", ylabel="entropy in bits", xticks=hidden)
    axes.legend(loc="upper left", bbox_to_anchor=(0, 0.93))
    plt.savefig("entropy_minimisation.png")
    return runs


if __name__ == "__main__":
    main()
