"""A scripted pair for a channel of any shape, which shows that a task can be solved."""

import math

import numpy as np
from numpy.random import Generator

from hrg_env import GameConfig, InputError, Policy, split_observation
from hrg_env.core.answers import pick_best
from hrg_env.core.channel import first_ordinary
from hrg_env.core.config import refuse_dialogue
from hrg_env.core.protocol import game_of, overrides
from hrg_env.core.rounds import Floats, Ints

_MOST_CONCEPTS = 20_000  # the receiver compares a message with that of each


def codebook_pair(config: GameConfig) -> tuple[Policy, Policy]:
    """The sender spells each attribute's value, and the receiver reads the nearest message.

    The language is compositional, so it also has the words for concepts that training holds out.
    Positions that are left over hold random check symbols, with which the receiver undoes noise.
    """
    refuse_dialogue(config, "The scripted codebook spells a concept in a single message")
    game, shape = game_of(config), [count + 1 for count in config.value_counts]
    if not overrides(game, "scripted_answers") or math.prod(shape) > _MOST_CONCEPTS:
        raise InputError(f"There is no scripted pair for the {game.name} game in {config.world}.")
    concepts = np.indices(shape).reshape(len(shape), -1).T - 1
    messages = _spell(config, concepts)
    one_hot = np.eye(config.num_symbols, dtype=np.float32)[messages].reshape(len(messages), -1)

    def sender(observations: Floats, rng: Generator) -> Ints:
        seen = split_observation(config, observations, "sender")
        rows = np.ravel_multi_index(tuple(game.scripted_concepts(config, seen).T + 1), shape)
        said: Ints = messages[rows, seen["message"].sum(axis=(1, 2)).astype(np.int64)]
        return said

    def receiver(observations: Floats, rng: Generator) -> Ints:
        seen = split_observation(config, observations, "receiver")
        agreements = seen["message"].reshape(len(observations), -1) @ one_hot.T
        meant = concepts[pick_best(agreements.astype(float), rng)]
        return np.asarray(game.scripted_answers(config, meant, seen, rng))

    return sender, receiver


def _spell(config: GameConfig, concepts: Ints) -> Ints:
    """[K, L] each attribute's value + 1 in as many digits as it needs, then the check symbols."""
    first = first_ordinary(config)
    base = config.num_symbols - first
    digits: list[Ints] = []
    for values in concepts.T + 1:
        while values.any() and base > 1:
            values, digit = np.divmod(values, base)
            digits.append(digit)
    if not 0 < len(digits) <= config.num_positions:
        raise InputError(f"The channel has no room to spell each attribute of {config.world}.")
    spare = config.num_positions - len(digits)
    checks = np.random.default_rng(0).integers(base, size=(spare, len(concepts)))
    return np.stack([*digits, *checks], axis=1) + first
