"""The sections on a sweep: each score against each variable that it varied."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure
from scipy.special import stdtrit

from hrg_env.evaluation.catalogue import SCORES, STRUCTURE
from hrg_training.display.chart_style import COLOURS, GREY, legend, panel, wrapped
from hrg_training.display.numbers import (
    ANY_NUMBER,
    SHARE,
    Range,
    axis_within,
    range_of,
    range_text,
    spread,
)
from hrg_training.display.page import Block, Chart, Section
from hrg_training.report.chart_kinds import score_map
from hrg_training.report.differences import Difference, difference_blocks
from hrg_training.report.score_tables import whose_scores
from hrg_training.report.series import Series, in_order, series_by_variable, value_in
from hrg_training.runs.conditions import Condition
from hrg_training.runs.labels import measure_name, split_name, value_text
from hrg_training.runs.rows import last_logged, score_columns

_MOST_TICKS = 9
_MOST_NAMES = 12  # side by side on an axis
_BESIDE = 0.02  # of the variable's range: the seeds stand to the right of their bar
_ABOUT = (
    "A faint dot is one seed. A line joins the means, and a bar is the 95% interval of a mean "
    "(Student's t over the seeds), so it is wide where there are few seeds. The dotted line is the "
    "accuracy with shuffled messages, or a language score's chance level. That level may itself "
    "change with the variable, so read each score against it."
)
_ABOUT_MAPS = (
    "Each cell is one condition, in the colour of its mean over the seeds. A grey cell has no "
    "score. Read each map against the accuracy with shuffled messages or the chance level under it."
)


class _Scores(NamedTuple):
    """For one `value` of the variable: each seed's score, and what it would be by chance."""

    value: Any
    scores: Sequence[float | None]
    floors: Sequence[float | None]


class _Trend(NamedTuple):
    """The marks that one line joins."""

    label: str
    marks: Sequence[_Scores]

    @property
    def is_defined(self) -> bool:
        return any(score is not None for mark in self.marks for score in mark.scores)


def variable_sections(
    conditions: list[Condition], differences: Sequence[Difference] = (), *, brief: bool = False
) -> list[Section]:
    """A section for each variable that has several values among the runs.

    A score with too many lines for one chart gets a map. If `brief`, it gets only that.
    """
    sections: list[Section] = []
    mapped: dict[frozenset[Condition], str] = {}  # the section that has these conditions' maps
    for name, series in series_by_variable(conditions).items():
        varied = [condition for group in series.values() for condition in group]
        title, about = f"By {name}", _ABOUT
        blocks: list[Block] = [*_confounds(series, name), *difference_blocks(differences, name)]
        first = title
        if brief and _needs_a_map(series, name):
            first, about = mapped.setdefault(frozenset(varied), title), _ABOUT_MAPS
        if first == title:
            blocks += [about + whose_scores(varied), *_charts(series, name, brief)]
        else:
            blocks.append(f"The maps under “{first}” have a cell for each of these conditions.")
        sections.append(Section(title, blocks))
    return sections


def _needs_a_map(series: Series, name: str) -> bool:
    values = [value_in(condition, name) for group in series.values() for condition in group]
    return len(series) > len(COLOURS) or _are_many_names(values)


def _are_many_names(values: Sequence[Any]) -> bool:
    return len(set(map(value_text, values))) > _MOST_NAMES and not _are_numbers(values)


def _are_numbers(values: Sequence[Any]) -> bool:
    return all(isinstance(v, int | float) and not isinstance(v, bool) for v in values)


def _confounds(series: Series, name: str) -> list[str]:
    """A sentence on what else changes along a line, as a preset's budget does with the world."""
    lines = [[c.runs[0].condition for c in group] for group in series.values()]
    changing = dict.fromkeys(
        setting
        for line in lines
        for setting in dict.fromkeys(key for settings in line for key in settings)
        if setting != name
        and not setting.startswith("own_")
        and len({repr(settings.get(setting)) for settings in line}) > 1
    )
    return [f"These settings change along with {name}: {', '.join(changing)}."] if changing else []


