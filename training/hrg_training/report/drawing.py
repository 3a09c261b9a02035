"""The look that all charts share. Nothing here touches pyplot or its settings."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#7a6fbe", "#8c6d31")


def panel(title: str, x: str = "", y: str = "", height: float = 3.2) -> tuple[Figure, Axes]:
    """A figure with one pair of axes, of a width that a phone can show."""
    figure = Figure((4.5, height), layout="constrained")
    axes = figure.add_subplot()
    figure.suptitle(title, x=0.02, ha="left", size=11, weight="bold", parse_math=False)
    axes.set(xlabel=x, ylabel=y, axisbelow=True)
    axes.set_prop_cycle(color=COLOURS)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="#e6e9ed")
    return figure, axes
