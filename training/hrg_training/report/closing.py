"""What `hrg train` prints at its end."""

import statistics
from collections.abc import Sequence

from hrg_env.evaluation.catalogue import HEADLINE
from hrg_training.display.page import Table
from hrg_training.report.cells import accuracy_table, deaf_tables, language_tables
from hrg_training.report.players import population_tables
from hrg_training.runs.conditions import Condition
from hrg_training.runs.labels import title_of
from hrg_training.runs.run import Run


def closing_blocks(runs: Sequence[Run]) -> list[str | Table]:
    """The scores of runs of one condition."""
    first, condition = runs[0], Condition(list(runs))
    about = [title_of(first.game), first.settings.algorithm, first.settings.preset]
    if first.settings.attention == "mask":
        about.append("masked sender")
    seeds = f"seed {first.seed}" if len(runs) == 1 else f"{len(runs)} seeds, mean ± deviation"
    seconds = statistics.fmean(condition.results("train_seconds"))
    return [
        f"{', '.join(about)}: {seeds}. Training time: {seconds:.1f} s.",
        "",
        accuracy_table(condition),
        *deaf_tables(condition),
        *population_tables(condition),
        *language_tables(condition, [*HEADLINE, "message_length"]),
    ]
