"""The kinds of chart. Each shows runs of one condition together, and never averages across two."""

import math
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from hrg_env.core.config import script_of
from hrg_env.evaluation.catalogue import HEADLINE, SCORES
from hrg_training.display.chart_style import COLOURS, GREY, legend, panel, wrapped
from hrg_training.display.numbers import ANY_NUMBER, Range, Spread, axis_within, spread
from hrg_training.runs.conditions import Condition
from hrg_training.runs.rows import last_logged

Values = Sequence[float | None]  # one for each run

LEVEL = "Relevant attributes (abstract to concrete)"
_RANKS = 10
_MOST_WRITTEN = 8  # rows or columns of a matrix that has its numbers written in
_MOST_ROWS, _MOST_COLUMNS = 50, 12  # that a map names
_EPOCHS = (0, 1, 3, 10, 30, 100, 300)


class DotRow(NamedTuple):
    """One figure over the runs of a condition."""

    label: str
    values: Values
    published: Spread | None
    shuffled: Values = ()
    chance: Values = ()


class Line(NamedTuple):
    """One figure over the runs of a condition at each x, and the published one."""

    label: str
    values: Mapping[int, Values]
    published: Mapping[int, Spread]
    chance: Mapping[int, Values] | None = None


def dots(title: str, rows: Sequence[DotRow]) -> Figure:
    """A row for each figure, with a dot for each run."""
    labels = [wrapped(row.label, 22) for row in rows]
    lines = max(2, *(label.count("\n") + 1 for label in labels))
    figure, axes = panel(title, height=0.75 + 0.19 * lines * max(len(rows), 1.5))
    for y, row in enumerate(rows):
        values, ours = _numbers(row.values), y - 0.17 * bool(row.published)
        if np.isnan(values).all():
            axes.text(0.5, ours, "undefined", ha="center", va="center", color=GREY, size=9)
        style: dict[str, Any] = {"color": COLOURS[0], "linestyle": ""}
        alpha = 0.45 if len(values) > 1 else 1
        axes.plot(values, [ours] * len(values), marker="o", ms=5, alpha=alpha, label="Run", **style)
        if len(values) > 1:
            axes.plot(values.mean(), ours, marker="|", ms=12, mew=2, label="Mean", **style)
        if row.shuffled:
            axes.plot(spread(row.shuffled).mean, ours, "x", color=COLOURS[5], label="Shuffled")
        if row.chance and None not in row.chance:
            axes.plot(spread(row.chance).mean, ours, "x", color=COLOURS[5], label="Chance")
        if row.published:
            mean, deviation = row.published
            axes.errorbar(
                mean, y + 0.2, xerr=deviation, fmt="D", ms=4, color=GREY, label="Published"
            )
    left = min(-0.03, axes.get_xlim()[0])
    axes.hlines(np.arange(1, len(rows)) - 0.5, -1, 2, color="#d0d7de", lw=0.6)
    axes.set_yticks(range(len(rows)), labels, size=9)
    axes.set(xlim=(left, 1.03), ylim=(len(rows) - 0.5, -0.5))
    axes.grid(visible=False, axis="y")
    return legend(figure)


