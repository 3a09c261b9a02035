"""Do agents ask questions only if they must? After Kottur, Moura, Lee and Batra (2017).

The receiver needs two of an object's three attributes, and has two questions. The claim: with large
vocabularies the sender just names the object, and the pair fails on new ones. Questions come to
matter, and the language to carry over, only where two answers are too few for the whole object.
"""

from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np

from hrg_env import GameConfig
from hrg_training import sweep

TURNS = {"exchanges": 2, "first_speaker": "receiver", "max_length": 1, "fixed_length": True}
GAME = GameConfig(game="task-and-talk", **TURNS)
PUBLISHED = {(64, 64): 0.256, (3, 12): 0.385, (3, 4): 0.744}  # by question and answer symbols
FIGURES = {
    "validation": ("accuracy", "validation"),
    "validation, replies shuffled": ("shuffled_reply_accuracy", "validation"),
    "held-out objects": ("accuracy", "test"),
}


def setup(game, symbols):
    questions, answers = symbols
    return {"game": replace(game, reply_vocab_size=questions, vocab_size=answers)}


def main(seeds=range(5), attention="none", **settings):
    """The default agents' `attention`, "gate", would build in that questions ask for attributes."""
    settings["attention"] = attention
    vocabularies = {
        f"{questions} and {answers}": (questions, answers) for questions, answers in PUBLISHED
    }
    runs = sweep(GAME, {"symbols": vocabularies}, setup=setup, seeds=seeds, **settings)
    groups = [[run for run in runs if run.variables["symbols"] == name] for name in vocabularies]

    figure, axes = plt.subplots(figsize=(6, 4.2), layout="constrained")
    print(f"A row for each of {list(vocabularies)} symbols, and a column for each seed")
    for label, (score, split) in FIGURES.items():
        figures = np.array([[run.results[score][split] for run in group] for group in groups])
        print(f"{label}\n{figures.round(3)}")
        (means,) = axes.plot(list(vocabularies), figures.mean(1), label=label)
        axes.plot(figures, ".", color=means.get_color(), alpha=0.4)
    axes.plot(list(PUBLISHED.values()), "kx", label="held-out objects, published")
    axes.set(xlabel="symbols for questions and for answers", ylabel="accuracy", ylim=(0, 1.02))
    figure.legend(title="each seed, and their mean", loc="outside lower center", ncols=2)
    plt.savefig("task_and_talk.png")
    return runs


if __name__ == "__main__":
    main()
