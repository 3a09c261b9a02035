"""The notice that symbols follow a 0, which in outside data is often an ordinary symbol."""

import warnings

import numpy as np

from hrg_env.game.messages import END
from hrg_env.game.rounds import Ints


class DroppedSymbolsWarning(UserWarning):
    """Messages were cut at a 0 that other symbols follow."""


def dropped_symbols(messages: Ints) -> str | None:
    """A sentence on how many of the `messages` [N, L] go on after a 0, if any do."""
    resumed = (messages[:, :-1] == END) & (messages[:, 1:] > END)
    if not resumed.any():
        return None
    cut = int(np.sum(resumed.any(axis=1)))
    noun = "message" if cut == 1 else "messages"
    return f"In {cut:,} {noun}, symbols follow a 0 and are dropped."


def warn_of_dropped_symbols(messages: Ints, stacklevel: int) -> None:
    """Warn if any of the `messages` [N, L] go on after a 0. `stacklevel` counts from the caller."""
    if notice := dropped_symbols(messages):
        hint = "If 0 is an ordinary symbol, pass fixed_length=True."
        warnings.warn(f"{notice} {hint}", DroppedSymbolsWarning, stacklevel=stacklevel + 1)
