"""Runs of one condition as means and deviations, beside the published ones."""

import math
import statistics
from collections.abc import Iterable, Sequence

from rich.table import Table
from rich.text import Text

from hrg_training.labels import HEADLINE, SCORES, split_name
from hrg_training.published import Spread, published
from hrg_training.runs import Run


def spread(values: Iterable[float | None]) -> Spread:
    """The mean and the sample's deviation; undefined if any value is."""
    numbers = [math.nan if value is None else value for value in values]
    mean = statistics.fmean(numbers)
    defined = len(numbers) > 1 and not math.isnan(mean)
    return Spread(mean, statistics.stdev(numbers) if defined else math.nan)


def show(figure: Spread | None) -> str:
    """`0.951 ± 0.075`, or as much of it as is defined."""
    if figure is None:
        return ""
    if math.isnan(figure.mean):
        return "undefined"
    deviation = "" if math.isnan(figure.deviation) else f" ± {figure.deviation:.3f}"
    return f"{figure.mean:.3f}{deviation}"


def published_beside(run: Run) -> dict[str, Spread]:
    """The published figures that measure the same as this run's, by split or score."""
    figures, holdout = published(run.game), run.settings.holdout
    if not figures or holdout not in ("objects", "abstractions"):
        return {}
    test = {"test": figures[f"novel_{holdout}_accuracy"]}
    if holdout == "abstractions":  # all else was measured under the other holdout
        return test
    return {**figures, **test, "validation": figures["validation_accuracy"]}


def closing_table(runs: Sequence[Run]) -> Table:
    """What `hrg train` prints at its end."""
    first, results = runs[0], [run.results for run in runs]
    settings, theirs = first.settings, published_beside(first)
    seeds = f"seed {first.seed}" if len(runs) == 1 else f"{len(runs)} seeds, mean ± deviation"
    masked = ", masked sender" if settings.attention == "mask" else ""
    table = Table(
        "",
        "Ours",
        "Shuffled messages",
        *(["Published"] if theirs else []),
        title=f"{first.game.world}, {settings.algorithm}, {settings.preset}{masked}: {seeds}",
        caption="Accuracies are greedy. Language scores follow the paper: sampled symbols on the "
        "training rounds.",
    )
    for split in first.results["accuracy"]:
        ours = (
            spread(r[block][split] for r in results) for block in ("accuracy", "shuffled_accuracy")
        )
        own = split not in first.data.splits
        beside = [show(None if own else theirs.get(split))] if theirs else []
        name = repr(split) if own else split_name(split, settings.holdout)
        table.add_row(Text(name), *map(show, ours), *beside)
    table.add_section()
    for score in HEADLINE:
        value = show(spread(r["language_paper"][score] for r in results))
        table.add_row(SCORES[score], value, "", *([show(theirs.get(score))] if theirs else []))
    table.add_section()
    table.add_row("Training time", f"{statistics.fmean(r['train_seconds'] for r in results):.1f} s")
    return table
