"""The tables and charts of populations, and of runs over several generations."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from hrg_env.core.players import checked_pairs
from hrg_env.evaluation.catalogue import HEADLINE, SCORES
from hrg_training.display.numbers import CORRELATION, SHARE, show, spread
from hrg_training.display.page import Block, Chart, Section, Table
from hrg_training.report.condition_tables import beside_chance, result_cell, whose_language
from hrg_training.runs.conditions import Condition

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PAIRS = {"met": "Pairs that trained together", "never_met": "Pairs that never met"}
_MOST_LABELLED = 8  # rows or columns of a matrix that has its numbers written in


def population_tables(condition: Condition) -> list[Table]:
    """How the pairs play and how far the senders agree; nothing for a single pair."""
    first = condition.runs[0].results.get("population")
    if first is None:
        return []
    rows = []
    for pairs in first["accuracy"]:
        kinds = "accuracy", "shuffled_accuracy"
        rows.append(
            [_PAIRS[pairs], *(result_cell(condition, "population", k, pairs) for k in kinds)]
        )
    settings = condition.runs[0].settings
    met = checked_pairs(settings.senders, settings.receivers, settings.pairs)
    worst = [min(matrix[i][j] for i, j in met) for matrix in condition.results("cross_play")]
    rows.insert(1, ["↳ the worst of them", show(spread(worst)), ""])
    if len(first["agreement"]) > 1:
        others = ~np.eye(len(first["agreement"]), dtype=bool)
        means = (
            np.array(condition.results("population", kind))[:, others].mean(axis=1)
            for kind in ("agreement", "chance_agreement")
        )
        rows.append(["Two senders say the same", *(show(spread(each.tolist())) for each in means)])
    caption = "The population, on the validation rounds: each sender plays with each receiver."
    return [Table(["", "Share of rounds", "Shuffled"], rows, caption)]


def player_sections(conditions: list[Condition]) -> list[Section]:
    """A section on the populations, and one on the generations, where there are any."""
    populations: list[Block] = []
    generations: list[Block] = []
    for condition in conditions:
        if None not in condition.results("population"):
            populations += [*_matrices(condition), _senders(condition)]
        if None not in condition.results("generations"):
            generations += _by_generation(condition)
    sections = []
    if populations:
        intro = (
            "Cross-play is the validation accuracy of each sender with each receiver, and "
            "agreement is how often two senders say the same in a round. Of several runs, each "
            "cell is their mean."
        )
        sections.append(Section("Population", [intro, *populations]))
    if generations:
        intro = f"Each generation is scored at its end.{whose_language(conditions)}"
        sections.append(Section("Generations", [intro, *generations]))
    return sections


def _senders(condition: Condition) -> Table:
    rows = []
    by_sender = zip(*condition.results("population", "languages"), strict=True)
    for index, languages in enumerate(by_sender):
        rows.append([str(index), *(beside_chance(languages, name) for name in HEADLINE)])
    caption = f"{condition.label}: each sender's language, with the chance level in brackets."
    return Table(["Sender", *(SCORES[name] for name in HEADLINE)], rows, caption)


def _matrices(condition: Condition) -> list[Chart]:
    charts = [
        Chart(
            _matrix(f"Cross-play: {condition.label}", "Receiver", condition.results("cross_play"))
        )
    ]
    if condition.has_senders:
        agreement = condition.results("population", "agreement")
        charts.append(Chart(_matrix(f"Agreement: {condition.label}", "Sender", agreement)))
    return charts


def _matrix(title: str, columns: str, runs: Sequence[Any]) -> "Figure":
    from matplotlib.ticker import MaxNLocator

    from hrg_training.display.chart_style import panel

    cells = np.mean(runs, axis=0)
    figure, axes = panel(title, columns, "Sender")
    image = axes.imshow(cells, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    if max(cells.shape) > _MOST_LABELLED:
        figure.colorbar(image)
    else:
        for (row, column), value in np.ndenumerate(cells):
            axes.text(
                column,
                row,
                f"{value:.2f}",
                ha="center",
                va="center",
                size=9,
                color="white" if value > 0.6 else "black",
            )
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.grid(visible=False)
    return figure


def _by_generation(condition: Condition) -> list[Chart]:
    from hrg_training.report.chart_kinds import Line, lines

    generations = list(enumerate(zip(*condition.results("generations"), strict=False), 1))

    def line(label: str, name: str, chance: str) -> Line:
        values, floor = (
            {g: [run.get(key) for run in runs] for g, runs in generations} for key in (name, chance)
        )
        return Line(label, values, {}, floor)

    splits = [split for split in ("validation", "test") if condition.runs[0].data.splits[split]]
    accuracies = [
        line(split.capitalize(), f"{split}_accuracy", f"{split}_shuffled_accuracy")
        for split in splits
    ]
    scores = [
        line(SCORES[name], name, f"chance_{name}")
        for name in ("topsim_distinct", "posdis", "bosdis")
    ]
    structure = f"Structure by generation: {condition.speaker_label}"
    return [
        Chart(lines(f"Accuracy by generation: {condition.label}", "Generation", accuracies, SHARE)),
        Chart(lines(structure, "Generation", scores, CORRELATION)),
    ]