def lines(
    title: str, x: str, drawn: Sequence[Line], possible: Range, floor: str = "Chance"
) -> Figure:
    """A line of means for each condition, with bars of one deviation within the `possible`."""
    figure, axes = panel(title, x, height=2.8)
    colours = dict(zip(dict.fromkeys(line.label for line in drawn), cycle(COLOURS)))
    for line in drawn:
        colour = colours[line.label]
        means, deviations = np.array([spread(values) for values in line.values.values()]).T
        axes.errorbar(
            list(line.values), means, deviations, fmt="o-", ms=4, color=colour, label=line.label
        )
        if line.published:
            theirs = [point.mean for point in line.published.values()]
            axes.plot(list(line.published), theirs, "D--", ms=3, lw=1, color=colour, mfc="white")
        if line.chance:
            levels = [spread(values).mean for values in line.chance.values()]
            axes.plot(list(line.chance), levels, "x:", ms=4, lw=1, color=colour)
    if any(line.chance for line in drawn):
        axes.errorbar([], [], fmt="x:", ms=4, lw=1, color=GREY, label=floor)
    if any(line.published for line in drawn):
        axes.errorbar([], [], fmt="D--", ms=3, lw=1, color=GREY, mfc="white", label="Published")
    ticks = sorted({at for line in drawn for at in line.values})
    axes.set_xticks(ticks[:: len(ticks) // 12 + 1])
    axes.set_ylim(axis_within(axes.get_ylim(), possible))
    return legend(figure)


def learning_curve(condition: Condition) -> list[Figure]:
    """Accuracy by epoch; none for agents whose history has no accuracy."""
    if not {"train_accuracy", "validation_accuracy"} & _logged(condition):
        return []
    figure, axes = _over_time("Accuracy", condition)
    is_match = condition.runs[0]._is_match
    _curves(axes, condition, "train_accuracy", "Training", COLOURS[1], each_run=is_match)
    _curves(axes, condition, "validation_accuracy", "Validation", COLOURS[0], each_run=True)
    # An epoch of the user's own training need not be one of the paper's.
    if not condition.runs[0].name and (series := condition.published_series("validation_accuracy")):
        means, deviations = np.array(list(series.values())).T
        axes.plot(list(series), means, "--", color=GREY, label="Published validation")
        low, high = means - deviations, (means + deviations).clip(max=1)
        axes.fill_between(list(series), low, high, color=GREY, alpha=0.15, lw=0)
        if max(condition.results("epochs")) < max(series) / 3:  # ours would be a sliver
            axes.set_xscale("symlog", linthresh=1, linscale=0.3)
            axes.set_xticks(_EPOCHS, list(map(str, _EPOCHS)))
            axes.set_xlabel("Epoch (logarithmic)")
    split, label = ("train", "Shuffled") if is_match else ("validation", "Shuffled, at the end")
    shuffled = spread(condition.results("shuffled_accuracy", split)).mean
    axes.axhline(shuffled, ls=":", color=COLOURS[5], label=label)
    if is_match:
        axes.set_xlabel("Rounds with feedback")
    axes.set(ylim=(0, 1.02), xlim=(0, None))
    return [legend(figure)]


def joint_curves(conditions: Sequence[Condition]) -> list[Figure]:
    """The conditions' validation accuracies on one axis, for each unit that several are counted in.

    Our runs count both steps and epochs, and a user's history only one of them.
    """
    logged = [c for c in conditions if "validation_accuracy" in _logged(c)]
    figures = []
    for unit in dict.fromkeys(_clock(c) for c in logged if c.runs[0].name) or ["steps"]:
        alike = [c for c in logged if not c.runs[0].name or _clock(c) == unit]
        if not 1 < len(alike) <= len(COLOURS):
            continue
        figure, axes = panel(f"Validation accuracy by {unit}", unit.capitalize(), height=2.8)
        for c, colour in zip(alike, COLOURS, strict=False):
            _curves(axes, c, "validation_accuracy", c.label, colour, each_run=True, unit=unit)
            shuffled = spread(c.results("shuffled_accuracy", "validation")).mean
            axes.axhline(shuffled, ls=":", lw=1, color=colour)
        axes.plot([], [], ":", lw=1, color=GREY, label="Shuffled, at the end")
        axes.set(ylim=(0, 1.02), xlim=(0, None))
        figures.append(legend(figure))
    return figures


def logged_curves(condition: Condition) -> list[Figure]:
    """A chart for each number that a callback, an objective or a history has logged."""
    figures = []
    for name in dict.fromkeys(name for run in condition.runs for name in last_logged(run)):
        figure, axes = _over_time(name, condition)
        _curves(axes, condition, name, name, COLOURS[0], each_run=True)
        figures.append(figure)
    return figures


def language_curves(condition: Condition) -> list[Figure]:
    """The scores that `analyze_every` logged, by epoch; none without them."""
    # In a user's history, a number called `nmi` is one like any other, with a chart of its own.
    if condition.runs[0].name or "nmi" not in _logged(condition):
        return []
    whose = " of sender 0" if condition.has_senders else ""
    scores, axes = _over_time(f"Language{whose}", condition)
    logged = _logged(condition)
    # Older runs logged only the topsim of all rows.
    names = [name if name in logged else "topsim" for name in HEADLINE]
    for name, colour in zip(names, COLOURS, strict=False):
        _curves(axes, condition, name, SCORES[name], colour, each_run=False)
    axes.set_ylim(min(-0.02, axes.get_ylim()[0]), 1.02)
    length, axes = _over_time(f"Message length{whose}", condition, "Symbols")
    _curves(axes, condition, "message_length", "Message length", COLOURS[0], each_run=True)
    axes.set_ylim(0, script_of(condition.game).message_slots * 1.05)
    return [legend(scores), legend(length)]


def occurrences(condition: Condition) -> Figure:
    """The symbols that are most frequent at the lowest level, by level; runs are joined by rank."""
    tables = _numbers([run._language["symbol_occurrences"] for run in condition.runs])
    orders = [np.argsort(-t[:, np.isnan(t[0]).argmin()], kind="stable")[:_RANKS] for t in tables]
    table = np.mean([t[order] for t, order in zip(tables, orders, strict=True)], axis=0)
    figure, axes = panel(f"Symbol occurrences: {condition.speaker_label}", LEVEL, "Symbol's rank")
    ranks, levels = (np.arange(1, size + 1) for size in table.shape)
    top = max(np.nanmax(table), 1e-9)
    mesh = axes.pcolormesh(levels, ranks, table, cmap="Blues", vmin=0, vmax=top)
    if len(levels) > _MOST_WRITTEN:
        figure.colorbar(mesh)
    else:
        _write_cells(axes, table, top, first=1)
    axes.set(yticks=ranks, ylim=(len(ranks) + 0.5, 0.5), xticks=levels[:: len(levels) // 12 + 1])
    if len(tables) == 1:
        axes.set(ylabel="Symbol", yticklabels=orders[0] + (not condition.game.fixed_length))
    axes.grid(visible=False)
    return figure


def pair_matrix(title: str, columns: str, runs: Sequence[Any]) -> Figure:
    """The mean of the runs' matrices of shares, which have a row for each sender."""
    cells = np.mean(runs, axis=0)
    figure, axes = panel(title, columns, "Sender")
    image = axes.imshow(cells, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    if max(cells.shape) > _MOST_WRITTEN:
        figure.colorbar(image)
    else:
        _write_cells(axes, cells, top=1, first=0)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.grid(visible=False)
    return figure


def score_map(
    title: str,
    x: str,
    cells: NDArray[np.float64],
    rows: Sequence[str],
    columns: Sequence[str],
    possible: Range,
) -> Figure:
    """The scores `cells` [rows, columns] as colours. Of very many rows, only some are named."""
    row_step, column_step = (
        math.ceil(len(rows) / _MOST_ROWS),
        math.ceil(len(columns) / _MOST_COLUMNS),
    )
    names = [wrapped(row, 30) for row in rows[::row_step]]
    lines = max(name.count("\n") + 1 for name in names)
    figure, axes = panel(title, wrapped(x, 40), height=max(2, 1.1 + 0.15 * lines * len(names)))
    low, high = float(np.nanmin(cells)), float(np.nanmax(cells))
    if possible != ANY_NUMBER:  # a logged number may have any scale
        low, high = axis_within((low, high), possible)
    colours = colormaps["viridis"].with_extremes(bad="#d0d7de")
    image = axes.imshow(cells, colours, vmin=low, vmax=high, aspect="auto", interpolation="none")
    figure.colorbar(image, ticks=MaxNLocator(4)).ax.tick_params(labelsize=9)
    axes.set_yticks(range(0, len(rows), row_step), names, size=8)
    shown = [wrapped(column, 20) for column in columns[::column_step]]
    turned = 90 if sum(len(name) + 1 for name in shown) > 30 else 0
    axes.set_xticks(range(0, len(columns), column_step), shown, size=8, rotation=turned)
    axes.grid(visible=False)
    return figure


def _write_cells(axes: Axes, cells: NDArray[np.float64], top: float, first: int) -> None:
    """Write a heat map's numbers in. Its colours end at `top`, and its axes start at `first`."""
    place: dict[str, Any] = {"ha": "center", "va": "center", "in_layout": False}
    for row, column in np.argwhere(~np.isnan(cells)):
        value = cells[row, column]
        colour = "white" if value > 0.6 * top else "black"
        axes.text(column + first, row + first, f"{value:.2f}", color=colour, size=9, **place)


def _logged(condition: Condition) -> set[str]:
    return {name for run in condition.runs for line in run.metrics for name in line}


def _clock(condition: Condition) -> str:
    """The name of the curves' x: `epoch`, or `steps` in a history that counts them."""
    lines = (line for run in condition.runs for line in run.metrics)
    return "steps" if condition.runs[0].name and all("steps" in x for x in lines) else "epoch"


def _over_time(title: str, condition: Condition, y: str = "") -> tuple[Figure, Axes]:
    return panel(f"{title}: {condition.label}", _clock(condition).capitalize(), y, height=2.8)


def _curves(
    axes: Axes,
    condition: Condition,
    name: str,
    label: str,
    colour: str,
    each_run: bool,
    unit: str | None = None,
) -> None:
    """The mean over the epochs that all runs reached, and with `each_run` the runs faintly.

    With a `unit`, an epoch stands at the runs' mean count of that, as their epochs may differ.
    """
    clock = _clock(condition)
    runs = [
        {m[clock]: (m[unit or clock], m[name]) for m in run.metrics if name in m}
        for run in condition.runs
    ]
    epochs = sorted(set(runs[0]).intersection(*runs))
    if (each_run or not epochs) and len(runs) > 1:
        for run in filter(None, runs):
            axes.plot(*_numbers(list(run.values())).T, color=colour, lw=0.6, alpha=0.35)
    if epochs:
        x, y = _numbers([[run[epoch] for epoch in epochs] for run in runs]).mean(axis=0).T
        axes.plot(x, y, "o-" if len(epochs) < 15 else "-", ms=3, color=colour, label=label)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))


def _numbers(values: Any) -> NDArray[np.float64]:
    return np.array(values, np.float64)  # None becomes nan
