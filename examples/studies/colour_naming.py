"""Do agents name colours as efficiently as people do?

After Chaabouni, Kharitonov, Dupoux and Baroni (2021). The sender says one word for a colour chip,
and the receiver picks that chip out of two. The claims: the languages lie near the information
bottleneck's frontier, and the need to tell close colours apart raises their complexity.
"""

import matplotlib.pyplot as plt
import numpy as np
from scipy.spatial.distance import pdist

from hrg_env import GameConfig
from hrg_training import sweep

WHITE = np.array([0.9505, 1, 1.089])  # daylight, in the colour space XYZ
XYZ_TO_RGB = np.array(
    [[3.2406, -1.5372, -0.4986], [-0.9689, 1.8758, 0.0415], [0.0557, -0.204, 1.057]]
)


def linear_rgb(lab):
    """[..., 3] red, green and blue for colours in CIELAB. A screen shows those from 0 to 1."""
    roots = (lab[..., :1] + 16) / 116 + lab[..., [1, 0, 2]] * [1 / 500, 0, -1 / 200]
    return np.where(roots > 6 / 29, roots**3, (roots - 4 / 29) * 108 / 841) * WHITE @ XYZ_TO_RGB.T


def make_chips(hues=40, lightnesses=8):
    """[hues x lightnesses + 10, 3] in CIELAB: the most vivid colours of a screen, and ten greys."""
    chips = []
    for lightness in np.linspace(90, 20, lightnesses):
        for hue in np.arange(hues) / hues * 2 * np.pi:
            shades = np.array([[lightness, c * np.cos(hue), c * np.sin(hue)] for c in range(81)])
            chips.append(shades[(abs(linear_rgb(shades) - 0.5) <= 0.5).all(axis=1)][-1])
    return np.array([*chips, *([lightness, 0, 0] for lightness in np.linspace(95, 15, 10))])


CHIPS = make_chips()
WORLD = {"distance": "euclidean", "similarity_width": 8, "samples_per_level": 50}
ONE_WORD = {"vocab_size": 64, "max_length": 1, "fixed_length": True}
TRAINING = {"algorithm": "reinforce", "holdout": None}


def main(seeds=range(5), steps=1500, percentiles=(50, 25, 0)):
    game = GameConfig(features=CHIPS, distractors=1, **WORLD, **ONE_WORD)
    # The nearer the two chips of a round may be, the greater is the need to tell colours apart.
    least = [round(np.percentile(pdist(CHIPS), p)) if p else 0 for p in percentiles]
    runs = sweep(game, {"min_distance": least}, seeds=seeds, steps=steps, **TRAINING)

    _, axes = plt.subplots(figsize=(6, 4), layout="constrained")
    every = []
    for distance in least:
        group = [run for run in runs if run.game.min_distance == distance]
        found = [run.efficiency() for run in group]
        every += found
        scores = {
            "words": [run.results["lexicon"]["size"] for run in group],
            "success": [run.results["accuracy"]["validation"] for run in group],
            "shuffled": [run.results["shuffled_accuracy"]["validation"] for run in group],
            "complexity": [each.complexity for each in found],
            "accuracy": [each.accuracy for each in found],
            "gNID": [each.gnid for each in found],
            "epsilon": [each.epsilon for each in found],
            "epsilon by chance": [each.chance["epsilon"] for each in found],
        }
        print(f"Chips at least {distance} apart")
        for name, values in scores.items():
            print(f"  {name} {np.round(values, 3)}")
        label = f"chips at least {distance} apart" if distance else "any two chips"
        axes.plot(scores["complexity"], scores["accuracy"], "o", alpha=0.7, label=label)
    dealt = [(each.chance["complexity"], each.chance["accuracy"]) for each in every]
    axes.plot(*np.transpose(dealt), "x", color="grey", label="the same words, dealt to other chips")
    frontier = every[0].frontier
    axes.plot(frontier.complexity, frontier.accuracy, color="black", label="frontier")
    axes.set(xlabel="complexity (bits)", ylabel="accuracy (bits)", xlim=(0, 6), ylim=(0, None))
    axes.legend()
    plt.savefig("colour_naming.png")
    return runs


if __name__ == "__main__":
    main()
