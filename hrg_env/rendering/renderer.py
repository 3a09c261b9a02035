"""The render modes that all forms of the game share."""

import warnings
from collections.abc import Sequence
from typing import Any

from hrg_env.core.rounds import Ints, Rounds
from hrg_env.core.transcript import Utterance
from hrg_env.errors import check_choice
from hrg_env.rendering.text import describe

MODES = ["ansi", "rgb_array", "human"]
FPS = 1


class Renderer:
    """Returns text or a picture [H, W, 3], or shows it: in a window, or without one as text."""

    def __init__(self, mode: str | None) -> None:
        check_choice("render_mode", mode, [None, *MODES])
        self.mode = mode
        self._window: Any = None

    def __call__(self, round_: Rounds, transcript: Sequence[Utterance], answer: Ints | None) -> Any:
        if self.mode == "ansi":
            return describe(round_, transcript, answer)
        if self.mode == "rgb_array":
            from hrg_env.rendering.picture import pixels

            return pixels(round_, transcript, answer)
        if self.mode == "human":
            self._show(round_, transcript, answer)
        else:
            warnings.warn(
                "render() shows nothing without a render_mode: make the environment with "
                'render_mode="ansi", "rgb_array" or "human".',
                stacklevel=3,
            )
        return None

    def close(self) -> None:
        """Close the window, if there is one."""
        if self._window is not None:
            from matplotlib import pyplot

            pyplot.close(self._window)
            self._window = None

    def _show(self, round_: Rounds, transcript: Sequence[Utterance], answer: Ints | None) -> None:
        from matplotlib import pyplot

        from hrg_env.rendering.picture import draw, inches
        from hrg_env.rendering.shapes import DPI

        self._window = pyplot.figure("hrg_v0", inches(round_.config), DPI, clear=True)
        if self._window.canvas.required_interactive_framework:
            draw(self._window, round_, transcript, answer)
            pyplot.pause(1 / FPS)
        else:
            self.close()
            print(describe(round_, transcript, answer), end="\n\n")
