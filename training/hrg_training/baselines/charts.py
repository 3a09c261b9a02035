"""Learning curves, and maps of the symbols."""

from itertools import cycle

from matplotlib.figure import Figure

from hrg_env.core.rounds import IRRELEVANT
from hrg_training.baselines.comparison_tables import fixed, learners, splits
from hrg_training.baselines.results import OWN, Findings, ReceiverRow, SymbolMap
from hrg_training.display.chart_style import COLOURS, GREY, legend, panel, wrapped


def learning_curves(comparison: Findings, split: str, level: int | None = None) -> Figure:
    """Each tuned receiver's accuracy against the rounds overheard, overall or at one level."""

    def score(row: ReceiverRow) -> float:
        return (row.accuracy_by_level[split][level - 1] if level else row.accuracy[split]) or 0

    title = splits(comparison)[split] + (f", level {level}" if level else "")
    figure, axes = panel(title, "Rounds overheard", "Accuracy")
    rows = learners(comparison, tuned=True)
    for name, marker in zip(dict.fromkeys(row.receiver for row in rows), cycle("osD^vPX")):
        curve = {row.overheard or 0: score(row) for row in rows if row.receiver == name}
        label = name.replace("_", "\N{ZERO WIDTH SPACE}_", 1)  # a legend skips `_name`
        axes.plot(list(curve), list(curve.values()), marker=marker, markersize=4, label=label)
    for row in fixed(comparison):
        style = "--" if row.receiver == OWN else ":"
        axes.axhline(score(row), color=GREY, linestyle=style, linewidth=1, label=row.receiver)
    sizes = sorted({row.overheard or 0 for row in rows})
    axes.set(xscale="log", ylim=(0, 1.03))
    axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
    axes.minorticks_off()
    return legend(figure)


def symbol_map(found: SymbolMap) -> Figure:
    """Each symbol with its value, in the colour of the attribute that it speaks of."""
    figure, axes = panel(f"Symbols by their neighbours: {found.method}", height=3.8)
    for point in sorted(found.points, key=lambda p: (p.attribute is None, p.attribute)):
        colour, label, text = GREY, "no meaning", str(point.symbol)
        if point.attribute is not None:
            colour = COLOURS[point.attribute % len(COLOURS)]
            label = point.attribute_name or f"attribute {point.attribute + 1}"
            word = point.word or ("any" if point.value == IRRELEVANT else str(point.value))
            text += f" ({wrapped(word, 20)})"
        axes.plot(point.x, point.y, "o", color=colour, markersize=5, label=label)
        axes.annotate(text, (point.x, point.y), (3, 3), textcoords="offset points", size=7)
    axes.set(xticks=[], yticks=[])
    axes.margins(0.12)
    return legend(figure)
