"""Does feedback help over a channel that loses symbols? After Nikolaus (2024).

The sender says five bits, and each is lost with probability 0.7. The receiver picks one of two
objects. The claim: it does so better if it may send back one bit between the sender's.
"""

import matplotlib.pyplot as plt
import numpy as np

from hrg_env import Dataset, GameConfig, Rounds
from hrg_training import sweep

CHANNEL = {"exchanges": 5, "max_length": 1, "fixed_length": True, "vocab_size": 2, "erasure": 0.7}
GAME = GameConfig(attributes=4, values=4, levels=[4], distractors=1, **CHANNEL)
PUBLISHED = {0: 0.770, 1: 0.858}  # by the length of a reply
HARD_SYMBOLS = {"temperature": 1.0, "entropy_bonus": 0}
TRAINING = {"attention": "none", "learning_rate": 0.004, "weight_decay": 0, **HARD_SYMBOLS}


def setup(game, seed, rounds):
    """Rounds whose distractor is any other object, as in the paper. Ours are nearer the target."""
    rng, objects = np.random.default_rng(seed), np.array(list(np.ndindex(*game.value_counts)))
    pairs = np.array([rng.choice(len(objects), 2, replace=False) for _ in range(2 * rounds)])
    dealt = Rounds(
        game,
        objects=objects[pairs[:, 0]],
        relevance=np.ones((len(pairs), game.attributes), bool),
        candidates=objects[rng.permuted(pairs, axis=1)],
    )
    return Dataset(train=dealt[:rounds], validation=dealt[rounds:], test=dealt[:0])


def main(seeds=range(5), rounds=10_000, steps=1000, **settings):
    grid = {"reply_length": list(PUBLISHED), "rounds": [rounds]}
    runs = sweep(GAME, grid, setup=setup, seeds=seeds, steps=steps, **TRAINING | settings)
    one_way, two_way = ([run for run in runs if run.game.reply_length == n] for n in PUBLISHED)
    figures = {
        "one-way": [run.results["accuracy"] for run in one_way],
        "with replies": [run.results["accuracy"] for run in two_way],
        "replies shuffled": [run.results["shuffled_reply_accuracy"] for run in two_way],
        "messages shuffled": [run.results["shuffled_accuracy"] for run in two_way],
    }
    accuracy = np.array([[each["validation"] for each in row] for row in figures.values()])
    print(f"A row for each of {list(figures)}, and a column for each seed\n{accuracy.round(3)}")

    _, axes = plt.subplots(figsize=(6, 3.6), layout="constrained")
    axes.plot(list(figures), accuracy.mean(1), "_", markersize=30, label="mean of the seeds")
    axes.plot(accuracy, ".", color="C0", alpha=0.4)
    axes.plot(list(PUBLISHED.values()), "kx", label="published")
    axes.set(ylabel="accuracy", xlim=(-0.5, 3.5))
    axes.legend()
    plt.savefig("repair.png")
    return runs


if __name__ == "__main__":
    main()
