"""Runs of one condition as means and deviations, beside the published ones."""

import statistics
from collections.abc import Sequence

from rich.table import Table
from rich.text import Text

from hrg_env.evaluation.catalogue import HEADLINE, SCORES
from hrg_training.display.numbers import show, spread
from hrg_training.runs.conditions import published_beside
from hrg_training.runs.labels import measure_name, split_name, title_of
from hrg_training.runs.run import Run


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
        title=Text(
            f"{title_of(first.game)}, {settings.algorithm}, {settings.preset}{masked}: {seeds}"
        ),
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
        for measure in first.results.get("measures", {}):
            blocks = [r["measures"][measure] for r in results]
            figures = (spread(b[kind][split] for b in blocks) for kind in ("value", "shuffled"))
            table.add_row(Text(f"  {measure_name(measure).lower()}"), *map(show, figures))
    table.add_section()
    for score in HEADLINE:
        value = show(spread(r["language_paper"][score] for r in results))
        table.add_row(SCORES[score], value, "", *([show(theirs.get(score))] if theirs else []))
    table.add_section()
    table.add_row("Training time", f"{statistics.fmean(r['train_seconds'] for r in results):.1f} s")
    return table
