"""Games as a user would write them."""

from dataclasses import dataclass

import numpy as np
from gymnasium.spaces import Discrete, MultiBinary

from hrg_env.games import Game, Objects


@dataclass(frozen=True)
class Asked(Game):
    """The receiver is asked for one attribute, and a value that is off by one earns `near`."""

    near: float = 0.5

    def columns(self, config):
        return {"question": Discrete(config.attributes), "decoy": Objects()}

    def draw(self, config, objects, relevance, rng):
        question = rng.integers(config.attributes, size=len(objects))
        return {"question": question, "decoy": np.zeros_like(objects)}

    def sender_sees(self, config):
        return {"object": "objects"}

    def receiver_sees(self, config):
        return {"question": "question", "decoy": "decoy"}

    def answer_space(self, config):
        return Discrete(max(config.value_counts))

    def solution(self, rounds):
        return rounds.objects[np.arange(len(rounds)), rounds.question]

    def reward(self, rounds, answers):
        error = np.abs(answers - self.solution(rounds))
        return np.select([error == 0, error == 1], [1, self.near])

    def measures(self, rounds, answers):
        return {"too_high": answers > self.solution(rounds)}

    def meanings(self, rounds):
        return rounds.objects


class Odd(Game):
    """The receiver labels each attribute as odd or even, for partial credit."""

    partial_credit = True

    def answer_space(self, config):
        return MultiBinary(config.attributes)

    def solution(self, rounds):
        return rounds.objects % 2


def name_of(game):
    """A test's id for a game or its name."""
    return getattr(game, "name", game)
