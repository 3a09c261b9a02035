"""Overheard rounds, from which a bystander learns: messages, and the objects they referred to."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hrg_env import GameConfig, InputError, Policy, Rounds
from hrg_env.core.answers import check_actions
from hrg_env.core.channel import spoken, trim
from hrg_env.core.config import check_config, refuse_dialogue
from hrg_env.core.protocol import game_of, solutions_of
from hrg_env.core.rounds import Ints, as_array
from hrg_env.core.spec import spec_of
from hrg_env.core.world.items import look_of
from hrg_env.errors import check_integer
from hrg_env.evaluation.language.counting import cross, representatives, row_ids
from hrg_env.play.policy import check_policy
from hrg_env.play.policy_turns import speak

Matrix = NDArray[np.float64]

UNSPOKEN = -1


class Tally(NamedTuple):
    """The distinct `messages` [M, L], their `rounds` [M], and their targets' `values` [M, F]."""

    messages: Ints
    rounds: Matrix
    values: Matrix


class Overheard:
    """N rounds without their relevance and their distractors.

    Attributes:
        messages: [N, L] what the sender said, padded with 0.
        target_objects: [N, n] the candidate that each message referred to.
    """

    def __init__(self, config: GameConfig, messages: ArrayLike, target_objects: ArrayLike) -> None:
        self.config = config
        self.messages = checked_messages(config, messages)
        check_has_target(config)
        shape, counts = (len(self.messages), config.attributes), config.value_counts
        self.target_objects = check_actions("target_objects", target_objects, shape, max(counts))
        if (self.target_objects >= counts).any():
            raise InputError(f"target_objects has a value that {config.world} does not.")

    @staticmethod
    def of(rounds: Rounds, messages: ArrayLike) -> "Overheard":
        """The `messages` [N, L] of these rounds, with their targets."""
        check_has_target(rounds.config)
        candidates = getattr(rounds, spec_of(rounds.config).receiver["candidates"])
        targets = candidates[np.arange(len(rounds)), solutions_of(rounds)]
        return Overheard(rounds.config, messages, targets)

    @cached_property
    def _tally(self) -> Tally:
        """The rounds and their targets' values, counted for each distinct message."""
        messages, ids = distinct(self.messages)
        ones = np.ones(len(ids))
        values = [
            cross(ids, column, ones, (len(messages), count))
            for column, count in zip(self.target_objects.T, self.config.value_counts, strict=True)
        ]
        return Tally(messages, values[0].sum(axis=1), np.hstack(values))

    def __len__(self) -> int:
        return len(self.messages)

    def __repr__(self) -> str:
        return f"<{len(self):,} overheard rounds of {self.config.world}>"


def overhear(sender: Policy, rounds: Rounds, seed: int = 0) -> Overheard:
    """Let the sender speak in these rounds, and keep what a bystander would know."""
    if not isinstance(rounds, Rounds):
        raise InputError(f"rounds must be Rounds, such as data.train, not {type(rounds).__name__}.")
    check_policy("sender", sender, rounds.config)
    rng = np.random.default_rng(check_integer("seed", seed, 0))
    return Overheard.of(rounds, speak(sender, rounds, rng))


def check_has_target(config: GameConfig) -> None:
    """Refuse a game whose messages refer to no one object that a bystander could see."""
    if not spec_of(config).picks_a_candidate:
        raise InputError(
            "Receivers that overhear learn from the candidate that a message refers to, and the "
            f"{game_of(config).name} game has no candidate to pick."
        )
    refuse_dialogue(config, "A receiver that overhears counts single messages and never replies")
    if look_of(config):
        raise InputError(
            "Receivers that overhear count values, and in this world the agents see features."
        )


def check_overheard(overheard: object) -> None:
    """Refuse what is no `Overheard`."""
    if not isinstance(overheard, Overheard):
        raise InputError(
            "A receiver learns from Overheard rounds, such as overhear(sender, data.train), "
            f"not {type(overheard).__name__}."
        )


def checked_messages(config: GameConfig, messages: ArrayLike) -> Ints:
    """[N, L] one or more messages of this game, with nothing after their ends."""
    check_config(config)
    array = np.atleast_1d(as_array("messages", messages))
    if len(array) == 0:
        raise InputError("There are no messages.")
    shape = (len(array), config.num_positions)
    return trim(config, check_actions("messages", array, shape, config.num_symbols))


def distinct(messages: Ints) -> tuple[Ints, Ints]:
    """The different rows [M, L] of `messages` [N, L], and each message's index [N] in them."""
    ids = row_ids(messages)
    return messages[representatives(ids)], ids


def tokenize(config: GameConfig, messages: Ints, positions: bool) -> Ints:
    """[N, L] each symbol, or with `positions` its position x V + the symbol; -1 after the end.

    A spoken end symbol is a token like any other, so the empty message can have a meaning.
    """
    tags = positions * config.num_symbols * np.arange(config.num_positions)
    return np.where(spoken(config, messages), messages + tags, UNSPOKEN)
