"""Do new receivers make a language more structured?

After Li and Bowling (2019). The claims: replacing the receiver again and again makes the sender's
language more compositional, and a compositional language is learned faster than the same messages
dealt to other objects.
"""

import matplotlib.pyplot as plt
import numpy as np

from hrg_env import GameConfig
from hrg_training import sweep
from hrg_training.baselines import ease_of_teaching

WORLD = {"attributes": 2, "values": (8, 4), "levels": [2], "samples_per_level": 200}
RULES = {"distractors": 4, "distractor_sampling": "symmetric"}
GAME = GameConfig(vocab_size=8, fixed_length=True, **WORLD, **RULES)
REWARD = {"algorithm": "reinforce", "reward_only": True, "entropy_bonus": 0.3, "entropy_penalty": 0}
TRAINING = {"learning_rate": 0.003, "weight_decay": 0, "anneal": False, "batch_size": 100}


def main(seeds=range(5), receivers=6, lifetime=8, lesson=100):
    regimes = {
        "one receiver": {"epochs": receivers * lifetime},
        "new receivers": {"epochs": lifetime, "generations": receivers, "new_learner": "receiver"},
    }
    settings = {"hidden_size": 100, "holdout": None, "analyze_every": 1, **REWARD, **TRAINING}
    runs = sweep(GAME, {"regime": regimes}, setup=lambda regime: regime, seeds=seeds, **settings)

    _, (left, right) = plt.subplots(1, 2, figsize=(9, 3.6), layout="constrained")
    for name in regimes:
        group = [run for run in runs if run.variables["regime"] == name]
        steps = [line["steps"] for line in group[0].metrics]
        curves = np.array([[line["topsim_distinct"] for line in r.metrics] for r in group], float)
        left.plot(steps, curves.mean(0), label=name)
        left.fill_between(steps, curves.min(0), curves.max(0), alpha=0.2)
        # A pupil's mean accuracy while it learns, minus that with the messages dealt anew.
        ease = [ease_of_teaching(r.data.train, r.messages, steps=lesson).ease for r in group]
        right.scatter(curves[:, -1], ease)
        print(f"{name}: topsim {curves[:, -1].round(2)}, ease of teaching {np.round(ease, 3)}")
        for score in ("accuracy", "shuffled_accuracy"):
            print(f"  {score} {np.round([run.results[score]['validation'] for run in group], 2)}")
    left.set(xlabel="steps", ylabel="topsim")
    left.legend(title="mean and range of seeds")
    right.set(xlabel="topsim at the end", ylabel="ease of teaching")
    right.axhline(0, linestyle=":", color="grey")
    plt.savefig("ease_of_teaching.png")
    return runs


if __name__ == "__main__":
    main()
