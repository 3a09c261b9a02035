"""The script of a round's conversation: who speaks when, and for how many symbols.

The sender's turns are *messages*, and the receiver's are *replies*. All the symbols of a round
stand in one row of S *slots*: first those of the messages, and then those of the replies.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Role = Literal["sender", "receiver"]


class Turn(NamedTuple):
    """One message or one reply, and the slots that hold its symbols."""

    speaker: Role
    slots: slice

    @property
    def length(self) -> int:
        return int(self.slots.stop - self.slots.start)


@dataclass(frozen=True)
class Script:
    """The order of the turns. A round's *stage* is the number of turns that are over.

    Attributes:
        messages, message_length, message_symbols: T messages of up to L symbols out of V.
        replies, reply_length, reply_symbols: Q replies of R symbols out of W. All three are 0 if
            the receiver never speaks.
    """

    messages: int
    message_length: int
    message_symbols: int
    replies: int = 0
    reply_length: int = 0
    reply_symbols: int = 0

    @cached_property
    def is_dialogue(self) -> bool:
        """Whether there is more than a single message."""
        return self.messages + self.replies > 1

    @cached_property
    def message_slots(self) -> int:
        """T x L."""
        return self.messages * self.message_length

    @cached_property
    def reply_slots(self) -> int:
        """Q x R."""
        return self.replies * self.reply_length

    @cached_property
    def slots(self) -> int:
        """S, the most symbols that a round can have."""
        return self.message_slots + self.reply_slots

    @property
    def entries(self) -> int:
        """The size of a whole transcript in an observation, where its symbols are one-hot."""
        return self.message_slots * self.message_symbols + self.reply_slots * self.reply_symbols

    @cached_property
    def turns(self) -> tuple[Turn, ...]:
        """The turns in their order. The last is always a message, and the answer follows it."""
        turns, unasked = [], self.messages - self.replies  # messages that no reply comes before
        for exchange in range(self.messages):
            if exchange >= unasked:
                start = self.message_slots + (exchange - unasked) * self.reply_length
                turns.append(Turn("receiver", slice(start, start + self.reply_length)))
            start = exchange * self.message_length
            turns.append(Turn("sender", slice(start, start + self.message_length)))
        return tuple(turns)

    def stages_of(self, speaker: Role) -> list[int]:
        """The stages in which this agent speaks."""
        return [stage for stage, turn in enumerate(self.turns) if turn.speaker == speaker]

    def symbols_of(self, speaker: Role) -> int:
        """The size of this agent's vocabulary."""
        return self.message_symbols if speaker == "sender" else self.reply_symbols

    # Tables, with which rounds in different stages are played at once

    @cached_property
    def first_slots(self) -> NDArray[np.int64]:
        """[stages] the slot at which each stage begins; S for the last, which is the answer."""
        return np.array([*(turn.slots.start for turn in self.turns), self.slots])

    @cached_property
    def sender_speaks(self) -> NDArray[np.bool_]:
        """[stages] True for the messages."""
        return self.first_slots < self.message_slots

    @cached_property
    def stage_of_slot(self) -> NDArray[np.int64]:
        """[S] the stage in which each slot is filled."""
        stages = np.zeros(self.slots, np.int64)
        for stage, turn in enumerate(self.turns):
            stages[turn.slots] = stage
        return stages

    @cached_property
    def ends_turn(self) -> NDArray[np.bool_]:
        """[S] True for the last slot of each turn."""
        is_last: NDArray[np.bool_] = np.diff(self.stage_of_slot, append=-1) != 0
        return is_last

    @cached_property
    def offsets(self) -> NDArray[np.int64]:
        """[S] where each slot's one-hot symbol begins among the transcript's `entries`."""
        sizes = np.repeat(
            [self.message_symbols, self.reply_symbols], [self.message_slots, self.reply_slots]
        )
        offsets: NDArray[np.int64] = sizes.cumsum() - sizes
        return offsets

    def __str__(self) -> str:
        if not self.replies:
            return (
                f"{self.messages} exchanges without replies" if self.is_dialogue else "one message"
            )
        first = "receiver" if self.replies == self.messages else "sender"
        exchanges = f"{self.messages} exchange{'s' * (self.messages > 1)}"
        symbols = f"{self.reply_length} symbol{'s' * (self.reply_length > 1)}"
        return (
            f"{exchanges}, the {first} first, with replies of {symbols} out of {self.reply_symbols}"
        )
