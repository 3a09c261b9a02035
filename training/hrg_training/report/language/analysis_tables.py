"""The analysis of one language, or of several, as paragraphs and tables."""

import math
from collections.abc import Iterable, Mapping
from itertools import zip_longest

from hrg_env.evaluation import Analysis, Score
from hrg_env.evaluation.catalogue import FURTHER, HEADLINE, SCORES, TITLES
from hrg_training.display.numbers import grouped
from hrg_training.display.page import Table

_CHANCE = (
    "In brackets is the chance level: a score near it is no finding. For NMI, effectiveness and "
    "consistency the messages are shuffled among the rounds; for the others, whole concepts swap "
    "their messages. Topsim compares distinct rows whose concepts differ. The other two topsims "
    "take all rows, as other tools do, so repeated rounds raise them."
)
_SHUFFLED = (
    "Shuffled deals the messages anew among the rounds (for Topsim, among the concepts). That "
    "counts repeated rounds as fresh evidence, so judge structure by the chance level."
)
_FURTHER = (
    "Further scores. For their chance levels, whole concepts swap their messages; for Harris's "
    "boundaries and segments, the symbols of each message are put in a random order."
)
_COLUMNS = 5  # of further scores in one table, where each language has a row

Note = tuple[str, str]  # a remark, and the score that it is about


def score_blocks(analysis: Analysis) -> list[str | Table]:
    """The scores overall and at each level that has rounds, then what to know about them."""
    lengths, shuffled = analysis.by_level["message_length"], analysis.shuffled
    levels = [level for level, length in enumerate(lengths) if not math.isnan(length)]
    levels = levels if len(levels) > 1 else []
    rows, notes = [], []
    for name, title in SCORES.items():
        row = analysis.by_level.get(name)
        scores: dict[str, Score] = {title: getattr(analysis, name)}
        scores |= {f"{title} at level {level + 1}": row[level] for level in levels if row}
        chances = [analysis.chance.get(name)]
        if by_level := analysis.chance_by_level.get(name):
            chances += [by_level[level] for level in levels]
        cells = [_beside(score, chance) for score, chance in zip_longest(scores.values(), chances)]
        cells += [""] * (len(levels) + 1 - len(scores))
        if shuffled:
            mean, deviation, _ = shuffled[name]
            spread = "" if math.isnan(deviation) else f" ± {deviation:.3f}"
            cells.insert(1, _number(mean) + spread)
        rows.append([title, *cells])
        for label, score in scores.items():
            notes += _notes(name, score, label)
    header = ["Score", "All", *["Shuffled"] * bool(shuffled), *(f"Level {i + 1}" for i in levels)]
    caption = f"{analysis.rounds:,} rounds, in the {analysis.convention} convention."
    caption += " A level is the number of relevant attributes." * bool(levels)
    blocks: list[str | Table] = [Table(header, rows, caption), _CHANCE]
    if shuffled:
        blocks.append(_SHUFFLED)
    if analysis.further:
        blocks.append(_further_table(analysis))
    for name, score in analysis.further.items():
        notes += _notes(name, score, TITLES[name])
    blocks += _paragraphs(notes)
    if (test := analysis.mantel) and not test.topsim.reason:
        sample = f" of {test.topsim.sample:,} sampled rounds" if test.topsim.sample else ""
        blocks.append(
            f"Mantel test{sample}: topsim {test.topsim:.3f} over all rows, against "
            f"{test.mean:.3f} ± {test.deviation:.3f} in {test.permutations:,} permutations, "
            f"p = {test.p_value:.3g}."
        )
    return blocks


def group_blocks(column: str, analyses: Mapping[str, Analysis]) -> list[str | Table]:
    """A row of scores for each language, which is named by its value in `column`."""
    first = next(iter(analyses.values()))
    main, further = [*HEADLINE, "topsim", "message_length"], list(first.further)

    def table(names: list[str], caption: str) -> Table:
        rows = [
            [label, f"{a.rounds:,}", *(_beside(score_of(a, n), a.chance.get(n)) for n in names)]
            for label, a in analyses.items()
        ]
        return Table([column, "Rounds", *(TITLES[name] for name in names)], rows, caption)

    caption = f"Each language is scored alone, in the {first.convention} convention."
    blocks: list[str | Table] = [table(main, caption), _CHANCE]
    for start in range(0, len(further), _COLUMNS):
        blocks.append(table(further[start : start + _COLUMNS], "" if start else _FURTHER))
    if first.mantel:
        blocks.append(_mantel_table(column, analyses))
    notes = []
    for name in (*main, *further):
        found = [n for label, a in analyses.items() for n in _notes(name, score_of(a, name), label)]
        for alike in grouped(found, lambda note: note[0]):
            labels = ", ".join(label for _, label in alike)
            some = f" of {labels}" if len(alike) < len(analyses) else ""
            notes.append((alike[0][0], TITLES[name] + some))
    return blocks + _paragraphs(notes)


def score_rows(column: str, analyses: Mapping[str, Analysis]) -> list[list[object]]:
    """A header, and each language's scores and chance levels as numbers; None if undefined."""
    rows = []
    for label, analysis in analyses.items():
        stored = analysis.to_dict()
        row = {"rounds": analysis.rounds}
        row |= {name: stored[name] for name in (*SCORES, *analysis.further)}
        row |= {f"chance_{name}": level for name, level in stored["chance"].items()}
        rows.append([label, *row.values()])
    return [[column, *row], *rows]


def score_of(analysis: Analysis, name: str) -> Score:
    """A standard score or a further one."""
    return analysis.further[name] if name in FURTHER else getattr(analysis, name)


def _further_table(analysis: Analysis) -> Table:
    rows = [
        [FURTHER[name].title, FURTHER[name].shows, _beside(score, analysis.chance[name])]
        for name, score in analysis.further.items()
    ]
    return Table(["Score", "Shows", "All"], rows, _FURTHER, labels=2)


def _mantel_table(column: str, analyses: Mapping[str, Analysis]) -> Table:
    tests = {label: analysis.mantel for label, analysis in analyses.items() if analysis.mantel}
    rows = [
        [label, *map(_number, (test.topsim, test.mean, test.deviation)), f"{test.p_value:.3g}"]
        for label, test in tests.items()
    ]
    header = [column, "Topsim, all rows", "Permuted", "Deviation", "p"]
    return Table(header, rows, "The Mantel tests. --json also has the shuffled scores.")


def _notes(name: str, score: Score, label: str) -> list[Note]:
    if score.reason:
        return [(f"Undefined, as {score.reason}", label)]
    if score.sample:
        unit = "distinct rows" if name in ("topsim_distinct", "harris_topsim") else "rounds"
        return [(f"Estimated on a sample of {score.sample:,} {unit}", label)]
    return []


def _paragraphs(notes: Iterable[Note]) -> list[str]:
    """Each remark once, with all the scores that it is about."""
    return [
        f"{alike[0][0]}: {'; '.join(label for _, label in alike)}."
        for alike in grouped(notes, lambda note: note[0])
    ]


def _beside(score: float, chance: float | None) -> str:
    return _number(score) if chance is None else f"{_number(score)} ({_number(chance)})"


def _number(value: float) -> str:
    return "nan" if math.isnan(value) else f"{value:z.3f}"
