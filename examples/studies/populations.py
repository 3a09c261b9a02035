"""Do larger populations speak more structured languages?

After Rita, Strub, Grill, Pietquin and Dupoux (2022). The claims: a larger population of equal
agents has no more structure than a pair. What matters is how fast senders learn relative to
receivers, and a population with varied speeds does gain from its size.
"""

import matplotlib.pyplot as plt
import numpy as np

from hrg_env import GameConfig
from hrg_training import sweep

WORLD = {"attributes": 3, "values": 4, "levels": [3], "samples_per_level": 40}
CHANNEL = {"vocab_size": 10, "max_length": 3, "fixed_length": True}
GAME = GameConfig(game="reconstruction", **WORLD, **CHANNEL)
ENTROPY = {"entropy_bonus": 0.2, "entropy_penalty": 0}
TRAINING = {"learning_rate": 0.01, "weight_decay": 0, "hidden_size": 64, **ENTROPY}
VARIED = [0.2, 0.5, 1]
# Each sender's and each receiver's factor on the learning rate.
SPEEDS = {
    "pair,\nslow sender": ([0.2], [1]),
    "pair,\nequal": ([1], [1]),
    "pair,\nslow receiver": ([1], [0.2]),
    "3 + 3,\nequal": ([1, 1, 1], [1, 1, 1]),
    "3 + 3,\nvaried": (VARIED, VARIED),
}


def topsim(run):
    """The mean over the run's senders."""
    languages = run.results.get("population", {}).get("languages", [run.results["language"]])
    return np.mean([language["topsim_distinct"] for language in languages])


def main(seeds=range(5), steps=900):
    def setup(speeds):
        senders, receivers = speeds
        size = {"senders": len(senders), "receivers": len(receivers)}
        budget = steps * len(senders)  # a step trains one pair, so each agent learns as often
        return {"sender_speeds": senders, "receiver_speeds": receivers, "steps": budget, **size}

    runs = sweep(GAME, {"speeds": SPEEDS}, setup=setup, seeds=seeds, **TRAINING)

    scores = {"topsim": [topsim(run) for run in runs]}
    for name in ("validation_accuracy", "validation_shuffled_accuracy", "test_accuracy"):
        scores[name] = [row[name] for row in runs.table]
    tables = {name: np.reshape(values, (len(SPEEDS), -1)) for name, values in scores.items()}
    print(f"A row for each of {list(SPEEDS)}, and a column for each seed")
    for name, table in tables.items():
        print(f"{name}\n{table.round(3)}")

    _, panels = plt.subplots(1, 2, figsize=(10, 3.6), layout="constrained")
    labels = {"topsim": "topsim", "test_accuracy": "accuracy on held-out objects"}
    for axes, (name, label) in zip(panels, labels.items(), strict=True):
        axes.bar(list(SPEEDS), tables[name].mean(1), alpha=0.4)
        axes.plot(list(SPEEDS), tables[name], ".", color="C0")
        axes.set(ylabel=label)
    plt.savefig("populations.png")
    return runs


if __name__ == "__main__":
    main()
