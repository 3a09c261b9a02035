"""The charts of message length against frequency, and of the information plane."""

from collections.abc import Sequence
from itertools import cycle

from matplotlib.figure import Figure

from hrg_env.evaluation import Efficiency
from hrg_training.display.chart_style import COLOURS, GREY, legend, panel
from hrg_training.runs.conditions import Condition


def length_chart(condition: Condition) -> Figure:
    """Each run's message lengths from frequent meanings to rare ones, beside the optimal code's."""
    title = f"Length and frequency: {condition.speaker_label}"
    figure, axes = panel(title, "Meaning's share of the rounds (frequent to rare)", "Symbols")
    alpha = 1 if len(condition.runs) == 1 else 0.5
    for block in condition.results("brevity"):
        curve = block["curve"]
        shares = curve["frequency"]
        axes.plot(shares, curve["length"], "o-", ms=3, color=COLOURS[0], alpha=alpha, label="Run")
        if optimal := curve.get("optimal_length"):
            axes.plot(shares, optimal, ".--", lw=1, color=GREY, alpha=alpha, label="Optimal code")
        axes.axhline(block["unweighted_length"], ls=":", color=COLOURS[5], label="Swapped")
    axes.set(xscale="log", ylim=(-0.1, None))
    axes.invert_xaxis()
    return legend(figure)


def information_plane(title: str, languages: Sequence[tuple[str, Efficiency]]) -> Figure:
    """Each labelled language and its chance language, below the frontiers."""
    figure, axes = panel(title, "Complexity (bits)", "Accuracy (bits)")
    colours = dict(zip(dict.fromkeys(label for label, _ in languages), cycle(COLOURS)))
    for frontier in dict.fromkeys(scores.frontier for _, scores in languages):
        axes.plot(frontier.complexity, frontier.accuracy, lw=1, color="black", label="Frontier")
    axes.plot([], [], "x", color=GREY, label="Chance")
    for label, scores in languages:
        colour, chance = colours[label], scores.chance
        axes.plot(scores.complexity, scores.accuracy, "o", alpha=0.7, color=colour, label=label)
        axes.plot(chance["complexity"], chance["accuracy"], "x", color=colour)
    return legend(figure)
