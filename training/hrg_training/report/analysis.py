"""The analysis of one language as paragraphs and tables."""

import math

from hrg_env.evaluation import Analysis, Score
from hrg_env.evaluation.catalogue import SCORES
from hrg_training.display.grouping import grouped
from hrg_training.display.page import Table


def score_blocks(analysis: Analysis) -> list[str | Table]:
    """The scores overall and at each level that has rounds, then what to know about them."""
    lengths, chance = analysis.by_level["message_length"], analysis.shuffled
    levels = [level for level, length in enumerate(lengths) if not math.isnan(length)]
    levels = levels if len(levels) > 1 else []
    rows, notes = [], []
    for name, title in SCORES.items():
        row = analysis.by_level.get(name)
        scores: dict[str, Score] = {title: getattr(analysis, name)}
        scores |= {f"{title} at level {level + 1}": row[level] for level in levels if row}
        cells = list(map(_number, scores.values())) + [""] * (len(levels) + 1 - len(scores))
        if chance:
            mean, deviation, _ = chance[name]
            cells.insert(1, _number(mean) + f" ± {deviation:.3f}" * (not math.isnan(deviation)))
        rows.append([title, *cells])
        for label, score in scores.items():
            if score.reason:
                notes.append((f"Undefined, as {score.reason}", label))
            elif score.sample:
                notes.append((f"Estimated on a sample of {score.sample:,} rounds", label))
    header = ["Score", "All", *["Shuffled"] * bool(chance), *(f"Level {i + 1}" for i in levels)]
    caption = f"{analysis.rounds:,} rounds, in the {analysis.convention} convention."
    caption += " A level is the number of relevant attributes." * bool(levels)
    blocks: list[str | Table] = [Table(header, rows, caption)]
    for alike in grouped(notes, lambda note: note[0]):
        blocks.append(f"{alike[0][0]}: {'; '.join(label for _, label in alike)}.")
    if (test := analysis.mantel) and not test.topsim.reason:
        sample = f" of {test.topsim.sample:,} sampled rounds" if test.topsim.sample else ""
        blocks.append(
            f"Mantel test{sample}: topsim {test.topsim:.3f} against {test.mean:.3f} ± "
            f"{test.deviation:.3f} in {test.permutations:,} permutations, p = {test.p_value:.3g}."
        )
    return blocks


def _number(value: float) -> str:
    return "nan" if math.isnan(value) else f"{value:.3f}"
