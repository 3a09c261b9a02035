"""What was said in one round, turn by turn, for people to read."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hrg_env.core.channel import lost_symbol, spoken
from hrg_env.core.config import GameConfig, script_of
from hrg_env.core.rounds import Ints
from hrg_env.core.script import Role
from hrg_env.errors import check_integer

LOST = "?"


class Utterance(NamedTuple):
    """A message or a reply: its symbols as they were `said`, and as they were `heard`."""

    speaker: Role
    said: list[int]
    heard: list[int]


def utterances(config: GameConfig, said: Ints, heard: Ints) -> list[Utterance]:
    """All turns of a round, from the symbols `said` [S] and `heard` [S] in the script's slots."""

    def without_padding(speaker: Role, symbols: Ints) -> list[int]:
        kept = symbols[spoken(config, symbols[None])[0]] if speaker == "sender" else symbols
        return list(kept.tolist())

    return [
        Utterance(
            speaker, without_padding(speaker, said[slots]), without_padding(speaker, heard[slots])
        )
        for speaker, slots in script_of(config).turns
    ]


def transcript_of(
    config: GameConfig, messages: Ints, heard: Ints | None, replies: Ints | None, index: int
) -> list[Utterance]:
    """The turns of one of N rounds, from the arrays that `Played` describes."""
    index = check_integer("index", index, 0, len(messages) - 1)
    replied = np.zeros(0, np.int64) if replies is None else replies[index]
    sides = messages, messages if heard is None else heard
    return utterances(config, *(np.concatenate([side[index], replied]) for side in sides))


def heard_text(config: GameConfig, symbols: Sequence[int]) -> str:
    """A message as it arrived, with `?` for each symbol that was lost."""
    return " ".join(LOST if symbol == lost_symbol(config) else str(symbol) for symbol in symbols)


def utterance_text(config: GameConfig, utterance: Utterance) -> str:
    """The symbols that were said, and what was heard if that is something else."""
    text = " ".join(map(str, utterance.said))
    if utterance.heard in ([], utterance.said):
        return text
    return f"{text}  (heard as {heard_text(config, utterance.heard)})"


def transcript_lines(config: GameConfig, transcript: Sequence[Utterance]) -> list[str]:
    """A line for each turn, such as `reply     2` or `message   3 1  (heard as 3 ?)`."""
    kinds = {"sender": "message", "receiver": "reply"}
    return [f"{kinds[turn.speaker]:<9} {utterance_text(config, turn)}" for turn in transcript]
