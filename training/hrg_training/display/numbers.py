"""A figure over several runs, and how it is printed."""

import math
import statistics
from collections.abc import Iterable
from typing import NamedTuple


class Spread(NamedTuple):
    """A figure over several runs."""

    mean: float
    deviation: float


def spread(values: Iterable[float | None]) -> Spread:
    """The mean and the sample's deviation; undefined if any value is."""
    numbers = [math.nan if value is None else value for value in values]
    mean = statistics.fmean(numbers)
    defined = len(numbers) > 1 and not math.isnan(mean)
    return Spread(mean, statistics.stdev(numbers) if defined else math.nan)


def show(figure: Spread | None) -> str:
    """`0.951 ± 0.075`, or as much of it as is defined."""
    if figure is None:
        return ""
    if math.isnan(figure.mean):
        return "undefined"
    deviation = "" if math.isnan(figure.deviation) else f" ± {figure.deviation:.3f}"
    return f"{figure.mean:.3f}{deviation}"
