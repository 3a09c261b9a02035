"""Does a pair that is trained with noise learn to withstand it?

Noise turns a symbol into another one. Messages have six symbols for two attributes, which leaves
room to say things twice. The claim: when both are tested with noise, a pair that was trained with
noise beats one that was trained without it.
"""

from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np

from hrg_env import GameConfig, deal, evaluate
from hrg_training import sweep

CHANNEL = {"vocab_size": 5, "max_length": 6, "fixed_length": True}
GAME = GameConfig(game="reconstruction", attributes=2, values=5, levels=[2], **CHANNEL)
ENTROPY = {"entropy_bonus": 0.2, "entropy_penalty": 0.2}
TRAINING = {"learning_rate": 0.02, "weight_decay": 0, "hidden_size": 64, **ENTROPY}


def main(seeds=range(5), steps=600, trained=(0, 0.1), tested=(0, 0.05, 0.1, 0.2, 0.3)):
    settings = {"steps": steps, "holdout": None, "samples_per_level": 200, **TRAINING}
    runs = sweep(GAME, {"noise": trained}, seeds=seeds, **settings)
    tests = [deal(replace(GAME, noise=p), 5000, np.random.default_rng(0)) for p in tested]

    _, axes = plt.subplots(figsize=(6, 3.6), layout="constrained")
    print(f"A row for each test noise of {tested}, and a column for each seed")
    for noise in trained:
        pairs = [run.policies() for run in runs if run.game.noise == noise]
        played = [[evaluate(*pair, rounds) for pair in pairs] for rounds in tests]
        accuracy = np.array([[each.accuracy for each in row] for row in played])
        shuffled = np.mean([[each.shuffled_accuracy for each in row] for row in played])
        print(f"Trained with noise {noise} (shuffled messages {shuffled:.3f})\n{accuracy.round(3)}")
        (means,) = axes.plot(tested, accuracy.mean(1), label=f"trained with noise {noise}")
        axes.plot(tested, accuracy, ".", color=means.get_color(), alpha=0.4)
    axes.set(xlabel="noise in the test", ylabel="accuracy")
    axes.legend(title="each seed, and their mean")
    plt.savefig("noisy_channel.png")
    return runs


if __name__ == "__main__":
    main()
