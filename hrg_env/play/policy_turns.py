"""Letting policies take their turns in a conversation, and replaying one with a change."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from hrg_env.core.answers import check_actions
from hrg_env.core.channel import trim
from hrg_env.core.observations import width
from hrg_env.core.rounds import Ints, Rounds
from hrg_env.core.spec import spec_of
from hrg_env.play.conversation import Conversation
from hrg_env.play.policy import Policy, act

Change = Callable[[Ints], Ints]
"""Turns the messages [N, L] that were heard into those that a replay lets the receiver hear."""

_BLOCK = 1 << 21  # observation entries that a policy gets at a time


def speak(sender: Policy, rounds: Rounds, rng: Generator) -> Ints:
    """[N, L] the sender's messages, padded with 0. It is asked only where it has the turn."""
    messages = np.zeros((len(rounds), rounds.config.num_positions), np.int64)
    for block in _blocks(rounds):
        conversation = Conversation(rounds[block], None, ["sender"])
        while len(rows := np.flatnonzero(conversation.speaking)):
            observations = conversation.seen["sender"][rows]
            conversation.say(rows, act("sender", sender, observations, rounds.config, rng))
        messages[block] = conversation.said
    return messages


def told(rounds: Rounds, messages: Ints, noise: Generator | None = None) -> Conversation:
    """The conversation in which whole `messages` [N, L] were said, so the receiver has the turn."""
    conversation = Conversation(rounds, noise)
    conversation.say_whole(np.arange(len(rounds)), messages)
    return conversation


def answer(receiver: Policy, conversation: Conversation, rng: Generator) -> Ints:
    """[N, ...] the receiver's answers to what it has heard."""
    rounds = conversation.rounds
    answers = np.zeros((len(rounds), *spec_of(rounds.config).answer.shape), np.int64)
    for block in _blocks(rounds):
        observations = conversation.observe("receiver", block)
        answers[block] = act("receiver", receiver, observations, rounds.config, rng)
    return answers


def replay(receiver: Policy, conversation: Conversation, change: Change, rng: Generator) -> Ints:
    """[N, ...] the receiver's answers if `change` had been made to what it heard.

    Every control is such a replay: shuffled messages, a clean channel, and a symbol less.
    """
    return choose(receiver, conversation.rounds, change(conversation.heard), rng)


def shuffling(size: int, rng: Generator) -> Change:
    """The change that gives each of `size` rounds the message of a random one of them."""
    order = rng.permutation(size)
    return lambda heard: heard[order]


def choose(receiver: Policy, rounds: Rounds, messages: ArrayLike, rng: Generator) -> Ints:
    """[N, ...] the answers if the receiver hears `messages` [N, L] unchanged, up to their ends."""
    config = rounds.config
    shape = (len(rounds), config.num_positions)
    heard = trim(config, check_actions("The messages", messages, shape, config.num_symbols))
    return answer(receiver, told(rounds, heard), rng)


def _blocks(rounds: Rounds) -> Iterator[slice]:
    size = max(1, _BLOCK // width(rounds.config, "state"))
    return (slice(start, start + size) for start in range(0, len(rounds), size))
