"""A profile as charts."""

from itertools import cycle

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import EngFormatter

from hrg_training.benchmark.profiles.scaling import Contender, League, Profile
from hrg_training.benchmark.profiles.tables import label
from hrg_training.benchmark.suite import TaskSpec
from hrg_training.display.chart_style import COLOURS, GREY, legend, panel, wrapped
from hrg_training.display.page import Chart


def profile_chart(profile: Profile) -> Chart:
    """A row of shaded scores for each algorithm, and beside it the mean with its interval."""
    tasks = profile.suite.tasks
    lines = len(profile.contenders) + len(profile.leagues)
    figure = Figure((4 + 0.8 * len(tasks), 0.9 + 0.36 * lines), layout="constrained")
    figure.set_label("Profiles")
    grid, means = figure.subplots(1, 2, sharey=True, width_ratios=[0.8 * len(tasks), 2.2])
    names: list[str] = []
    for league in profile.leagues:
        grid.text(-0.48, len(names) + 0.1, league.title, va="center", size=10, weight="bold")
        heading = f"Mean of {len(league.task_sets[0])}, 95% interval"
        means.text(0.02, len(names) + 0.1, heading, va="center", size=9, color=GREY)
        names.append("")
        for member in league.ranked:
            for column, task in enumerate(tasks):
                _draw_score(grid, column, len(names), member, task)
            _draw_mean(means, len(names), member, league)
            names.append(wrapped(label(member), 24))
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


def _draw_score(axes: Axes, column: int, line: int, member: Contender, task: TaskSpec) -> None:
    scores = member.scores(task.name)
    if task.name not in member.rows:
        text, ink, shade = "n/a", GREY, (1.0, 1.0, 1.0, 1.0)
    elif scores is None:
        text, ink, shade = member.rows[task.name].problem.split()[0], COLOURS[5], (1, 1, 1, 1)
    else:
        score = float(np.mean(scores))
        text, ink = f"{score:.2f}", "white" if score > 0.6 else "black"
        shade = colormaps["Blues"](0.05 + 0.9 * score)
    axes.add_patch(Rectangle((column - 0.48, line - 0.46), 0.96, 0.92, facecolor=shade))
    axes.text(column, line, text, ha="center", va="center", size=9.5, color=ink)


def _draw_mean(axes: Axes, line: int, member: Contender, league: League) -> None:
    if mean := member.mean(league.task_sets[0]):
        axes.plot(mean.value, line, "o", color=COLOURS[0], markersize=4, clip_on=False)
        if mean.low is not None and mean.high is not None:
            axes.plot([mean.low, mean.high], [line, line], color=COLOURS[0], linewidth=2)
        side = 1 if mean.value < 0.7 else -1
        edge = (mean.high if side > 0 else mean.low) or mean.value
        axes.text(edge + 0.11 * side, line, f"{mean.value:.2f}", ha="center", va="center", size=9.5)


def curve_chart(profile: Profile, task: TaskSpec) -> Chart:
    """Validation accuracy against rounds played, as the mean over the seeds."""
    figure, axes = panel(task.name, "rounds played", "validation accuracy", height=2.6)
    for member, colour in zip(profile.contenders, cycle(COLOURS), strict=False):
        if member.scores(task.name) is None:
            continue
        curves = [np.array(fit["curve"]).T for fit in member.fits(task.name)]
        rounds = curves[0][0]
        accuracies = np.mean([np.interp(rounds, *curve) for curve in curves], axis=0)
        line = "--" if member.entry.given == "reward" else "-"
        axes.plot(rounds, accuracies, f"o{line}", color=colour, markersize=3, label=label(member))
    axes.set(xlim=(0, 1.02 * task.budget), ylim=(0, 1.02))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    return Chart(legend(figure) if axes.lines else figure)
