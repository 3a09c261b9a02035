"""A chart of one score against a variable: the single seeds, their means and its intervals."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure
from scipy.special import stdtrit

from hrg_training.display.chart_style import COLOURS, GREY, legend, panel, wrapped
from hrg_training.display.numbers import ANY_NUMBER, Range, axis_within
from hrg_training.runs.labels import value_text

MOST_TRENDS = len(COLOURS)  # in one chart

_MOST_TICKS = 9
_BESIDE = 0.02  # of the variable's range: the seeds stand to the right of their bar


class Mark(NamedTuple):
    """For one `value` of the variable: each seed's score, and what it would be by chance."""

    value: Any
    scores: Sequence[float | None]
    floors: Sequence[float | None]


class Trend(NamedTuple):
    """The marks that one line joins."""

    label: str
    marks: Sequence[Mark]

    @property
    def is_defined(self) -> bool:
        return any(score is not None for mark in self.marks for score in mark.scores)


def mean_and_margin(values: Sequence[float | None]) -> tuple[float, float]:
    """The mean and half its 95% interval. As in the tables, one undefined value undefines both."""
    numbers = np.array(values, np.float64)
    if len(numbers) < 2:
        return float(numbers.mean()), math.nan
    error = numbers.std(ddof=1) / math.sqrt(len(numbers))
    return float(numbers.mean()), float(stdtrit(len(numbers) - 1, 0.975) * error)


def trend_chart(
    title: str,
    x: str,
    y: str,
    values: Sequence[Any],
    trends: Sequence[Trend],
    floor_name: str,
    possible: Range = ANY_NUMBER,
) -> Figure:
    """`values` are all that the variable `x` takes, in the order of the axis.

    A bar that passes the score's `possible` values is cut off there.
    """
    positions, scale = _positions(values)
    label = f"{x} (logarithmic)" if scale == "log" else x
    figure, axes = panel(title, wrapped(label, 50), wrapped(y, 26), height=2.9)
    texts = list(map(value_text, values))
    place = dict(zip(texts, positions, strict=True))
    span = max(positions) - min(positions)
    line = "" if scale == "names" else "-"  # nothing lies between two names
    spacing, has_floor = span * min(0.04, 0.11 / len(trends)), False
    for number, (trend, colour) in enumerate(zip(trends, COLOURS, strict=False)):
        if not trend.is_defined:  # it keeps its colour, as in the other charts
            continue
        shift = spacing * (number - (len(trends) - 1) / 2)  # so that bars do not hide others
        at = [place[value_text(mark.value)] + shift for mark in trend.marks]
        for position, mark in zip(at, trend.marks, strict=True):
            scores = np.array(mark.scores, np.float64)
            beside = [position + _BESIDE * span] * len(scores)
            axes.plot(beside, scores, "o", ms=4, mew=0, alpha=0.45, color=colour)
        means, margins = np.array([mean_and_margin(mark.scores) for mark in trend.marks]).T
        name = wrapped(trend.label, 200) or ("Mean" if len(trends) == 1 else "The others")
        axes.errorbar(
            at, means, margins, fmt=f"D{line}", ms=4, elinewidth=1, color=colour, label=name
        )
        floors = [mean_and_margin(mark.floors)[0] for mark in trend.marks]
        if not np.isnan(floors).all():
            axes.plot(at, floors, "x:" if line else "x", ms=4, lw=1, color=colour)
            has_floor = True
    axes.errorbar([], [], fmt="o", ms=4, mew=0, alpha=0.5, color=GREY, label="One seed")
    if has_floor:
        axes.errorbar([], [], fmt="x:", ms=4, lw=1, color=GREY, label=floor_name)
    step = 1 if scale == "names" else math.ceil(len(values) / _MOST_TICKS)
    width = max(8, 48 // len(texts[::step]))
    axes.set_xticks(positions[::step], [wrapped(text, width) for text in texts[::step]])
    margin = 0.4 if scale == "names" else 0.08 * span
    low, high = axes.get_ylim()
    if possible != ANY_NUMBER:  # a logged number may have any scale
        low, high = axis_within((low, high), possible)
    axes.set(xlim=(min(positions) - margin, max(positions) + margin), ylim=(low, high))
    return legend(figure)


def _positions(values: Sequence[Any]) -> tuple[list[float], str]:
    """Where the values stand, and by which scale: the one that spaces them more evenly."""
    if not all(isinstance(v, int | float) and not isinstance(v, bool) for v in values):
        return [float(index) for index in range(len(values))], "names"

    def narrowest_gap(positions: Sequence[float]) -> float:
        return float(np.diff(positions).min() / np.ptp(positions))

    linear = list(map(float, values))
    if min(linear) > 0:
        logarithms = list(map(math.log, linear))
        if narrowest_gap(logarithms) > 1.5 * narrowest_gap(linear):
            return logarithms, "log"
    return linear, "linear"
