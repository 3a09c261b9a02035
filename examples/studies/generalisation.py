"""What makes a pair generalise: a large world, or a compositional language?

After Chaabouni, Kharitonov, Bouchacourt, Dupoux and Baroni (2020). The receiver names both values
of an object, and a fifth of the objects is held out. The claims: larger worlds generalise better,
and within a world, compositionality and generalisation are not correlated.
"""

import matplotlib.pyplot as plt
import numpy as np
from scipy.stats import spearmanr

from hrg_env import GameConfig
from hrg_training import sweep

CHANNEL = {"vocab_size": 50, "max_length": 3, "fixed_length": True}
GAME = GameConfig(game="reconstruction", attributes=2, levels=[2], **CHANNEL)
ENTROPY = {"entropy_bonus": 0.2, "entropy_penalty": 0.2}
TRAINING = {"learning_rate": 0.02, "weight_decay": 0, "hidden_size": 64, **ENTROPY}


def as_many_rounds(values):
    """Every world gets the same number of rounds, so only their variety differs."""
    return {"samples_per_level": 5000 // values**2}


def main(seeds=range(15), steps=400, values=(5, 10, 25), learned=0.95):
    grid = {"values": values}
    runs = sweep(GAME, grid, setup=as_many_rounds, seeds=seeds, steps=steps, **TRAINING)

    _, panels = plt.subplots(1, len(values), figsize=(9, 3.6), sharey=True, layout="constrained")
    for axes, count in zip(panels, values, strict=True):
        # A pair that has not learned is poor on every score, which makes any two correlate.
        rows = [r for r in runs.table if r["values"] == count and r["train_accuracy"] >= learned]
        print(f"D(2,{count}): {len(rows)} of {len(seeds)} pairs learned their training rounds")
        names = ("test_accuracy", "test_shuffled_accuracy", "topsim_distinct", "posdis", "bosdis")
        scores = {name: np.array([row[name] for row in rows], float) for name in names}
        for name, column in scores.items():
            print(f"  {name} {column.mean():.3f} ± {column.std(ddof=1):.3f}")
        for name in ("topsim_distinct", "posdis", "bosdis"):
            if np.ptp(scores["test_accuracy"]) > 0:  # a constant correlates with nothing
                rho, p = spearmanr(scores[name], scores["test_accuracy"])
                print(f"  {name} with test_accuracy: Spearman's {rho:+.2f}, p = {p:.2g}")
        axes.scatter(scores["topsim_distinct"], scores["test_accuracy"], alpha=0.6)
        axes.set(title=f"D(2,{count})", xlabel="topsim")
    panels[0].set(ylabel="accuracy on held-out objects")
    plt.savefig("generalisation.png")
    return runs


if __name__ == "__main__":
    main()
