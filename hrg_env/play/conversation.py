"""Rounds in play: whose turn it is, what was said, what was heard and what was answered."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.random import Generator

from hrg_env.core.channel import is_clean, is_last, lengths, spoken, transmit
from hrg_env.core.column_spec import mark
from hrg_env.core.observations import View, layout, observe
from hrg_env.core.rounds import Bools, Floats, Ints, Rounds
from hrg_env.core.spec import spec_of

Rows = Ints | slice
"""Some of a conversation's rounds."""

ALL = slice(None)


class Conversation:
    """The turns of B rounds. `evaluate` and every form of the environment play through this class.

    The sender has the turn until its message ends. The message then passes through the channel,
    and the receiver has the turn until it has answered.

    Args:
        noise: the channel's generator. Without one, each message is heard as it was said.
        prepared: the views whose observations are made at once and then kept up to date, so that a
            turn only sets a few entries. This is where the environments' speed comes from.

    Attributes:
        speaking: [B] True where the sender has the turn.
        said: [B, L] the symbols said so far, padded with 0.
        heard: [B, L] what has reached the receiver. Through a channel that can change symbols, a
            message arrives only once it is whole.
        seen: [B, d] the observations of each prepared view.
        entries: [B, m] an answer that is given one entry a turn, as far as it has come.
    """

    def __init__(
        self, rounds: Rounds, noise: Generator | None, prepared: Iterable[View] = ()
    ) -> None:
        size, config = len(rounds), rounds.config
        self.rounds, self._config = rounds, config
        self._noise = None if is_clean(config) else noise
        self.speaking = np.ones(size, bool)
        self.said = np.zeros((size, config.num_positions), np.int64)
        self.heard = self.said if self._noise is None else self.said.copy()
        self.seen = {view: observe(rounds, view) for view in prepared}
        self._positions = np.zeros(size, np.int64)  # of each message's next symbol
        self._numbers = np.arange(config.num_positions)  # of all positions
        if "answering" in self.seen:
            self._entry_values = np.array(spec_of(config).answer.counts)
            self.entries = np.zeros((size, len(self._entry_values)), np.int64)
            self._entries_given = np.zeros(size, np.int64)
        # The observations that show each symbol at once, and those that show only what arrives.
        self._at_once: list[tuple[Floats, int]] = []
        self._on_arrival: list[tuple[Floats, int]] = []
        for view, seen in self.seen.items():
            shown = self._at_once if self._noise is None or view == "sender" else self._on_arrival
            shown.append((seen, layout(config, view)["message"][0].start))

    def restart(self, rows: Ints, rounds: Rounds, noise: Generator) -> None:
        """Put new `rounds` in the place of these. From now on, the channel draws from `noise`."""
        for name, column in rounds.columns.items():
            getattr(self.rounds, name)[rows] = column
        for view, seen in self.seen.items():
            seen[rows] = observe(rounds, view)
        self.speaking[rows] = True
        self.said[rows] = self._positions[rows] = 0
        if self._noise is not None:
            self.heard[rows], self._noise = 0, noise
        if "answering" in self.seen:
            self._entries_given[rows] = 0

    # The sender's turns

    def say(self, rows: Ints, symbols: Ints) -> Bools:
        """Add `symbols` [R] to these rounds' messages. Returns where [R] that ended the message."""
        positions = self._positions[rows]
        self.said[rows, positions] = symbols
        has_ended: Bools = is_last(self._config, positions, symbols)
        if len(ended := rows[has_ended]):
            self._hand_over(ended)  # first, so that the turn can be retaken if the channel raises
        places = positions * self._config.num_symbols + symbols
        for seen, start in self._at_once:
            seen[rows, start + places] = 1
        self._positions[rows] = positions + 1
        return has_ended

    def say_in_one(self, row: int, symbol: int) -> bool:
        """As `say` for a single round, in plain numbers: arrays of one are ten times slower."""
        config, position = self._config, self._positions.item(row)
        self.said[row, position] = symbol
        if has_ended := bool(is_last(config, position, symbol)):
            self._hand_over(row)
        place = position * config.num_symbols + symbol
        for seen, start in self._at_once:
            seen[row, start + place] = 1
        self._positions[row] = position + 1
        return has_ended

    def say_whole(self, rows: Ints, messages: Ints) -> None:
        """Say whole `messages` [R, L] in these rounds, in which nothing has been said yet."""
        self.said[rows] = messages
        self._show(self._at_once, rows, messages)
        self._hand_over(rows)

    def _hand_over(self, rows: Any) -> None:
        """Deliver the message of one row or of several, and give the receiver the turn."""
        if self._noise is not None:
            rows = np.atleast_1d(rows)
            self.heard[rows] = heard = transmit(self._config, self.said[rows], self._noise)
            self._show(self._on_arrival, rows, heard)
        self.speaking[rows] = False
        for seen in self.seen.values():
            seen[rows, -2] = 0
            seen[rows, -1] = 1

    def _show(self, views: list[tuple[Floats, int]], rows: Ints, messages: Ints) -> None:
        config = self._config
        for seen, start in views:
            starts = (start + seen.shape[1] * rows)[:, None] + config.num_symbols * self._numbers
            seen.reshape(-1)[starts + messages] = spoken(config, messages)  # quicker than by rows

    # The receiver's turns

    def add_entry(self, rows: Any, actions: Any) -> Any:
        """Add `actions` to the `entries` of one row or of several. Returns where those are whole.

        All entries share one action space, so one with fewer values takes its last for the rest.
        """
        entries, counts = self._entries_given[rows], self._entry_values
        self.entries[rows, entries] = values = np.minimum(actions, counts[entries] - 1)
        self.seen["answering"][rows, entries * counts.max() + values] = 1
        self._entries_given[rows] = entries + 1
        return entries + 1 == len(counts)

    # What there is to see

    def observe(self, view: View, rows: Rows = ALL) -> Floats:
        """[R, d] a copy of what this view shows of these rounds now."""
        if view in self.seen:
            return self.seen[view][rows].copy()
        config, speaking = self._config, self.speaking[rows]
        symbols = (self.said if view == "sender" else self.heard)[rows]
        shown = spoken(config, symbols)
        if speaking.any():
            so_far = self._positions[rows] if self._noise is None or view == "sender" else 0
            shown &= np.where(speaking, so_far, config.num_positions)[:, None] > self._numbers
        observations = observe(self.rounds[rows], view)
        start = layout(config, view)["message"][0].start
        mark(observations, start + config.num_symbols * self._numbers, symbols, shown)
        observations[:, -2], observations[:, -1] = speaking, ~speaking
        return observations

    def message(self, row: int) -> list[int]:
        """The symbols said so far in one round, with the end symbol if that was said."""
        said = self.said[row, None]
        count = self._positions[row] if self.speaking[row] else spoken(self._config, said).sum()
        symbols: list[int] = said[0, :count].tolist()
        return symbols

    def costs(self, rows: Any) -> Any:
        """The cost to both agents of the message of one row, or of those of several."""
        paid = self._config.symbol_cost * lengths(self._config, np.atleast_2d(self.said[rows]))
        return paid.reshape(np.shape(rows))
