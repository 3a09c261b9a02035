"""Rounds in play: whose turn it is, what was said, what was heard and what was answered."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.random import Generator

from hrg_env.core.channel import END, is_clean, lengths, lost_symbol, spoken, transmit
from hrg_env.core.column_spec import mark
from hrg_env.core.config import script_of
from hrg_env.core.observations import View, layout, observe
from hrg_env.core.rounds import Bools, Floats, Ints, Rounds
from hrg_env.core.script import Role, Turn
from hrg_env.core.spec import spec_of
from hrg_env.core.transcript import Utterance, utterances

Rows = Ints | slice
"""Some of a conversation's rounds."""

ALL = slice(None)


class Conversation:
    """The turns of B rounds. `evaluate` and every form of the environment play through this class.

    The agents speak as the config's `Script` says. A message passes through the channel when it
    ends, and a reply arrives as it was said. After the last message, the receiver answers.

    Args:
        noise: the channel's generator. Without one, each message is heard as it was said.
        prepared: the views whose observations are made at once and then kept up to date, so that a
            turn only sets a few entries. This is where the environments' speed comes from.

    Attributes:
        stages: [B] how many messages and replies are over.
        speaking: [B] True where the sender has the turn.
        said: [B, S] the symbols said so far, in the script's slots, padded with 0.
        heard: [B, S] what has reached the other agent. Through a channel that can change symbols,
            a message arrives only once it is whole.
        seen: [B, d] the observations of each prepared view.
        entries: [B, m] an answer that is given one entry a turn, as far as it has come.
    """

    def __init__(
        self, rounds: Rounds, noise: Generator | None, prepared: Iterable[View] = ()
    ) -> None:
        size, config = len(rounds), rounds.config
        self.rounds, self._config = rounds, config
        self.script = script = script_of(config)
        self._noise = None if is_clean(config) else noise
        self.stages = np.zeros(size, np.int64)
        self.speaking = np.full(size, script.sender_speaks[0])
        self.said = np.zeros((size, script.slots), np.int64)
        self.heard = self.said if self._noise is None else self.said.copy()
        self._slots = np.full(size, script.first_slots[0])  # of each round's next symbol
        self._end_slots = 0 if config.fixed_length else script.message_slots  # where END ends
        self._prepare({view: observe(rounds, view) for view in prepared})

    def _prepare(self, seen: dict[View, Floats]) -> None:
        self.seen = seen
        if "answering" in seen:
            self._entry_values = np.array(spec_of(self._config).answer.counts)
            self.entries = np.zeros((len(self.rounds), len(self._entry_values)), np.int64)
            self._entries_given = np.zeros(len(self.rounds), np.int64)
        # The observations that show a message's symbols at once, and those that show what arrives.
        self._at_once: list[tuple[Floats, int]] = []
        self._on_arrival: list[tuple[Floats, int]] = []
        for view in seen:
            shown = self._at_once if self._noise is None or view == "sender" else self._on_arrival
            shown.append((seen[view], layout(self._config, view)["message"][0].start))

    def restart(self, rows: Ints, rounds: Rounds, noise: Generator) -> None:
        """Put new `rounds` in the place of these. From now on, the channel draws from `noise`."""
        for name, column in rounds.columns.items():
            getattr(self.rounds, name)[rows] = column
        for view, seen in self.seen.items():
            seen[rows] = observe(rounds, view)
        self.speaking[rows] = self.script.sender_speaks[0]
        self._slots[rows] = self.script.first_slots[0]
        self.said[rows] = self.stages[rows] = 0
        if self._noise is not None:
            self.heard[rows], self._noise = 0, noise
        if "answering" in self.seen:
            self._entries_given[rows] = 0

    def as_known_to(self, role: Role, rows: Rows) -> "Conversation":
        """A copy of these rounds as one agent knows them, with its view prepared and no channel."""
        known = Conversation(self.rounds[rows], None)
        known.stages[:], known.speaking[:] = self.stages[rows], self.speaking[rows]
        known.said[:], known._slots[:] = self._known(role, rows), self._slots[rows]
        known._prepare({role: self.observe(role, rows)})
        return known

    # Speaking

    @property
    def answering(self) -> Bools:
        """[B] True where all has been said."""
        answering: Bools = self.stages == len(self.script.turns)
        return answering

    @property
    def replying(self) -> Bools:
        """[B] True where the receiver has the turn, and is to say a symbol."""
        replying: Bools = ~self.speaking & ~self.answering
        return replying

    def is_replying(self, row: int) -> bool:
        """As `replying`, for a single round."""
        return bool(self.script.message_slots <= self._slots.item(row) < self.script.slots)

    def say(self, rows: Ints, symbols: Ints) -> Bools:
        """Add the `symbols` [R] of whoever has the turn. Returns where [R] that ended the turn."""
        script, slots = self.script, self._slots[rows]
        self.said[rows, slots] = symbols
        has_ended: Bools = script.ends_turn[slots] | ((symbols == END) & (slots < self._end_slots))
        if len(ended := rows[has_ended]):
            self._deliver(ended)  # first, so that the turn can be retaken if the channel raises
        places = script.offsets[slots] + symbols
        for seen, start in self._at_once:
            seen[rows, start + places] = 1
        if script.replies:
            replies = slots >= script.message_slots
            for seen, start in self._on_arrival:
                seen[rows[replies], start + places[replies]] = 1
        self._slots[rows] = slots + 1
        if len(ended):
            self._hand_over(ended)
        return has_ended

    def say_in_one(self, row: int, symbol: int) -> bool:
        """As `say` for a single round, in plain numbers: arrays of one are ten times slower."""
        script, slot = self.script, self._slots.item(row)
        self.said[row, slot] = symbol
        has_ended: bool = script.ends_turn.item(slot) or (symbol == END and slot < self._end_slots)
        if has_ended and self._noise is not None:
            self._deliver(np.array([row]))
        place = script.offsets.item(slot) + symbol
        is_message = slot < script.message_slots
        for seen, start in self._at_once if is_message else self._at_once + self._on_arrival:
            seen[row, start + place] = 1
        if has_ended:
            self._hand_over(row)
        else:
            self._slots[row] = slot + 1
        return has_ended

    def say_whole(self, rows: Ints, symbols: Ints, heard: Ints | None = None) -> None:
        """Say a whole turn's `symbols` [R, length] in rounds that are all at that turn's start.

        If it is given, `heard` [R, length] arrives in place of what the channel would deliver.
        That is for replays, which prepare no views.
        """
        if len(rows) == 0:
            return
        turn = self.script.turns[self.stages[rows[0]]]
        self.said[rows, turn.slots] = symbols
        is_message = turn.speaker == "sender"
        self._show(self._at_once + ([] if is_message else self._on_arrival), rows, turn, symbols)
        if heard is None:
            self._deliver(rows)
        else:
            self.hear(rows, turn, heard)
        self._hand_over(rows)

    def hear(self, rows: Rows, turn: Turn, symbols: Ints) -> None:
        """Let the listener have heard `symbols` [R, length] in this turn, whatever was said."""
        if self.heard is self.said:
            self.heard = self.said.copy()
        self.heard[rows, turn.slots] = symbols

    def _deliver(self, rows: Ints) -> None:
        """Bring the turns that end in these rounds to their listeners."""
        if self.heard is self.said:
            return
        stages = self.stages[rows]
        for stage in np.unique(stages) if self.script.is_dialogue else [0]:
            turn, among = self.script.turns[stage], rows[stages == stage]
            symbols = self.said[among, turn.slots]
            if turn.speaker == "sender" and self._noise is not None:
                symbols = transmit(self._config, symbols, self._noise)
                self._show(self._on_arrival, among, turn, symbols)
            self.heard[among, turn.slots] = symbols

    def _hand_over(self, rows: Any) -> None:
        """Begin the next stage in one row or in several."""
        script = self.script
        stages = self.stages[rows] + 1 if script.is_dialogue else 1  # a number is far quicker
        self.stages[rows], self._slots[rows] = stages, script.first_slots[stages]
        self.speaking[rows] = speaking = script.is_dialogue and script.sender_speaks[stages]
        for seen in self.seen.values():
            seen[rows, -2] = speaking
            seen[rows, -1] = speaking ^ True
            if script.is_dialogue:  # the part `stage` stands just before those two entries
                place = stages - len(script.turns) - 3
                seen[rows, place - 1], seen[rows, place] = 0, 1

    def _show(self, views: list[tuple[Floats, int]], rows: Ints, turn: Turn, symbols: Ints) -> None:
        shown: Any = 1
        if views and turn.speaker == "sender":
            symbols, shown = self._visible(symbols)
        for seen, start in views:
            starts = (start + seen.shape[1] * rows)[:, None] + self.script.offsets[turn.slots]
            seen.reshape(-1)[starts + symbols] = shown  # quicker than by rows

    def _visible(self, messages: Ints) -> tuple[Ints, Bools]:
        """The messages' symbols, and which of them show: a lost one leaves its place blank."""
        shown = spoken(self._config, messages)
        if not self._config.erasure:
            return messages, shown
        arrived = messages != lost_symbol(self._config)
        return messages * arrived, shown & arrived

    # Answering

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

    @property
    def messages(self) -> Ints:
        """[B, T x L] the sender's messages so far, each padded with 0."""
        return self.said[:, : self.script.message_slots]

    @property
    def replies(self) -> Ints:
        """[B, Q x R] the receiver's replies so far, padded with 0."""
        return self.said[:, self.script.message_slots :]

    @property
    def heard_messages(self) -> Ints:
        """[B, T x L] what the receiver has heard of the messages."""
        return self.heard[:, : self.script.message_slots]

    def observe(self, view: View, rows: Rows = ALL) -> Floats:
        """[R, d] a copy of what this view shows of these rounds now."""
        if view in self.seen:
            return self.seen[view][rows].copy()
        script, stages, speaking = self.script, self.stages[rows], self.speaking[rows]
        known = self._known("sender" if view == "sender" else "receiver", rows)
        symbols, shown = self._visible(known[:, : script.message_slots])
        if script.replies:
            replies = known[:, script.message_slots :]
            symbols = np.hstack([symbols, replies])
            shown = np.hstack([shown, np.ones(replies.shape, bool)])
        if (stages < len(script.turns)).any():
            so_far = self._slots[rows]
            if self._noise is not None and view != "sender":
                so_far = np.where(speaking, 0, so_far)  # the message has not arrived yet
            begun = script.stage_of_slot == stages[:, None]
            begun &= np.arange(script.slots) < so_far[:, None]
            shown &= (script.stage_of_slot < stages[:, None]) | begun
        observations, parts = observe(self.rounds[rows], view), layout(self._config, view)
        mark(observations, parts["message"][0].start + script.offsets, symbols, shown)
        if script.is_dialogue:
            observations[:, parts["stage"][0]] = stages[:, None] == np.arange(len(script.turns) + 1)
        observations[:, -2], observations[:, -1] = speaking, ~speaking
        return observations

    def _known(self, role: Role, rows: Rows) -> Ints:
        """[R, S] this agent's own symbols as it said them, and the other's as it heard them."""
        if self.heard is self.said:
            return self.said[rows]
        messages, replies = (self.said, self.heard) if role == "sender" else (self.heard, self.said)
        border = self.script.message_slots
        return np.hstack([messages[rows, :border], replies[rows, border:]])

    def transcript(self, row: int) -> list[Utterance]:
        """The messages and replies of one round so far. One that has only begun is unheard."""
        stage = self.stages.item(row)
        turns = utterances(self._config, self.said[row], self.heard[row])[:stage]
        if stage < len(self.script.turns):
            turn = self.script.turns[stage]
            if begun := self.said[row, turn.slots.start : self._slots.item(row)].tolist():
                turns.append(Utterance(turn.speaker, begun, []))
        return turns

    def message(self, row: int) -> list[int]:
        """The symbols that the sender has said in one round, with any end symbols."""
        turns = self.transcript(row)
        return [symbol for turn in turns if turn.speaker == "sender" for symbol in turn.said]

    def costs(self, rows: Any) -> Any:
        """The cost to both agents of the messages of one row, or of those of several."""
        messages = np.atleast_2d(self.messages[rows])
        return (self._config.symbol_cost * lengths(self._config, messages)).reshape(np.shape(rows))
