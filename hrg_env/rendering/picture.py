"""A round as a picture: coloured shapes for a small world, and a table for a larger one."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.markers import MarkerStyle
from matplotlib.patches import PathPatch, Rectangle
from matplotlib.transforms import Affine2D
from numpy.typing import NDArray

from hrg_env.game.rounds import IRRELEVANT, Ints, Rounds
from hrg_env.rendering.text import describe

INCHES, DPI = (9.6, 4.8), 100  # the axes count in inches, from the top left

# What the values of the first four attributes look like. The colours are Okabe and Ito's.
_COLOURS = ("#D55E00", "#0072B2", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#F0E442", "#000000")
_SHAPES = ("o", "s", "^", "*", "D", "P", "v", "X")
_FILLS = ("solid", "", "////", "...", "----", "||||", "xxx", "\\\\\\\\")
_SIZES = (0.45, 0.62, 0.8, 1.0)
_LOOKS = {"colour": _COLOURS, "shape": _SHAPES, "fill": _FILLS, "size": _SIZES}

_MOST_CANDIDATES, _MOST_SYMBOLS = 24, 7
_MOST_LINES, _MOST_COLUMNS = 28, 96
_INK, _FAINT, _RIGHT, _WRONG = "#222222", "#777777", "#1B7837", "#B2182B"


def pixels(round_: Rounds, message: Sequence[int], choice: int | None) -> NDArray[np.uint8]:
    """[480, 960, 3] the picture."""
    canvas = FigureCanvasAgg(Figure(INCHES, DPI, facecolor="white"))
    draw(canvas.figure, round_, message, choice)
    canvas.draw()  # type: ignore[no-untyped-call]
    return np.array(canvas.buffer_rgba())[..., :3].copy()  # type: ignore[no-untyped-call]


def draw(figure: Figure, round_: Rounds, message: Sequence[int], choice: int | None) -> None:
    """Draw one round, with the symbols said so far and the receiver's pick, if it has picked."""
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, INCHES[0]), ylim=(INCHES[1], 0), aspect="equal")
    axes.set_axis_off()
    config, limits = round_.config, map(len, _LOOKS.values())
    if (
        config.attributes <= len(_LOOKS)
        and all(count <= limit for count, limit in zip(config.value_counts, limits, strict=False))
        and config.num_candidates <= _MOST_CANDIDATES
        and config.num_positions <= _MOST_SYMBOLS
    ):
        _sender(axes, round_, message)
        _receiver(axes, round_, choice)
    else:
        _table(axes, describe(round_, message, choice).splitlines())


def _sender(axes: Axes, round_: Rounds, message: Sequence[int]) -> None:
    _panel(axes, 0.15, 3.7, "Sender")
    _label(axes, 0.35, 0.85, "object")
    _object(axes, 0.8, 1.4, round_.objects[0], 0.36)
    _label(axes, 0.35, 2.1, "concept")
    for i, (name, value) in enumerate(zip(_LOOKS, round_.concepts[0], strict=False)):
        x = 0.8 + 0.82 * i
        if value == IRRELEVANT:
            _label(axes, x, 2.6, "any", align="center")
        else:
            _object(axes, x, 2.6, np.where(np.arange(i + 1) == i, value, IRRELEVANT), 0.27)
        _label(axes, x, 3.1, name, _INK, "center", 10)
    _label(axes, 0.35, 3.6, "message")
    for position in range(round_.config.num_positions):
        x = 0.45 + 0.47 * position
        axes.add_patch(Rectangle((x, 3.9), 0.42, 0.42, facecolor="white", edgecolor=_FAINT))
        if position < len(message):
            symbol = str(message[position])
            _label(axes, x + 0.21, 4.12, symbol, _INK, "center", min(14, 38 / len(symbol)))
    axes.annotate("", (4.35, 4.11), (3.85, 4.11), arrowprops={"arrowstyle": "-|>", "color": _INK})


