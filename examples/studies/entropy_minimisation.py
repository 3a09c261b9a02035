"""A game of your own: do messages carry more than the task needs?

After Kharitonov, Chaabouni, Bouchacourt and Baroni (2020). The sender sees 8 bits and says one of
1,024 symbols, which has room for them all. The receiver already sees all but `hidden` of the bits,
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
from hrg_training import train_seeds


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


def game(hidden):
    world = {"attributes": 8, "values": 2, "levels": [8]}
    channel = {"vocab_size": 1024, "max_length": 1, "fixed_length": True}
    return GameConfig(game=GuessTheBits(hidden), **world, **channel)


def bits(run):
    """The entropy of the run's messages."""
    return entropy(np.unique(run.messages, return_counts=True)[1], base=2)


def main(seeds=range(5), steps=1000, hidden=(1, 2, 3, 4, 5), figure="entropy_minimisation.png"):
    check_game(game(hidden[0]))
    # No entropy bonus, which would pay the sender for using more symbols.
    settings = {"steps": steps, "holdout": None, "entropy_bonus": 0, "hidden_size": 64}
    entropies = []  # [hidden, seeds]
    for count in hidden:
        runs = train_seeds(game(count), seeds=seeds, **settings)
        entropies.append([bits(run) for run in runs])
        print(f"{count} hidden bits: entropy {np.round(entropies[-1], 2)}")
        for score in ("accuracy", "shuffled_accuracy"):
            print(f"  {score} {np.round([run.results[score]['validation'] for run in runs], 3)}")

    _, axes = plt.subplots(figsize=(6, 3.6), layout="constrained")
    axes.plot(hidden, np.mean(entropies, axis=1), label="messages (each seed, and their mean)")
    axes.plot(hidden, entropies, ".", color="C0", alpha=0.4)
    axes.plot(hidden, hidden, "--", color="grey", label="what the receiver lacks")
    axes.axhline(8, linestyle=":", color="grey", label="what the sender sees")
    axes.set(xlabel="bits hidden from the receiver", ylabel="entropy in bits", xticks=hidden)
    axes.legend()
    plt.savefig(figure)
    return entropies


if __name__ == "__main__":
    main()
