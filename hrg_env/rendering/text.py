"""A round as text. A game describes it with one message, and a dialogue's turns are added here."""

from collections.abc import Sequence

from hrg_env.core.config import script_of
from hrg_env.core.protocol import game_of
from hrg_env.core.rounds import Ints, Rounds
from hrg_env.core.transcript import Utterance, transcript_lines


def latest_message(transcript: Sequence[Utterance]) -> list[int]:
    """The symbols of the sender's last message so far."""
    messages = [turn.said for turn in transcript if turn.speaker == "sender"]
    return messages[-1] if messages else []


def describe(round_: Rounds, transcript: Sequence[Utterance], answer: Ints | None) -> str:
    """The game's text. The turns take the place of its line `message`, or else follow the text."""
    config = round_.config
    text = game_of(config).describe(round_, latest_message(transcript), answer)
    if not script_of(config).is_dialogue:
        return text
    lines = text.splitlines()
    place = next((i for i, line in enumerate(lines) if line.startswith("message")), len(lines))
    lines[place : place + 1] = transcript_lines(config, transcript)
    return "\n".join(lines)
