"""A benchmark's charts: a league's accuracies, or a scaled suite's profiles, curves and costs."""

import io
from collections.abc import Sequence
from itertools import cycle

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import EngFormatter, LogLocator, NullFormatter

from hrg_training.benchmark.accuracy_tables import variant
from hrg_training.benchmark.scaled_tables import label
from hrg_training.benchmark.standings import League, Standing
from hrg_training.benchmark.suite import Suite, TaskSpec
from hrg_training.display.chart_style import COLOURS, GREY, legend, panel, wrapped
from hrg_training.display.page import Chart, Section


def accuracy_chart(league: League) -> Chart:
    """Each row's test accuracy, with its interval and its worst task."""
    rows, labels = league.rows, []
    figure, axes = panel("Test accuracy", "interquartile mean", height=1.0 + 0.32 * len(rows))
    for place, row in enumerate(rows):
        labels.append(wrapped(", ".join(filter(None, [row.entry.name, variant(row)])), 28))
        if row.problem:
            axes.text(0.02, place, row.problem, va="center", size=9, color=COLOURS[5])
            continue
        colour = GREY if row.is_reference else COLOURS[0 if row.tuned else 4]
        value, low, high = row.estimate
        axes.plot(value, place, "o", color=colour, markersize=5)
        axes.plot(row.worst[1], place, "x", color=COLOURS[5], markersize=5)
        if low is not None and high is not None:
            axes.plot([low, high], [place] * 2, color=colour, linewidth=2)
    axes.set_yticks(range(len(rows)), labels, size=9)
    axes.set(xlim=(0, 1.03), ylim=(len(rows) - 0.5, -0.5))
    bars = "redraw the seeds within each task; with few seeds, they cover less than 95%"
    if rows[0].interval_is_range:
        bars = "run from the lowest seed to the highest"
    return Chart(figure, f"Bars {bars}. A cross is the mean on the worst task.")


def profile_png(suite: Suite, leagues: Sequence[League]) -> bytes:
    """The `profile_chart` as a file's content."""
    profile_chart(suite, leagues).figure.savefig(buffer := io.BytesIO(), format="png", dpi=130)
    return buffer.getvalue()


def profile_chart(suite: Suite, leagues: Sequence[League]) -> Chart:
    """A row of shaded scores for each algorithm, and beside it the mean with its interval."""
    tasks, lines = suite.tasks, sum(1 + len(league.rows) for league in leagues)
    figure = Figure((4 + 0.8 * len(tasks), 0.9 + 0.36 * lines), layout="constrained")
    figure.set_label("Profiles")
    grid, means = figure.subplots(1, 2, sharey=True, width_ratios=[0.8 * len(tasks), 2.2])
    names: list[str] = []
    for league in leagues:
        grid.text(-0.48, len(names) + 0.1, league.title, va="center", size=10, weight="bold")
        heading = f"Mean of {len(league.task_sets[0])}, 95% interval"
        means.text(0.02, len(names) + 0.1, heading, va="center", size=9, color=GREY)
        names.append("")
        for row in league.rows:
            for column, task in enumerate(tasks):
                _draw_score(grid, column, len(names), row, task)
            _draw_mean(means, len(names), row.on(league.task_sets[0]))
            names.append(wrapped(label(row), 24))
    grid.set_xticks(range(len(tasks)), [wrapped(task.name, 11) for task in tasks], size=8.5)
    grid.set_yticks(range(lines), names, size=9.5)
    grid.set(xlim=(-0.5, len(tasks) - 0.5), ylim=(max(lines, 1) - 0.5, -0.5))
    grid.xaxis.tick_top()
    grid.spines[:].set_visible(False)
    means.set(xlim=(0, 1), xticks=[0, 0.5, 1])
    means.xaxis.tick_top()
    means.spines[["top", "bottom"]].set_visible(False)
    means.spines[["left", "right"]].set_color("#d0d7de")
    for axes in (grid, means):
        axes.tick_params(length=0)
    caption = (
        "Scores from 0, which needs no message, to 1. n/a: the algorithm may not enter. A mean "
        "covers the tasks that all algorithms of its group enter."
    )
    return Chart(figure, caption)


