"""Checks of the settings that say how frequent a world's objects are, and how far apart.

`GameConfig` calls them while it is being made, so they take it untyped.
"""

import math
from typing import Any

from hrg_env.errors import InputError, check_number
from hrg_env.inputs.distances import check_distance
from hrg_env.inputs.frequencies import Frequencies, column_name, listed_frequencies

_MOST_LISTED = 100_000  # objects: drawing candidates by frequency sorts them all
_MOST_SPACED = 5_000  # items: each pair's distance is looked up


def checked_frequencies(config: Any) -> str | Frequencies:
    """The config's `frequencies` as a law's name, a column's name, or checked numbers."""
    check_listable(config, "frequencies")
    chosen, table = config.frequencies, config.objects
    if not isinstance(chosen, str):
        count = len(table.rows) if table else math.prod(config.value_counts)
        return listed_frequencies(chosen, count)
    if column_name(chosen) is not None and table is None:
        raise InputError(
            f"frequencies is {chosen!r}, which is neither 'zipf' nor 'uniform', and there is no "
            "table in objects that could have such a column."
        )
    return chosen


def check_listable(config: Any, what: str) -> None:
    """Refuse a world with too many objects to give each a frequency."""
    if not config.objects and math.prod(config.value_counts) > _MOST_LISTED:
        raise InputError(
            f"{what} takes a world of up to {_MOST_LISTED:,} objects, and {config.world} has more."
        )


def checked_distances(config: Any) -> dict[str, float]:
    """The config's `min_distance` and `similarity_width`, if its meanings have a distance."""
    numbers = {"min_distance": check_number("min_distance", config.min_distance)}
    if config.similarity_width is not None:
        width = check_number("similarity_width", config.similarity_width, positive=True)
        numbers["similarity_width"] = width
    if config.distance is not None:
        check_distance("distance", config.distance)
    has_only_items = config.features is not None and config.objects is None
    for name in ("distance", "similarity_width"):
        if getattr(config, name) and not (has_only_items or config._spec.has_vectors):
            raise InputError(
                f"{name} is for meanings that are vectors: features without a table, or a Box "
                "column of your own game. These meanings are attributes."
            )
    if numbers["min_distance"]:
        if not (has_only_items and config._spec.picks_a_candidate):
            raise InputError(
                "min_distance needs features without a table, and a receiver that picks one of "
                "them among its candidates."
            )
        if config.features.shape[0] > _MOST_SPACED:
            raise InputError(
                f"min_distance takes up to {_MOST_SPACED:,} items, and there are {config.world}."
            )
    return numbers
