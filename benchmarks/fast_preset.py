"""The `fast` preset beyond the paper's six worlds, and what each of its ingredients contributes.

    python benchmarks/fast_preset.py

Prints two Markdown tables. The runs are kept in `runs/fast-preset/`, so it goes on if repeated.
"""

import re
import statistics

from hrg_env import GameConfig
from hrg_training import train_seeds
from hrg_training.display.numbers import show, spread

D34, SYMMETRIC = GameConfig(), GameConfig(values=8, distractor_sampling="symmetric")
REINFORCE = {"algorithm": "reinforce"}

OTHER_GAMES = {
    "D(4,6)": (GameConfig(attributes=4, values=6), {}, 3),
    "3, 5 and 12 values": (GameConfig(values=(3, 5, 12)), {}, 3),
    "D(3,8) symmetric": (SYMMETRIC, {}, 5),
    "D(3,8) symmetric, REINFORCE": (SYMMETRIC, REINFORCE, 5),
    "D(3,4), REINFORCE": (D34, REINFORCE, 5),
    "D(3,4), REINFORCE from reward alone": (D34, {**REINFORCE, "reward_only": True}, 5),
}
INGREDIENTS = {
    "fast": {},
    "without the gate": {"attention": "none"},
    "softmax attention for the gate": {"attention": "softmax"},
    "masked, the ceiling": {"attention": "mask"},
    "without weight decay": {"weight_decay": 0},
    "without the entropy bonus": {"entropy_bonus": 0},
    "without layer norm": {"layer_norm": False},
    "with GRU agents": {"cell": "gru"},
}


def trained(name, game, settings, seeds, holdout="objects"):
    out = f"runs/fast-preset/{re.sub(r'[^A-Za-z0-9]+', '-', f'{name} {holdout}')}"
    runs = train_seeds(game, seeds=range(seeds), holdout=holdout, out=out, resume=True, **settings)
    return [run.results for run in runs]


def cell(results, split, block="accuracy"):
    return show(spread(result[block][split] for result in results))


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def seconds(results):
    return round(statistics.fmean(result["train_seconds"] for result in results))


if __name__ == "__main__":
    row("Game", "Seeds", "Validation", "Shuffled", "Novel objects", "Seconds a run")
    row("---", *["---:"] * 5)
    for name, (game, settings, seeds) in OTHER_GAMES.items():
        ours = trained(name, game, settings, seeds)
        shuffled = cell(ours, "validation", "shuffled_accuracy")
        row(name, seeds, cell(ours, "validation"), shuffled, cell(ours, "test"), seconds(ours))
    print()
    row("Agents", "Validation", "Shuffled", "Novel objects", "Novel abstractions")
    row("---", *["---:"] * 4)
    for name, settings in INGREDIENTS.items():
        objects, abstractions = (
            trained(name, D34, settings, 3, holdout) for holdout in ("objects", "abstractions")
        )
        validation = cell(objects, "validation"), cell(objects, "validation", "shuffled_accuracy")
        row(name, *validation, cell(objects, "test"), cell(abstractions, "test"))
