"""The analysis of one language as paragraphs and tables."""

import math
from itertools import zip_longest

from hrg_env.evaluation import Analysis, Score
from hrg_env.evaluation.catalogue import SCORES
from hrg_training.display.grouping import grouped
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
            if score.reason:
                notes.append((f"Undefined, as {score.reason}", label))
            elif score.sample:
                unit = "distinct rows" if name == "topsim_distinct" else "rounds"
                notes.append((f"Estimated on a sample of {score.sample:,} {unit}", label))
    header = ["Score", "All", *["Shuffled"] * bool(shuffled), *(f"Level {i + 1}" for i in levels)]
    caption = f"{analysis.rounds:,} rounds, in the {analysis.convention} convention."
    caption += " A level is the number of relevant attributes." * bool(levels)
    blocks: list[str | Table] = [Table(header, rows, caption), _CHANCE]
    if shuffled:
        blocks.append(_SHUFFLED)
    for alike in grouped(notes, lambda note: note[0]):
        blocks.append(f"{alike[0][0]}: {'; '.join(label for _, label in alike)}.")
    if (test := analysis.mantel) and not test.topsim.reason:
        sample = f" of {test.topsim.sample:,} sampled rounds" if test.topsim.sample else ""
        blocks.append(
            f"Mantel test{sample}: topsim {test.topsim:.3f} over all rows, against "
            f"{test.mean:.3f} ± {test.deviation:.3f} in {test.permutations:,} permutations, "
            f"p = {test.p_value:.3g}."
        )
    return blocks


def _beside(score: float, chance: float | None) -> str:
    return _number(score) if chance is None else f"{_number(score)} ({_number(chance)})"


def _number(value: float) -> str:
    return "nan" if math.isnan(value) else f"{value:z.3f}"
