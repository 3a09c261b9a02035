"""A round of the hierarchical game as a picture."""

import math
from collections.abc import Sequence

from matplotlib.axes import Axes

from hrg_env.core.rounds import Ints, Rounds
from hrg_env.rendering import shapes

_MOST_CANDIDATES = 24


def paint(axes: Axes, round_: Rounds, message: Sequence[int], answer: Ints | None) -> bool:
    """Draw the round, or return False if it is too large."""
    target, candidates = round_.targets[0], round_.candidates[0]
    if not shapes.can_paint(round_.config) or len(candidates) > _MOST_CANDIDATES:
        return False
    shapes.sender_panel(axes, round_, message)
    shapes.receiver_panel(axes, round_, answer)
    columns = 4 if len(candidates) <= 12 else 6
    width, height = 4.8 / columns, 3.8 / max(3, math.ceil(len(candidates) / columns))
    for index, candidate in enumerate(candidates):
        row, column = divmod(index, columns)
        x, y = 4.5 + width * column, 0.75 + height * row
        shapes.draw_object(axes, x + width / 2, y + 0.4 * height, candidate, 0.3 * width)
        marks, colour = [], shapes.FAINT
        if answer is not None and index == answer[0]:
            marks, colour = ["picked"], shapes.WRONG
        if index == target:
            marks, colour = ["target", *marks], shapes.RIGHT
        caption = ", ".join(marks) or str(index)
        shapes.label(axes, x + width / 2, y + 0.85 * height, caption, colour, "center", 8.5 * width)
        if marks:
            shapes.frame(axes, x, y, width, height, colour)
    return True
