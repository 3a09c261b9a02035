"""The page about the language in a file, or about the several that one column tells apart."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hrg_env.core.channel import END
from hrg_env.evaluation import Analysis, Language, dictionary
from hrg_env.evaluation.catalogue import HEADLINE, SCORES, TITLES
from hrg_env.evaluation.reading.cells import number
from hrg_training.display.chart_style import COLOURS, legend, panel, wrapped
from hrg_training.display.numbers import axis_within, range_of
from hrg_training.display.page import Block, Chart, Section, Table
from hrg_training.report.language.analysis_tables import group_blocks, score_blocks, score_of
from hrg_training.report.language.glossary import (
    LEGEND,
    NO_DICTIONARY,
    ItemLanguage,
    dictionary_tables,
)

_EXAMPLES = 40
_MOST_DETAILED = 50  # languages that get a dictionary and examples
_MOST_LABELS = 24  # on an axis
_BY_LEVEL = ("nmi", "topsim_distinct", "message_length", "symbol_redundancy")


def language_page(language: Language, analysis: Analysis, fixed_length: bool) -> list[Section]:
    """The scores, the dictionary and example messages."""
    words, examples = _dictionary_and_examples(language, fixed_length)
    charts = [_overview(analysis), *_by_level(analysis)]
    return [
        Section("Scores", [*map(Chart, charts), *score_blocks(analysis)]),
        Section("Dictionary", [f"What each symbol goes with. {LEGEND}", *words]),
        Section("Example messages", [examples]),
    ]


def groups_page(
    column: str, groups: Mapping[str, Language], analyses: Mapping[str, Analysis], fixed: bool
) -> list[Section]:
    """The scores over the column, and each language's dictionary and examples."""
    further = next(iter(analyses.values())).further
    charts = [
        Chart(_over_groups(column, analyses, name))
        for name in (*HEADLINE, "message_length", *further)
        if not all(score_of(analysis, name).reason for analysis in analyses.values())
    ]
    names = list(groups)
    details: list[Block] = [f"What each symbol goes with. {LEGEND}"]
    if len(names) > _MOST_DETAILED:
        spread = np.linspace(0, len(names) - 1, _MOST_DETAILED).round().astype(int)
        names = [names[i] for i in spread]
        details.append(f"These are {len(names)} of {len(groups):,}: choose any other with --where.")
    for name in names:
        words, examples = _dictionary_and_examples(groups[name], fixed)
        details.append(Section(f"{column} = {name}", [*words, examples], folded=True))
    return [
        Section(f"Scores by {column}", [*group_blocks(column, analyses), *charts]),
        Section("Dictionaries and example messages", details),
    ]


def _dictionary_and_examples(language: Language, fixed: bool) -> tuple[Sequence[Block], Table]:
    examples = _examples(language, fixed)
    if isinstance(language, ItemLanguage):
        return [f"The language has no dictionary. {NO_DICTIONARY}"], examples
    found = dictionary(language.concepts, language.messages, fixed_length=fixed)
    return dictionary_tables(found, language), examples


def _examples(language: Language, fixed_length: bool) -> Table:
    """Some concepts, each with its commonest message."""
    concepts, ids = np.unique(language.concepts, axis=0, return_inverse=True)
    rows = []
    for shown in np.sort(np.random.default_rng(0).permutation(len(concepts))[:_EXAMPLES]):
        rounds = np.flatnonzero(ids.ravel() == shown).tolist()
        said = Counter(_spelled(language, row, fixed_length) for row in rounds)
        message, times = said.most_common(1)[0]
        values = zip(language.values, concepts[shown].tolist(), strict=True)
        words = [names.get(value, "_") for names, value in values]
        rows.append([*words, message, f"{times:,} of {len(rounds):,}"])
    which = (
        "Each concept" if len(rows) == len(concepts) else f"{len(rows)} concepts at random, each"
    )
    caption = f"{which} with its commonest message; _ marks an irrelevant attribute."
    header = [*language.attributes, "Message", "Rounds"]
    return Table(header, rows, caption, labels=len(header) - 1)


def _spelled(language: Language, row: int, fixed_length: bool) -> str:
    messages: Any = language.messages  # an array, or lists of several lengths
    symbols = list(messages[row])
    if not fixed_length and END in symbols:
        symbols = symbols[: symbols.index(END)]
    return " ".join(language.symbols[symbol] for symbol in symbols) or "(silence)"


def _overview(analysis: Analysis) -> Figure:
    figure, axes = panel("Scores and their chance levels", height=2.6)
    scores = [getattr(analysis, name) for name in HEADLINE]
    titles = [
        SCORES[name] + (" (undefined)" if score.reason else "")
        for name, score in zip(HEADLINE, scores, strict=True)
    ]
    places = range(len(titles))
    chances = np.array([analysis.chance[name] for name in HEADLINE], float)
    axes.plot(scores, places, "o", ms=5, color=COLOURS[0], label="Score")
    axes.plot(chances, places, "x", color=COLOURS[5], label="Chance")
    axes.set_yticks(places, titles, size=9)
    axes.set(xlim=(min(-0.03, axes.get_xlim()[0]), 1.03), ylim=(len(titles) - 0.5, -0.5))
    return legend(figure)


def _by_level(analysis: Analysis) -> list[Figure]:
    """Charts of some scores by level; none if all concepts have the same level."""
    lengths = analysis.by_level["message_length"]
    if sum(not math.isnan(length) for length in lengths) < 2:
        return []
    figures, levels = [], range(1, len(lengths) + 1)
    for name in _BY_LEVEL:
        figure, axes = panel(f"{SCORES[name]} by level", "Relevant attributes", height=2.6)
        chances = analysis.chance_by_level.get(name, [None] * len(levels))
        _draw(axes, levels, name, analysis.by_level[name], chances, joined=True)
        axes.set_xticks(levels[:: len(levels) // 12 + 1])
        figures.append(legend(figure))
    return figures


def _over_groups(column: str, analyses: Mapping[str, Analysis], name: str) -> Figure:
    """A line over numbers, such as epochs, and separate dots over names."""
    figure, axes = panel(TITLES[name], wrapped(column, 50), height=2.6)
    scores = [score_of(analysis, name) for analysis in analyses.values()]
    chances = [analysis.chance.get(name) for analysis in analyses.values()]
    numbers = [float(value) for value in map(number, analyses) if value is not None]
    if len(numbers) == len(analyses):
        _draw(axes, numbers, name, scores, chances, joined=True)
        axes.locator_params("x", integer=all(value.is_integer() for value in numbers), nbins=6)
    else:
        places, step = range(len(analyses)), len(analyses) // _MOST_LABELS + 1
        _draw(axes, places, name, scores, chances, joined=False)
        labels = [wrapped(label[:16], 16) for label in analyses][::step]
        crowded = sum(len(label) + 2 for label in labels) > 50
        axes.set_xticks(places[::step], labels, size=9, rotation=90 if crowded else 0)
    return legend(figure)


def _draw(
    axes: Axes,
    places: Sequence[float],
    name: str,
    scores: Sequence[float],
    chances: Sequence[float | None],
    joined: bool,
) -> None:
    axes.plot(places, scores, "o-" if joined else "o", ms=4, color=COLOURS[0], label="Score")
    if any(chance is not None for chance in chances):
        style, levels = "x:" if joined else "x", np.array(chances, float)
        axes.plot(places, levels, style, ms=4, lw=1, color=COLOURS[5], label="Chance")
    axes.set_ylim(axis_within(axes.get_ylim(), range_of(name)))
