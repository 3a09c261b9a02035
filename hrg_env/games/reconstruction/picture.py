"""A round of the reconstruction game as a picture."""

from collections.abc import Sequence

from matplotlib.axes import Axes

from hrg_env.core.rounds import Ints, Rounds
from hrg_env.rendering import shapes

_LEFT, _SPACING = 5.15, 1.15


def paint(
    axes: Axes, round_: Rounds, message: Sequence[int], answer: Ints | None, named: Ints | None
) -> bool:
    """Draw the round with the concept `named` [n] by the answer, or return False if too large."""
    if not shapes.can_paint(round_.config):
        return False
    shapes.sender_panel(axes, round_, message)
    shapes.receiver_panel(axes, round_, answer)
    shapes.label(axes, 4.55, 1.9, "no answer yet" if named is None else "answer")
    if named is not None:
        shapes.draw_concept(axes, _LEFT, 2.6, named, _SPACING)
        for i, right in enumerate(named == round_.concepts[0]):
            x, colour = _LEFT + _SPACING * i, shapes.RIGHT if right else shapes.WRONG
            shapes.label(axes, x, 3.4, "right" if right else "wrong", colour, "center", 10)
            shapes.frame(axes, x - 0.52, 2.15, 1.04, 1.48, colour)
    return True