def _receiver(axes: Axes, round_: Rounds, choice: int | None) -> None:
    target, candidates = round_.targets[0], round_.candidates[0]
    _panel(axes, 4.35, 5.1, "Receiver")
    if choice is not None:
        colour = _RIGHT if choice == target else _WRONG
        _label(axes, 9.25, 0.45, f"reward {int(choice == target)}", colour, "right")
    columns = 4 if len(candidates) <= 12 else 6
    width, height = 4.8 / columns, 3.8 / max(3, math.ceil(len(candidates) / columns))
    for index, candidate in enumerate(candidates):
        row, column = divmod(index, columns)
        x, y = 4.5 + width * column, 0.75 + height * row
        _object(axes, x + width / 2, y + 0.4 * height, candidate, 0.3 * width)
        marks = ["target"] * int(index == target) + ["picked"] * int(index == choice)
        colour = _RIGHT if index == target else _WRONG if index == choice else _FAINT
        caption = ", ".join(marks) or str(index)
        _label(axes, x + width / 2, y + 0.85 * height, caption, colour, "center", 8.5 * width)
        if marks:
            box = (x + 0.02, y + 0.02), width - 0.04, height - 0.04
            axes.add_patch(Rectangle(*box, fill=False, edgecolor=colour, linewidth=1.5))


def _object(axes: Axes, x: float, y: float, values: Ints, radius: float) -> None:
    """An object, or the part of one that `values` give. What they leave open looks neutral."""
    colour, shape, fill, size = values.tolist() + [IRRELEVANT] * (len(_LOOKS) - len(values))
    ink = _FAINT if colour == IRRELEVANT else _COLOURS[colour]
    marker = MarkerStyle("h" if shape == IRRELEVANT else _SHAPES[shape])
    outline = marker.get_path().transformed(marker.get_transform())
    scale = (
        radius
        * (1 if size == IRRELEVANT else _SIZES[size])
        / np.abs(np.asarray(outline.vertices)).max()
    )
    pattern = "solid" if fill == IRRELEVANT else _FILLS[fill]
    patch = PathPatch(
        outline.transformed(Affine2D().scale(scale, -scale).translate(x, y)),
        facecolor=ink if pattern == "solid" else "white",
        edgecolor=ink,
        hatch=None if pattern == "solid" else pattern,
        linewidth=2,
    )
    axes.add_patch(patch)


def _table(axes: Axes, lines: list[str]) -> None:
    """The round's text, cut to fit. The lines that name the target and the pick always stay."""
    if len(lines) > _MOST_LINES:
        marked = ("target", "picked", "reward")
        kept = [line for line in lines[_MOST_LINES - 4 :] if any(mark in line for mark in marked)]
        lines = [*lines[: _MOST_LINES - 4], "       ...", *kept]
    lines = [_cut(line) for line in lines]
    size = min(14, 255 / max(len(lines), 17), 1080 / max(map(len, lines)))
    axes.text(0.2, 0.2, "\n".join(lines), family="monospace", size=size, va="top", color=_INK)


def _cut(line: str) -> str:
    if len(line) <= _MOST_COLUMNS:
        return line
    marks = "".join(f"  {mark}" for mark in ("target", "picked") if mark in line)
    return line[:_MOST_COLUMNS].rpartition(" ")[0] + " ..." + marks


def _panel(axes: Axes, x: float, width: float, title: str) -> None:
    axes.add_patch(Rectangle((x, 0.15), width, INCHES[1] - 0.3, color="#F4F4F4"))
    axes.text(x + 0.2, 0.45, title, size=14, weight="bold", va="center", color=_INK)


def _label(
    axes: Axes,
    x: float,
    y: float,
    text: str,
    colour: str = _FAINT,
    align: str = "left",
    size: float = 12,
) -> None:
    axes.text(x, y, text, color=colour, ha=align, va="center", size=size)
