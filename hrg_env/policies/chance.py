"""Policies that guess: blindly, or as well as one can without the message."""

from collections.abc import Callable
from functools import partial

from numpy.random import Generator

from hrg_env.core.actions import as_actions
from hrg_env.core.answers import random_answers
from hrg_env.core.config import GameConfig, check_config, script_of
from hrg_env.core.observations import split_batch
from hrg_env.core.protocol import DeafAnswers, game_of, method_of
from hrg_env.core.rounds import Floats, Ints
from hrg_env.core.spec import spec_of
from hrg_env.policies.frequent import frequency_baselines


class _Random:
    def __init__(self, config: GameConfig) -> None:
        check_config(config)
        self.config = config


class RandomSender(_Random):
    """Says uniform symbols, the end symbol among them."""

    role = "sender"

    def __call__(self, observations: Floats, rng: Generator) -> Ints:
        return rng.integers(self.config.num_symbols, size=len(observations))


class RandomReceiver(_Random):
    """Gives a uniform answer, and uniform replies."""

    role = "receiver"

    def __call__(self, observations: Floats, rng: Generator) -> Ints:
        size, script = len(observations), script_of(self.config)
        answers = random_answers(spec_of(self.config).answer, size, rng)
        if not script.replies:
            return answers
        return as_actions(self.config, answers, rng.integers(script.reply_symbols, size=size))


class DeafReceiver:
    """Ignores the message, and gives the answer that is likeliest to be right.

    On fresh rounds of its game, no receiver does better without communication. In the concept game
    it follows a plain rule, which is right in more than 99 of 100 of the published rounds.

    In the hierarchical game it refuses a world whose posterior has over 5 million terms a round.
    """

    role = "receiver"

    def __init__(self, config: GameConfig) -> None:
        check_config(config)
        self.config = config
        self._answer = game_of(config).deaf_receiver(config)

    def __call__(self, observations: Floats, rng: Generator) -> Ints:
        return _answers(self.config, self._answer, observations, rng)


def deaf_baselines(config: GameConfig) -> dict[str, Callable[[Floats, Generator], Ints]]:
    """The game's `deaf_baselines` and the one for frequencies by name, as policies."""
    baselines = method_of(game_of(config), "deaf_baselines")(config)
    baselines = {**baselines, **frequency_baselines(config)}
    return {name: partial(_answers, config, answer) for name, answer in baselines.items()}


def _answers(config: GameConfig, answer: DeafAnswers, observations: Floats, rng: Generator) -> Ints:
    return as_actions(config, answer(split_batch(config, observations, "receiver"), rng))
