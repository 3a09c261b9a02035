"""The accuracies of our own presets, as the tables in docs/results.md.

    python benchmarks/accuracies.py              # all tables
    python benchmarks/accuracies.py concept      # only these

The runs are kept in `runs/accuracies/`, so it goes on if it is repeated.
"""

import re
import statistics
import sys

import numpy as np

from hrg_env import GameConfig
from hrg_training import train_seeds
from hrg_training.display.numbers import show, spread


def sparse_table():
    """100 of the 1,260 possible objects, in which some values are far commoner than others."""
    rng, rows, counts = np.random.default_rng(0), set(), (2, 5, 7, 18)
    while len(rows) < 100:
        shares = (1 / np.arange(1, count + 1) for count in counts)
        rows.add(tuple(rng.choice(len(each), p=each / each.sum()) for each in shares))
    return {name: [f"{name}{row[i]}" for row in sorted(rows)] for i, name in enumerate("abcd")}


def world(attributes, values, **rules):
    return GameConfig(attributes=attributes, values=values, **rules)


NAMING = {"game": "reconstruction"}
CONCEPT = {"game": "concept"}
REINFORCE = {"algorithm": "reinforce"}

# For each table and row: the game, and the arguments of `train_seeds`.
TABLES = {
    "headline": {
        f"D(3,4), {holdout}": (world(3, 4), {"holdout": holdout, "seeds": range(20)})
        for holdout in ("objects", "abstractions")
    },
    "reconstruction": {
        "D(3,4)": (world(3, 4, **NAMING), {}),
        "D(3,8)": (world(3, 8, **NAMING), {}),
        "D(3,4), level 3": (world(3, 4, **NAMING, levels=[3]), {}),
        "D(3,8), level 3": (world(3, 8, **NAMING, levels=[3]), {}),
        "D(3,4), REINFORCE": (world(3, 4, **NAMING), REINFORCE),
        "D(3,4), level 3, REINFORCE": (world(3, 4, **NAMING, levels=[3]), REINFORCE),
    },
    "concept": {
        "D(3,4)": (world(3, 4, **CONCEPT), {}),
        "D(3,8)": (world(3, 8, **CONCEPT), {}),
        "D(4,4)": (world(4, 4, **CONCEPT), {}),
        "D(3,4), aware, to specific": (
            world(3, 4, **CONCEPT, context=True),
            {"holdout": "specific"},
        ),
        "D(3,4), aware, to generic": (world(3, 4, **CONCEPT, context=True), {"holdout": "generic"}),
        "D(3,4), rival": (world(3, 4, **CONCEPT, distractor_sampling="rival"), {}),
        "D(3,4), REINFORCE": (world(3, 4, **CONCEPT), {**REINFORCE, "seeds": range(3)}),
    },
    "whole": {
        f"D(3,4), level 3, {holdout}": (world(3, 4, levels=[3]), {"holdout": holdout})
        for holdout in ("objects", "unseen")
    },
    "concise": {
        "D(3,4)": (world(3, 4), {"preset": "concise", "seeds": range(10)}),
        "D(3,8)": (world(3, 8), {"preset": "concise", "seeds": range(10)}),
    },
    "others": {
        "4 senders and 4 receivers": (world(3, 4), {"senders": 4, "receivers": 4}),
        "2 separate pairs": (
            world(3, 4),
            {"senders": 2, "receivers": 2, "pairs": [(0, 0), (1, 1)]},
        ),
        "A table of 100 objects": (GameConfig(objects=sparse_table()), {}),
        "Transformers": (world(3, 4), {"cell": "transformer", "seeds": range(3)}),
    },
    "pixels": {"D(3,4) in pixels": (world(3, 4, pixels=True), {})},
}


def columns(results):
    """The cells of one row, by their heading. A score that the runs lack is left out."""
    scores = {
        "Validation": lambda r: r["accuracy"]["validation"],
        "Test": lambda r: r["accuracy"]["test"],
        "Shuffled": lambda r: r["shuffled_accuracy"]["test"],
        "Wholly right": lambda r: r["measures"]["wholly_right"]["value"]["test"],
        "Deaf": lambda r: r["deaf"]["comparing the candidates"]["accuracy"]["test"],
        "Worst pair": lambda r: np.min(r["cross_play"]).item(),
        "Never met": lambda r: r["population"]["accuracy"]["never_met"],
        "Sampled consistency": lambda r: r["language_paper"]["consistency"],
        "Topsim": lambda r: r["language"]["topsim_distinct"],
    }
    cells = {"Seeds": len(results)}
    for heading, score in scores.items():
        try:
            cells[heading] = show(spread(map(score, results)))
        except KeyError:
            continue
    for split in ("validation", "test"):
        cells[f"Lowest {split}"] = f"{min(r['accuracy'][split] for r in results):.3f}"
    lengths = np.array([r["language"]["by_level"]["message_length"] for r in results], float)
    cells["Length by level"] = " / ".join(f"{x:.2f}" for x in lengths.mean(axis=0) if x == x)
    cells["Warnings"] = sum(len(r["warnings"]) for r in results)
    cells["Seconds"] = round(statistics.fmean(r["train_seconds"] for r in results))
    return cells


def print_table(table):
    rows = {}
    for name, (game, options) in TABLES[table].items():
        out = f"runs/accuracies/{table}/{re.sub(r'[^A-Za-z0-9]+', '-', name)}"
        runs = train_seeds(game, **{"seeds": range(5), **options}, out=out, resume=True)
        rows[name] = columns([run.results for run in runs])
    headings = list(dict.fromkeys(heading for row in rows.values() for heading in row))
    print(f"\n| {table.capitalize()} |", " | ".join(headings), "|")
    print("| --- |" + " ---: |" * len(headings))
    for name, row in rows.items():
        print(
            f"| {name} |", " | ".join(str(row.get(each, "")) for each in headings), "|", flush=True
        )


if __name__ == "__main__":
    for table in sys.argv[1:] or TABLES:
        print_table(table)
