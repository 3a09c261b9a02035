"""A comparison as tables, for the terminal and the page."""

from hrg_training.baselines.results import Findings, ReceiverRow
from hrg_training.display.page import Table
from hrg_training.runs.labels import split_name


def splits(comparison: Findings) -> dict[str, str]:
    """The splits that were scored, with their titles."""
    return {split: split_name(split, comparison.holdout) for split in comparison.rows[0].accuracy}


def levels(comparison: Findings, split: str) -> list[int]:
    """The levels, from 1, that the split has rounds of."""
    scores = comparison.rows[0].accuracy_by_level[split]
    return [level for level, score in enumerate(scores, 1) if score is not None]


def fixed(comparison: Findings) -> list[ReceiverRow]:
    """The receivers that overhear nothing."""
    return [row for row in comparison.rows if row.overheard is None]


def learners(comparison: Findings, *, tuned: bool) -> list[ReceiverRow]:
    """The receivers that overhear, from the fewest rounds."""
    return [row for row in comparison.rows if row.overheard and row.tuned == tuned]


def overview(comparison: Findings) -> Table:
    """Every receiver at the largest size, by default and tuned."""
    titles = splits(comparison)
    pairs = zip(learners(comparison, tuned=False), learners(comparison, tuned=True), strict=True)
    most = comparison.rows[-1].overheard
    rows = []
    for default, tuned in [*((None, row) for row in fixed(comparison)), *pairs]:
        if tuned.overheard in (None, most):
            cells = [tuned.receiver]
            for split in titles:
                cells.append(_number((default or tuned).accuracy[split]))
                cells.append(_number(tuned.accuracy[split] if tuned.trials else None))
            rows.append([*cells, _number(tuned.shuffled_accuracy[list(titles)[-1]])])
    header = ["Receiver", *(name for title in titles.values() for name in (title, "tuned"))]
    caption = (
        f"{comparison.world}, seed {comparison.run_seed}: accuracy after {most:,} overheard "
        f"rounds, by default and tuned in up to {comparison.trials} trials on two folds. The last "
        f"column is for shuffled messages ({list(titles.values())[-1].lower()}, tuned)."
    )
    return Table([*header, "Shuffled"], rows, caption)


def by_size(comparison: Findings, split: str, *, tuned: bool) -> Table:
    """Accuracy overall and by level, against the rounds overheard."""
    shown, rows = levels(comparison, split), []
    for row in [*learners(comparison, tuned=tuned), *fixed(comparison)]:
        scores: list[float | None] = [row.accuracy[split], row.shuffled_accuracy[split]]
        scores += [row.accuracy_by_level[split][level - 1] for level in shown]
        size = f"{row.overheard:,}" if row.overheard else ""
        rows.append([size, row.receiver, *map(_number, scores)])
    header = ["Overheard", "Receiver", "All", "Shuffled", *(f"Level {level}" for level in shown)]
    kind = "tuned at each size" if tuned else "default settings"
    return Table(header, rows, f"{splits(comparison)[split]}, {kind}.", labels=2)


def chosen_settings(comparison: Findings) -> Table:
    """The settings that tuning chose for each receiver and size."""
    rows = []
    for row in learners(comparison, tuned=True):
        settings = ", ".join(f"{name}={value}" for name, value in row.settings.items())
        rows.append([f"{row.overheard:,}", row.receiver, settings or "defaults", str(row.trials)])
    return Table(["Overheard", "Receiver", "Settings", "Trials"], rows, labels=3)


def agreement(comparison: Findings) -> Table:
    """The agreement of each map of the symbols with the dictionary."""
    rows = [
        [each.method, _number(each.attribute_agreement), _number(each.value_agreement)]
        for each in comparison.symbol_maps
    ]
    caption = (
        "Symbols embedded by their neighbours: the chance that two which share a meaning in the "
        "dictionary are more similar than two which do not (0.5 by chance)."
    )
    return Table(["Method", "Same attribute", "Same value"], rows, caption)


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"