def _draw_score(axes: Axes, column: int, line: int, row: Standing, task: TaskSpec) -> None:
    if task.name not in row.tasks:
        text, ink, shade = "n/a", GREY, (1.0, 1.0, 1.0, 1.0)
    elif problem := row.problem_on(task):
        text, ink, shade = problem.split()[0], COLOURS[5], (1, 1, 1, 1)
    else:
        score = row.on([task.name]).estimate.value
        text, ink = f"{score:.2f}", "white" if score > 0.6 else "black"
        shade = colormaps["Blues"](0.05 + 0.9 * score)
    axes.add_patch(Rectangle((column - 0.48, line - 0.46), 0.96, 0.92, facecolor=shade))
    axes.text(column, line, text, ha="center", va="center", size=9.5, color=ink)


def _draw_mean(axes: Axes, line: int, row: Standing) -> None:
    if not row.problem:
        mean = row.estimate
        axes.plot(mean.value, line, "o", color=COLOURS[0], markersize=4, clip_on=False)
        if mean.low is not None and mean.high is not None:
            axes.plot([mean.low, mean.high], [line, line], color=COLOURS[0], linewidth=2)
        side = 1 if mean.value < 0.7 else -1
        edge = (mean.high if side > 0 else mean.low) or mean.value
        axes.text(edge + 0.11 * side, line, f"{mean.value:.2f}", ha="center", va="center", size=9.5)


def cost_chart(leagues: Sequence[League]) -> Chart:
    """Each algorithm's mean score against the CPU time that its training takes."""
    figure, axes = panel("Score against CPU time", "CPU seconds for one seed", "mean score")
    rows = [row.on(league.task_sets[0]) for league in leagues for row in league.rows]
    for row, colour in zip(rows, cycle(COLOURS), strict=False):
        if not row.problem:
            (mean, low, high), seconds = row.estimate, max(row.cost("cpu_seconds"), 0.01)
            marker = "s" if row.entry.given == "reward" else "o"
            axes.plot(seconds, mean, marker, color=colour, markersize=5, label=label(row))
            if low is not None and high is not None:
                axes.plot([seconds] * 2, [low, high], color=colour)
    if axes.lines:
        times = [np.ravel(line.get_xdata())[0] for line in axes.lines]
        axes.set(xscale="log", xlim=(min(times) / 3, max(times) * 3))
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter(NullFormatter())
    axes.set(ylim=(0, 1))
    caption = (
        "Bars are 95% intervals. Squares are given only rewards. Both axes cover the tasks that "
        "rank an algorithm's table, and shipped results were timed on another machine."
    )
    return Chart(legend(figure) if axes.lines else figure, caption)


def curves_section(suite: Suite, leagues: Sequence[League]) -> Section:
    """A chart for each task of validation accuracy against rounds played."""
    explained = (
        "Accuracy on validation rounds, which are of the kind that was trained on, as the mean "
        "over the seeds. Dashed lines are given only rewards. An algorithm that never calls "
        "task.watch has its last point only."
    )
    rows = [row for league in leagues for row in league.rows]
    charts = [_curves(rows, task) for task in suite.tasks]
    return Section("Accuracy against rounds played", [explained, *charts])


def _curves(rows: Sequence[Standing], task: TaskSpec) -> Chart:
    figure, axes = panel(task.name, "rounds played", "validation accuracy", height=2.6)
    for row, colour in zip(rows, cycle(COLOURS), strict=False):
        if row.problem_on(task):
            continue
        curves = [np.array(fit["curve"]).T for fit in row.records(task.name)]
        rounds = curves[0][0]
        accuracies = np.mean([np.interp(rounds, *curve) for curve in curves], axis=0)
        line = "--" if row.entry.given == "reward" else "-"
        axes.plot(rounds, accuracies, f"o{line}", color=colour, markersize=3, label=label(row))
    axes.set(xlim=(0, 1.02 * task.budget), ylim=(0, 1.02))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    return Chart(legend(figure) if axes.lines else figure)
