"""Games as a user would write them."""

from dataclasses import dataclass

import numpy as np
from gymnasium.spaces import Box, Discrete, MultiBinary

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


class Diagonal(Asked):
    """Tests on the objects whose values are all the same, and scores each question apart."""

    holdouts = ("diagonal", "objects", "none")

    def holdout_mask(self, rounds, holdout, rng):
        return (rounds.objects == rounds.objects[:, :1]).all(axis=1)

    def round_groups(self, rounds):
        return {"question": rounds.question}

    def deaf_baselines(self, config):
        return {"saying 0": lambda seen, rng: np.zeros(len(seen["question"]), int)}


class Listed(Asked):
    """Its data set asks each question about each object once, and tests on a first value of 0."""

    holdouts = ("objects", "none")

    def dataset_rounds(self, config, holdout, levels, rng):
        cases = np.indices((*config.value_counts, config.attributes))
        cases = rng.permutation(cases.reshape(config.attributes + 1, -1).T)
        objects = cases[:, :-1]
        columns = {
            "objects": objects,
            "relevance": np.ones(objects.shape, bool),
            "question": cases[:, -1],
            "decoy": np.zeros_like(objects),
        }
        return columns, (objects[:, 0] == 0) & (holdout == "objects")


def name_of(game):
    """A test's id for a game or its name."""
    return getattr(game, "name", game)


class Shades(Game):
    """The sender sees a point of the unit square, and the receiver names its quarter."""

    holdouts = ("none", "objects")

    def __init__(self, steps=None):
        self.steps = steps  # so many points along each side, or any

    def columns(self, config):
        return {"shade": Box(0, 1, (2,))}

    def draw(self, config, objects, relevance, rng):
        if self.steps:
            return {"shade": rng.integers(self.steps, size=(len(objects), 2)) / (self.steps - 1)}
        return {"shade": rng.random((len(objects), 2))}

    def sender_sees(self, config):
        return {"shade": "shade"}

    def answer_space(self, config):
        return Discrete(4)

    def solution(self, rounds):
        return (rounds.shade > 0.5) @ [2, 1]

    def meanings(self, rounds):
        return rounds.shade
