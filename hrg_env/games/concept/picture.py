"""A round of the concept game as a picture."""

from collections.abc import Sequence

from matplotlib.axes import Axes

from hrg_env.core.rounds import Ints, Rounds
from hrg_env.rendering import shapes

_LARGEST_GAME, _COLUMNS = 10, 5


def paint(axes: Axes, round_: Rounds, message: Sequence[int], answer: Ints | None) -> bool:
    """Draw the round, or return False if it is too large."""
    config = round_.config
    if not shapes.can_paint(config) or config.game_size > _LARGEST_GAME:
        return False
    shapes.panel(axes, 0.15, 3.7, "Sender")
    _row_of_objects(axes, 0.8, "targets", round_.examples[0])
    if config.context:
        _row_of_objects(axes, 2.15, "distractors", round_.counterexamples[0])
    shapes.draw_message(axes, config, message)

    shapes.receiver_panel(axes, round_, answer)
    width, height = 4.8 / _COLUMNS, 0.95
    for index, (candidate, is_target) in enumerate(
        zip(round_.candidates[0], round_.labels[0], strict=True)
    ):
        row, column = divmod(index, _COLUMNS)
        x, y = 4.5 + width * column, 0.75 + height * row
        shapes.draw_object(axes, x + width / 2, y + 0.4 * height, candidate, 0.26)
        marks, colour = ["target"] if is_target else [], shapes.FAINT
        if answer is not None:
            marks.append("yes" if answer[0, index] else "no")
            colour = shapes.RIGHT if answer[0, index] == is_target else shapes.WRONG
            if answer[0, index]:
                shapes.frame(axes, x, y, width, height, colour)
        shapes.label(axes, x + width / 2, y + 0.83 * height, ", ".join(marks), colour, "center", 9)
    return True


def _row_of_objects(axes: Axes, top: float, title: str, objects: Ints) -> None:
    shapes.label(axes, 0.35, top, title)
    for index, values in enumerate(objects):
        row, column = divmod(index, _COLUMNS)
        shapes.draw_object(axes, 0.7 + 0.65 * column, top + 0.4 + 0.52 * row, values, 0.2)
