"""Where a message ends, and what the channel does to it.

Messages are arrays [B, L] of symbols, padded with the end symbol. Those of a dialogue may also
stand side by side, as [B, T x L].
"""

import numpy as np
from numpy.random import Generator

from hrg_env.core.answers import check_actions
from hrg_env.core.config import GameConfig
from hrg_env.core.rounds import Bools, Ints

END = 0


def spoken(config: GameConfig, messages: Ints) -> Bools:
    """[B, L] True for the symbols that took a turn: all up to and including the first end."""
    ends = (messages == END) & (not config.fixed_length)
    if config.exchanges > 1:
        ends = ends.reshape(-1, config.num_positions)
    said: Bools = ends.cumsum(axis=1) == ends
    return said.reshape(messages.shape)


def trim(config: GameConfig, messages: Ints) -> Ints:
    """[B, L] the messages with everything after their end replaced by padding."""
    return np.where(spoken(config, messages), messages, END)


def lengths(config: GameConfig, messages: Ints) -> Ints:
    """[B] the number of symbols before each message's end."""
    counts: Ints = (spoken(config, messages) & ((messages != END) | config.fixed_length)).sum(
        axis=1
    )
    return counts


def is_clean(config: GameConfig) -> bool:
    """Whether every message is heard as it was said."""
    return not config.noise and not config.erasure and config.channel is None


def lost_symbol(config: GameConfig) -> int:
    """The number that stands for an erased symbol among those heard: V, which nobody can say."""
    return config.num_symbols


def first_ordinary(config: GameConfig) -> int:
    """The lowest symbol that does not end a message."""
    return 0 if config.fixed_length else END + 1


def transmit(config: GameConfig, messages: Ints, rng: Generator) -> Ints:
    """[B, L] what is heard of whole `messages` [B, L]. A clean channel draws nothing."""
    heard = through_own_channel(config, messages, rng)
    if config.noise:
        first = first_ordinary(config)
        ordinary = config.num_symbols - first
        other = (heard - first + rng.integers(1, ordinary, heard.shape)) % ordinary + first
        heard = np.where((rng.random(heard.shape) < config.noise) & (heard >= first), other, heard)
    if config.erasure:
        is_lost = (rng.random(heard.shape) < config.erasure) & (heard >= first_ordinary(config))
        heard = np.where(is_lost, lost_symbol(config), heard)
    return heard


def through_own_channel(config: GameConfig, messages: Ints, rng: Generator) -> Ints:
    """[B, L] what the user's channel, if there is one, makes of `messages` [B, L]."""
    if config.channel is None:
        return messages
    heard = config.channel(messages.copy(), rng)
    return trim(
        config, check_actions("The channel's symbols", heard, messages.shape, config.num_symbols)
    )