def _charts(series: Series, name: str, brief: bool) -> Iterator[Chart]:
    conditions = in_order([c for group in series.values() for c in group], name)
    axis = list({value_text(value_in(c, name)): value_in(c, name) for c in conditions}.values())
    columns = {c: [score_columns(run) for run in c.runs] for c in conditions}

    def mark(c: Condition, column: str, floor: str) -> _Scores:
        rows = columns[c]
        return _Scores(
            value_in(c, name), [r.get(column) for r in rows], [r.get(floor) for r in rows]
        )

    for title, column, floor in _plotted(conditions):
        trends = [
            _Trend(label, [mark(c, column, floor) for c in group])
            for label, group in series.items()
        ]
        possible = _possible(column, floor, [row for rows in columns.values() for row in rows])
        y = title
        if column in SCORES and any(c.has_senders for c in conditions):
            y += ", mean over senders"
        floor_name = "Chance" if floor.startswith("chance") else "Shuffled"
        if _needs_a_map(series, name):
            if any(trend.is_defined for trend in trends):
                yield _map(f"{title} by {name}, as a map", name, axis, trends, floor_name, possible)
            if brief:
                continue
        for number, start in enumerate(range(0, len(trends), len(COLOURS)), 1):
            heading = f"{title} by {name}" + (f" ({number})" if number > 1 else "")
            part = trends[start : start + len(COLOURS)]
            if any(trend.is_defined for trend in part):
                yield Chart(_trend_chart(heading, name, y, axis, part, floor_name, possible))


def _possible(column: str, floor: str, rows: Sequence[dict[str, Any]]) -> Range:
    """The values that a column can take. A game's own measure need not be a share."""
    if column in SCORES:
        return range_of(column)
    values = [row.get(key) or 0 for row in rows for key in (column, floor)]
    return SHARE if floor and all(0 <= value <= 1 for value in values) else ANY_NUMBER


def _plotted(conditions: list[Condition]) -> Iterator[tuple[str, str, str]]:
    """For each chart: its title, its column of the tidy table, and the column of its floor."""
    runs = [run for condition in conditions for run in condition.runs]
    holdouts = {condition.holdout for condition in conditions}
    holdout = holdouts.pop() if len(holdouts) == 1 else "none"
    splits = dict.fromkeys(split for run in runs for split in run.results["accuracy"])
    for split in [split for split in splits if split != "train"]:
        title = split_name(split, holdout)
        yield f"{title} accuracy", f"{split}_accuracy", f"{split}_shuffled_accuracy"
        for name in dict.fromkeys(name for c in conditions for name in c.measures):
            heading = f"{title}, {measure_name(name).lower()}"
            yield heading, f"{split}_{name}", f"{split}_shuffled_{name}"
    for name in dict.fromkeys([*STRUCTURE, *SCORES]):
        yield SCORES[name], name, f"chance_{name}"
    for name in dict.fromkeys(name for run in runs for name in last_logged(run)):
        yield f"Last {name}", f"last_{name}", ""


def mean_and_margin(values: Sequence[float | None]) -> tuple[float, float]:
    """The mean and half its 95% interval. As in the tables, one undefined value undefines both."""
    numbers = np.array(values, np.float64)
    if len(numbers) < 2:
        return float(numbers.mean()), math.nan
    error = numbers.std(ddof=1) / math.sqrt(len(numbers))
    return float(numbers.mean()), float(stdtrit(len(numbers) - 1, 0.975) * error)


def _map(
    title: str,
    x: str,
    values: Sequence[Any],
    trends: Sequence[_Trend],
    floor_name: str,
    possible: Range,
) -> Chart:
    """A cell for each condition, in the colour of its mean score."""
    texts = list(map(value_text, values))
    cells, floors = np.full((2, len(trends), len(values)), np.nan)
    for row, trend in enumerate(trends):
        for mark in trend.marks:
            place = row, texts.index(value_text(mark.value))
            cells[place], floors[place] = spread(mark.scores).mean, spread(mark.floors).mean
    labels = [trend.label for trend in trends]
    if _are_many_names(values) and len(texts) > len(labels):  # only a row has room for a name
        figure = score_map(title, "", cells.T, [f"{x} {t}" for t in texts], labels, possible)
    else:
        figure = score_map(title, x, cells, labels, texts, possible)
    if np.isnan(floors).all():
        return Chart(figure)
    return Chart(figure, f"{floor_name}: {range_text(floors[~np.isnan(floors)].tolist(), 'z.2f')}.")


def _trend_chart(
    title: str,
    x: str,
    y: str,
    values: Sequence[Any],
    trends: Sequence[_Trend],
    floor_name: str,
    possible: Range = ANY_NUMBER,
) -> Figure:
    """A score against the variable `x`: the single seeds, their means and the intervals.

    `values` are all that the variable takes, in the order of the axis.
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
        beside = np.repeat(at, [len(mark.scores) for mark in trend.marks]) + _BESIDE * span
        scores = np.array([score for mark in trend.marks for score in mark.scores], np.float64)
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
    if not _are_numbers(values):
        return [float(index) for index in range(len(values))], "names"

    def narrowest_gap(positions: Sequence[float]) -> float:
        return float(np.diff(positions).min() / np.ptp(positions))

    linear = list(map(float, values))
    if min(linear) > 0:
        logarithms = list(map(math.log, linear))
        if narrowest_gap(logarithms) > 1.5 * narrowest_gap(linear):
            return logarithms, "log"
    return linear, "linear"
