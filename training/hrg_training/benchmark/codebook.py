"""Scripted pairs for a channel of any shape, which show that a task can be solved."""

import math

import numpy as np
from numpy.random import Generator

from hrg_env import GameConfig, InputError, Policy, split_observation
from hrg_env.core.answers import pick_best
from hrg_env.core.channel import first_ordinary
from hrg_env.core.config import levels_of, refuse_dialogue
from hrg_env.core.protocol import game_of, overrides
from hrg_env.core.rounds import Floats, Ints
from hrg_env.core.spec import spec_of
from hrg_env.core.world.objects import decode_objects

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
    messages = _spell(config, concepts + 1)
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


def naming_pair(config: GameConfig) -> tuple[Policy, Policy]:
    """A pair for picking whole objects, which wastes no symbol on "irrelevant".

    The sender spells each value if there is room, and otherwise the object's number. The receiver
    picks the candidate whose name is nearest to what it heard.
    """
    counts, spec = config.value_counts, spec_of(config)
    is_whole = list(levels_of(config)) == [config.attributes] and spec.sender_sees_concept
    if not (is_whole and spec.picks_a_candidate) or math.prod(counts) > _MOST_CONCEPTS:
        return codebook_pair(config)
    refuse_dialogue(config, "The scripted codebook names an object in a single message")
    try:
        names = _spell(config, np.indices(counts).reshape(len(counts), -1).T)
    except InputError:
        names = _spell(config, np.arange(math.prod(counts))[:, None])

    def names_of(seen: Floats) -> Ints:
        values = np.moveaxis(decode_objects(config, seen), -1, 0)
        found: Ints = names[np.ravel_multi_index(tuple(values), counts)]
        return found

    def sender(observations: Floats, rng: Generator) -> Ints:
        seen = split_observation(config, observations, "sender")
        position = seen["message"].sum(axis=(1, 2)).astype(np.int64)
        said: Ints = names_of(seen["object"])[np.arange(len(position)), position]
        return said

    def receiver(observations: Floats, rng: Generator) -> Ints:
        seen = split_observation(config, observations, "receiver")
        candidates = names_of(seen["candidates"]).swapaxes(1, 2)  # [B, L, C]
        return pick_best(np.take_along_axis(seen["message"], candidates, 2).sum(1, float), rng)

    return sender, receiver


def _spell(config: GameConfig, numbers: Ints) -> Ints:
    """[K, L] each of the `numbers` [K, n] in as many digits as it needs, then the check symbols."""
    first = first_ordinary(config)
    base = config.num_symbols - first
    digits: list[Ints] = []
    for values in numbers.T:
        while values.any() and base > 1:
            values, digit = np.divmod(values, base)
            digits.append(digit)
    if not 0 < len(digits) <= config.num_positions:
        raise InputError(f"The channel has no room to spell each attribute of {config.world}.")
    spare = config.num_positions - len(digits)
    checks = np.random.default_rng(0).integers(base, size=(spare, len(numbers)))
    return np.stack([*digits, *checks], axis=1) + first
