"""What becomes of messages on their way: a user's own channel, and then noise."""

import numpy as np
from numpy.random import Generator

from hrg_env.game.answers import check_actions
from hrg_env.game.config import GameConfig
from hrg_env.game.messages import END, trim
from hrg_env.game.rounds import Ints


def is_clean(config: GameConfig) -> bool:
    """Whether every message is heard as it was said."""
    return not config.noise and config.channel is None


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
    return heard


def through_own_channel(config: GameConfig, messages: Ints, rng: Generator) -> Ints:
    """[B, L] what the user's channel, if there is one, makes of `messages` [B, L]."""
    if config.channel is None:
        return messages
    heard = config.channel(messages.copy(), rng)
    return trim(
        config, check_actions("The channel's symbols", heard, messages.shape, config.num_symbols)
    )
