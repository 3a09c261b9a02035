"""What a player is told of its earlier rounds: one line for each."""

from typing import Literal

import numpy as np

from hrg_env.core.round_text import reward_text
from hrg_env.core.rounds import Ints
from hrg_env.text.moves import answering
from hrg_env.text.view import View

Kind = Literal["none", "lexicon"] | int
"""No memory; the latest round about each thing; or so many of the last rounds."""


class Memory:
    """One player's lines, such as `target: red circle | message: ka lo | reward: 1`."""

    def __init__(self, kind: Kind) -> None:
        self._kind = kind
        self._rounds = 0
        self._lines: dict[str | int, str] = {}  # from the oldest

    def add(self, view: View, solution: Ints, reward: float) -> None:
        """Keep a round, from the player's last `view`. Only a receiver is told the `solution`."""
        if self._kind == "none":
            return
        about = view.part_lines()
        if view.role == "receiver":
            about.append(solution_line(view, solution))
        self._rounds += 1
        key = " | ".join(about) if self._kind == "lexicon" else self._rounds
        self._lines.pop(key, None)
        self._lines[key] = " | ".join(
            [*about, *view.talk_lines(), f"reward: {reward_text(reward)}"]
        )
        if self._kind != "lexicon":
            self._lines.pop(self._rounds - self._kind, None)

    def text(self) -> str:
        """The part of a prompt that holds the memory. It is empty while there is none."""
        return "\n".join(["Earlier rounds:", *self._lines.values()]) if self._lines else ""


def solution_line(view: View, solution: Ints) -> str:
    """The right answer in words, such as `target: red circle`, for the receiver with this view."""
    if not view.candidates:
        return f"right answer: {answering(view).write(solution)}"
    if solution.ndim == 0:
        return f"target: {view.candidates[int(solution)]}"
    return f"targets: {'; '.join(sorted({view.candidates[i] for i in np.flatnonzero(solution)}))}"
