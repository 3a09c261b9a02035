"""The look that all charts share. Nothing here touches pyplot or its settings."""

from textwrap import fill

from matplotlib.axes import Axes
from matplotlib.figure import Figure

COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#7a6fbe", "#8c6d31")
GREY = "#57606a"


def panel(title: str, x: str = "", y: str = "", height: float = 3.2) -> tuple[Figure, Axes]:
    """A figure with one pair of axes, of a width that a phone can show."""
    heading = fill(title, 42)
    figure = Figure((4.5, height + 0.2 * heading.count("\n")), layout="constrained", label=title)
    axes = figure.add_subplot()
    figure.suptitle(heading, x=0.02, ha="left", size=11, weight="bold", parse_math=False)
    axes.set(xlabel=x, ylabel=y, axisbelow=True)
    axes.set_prop_cycle(color=COLOURS)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="#e6e9ed")
    return figure, axes


def legend(figure: Figure) -> Figure:
    """Add a legend below the axes, with each label once, and make the figure as much taller."""
    handles, labels = figure.axes[0].get_legend_handles_labels()
    entries = {wrapped(label, 52): handle for label, handle in zip(labels, handles, strict=True)}
    columns = max(1, min(len(entries), 58 // (max(map(len, entries), default=0) + 6)))
    if sum(len(label) + 6 for label in entries) <= 58:
        columns = max(1, len(entries))
    lines = -(-sum(label.count("\n") + 1 for label in entries) // columns)
    figure.set_figheight(figure.get_figheight() + 0.2 * lines)
    figure.legend(
        entries.values(),
        entries,
        loc="outside lower center",
        ncols=columns,
        fontsize=9,
        frameon=False,
        columnspacing=1,
        handletextpad=0.4,
    )
    return figure


def wrapped(text: str, width: int) -> str:
    """Users' text in short lines, which matplotlib will not take for mathematics."""
    return fill(text, width).replace("$", r"\$")
