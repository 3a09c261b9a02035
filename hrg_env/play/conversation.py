"""The channel, through which every symbol passes in `evaluate` and in all the environments."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.random import Generator

from hrg_env.core.channel import is_clean, is_last, lengths, spoken, transmit
from hrg_env.core.observations import View, layout, observe
from hrg_env.core.rounds import Floats, Ints, Rounds


class Channel:
    """The messages of B rounds while they are said.

    A turn only sets a few entries of observations that were made beforehand, which is where the
    speed of the turn-based environments comes from. Its `rows` and `symbols` are two numbers for
    one round, or two arrays for several.

    Attributes:
        seen: [B, d] the observations of each view that was asked for.
        messages: [B, L] the symbols said so far, padded with 0.
        heard: [B, L] what has reached the receiver. Unless the channel is clean, a message
            arrives only once it is whole.
    """

    def __init__(self, rounds: Rounds, views: Iterable[View], rng: Generator) -> None:
        self._config = config = rounds.config
        self.seen = {view: observe(rounds, view) for view in views}
        self.messages = np.zeros((len(rounds), config.num_positions), np.int64)
        self._rng, self._clean = rng, is_clean(config)
        self.heard = self.messages if self._clean else self.messages.copy()
        # The observations that show each symbol at once, and those that show only what arrives.
        self._at_once: list[tuple[Floats, int]] = []
        self._on_arrival: list[tuple[Floats, int]] = []
        for view, seen in self.seen.items():
            shown = self._at_once if self._clean or view == "sender" else self._on_arrival
            shown.append((seen, layout(config, view)["message"][0].start))

    def restart(self, rows: Ints, rounds: Rounds, rng: Generator) -> None:
        """Put new `rounds` in the place of these. From now on, noise is drawn from `rng`."""
        for view, seen in self.seen.items():
            seen[rows] = observe(rounds, view)
        self.messages[rows] = self.heard[rows] = 0
        self._rng = rng

    def say(self, rows: Any, position: Any, symbols: Any) -> Any:
        """Add a symbol to each of these rounds' messages, and return whether it was the last."""
        self.messages[rows, position] = symbols
        places = position * self._config.num_symbols + symbols
        for seen, start in self._at_once:
            seen[rows, start + places] = 1
        return is_last(self._config, position, symbols)

    def hand_over(self, rows: Any) -> None:
        """Deliver these rounds' messages, and show that the receiver has the turn."""
        if not self._clean and np.size(rows):
            self._deliver(np.atleast_1d(rows))
        for seen in self.seen.values():
            seen[rows, -2] = 0
            seen[rows, -1] = 1

    def costs(self, rows: Any) -> Any:
        """What both agents pay for these rounds' messages."""
        paid = self._config.symbol_cost * lengths(self._config, np.atleast_2d(self.messages[rows]))
        return paid.reshape(np.shape(rows))

    def _deliver(self, rows: Ints) -> None:
        config = self._config
        self.heard[rows] = heard = transmit(config, self.messages[rows], self._rng)
        places = config.num_symbols * np.arange(config.num_positions) + heard
        for seen, start in self._on_arrival:
            seen[rows[:, None], start + places] = spoken(config, heard)
