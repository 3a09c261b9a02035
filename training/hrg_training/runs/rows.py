"""A run as one row of a tidy table, and such rows as a CSV file."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from hrg_env.evaluation.catalogue import LOGGED, SCORES
from hrg_env.files import write_atomically
from hrg_training.display.text import csv_text
from hrg_training.runs.conditions import Condition
from hrg_training.runs.labels import value_text
from hrg_training.runs.results.accuracies import stored_gap_interval
from hrg_training.runs.run import Run

# The numbers that our trainer logs by itself.
_COUNTS = ("epoch", "steps")
_OF_EACH_EPOCH = ("loss", "temperature", "reward")
_OF_GENERATIONS = (
    *("generation", "validation_shuffled_accuracy", "test_accuracy", "test_shuffled_accuracy"),
    *(f"chance_{name}" for name in LOGGED),
)


def score_columns(run: Run) -> dict[str, Any]:
    """Every measure of the run but its time, by column. An undefined score is `None`."""
    results, row = run.results, {}
    for split in results["accuracy"]:
        for kind in ("accuracy", "shuffled_accuracy"):
            row[f"{split}_{kind}"] = results[kind][split]
        for name, measure in results.get("measures", {}).items():
            row[f"{split}_{name}"] = measure["value"][split]
            row[f"{split}_shuffled_{name}"] = measure["shuffled"][split]
        if "clean_accuracy" in results:
            row[f"{split}_clean_accuracy"] = results["clean_accuracy"][split]
        if "shuffled_reply_accuracy" in results:
            row[f"{split}_shuffled_reply_accuracy"] = results["shuffled_reply_accuracy"][split]
        if deaf := results.get("deaf"):
            row[f"{split}_deaf_accuracy"] = max(each["accuracy"][split] for each in deaf.values())
        low, high = stored_gap_interval(results, split) or (None, None)
        row |= {f"{split}_gap_low": low, f"{split}_gap_high": high}
    for kind in ("calls", "invalid_share", "lost_share"):  # of a match, by role or by split
        row |= {f"{name}_{kind}": value for name, value in results.get(kind, {}).items()}
    alone = Condition([run])  # its language scores are means over the run's senders
    row |= {name: alone.language(name)[0] for name in SCORES}
    row |= {f"lexicon_{name}": value for name, value in results.get("lexicon", {}).items()}
    brevity = results.get("brevity", {})
    row |= {f"brevity_{name}": value for name, value in brevity.items() if name != "curve"}
    for pairs, value in results.get("population", {}).get("accuracy", {}).items():
        row[f"{pairs}_accuracy"] = value
    row |= {f"chance_{name}": alone.language("chance", name)[0] for name in run._language["chance"]}
    row |= {f"paper_{name}": results["language_paper"].get(name) for name in SCORES}
    row |= {f"trained_{name}": results[name] for name in ("epochs", "steps")}
    row |= {f"last_{name}": value for name, value in last_logged(run).items()}
    row["language_of"] = "the sender"
    if (senders := run.settings.senders) > 1:
        row["language_of"] = f"mean of {senders} senders (lexicon_ and paper_: sender 0)"
    row["warnings"] = " ".join(run._warnings)
    return row


def last_logged(run: Run) -> dict[str, float | None]:
    """The last value of each number that the user's own code logged."""
    last = {name: value for line in run.metrics for name, value in line.items()}
    left_out = {*_COUNTS, "train_accuracy", "validation_accuracy"}
    if not run.name:
        left_out.update(["loss"] if "objective" in run.config["own"] else _OF_EACH_EPOCH)
    if run.settings.analyze_every or run.settings.generations > 1:
        left_out.update(LOGGED)
    if run.settings.generations > 1:
        left_out.update(_OF_GENERATIONS)
    return {name: value for name, value in last.items() if name not in left_out}


def rows_as_csv(rows: Sequence[Mapping[str, Any]]) -> bytes:
    """A CSV file with a column for each key of any row. A missing value is an empty cell."""

    def cell(value: Any) -> Any:
        return value_text(value) if isinstance(value, list) else value

    header = dict.fromkeys(name for row in rows for name in row)
    table = csv_text([header, *([cell(row.get(name)) for name in header] for row in rows)])
    return table.encode(errors="backslashreplace")  # a path may be any bytes


def write_csv(runs: Iterable[Run], path: Path) -> None:
    """Write a row for each run: its seeds, settings and scores. An undefined one is empty."""
    rows = [
        {"folder": run.folder, "seed": run.seed, "data_seed": run.data_seed}
        | run.condition
        | score_columns(run)
        | {"train_seconds": run.results["train_seconds"]}
        for run in runs
    ]
    write_atomically(path, rows_as_csv(rows))
