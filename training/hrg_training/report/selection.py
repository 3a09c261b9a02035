"""The conditions that get charts and dictionaries of their own, on a page about very many."""

import numpy as np

from hrg_training.display.page import Section
from hrg_training.runs.conditions import Condition, leading
from hrg_training.runs.labels import some_labels

_MOST_IN_FULL = 16
_FEATURED = 6


def is_many(conditions: list[Condition]) -> bool:
    """Whether a page would become too long and too slow if it showed each condition in full."""
    return len(leading(conditions)) > _MOST_IN_FULL


def featured(conditions: list[Condition]) -> list[Condition]:
    """All conditions; or of many, a few at even steps from the first to the last."""
    if not is_many(conditions):
        return conditions
    places = np.linspace(0, len(conditions) - 1, _FEATURED).round().astype(int)
    return [conditions[place] for place in places]


def selection_sections(conditions: list[Condition]) -> list[Section]:
    """A note on which conditions the following sections show, unless they show all."""
    if not is_many(conditions):
        return []
    labels = some_labels([condition.label for condition in featured(conditions)], _FEATURED)
    text = (
        f"The charts, dictionaries and examples from here on show {_FEATURED} of the "
        f"{len(conditions)} conditions, at even steps through their list: {labels}. For any other, "
        "give its folder to hrg report. With --figures, it writes the charts of all."
    )
    return [Section("A closer look", [text])]
