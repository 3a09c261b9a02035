"""A round as a picture: as its game paints it, or else as its text."""

import re
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from numpy.typing import NDArray

from hrg_env.core.protocol import game_of
from hrg_env.core.rounds import Ints, Rounds
from hrg_env.rendering.shapes import DPI, INCHES, INK

_MOST_LINES, _MOST_COLUMNS = 28, 96
_MOST_KEPT = 3  # lines past the cut
_LAST_WORDS = re.compile(r"(  [a-z]+)*$")


def pixels(round_: Rounds, message: Sequence[int], answer: Ints | None) -> NDArray[np.uint8]:
    """[480, 960, 3] the picture."""
    canvas = FigureCanvasAgg(Figure(INCHES, DPI, facecolor="white"))
    draw(canvas.figure, round_, message, answer)
    canvas.draw()  # type: ignore[no-untyped-call]
    return np.array(canvas.buffer_rgba())[..., :3].copy()  # type: ignore[no-untyped-call]


def draw(figure: Figure, round_: Rounds, message: Sequence[int], answer: Ints | None) -> None:
    """Draw one round, with the symbols said so far and the `answer` [1, ...], if there is one."""
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, INCHES[0]), ylim=(INCHES[1], 0), aspect="equal")
    axes.set_axis_off()
    game = game_of(round_.config)
    if not game.paint(axes, round_, message, answer):
        _table(axes, game.describe(round_, message, answer).splitlines())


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
