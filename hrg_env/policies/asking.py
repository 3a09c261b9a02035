"""The scripted language of questions and answers, in a game that says what to ask.

A reply begins with the number of an attribute. The message after it begins with that attribute's
value. In the explicit language that is counted from 1 where 0 would end the message, and in the
implicit one each value has a symbol of its own.
"""

import numpy as np

from hrg_env.core.channel import END, first_ordinary
from hrg_env.core.config import GameConfig, script_of
from hrg_env.core.protocol import Seen, game_of, overrides
from hrg_env.core.rounds import IRRELEVANT, Ints


def can_ask(config: GameConfig) -> bool:
    """Whether the game has questions, a reply precedes each message, and the symbols suffice."""
    script = script_of(config)
    return (
        overrides(game_of(config), "scripted_questions")
        and script.replies == script.messages
        and script.reply_symbols >= config.attributes
        and config.num_symbols >= first_ordinary(config) + max(config.value_counts)
    )


def first_symbols(config: GameConfig, language: str) -> Ints:
    """[n] the symbol for each attribute's first value."""
    if language == "implicit":
        return np.cumsum((1, *config.value_counts[:-1]))
    return np.full(config.attributes, first_ordinary(config))


def exchanges_done(config: GameConfig, seen: Seen) -> Ints:
    """[B] the number of messages that are over; at most T - 1, so that it names a message."""
    script = script_of(config)
    if not script.is_dialogue:
        return np.zeros(len(seen["message"]), np.int64)
    before: Ints = np.cumsum(script.sender_speaks) - script.sender_speaks
    done: Ints = np.minimum(before[seen["stage"].argmax(axis=1)], script.messages - 1)
    return done


def questions(config: GameConfig, seen: Seen) -> Ints:
    """[B] the attribute to ask for now. After its last question, a receiver begins again."""
    wanted = np.asarray(game_of(config).scripted_questions(config, seen))
    asked: Ints = wanted[np.arange(len(wanted)), exchanges_done(config, seen) % wanted.shape[1]]
    return asked


def tell_what_was_asked(config: GameConfig, concepts: Ints, seen: Seen, firsts: Ints) -> Ints:
    """[B, L] the messages about `concepts` [B, n] that answer the latest reply."""
    rows = np.arange(len(concepts))
    asked = _asked(config, seen)[rows, exchanges_done(config, seen)]
    values = concepts[rows, asked]
    messages = np.full((len(concepts), config.num_positions), END)
    messages[:, 0] = np.where(values == IRRELEVANT, END, values + firsts[asked])
    return messages


def read_what_was_told(config: GameConfig, seen: Seen, firsts: Ints) -> Ints:
    """[B, n] the values that the messages have told, and -1 for the others."""
    concepts = np.full((len(seen["message"]), config.attributes), IRRELEVANT)
    beginnings = seen["message"][:, :: config.num_positions]
    for asked, symbols in zip(_asked(config, seen).T, beginnings.swapaxes(0, 1), strict=True):
        values = symbols.argmax(axis=1) - firsts[asked]
        told = symbols.any(axis=1) & (values >= 0) & (values < np.array(config.value_counts)[asked])
        concepts[told, asked[told]] = values[told]
    return concepts


def _asked(config: GameConfig, seen: Seen) -> Ints:
    """[B, Q] the attribute that each reply names. Too high a symbol names the last."""
    symbols = seen["reply"][:, :: script_of(config).reply_length].argmax(axis=2)
    asked: Ints = np.minimum(symbols, config.attributes - 1)
    return asked
