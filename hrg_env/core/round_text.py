"""The pieces from which a game makes the text of a round."""

from collections.abc import Iterable, Sequence

from hrg_env.core.config import GameConfig, table_of
from hrg_env.core.rounds import IRRELEVANT, Rounds


def concept_lines(round_: Rounds, message: Sequence[int]) -> list[str]:
    """The lines for the sender's object, its concept, and the symbols said so far."""
    return [
        f"object    {object_text(round_.config, round_.objects[0])}",
        f"concept   {object_text(round_.config, round_.concepts[0])}",
        f"message   {row_text(message)}".rstrip(),
    ]


def object_text(config: GameConfig, values: Iterable[int]) -> str:
    """An object or a concept in aligned columns, with `_` where an attribute is irrelevant."""
    if table := table_of(config):
        cells = []
        for value, words in zip(values, table.values, strict=True):
            cells.append(("_" if value == IRRELEVANT else words[value]).ljust(max(map(len, words))))
        return " ".join(cells)
    digits = len(str(max(config.value_counts) - 1))
    return " ".join(("_" if value == IRRELEVANT else str(value)).rjust(digits) for value in values)


def row_text(values: Iterable[float]) -> str:
    """Numbers with spaces between them, and four digits for each that is not whole."""
    return " ".join(str(int(value)) if value % 1 == 0 else f"{value:.4g}" for value in values)


def reward_text(reward: float) -> str:
    return f"{reward:.3g}"
