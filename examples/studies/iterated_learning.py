"""Does a language gain structure when it is passed on?

After Ren, Guo, Labeau, Cohen and Kirby (2020). In each generation a new sender briefly imitates the
old one, and then plays with a new receiver. The claim: topsim rises to nearly 1 over the
generations, far above that of a pair which is never replaced.
"""

import matplotlib.pyplot as plt
import numpy as np

from hrg_env import GameConfig
from hrg_training import sweep

WORLD = {"attributes": 2, "values": 8, "levels": [2], "samples_per_level": 100}
RULES = {"distractors": 14, "distractor_sampling": "symmetric"}
GAME = GameConfig(vocab_size=8, fixed_length=True, **WORLD, **RULES)
# No setting changes over a run, so the regimes differ only in who is replaced.
SAMPLING = {"temperature": 1, "min_temperature": 1, "entropy_bonus": 0.2, "entropy_penalty": 0}
TRAINING = {"learning_rate": 0.01, "weight_decay": 0, "anneal": False, "hidden_size": 64}
# The bottleneck: a new sender stops before it has learned the exceptions.
IMITATION = {"imitation_steps": 20, "imitation_rounds": 100}


def main(seeds=range(5), generations=15, lifetime=4):
    passed_on = {"epochs": lifetime, "generations": generations}
    regimes = {
        "nobody": {"epochs": generations * lifetime},
        "the receiver": {**passed_on, "new_learner": "receiver"},
        "both": {**passed_on, "new_learner": "both", **IMITATION},
    }
    settings = {"analyze_every": lifetime, **SAMPLING, **TRAINING}
    runs = sweep(GAME, {"new": regimes}, setup=lambda new: new, seeds=seeds, **settings)

    _, axes = plt.subplots(figsize=(6, 3.6), layout="constrained")
    for name in regimes:
        group = [run for run in runs if run.variables["new"] == name]
        ends = [run.metrics[lifetime::lifetime] for run in group]  # each generation's last line
        curves = np.array([[line["topsim_distinct"] for line in lines] for lines in ends], float)
        axes.plot(range(1, generations + 1), curves.mean(0), label=name)
        axes.fill_between(range(1, generations + 1), curves.min(0), curves.max(0), alpha=0.2)
        print(f"Replacing {name}: topsim {curves[:, -1].round(2)}")
        for split in ("validation", "test"):
            for score in ("accuracy", "shuffled_accuracy"):
                print(f"  {split} {score} {np.round([r.results[score][split] for r in group], 2)}")
    axes.set(xlabel="generation", ylabel="topsim (mean and range of seeds)")
    axes.locator_params(axis="x", integer=True)
    axes.legend(title="who is replaced", loc="upper left")
    plt.savefig("iterated_learning.png")
    return runs


if __name__ == "__main__":
    main()
