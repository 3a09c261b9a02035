"""Letting policies take their turns in a conversation, and replaying one with a change."""

from collections.abc import Callable, Iterator, Mapping

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from hrg_env.core.answers import check_actions
from hrg_env.core.channel import trim
from hrg_env.core.config import refuse_dialogue, script_of
from hrg_env.core.observations import width
from hrg_env.core.rounds import Ints, Rounds
from hrg_env.core.script import Role
from hrg_env.core.spec import spec_of
from hrg_env.play.conversation import Conversation
from hrg_env.play.policy import Policy, act, next_symbols

Players = Mapping[Role, Policy]

Change = Callable[[Ints, Ints], Ints]
"""From a turn's symbols [N, length], as said and as heard, to those that a replay lets be heard."""

_BLOCK = 1 << 21  # observation entries that a policy gets at a time


def converse(sender: Policy, receiver: Policy, rounds: Rounds, rng: Generator) -> Conversation:
    """Let both say all that they have to say, through the channel. The answer is still to come."""
    conversation, everyone = Conversation(rounds, rng), np.arange(len(rounds))
    players: Players = {"sender": sender, "receiver": receiver}
    for stage, turn in enumerate(conversation.script.turns):
        conversation.say_whole(everyone, utter(players[turn.speaker], conversation, stage, rng))
    return conversation


def utter(speaker: Policy, conversation: Conversation, stage: int, rng: Generator) -> Ints:
    """[N, length] what the speaker would say in the `stage` that all rounds are about to begin."""
    rounds, turn = conversation.rounds, conversation.script.turns[stage]
    symbols = np.zeros((len(rounds), turn.length), np.int64)
    for block in blocks_of(rounds):
        known = conversation.as_known_to(turn.speaker, block)
        while len(rows := np.flatnonzero(known.stages == stage)):
            observations = known.seen[turn.speaker][rows]
            known.say(rows, next_symbols(turn.speaker, speaker, observations, rounds.config, rng))
        symbols[block] = known.said[:, turn.slots]
    return symbols


def speak(sender: Policy, rounds: Rounds, rng: Generator, receiver: Policy | None = None) -> Ints:
    """[N, T x L] the sender's messages, padded with 0. A dialogue needs its `receiver` too."""
    if receiver is None:
        refuse_dialogue(rounds.config, "This asks a sender alone for its messages")
    if receiver is None or not script_of(rounds.config).is_dialogue:
        return utter(sender, Conversation(rounds, None), 0, rng)
    return converse(sender, receiver, rounds, rng).messages


def told(rounds: Rounds, messages: Ints, noise: Generator | None = None) -> Conversation:
    """The conversation in which whole `messages` [N, T x L] were said, and any replies were 0."""
    conversation, everyone = Conversation(rounds, noise), np.arange(len(rounds))
    for turn in conversation.script.turns:
        silence = np.zeros((len(rounds), turn.length), np.int64)
        symbols = messages[:, turn.slots] if turn.speaker == "sender" else silence
        conversation.say_whole(everyone, symbols)
    return conversation


def answer(receiver: Policy, conversation: Conversation, rng: Generator) -> Ints:
    """[N, ...] the receiver's answers to what it has heard."""
    rounds = conversation.rounds
    answers = np.zeros((len(rounds), *spec_of(rounds.config).answer.shape), np.int64)
    for block in blocks_of(rounds):
        observations = conversation.observe("receiver", block)
        answers[block] = act("receiver", receiver, observations, rounds.config, rng)
    return answers


def replay(
    players: Players, played: Conversation, changes: Mapping[int, Change], rng: Generator
) -> Conversation:
    """The conversation as it would have gone with these `changes`, by stage, to what is heard.

    Every control is such a replay: shuffled messages, shuffled replies and a clean channel. All is
    kept up to the first change. Later turns depend on it, so the `players` say them anew.
    """
    rounds, first = played.rounds, min(changes)
    again, everyone = Conversation(rounds, rng), np.arange(len(rounds))
    for stage, turn in enumerate(again.script.turns):
        if stage <= first:
            again.say_whole(everyone, played.said[:, turn.slots], played.heard[:, turn.slots])
        else:
            again.say_whole(everyone, utter(players[turn.speaker], again, stage, rng))
        if change := changes.get(stage):
            changed = change(again.said[:, turn.slots], again.heard[:, turn.slots])
            again.hear(everyone, turn, changed)
    return again


def shuffling(size: int, rng: Generator) -> Change:
    """The change that lets each of `size` rounds hear a random one, the same in every turn."""
    order = rng.permutation(size)
    return lambda said, heard: heard[order]


def choose(receiver: Policy, rounds: Rounds, messages: ArrayLike, rng: Generator) -> Ints:
    """[N, ...] the answers if the receiver hears `messages` [N, T x L] as they are."""
    config = rounds.config
    shape = (len(rounds), script_of(config).message_slots)
    symbols = config.num_symbols + bool(config.erasure)  # one more stands for a lost symbol
    heard = trim(config, check_actions("The messages", messages, shape, symbols))
    return answer(receiver, told(rounds, heard), rng)


def blocks_of(rounds: Rounds) -> Iterator[slice]:
    """The rounds in parts whose observations fit in memory."""
    size = max(1, _BLOCK // width(rounds.config, "state"))
    return (slice(start, start + size) for start in range(0, len(rounds), size))
