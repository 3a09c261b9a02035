"""The pieces from which a game paints a round: objects as coloured shapes, panels and labels."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.markers import MarkerStyle
from matplotlib.patches import PathPatch, Rectangle
from matplotlib.transforms import Affine2D

from hrg_env.core.config import GameConfig
from hrg_env.core.looks import COLOURS, FILLS, LOOKS, SHAPES, SIZES, has_looks
from hrg_env.core.protocol import rewards_of
from hrg_env.core.round_text import reward_text
from hrg_env.core.rounds import IRRELEVANT, Ints, Rounds

INCHES, DPI = (9.6, 4.8), 100  # the axes count in inches, from the top left
INK, FAINT, RIGHT, WRONG = "#222222", "#777777", "#1B7837", "#B2182B"

_COLOURS, _SHAPES = list(COLOURS.values()), list(SHAPES.values())
_FILLS, _SIZES = list(FILLS.values()), list(SIZES.values())
_MOST_SYMBOLS = 7


def can_paint(config: GameConfig) -> bool:
    """Whether the objects are shapes, which a table's are not, and a message fits its panel."""
    is_grid = config.objects is None and config.features is None
    return is_grid and has_looks(config.value_counts) and config.num_positions <= _MOST_SYMBOLS


def sender_panel(axes: Axes, round_: Rounds, message: Sequence[int]) -> None:
    """The left panel, for a sender that sees an object and its relevance."""
    panel(axes, 0.15, 3.7, "Sender")
    label(axes, 0.35, 0.85, "object")
    draw_object(axes, 0.8, 1.4, round_.objects[0], 0.36)
    label(axes, 0.35, 2.1, "concept")
    draw_concept(axes, 0.8, 2.6, round_.concepts[0])
    draw_message(axes, round_.config, message)


def receiver_panel(axes: Axes, round_: Rounds, answer: Ints | None) -> None:
    """The right panel, empty but for the reward, once there is an `answer` [1, ...]."""
    panel(axes, 4.35, 5.1, "Receiver")
    if answer is not None:
        reward = rewards_of(round_, answer)[0]
        colour = RIGHT if reward == 1 else WRONG
        label(axes, 9.25, 0.45, f"reward {reward_text(reward)}", colour, "right")


def draw_concept(axes: Axes, left: float, y: float, concept: Ints, spacing: float = 0.82) -> None:
    """A `concept` [n] as a row of its values, each over its attribute's name."""
    for i, (name, value) in enumerate(zip(LOOKS, concept, strict=False)):
        x = left + spacing * i
        if value == IRRELEVANT:
            label(axes, x, y, "any", align="center")
        else:
            draw_object(axes, x, y, np.where(np.arange(i + 1) == i, value, IRRELEVANT), 0.27)
        label(axes, x, y + 0.5, name, INK, "center", 10)


def draw_message(axes: Axes, config: GameConfig, message: Sequence[int]) -> None:
    """The symbols said so far, at the foot of the left panel, and an arrow to the right one."""
    label(axes, 0.35, 3.6, "message")
    for position in range(config.num_positions):
        x = 0.45 + 0.47 * position
        axes.add_patch(Rectangle((x, 3.9), 0.42, 0.42, facecolor="white", edgecolor=FAINT))
        if position < len(message):
            symbol = str(message[position])
            label(axes, x + 0.21, 4.12, symbol, INK, "center", min(14, 38 / len(symbol)))
    axes.annotate("", (4.35, 4.11), (3.85, 4.11), arrowprops={"arrowstyle": "-|>", "color": INK})


def frame(axes: Axes, x: float, y: float, width: float, height: float, colour: str) -> None:
    """A line just inside this box."""
    box = (x + 0.02, y + 0.02), width - 0.04, height - 0.04
    axes.add_patch(Rectangle(*box, fill=False, edgecolor=colour, linewidth=1.5))


def draw_object(axes: Axes, x: float, y: float, values: Ints, radius: float) -> None:
    """An object, or the part of one that `values` give. What they leave open looks neutral."""
    colour, shape, fill, size = values.tolist() + [IRRELEVANT] * (len(LOOKS) - len(values))
    ink = FAINT if colour == IRRELEVANT else _COLOURS[colour]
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


def panel(axes: Axes, x: float, width: float, title: str) -> None:
    axes.add_patch(Rectangle((x, 0.15), width, INCHES[1] - 0.3, color="#F4F4F4"))
    axes.text(x + 0.2, 0.45, title, size=14, weight="bold", va="center", color=INK)


def label(
    axes: Axes,
    x: float,
    y: float,
    text: str,
    colour: str = FAINT,
    align: str = "left",
    size: float = 12,
) -> None:
    axes.text(x, y, text, color=colour, ha=align, va="center", size=size)
