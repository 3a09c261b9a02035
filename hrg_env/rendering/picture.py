"""A round as a picture: as its game paints it, or else as its text."""

import re
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from numpy.typing import NDArray

from hrg_env.core.config import GameConfig, script_of
from hrg_env.core.protocol import game_of
from hrg_env.core.rounds import Ints, Rounds
from hrg_env.core.transcript import Utterance, transcript_lines
from hrg_env.rendering.shapes import DPI, INCHES, INK
from hrg_env.rendering.text import latest_message

_MOST_LINES, _MOST_COLUMNS = 28, 96
_MOST_KEPT = 3  # lines past the cut
_LAST_WORDS = re.compile(r"(  [a-z]+)*$")
_DIALOGUE_WIDTH = 3.2  # inches, to the right of the round
_DIALOGUE_LINES = 24  # the latest


def inches(config: GameConfig) -> tuple[float, float]:
    """The picture's width and height."""
    return INCHES[0] + _DIALOGUE_WIDTH * script_of(config).is_dialogue, INCHES[1]


def pixels(
    round_: Rounds, transcript: Sequence[Utterance], answer: Ints | None
) -> NDArray[np.uint8]:
    """[480, 960, 3] the picture; that of a dialogue is 1280 wide."""
    canvas = FigureCanvasAgg(Figure(inches(round_.config), DPI, facecolor="white"))
    draw(canvas.figure, round_, transcript, answer)
    canvas.draw()  # type: ignore[no-untyped-call]
    return np.array(canvas.buffer_rgba())[..., :3].copy()  # type: ignore[no-untyped-call]


def draw(
    figure: Figure, round_: Rounds, transcript: Sequence[Utterance], answer: Ints | None
) -> None:
    """Draw one round, with the turns so far and the `answer` [1, ...], if there is one."""
    config, message = round_.config, latest_message(transcript)
    width, height = inches(config)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0), aspect="equal")
    axes.set_axis_off()
    game = game_of(config)
    if not game.paint(axes, round_, message, answer):
        _table(axes, game.describe(round_, message, answer).splitlines())
    if script_of(config).is_dialogue:
        _dialogue(axes, transcript_lines(config, transcript))


def _dialogue(axes: Axes, lines: list[str]) -> None:
    """A line for each turn, beside the round, which shows only the latest message."""
    if len(lines) > _DIALOGUE_LINES:
        lines = ["...", *lines[1 - _DIALOGUE_LINES :]]
    lines = [_shortened(line) for line in lines]
    left, longest = INCHES[0] + 0.1, max(map(len, lines), default=1)
    axes.text(left, 0.45, "Dialogue", size=14, weight="bold", va="center", color=INK)
    size = min(12, 220 / max(len(lines), 1), 350 / longest)
    axes.text(left, 0.8, "\n".join(lines), family="monospace", size=size, va="top", color=INK)


def _table(axes: Axes, lines: list[str]) -> None:
    """The round's text, cut to fit. Words tell more than rows of numbers, so they stay."""
    if len(lines) > _MOST_LINES:
        cut = _MOST_LINES - _MOST_KEPT - 1
        kept = [line for line in lines[cut:] if any(map(str.isalpha, line))]
        lines = [*lines[:cut], "       ...", *kept[-_MOST_KEPT:]]
    lines = [_shortened(line) for line in lines]
    size = min(14, 255 / max(len(lines), 17), 1080 / max(map(len, lines)))
    text = "\n".join(lines)
    axes.text(0.2, 0.2, text, family="monospace", size=size, va="top", color=INK, parse_math=False)


def _shortened(line: str) -> str:
    if len(line) <= _MOST_COLUMNS:
        return line
    words = _LAST_WORDS.search(line)
    return line[:_MOST_COLUMNS].rpartition(" ")[0] + " ..." + (words[0] if words else "")
