"""The channel, through which every symbol passes in `evaluate` and in all the environments."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from hrg_env.game.messages import is_last
from hrg_env.game.observations import View, layout, observe
from hrg_env.game.rounds import Rounds


class Channel:
    """The messages of B rounds while they are said.

    A turn only sets a few entries of observations that were made beforehand, which is where the
    speed of the turn-based environments comes from. Its `rows` and `symbols` are two numbers for
    one round, or two arrays for several.

    Attributes:
        seen: [B, d] the observations of each view that was asked for.
        messages: [B, L] the symbols said so far, padded with 0.
    """

    def __init__(self, rounds: Rounds, views: Iterable[View]) -> None:
        self._config = config = rounds.config
        self.seen = {view: observe(rounds, view) for view in views}
        self.messages = np.zeros((len(rounds), config.num_positions), np.int64)
        self._starts = [
            (seen, layout(config, view)["message"][0].start) for view, seen in self.seen.items()
        ]

    def say(self, rows: Any, position: int, symbols: Any) -> Any:
        """Add a symbol to each of these rounds' messages, and return whether it was the last."""
        self.messages[rows, position] = symbols
        places = position * self._config.num_symbols + symbols
        for seen, start in self._starts:
            seen[rows, start + places] = 1
        return is_last(self._config, position, symbols)

    def hand_over(self, rows: Any) -> None:
        """Show in the observations that the receiver has the turn in these rounds."""
        for seen, _ in self._starts:
            seen[rows, -2] = 0
            seen[rows, -1] = 1
