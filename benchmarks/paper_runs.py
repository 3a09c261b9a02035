"""Our runs of the paper's agents in the larger worlds, beside the published figures.

    hrg reproduce main --worlds 3,8 --holdouts objects --seeds 0 --compile
    python benchmarks/paper_runs.py runs/reproduce    # add the finished runs, and print the tables

The runs take hours and their folders are large, so their figures are kept in `paper_runs.csv`.
"""

import csv
import sys
from collections import defaultdict
from pathlib import Path

from hrg_env import GameConfig
from hrg_training import load_runs
from hrg_training.display.numbers import show, spread
from hrg_training.runs.published import published, published_series

KEPT = Path(__file__).with_suffix(".csv")
KEY = ["attributes", "values", "epochs", "figure", "at", "seed"]
LANGUAGE = ("nmi", "effectiveness", "consistency", "topsim", "posdis", "bosdis")
EPOCHS = (10, 20, 50, 100, 200)


def figures_of(run):
    """The run's figures by (name, level or epoch), under the names of the published ones."""
    results, holdout = run.results, run.settings.holdout
    figures = {
        (f"novel_{holdout}_accuracy", 0): results["accuracy"]["test"],
        (f"novel_{holdout}_shuffled", 0): results["shuffled_accuracy"]["test"],
    }
    if holdout == "objects":  # the paper measured all else under this holdout
        language = results["language_paper"]
        figures["validation_accuracy", 0] = results["accuracy"]["validation"]
        figures["validation_shuffled", 0] = results["shuffled_accuracy"]["validation"]
        for name in LANGUAGE:
            figures[name, 0] = language[name]
            figures[f"{name}_chance", 0] = language["chance"][name]
        for name in ("message_length", "symbol_redundancy"):
            figures |= {(name, i): x for i, x in enumerate(language["by_level"][name], 1)}
        for line in run.metrics:
            if line["epoch"] in EPOCHS:
                figures["validation_accuracy", line["epoch"]] = line["validation_accuracy"]
    return figures


def read():
    with KEPT.open(newline="") as file:
        return {tuple(row[name] for name in KEY): row["value"] for row in csv.DictReader(file)}


def add(folders):
    kept = read()
    for run in load_runs(folders):
        if run.game.game == "hierarchical" and run.settings.preset == "paper":
            world = run.game.attributes, run.game.values, run.results["epochs"]
            for (figure, at), value in figures_of(run).items():
                kept[tuple(map(str, (*world, figure, at, run.seed)))] = f"{value:.5f}"
    with KEPT.open("w", newline="") as file:
        rows = [[*key, value] for key, value in kept.items()]
        csv.writer(file, lineterminator="\n").writerows([[*KEY, "value"], *rows])


def print_tables():
    tables = defaultdict(lambda: defaultdict(list))
    for (n, k, epochs, figure, at, _), value in read().items():
        tables[int(n), int(k), int(epochs)][figure, int(at)].append(float(value))
    for (n, k, epochs), figures in sorted(tables.items()):
        game = GameConfig(attributes=n, values=k)
        print(f"\n| {game.world}, {epochs} epochs | Runs | Ours | Published, 300 epochs |")
        print("| --- | ---: | ---: | ---: |")
        for (figure, at), values in figures.items():
            theirs = published_series(game, figure).get(at) if at else published(game).get(figure)
            name = f"{figure} at {at}" if at else figure
            print(f"| {name} | {len(values)} | {show(spread(values))} | {show(theirs)} |")


if __name__ == "__main__":
    if sys.argv[1:]:
        add(sys.argv[1:])
    print_tables()
