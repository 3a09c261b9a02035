"""A score over several runs: which runs go together, its mean as text, and its range on an axis."""

import math
import re
import statistics
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple, TypeVar

Item = TypeVar("Item")
Range = tuple[float, float]

SHARE: Range = (0, 1)
CORRELATION: Range = (-1, 1)
ANY_NUMBER: Range = (-math.inf, math.inf)

_SHARES = ("nmi", "effectiveness", "consistency", "posdis", "bosdis")
_MARGIN = 0.02  # of the axis, so that a mark at the bound is drawn whole


class Spread(NamedTuple):
    """A figure's mean and deviation over several runs."""

    mean: float
    deviation: float


def spread(values: Iterable[float | None]) -> Spread:
    """The mean and the sample's deviation; undefined if any value is."""
    numbers = [math.nan if value is None else value for value in values]
    mean = statistics.fmean(numbers)
    defined = len(numbers) > 1 and not math.isnan(mean)
    return Spread(mean, statistics.stdev(numbers) if defined else math.nan)


def show(figure: Spread | None) -> str:
    """The figure as `0.951 ± 0.075`, or as much of it as is defined."""
    if figure is None:
        return ""
    if math.isnan(figure.mean):
        return "undefined"
    deviation = "" if math.isnan(figure.deviation) else f" ± {figure.deviation:.3f}"
    return f"{figure.mean:.3f}{deviation}"


def range_text(numbers: Sequence[float], form: str) -> str:
    """`0.31 to 0.52`, or `0.31` if the lowest and the highest look alike in this format."""
    return " to ".join(dict.fromkeys(format(end, form) for end in (min(numbers), max(numbers))))


def grouped(items: Iterable[Item], key: Callable[[Item], Hashable]) -> list[list[Item]]:
    """The items with equal keys, in the order of their first appearance."""
    groups: dict[Hashable, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return list(groups.values())


def natural_order(text: str) -> list[str | float]:
    """A sort key that takes the numbers in a text as numbers: `size 8` comes before `size 16`."""
    pieces = re.split(r"(\d+(?:\.\d+)?(?:e-\d+)?)", text)
    return [float(piece) if place % 2 else piece for place, piece in enumerate(pieces)]


def range_of(score: str) -> Range:
    """The values that a language score can take, by its name."""
    if score.startswith("topsim"):
        return CORRELATION
    if score in ("message_length", "symbol_redundancy"):
        return 0, math.inf
    return SHARE if score in _SHARES else ANY_NUMBER


def axis_within(limits: Range, possible: Range, least: float = 0.2) -> Range:
    """An axis' limits without what the score cannot reach, and at least `least` apart.

    A shorter axis would make a third decimal look like a trend.
    """
    high = min(limits[1], possible[1])
    low = max(min(limits[0], high - least), possible[0])
    high = max(high, low + least)
    margin = _MARGIN * (high - low)
    return low - margin, high + margin
