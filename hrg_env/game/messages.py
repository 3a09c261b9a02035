"""Where a message ends. Messages are arrays [B, L] of symbols, padded with the end symbol."""

from typing import Any

import numpy as np

from hrg_env.game.config import GameConfig
from hrg_env.game.rounds import Bools, Ints

END = 0


def spoken(config: GameConfig, messages: Ints) -> Bools:
    """[B, L] True for the symbols that took a turn: all up to and including the first end."""
    ends = (messages == END) & (not config.fixed_length)
    said: Bools = ends.cumsum(axis=1) == ends
    return said


def trim(config: GameConfig, messages: Ints) -> Ints:
    """[B, L] the messages with everything after their end replaced by padding."""
    return np.where(spoken(config, messages), messages, END)


def is_last(config: GameConfig, position: int, symbols: Any) -> Any:
    """Whether a symbol, or each of an array, said at this position from 0 ends its message."""
    return (position + 1 == config.num_positions) | ((symbols == END) & (not config.fixed_length))


def lengths(config: GameConfig, messages: Ints) -> Ints:
    """[B] the number of symbols before each message's end."""
    counts: Ints = (spoken(config, messages) & ((messages != END) | config.fixed_length)).sum(
        axis=1
    )
    return counts
