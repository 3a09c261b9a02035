"""Does noise in training raise topsim? After Kuciński, Korbak, Kołodziej and Miłoś (2021)."""

from functools import partial

import matplotlib.pyplot as plt
import numpy as np
import torch

from hrg_agents import gumbel_noise, play, relaxed
from hrg_env import GameConfig, make_dataset
from hrg_env.evaluation import topsim
from hrg_training import train_seeds

GAME = GameConfig(attributes=2, values=5, vocab_size=5, fixed_length=True, samples_per_level=200)


def objective(sender, receiver, batch, step, *, noise):
    def channel(sent):
        """Replace each symbol of [B, L, V] by another one, with probability `noise`."""
        size, draw = sent.shape[2], {"generator": step.generator, "device": sent.device}
        shape = (*sent.shape[:2], 1)
        shift = torch.randint(1, size, shape, **draw) * (torch.rand(shape, **draw) < noise)
        return sent.gather(2, (torch.arange(size, device=sent.device) + shift) % size)

    sampler = relaxed(gumbel_noise(batch, step.generator), 1.0, straight_through=True)
    record = play(sender, receiver, batch, sampler, channel)
    loss = record.at_end(record.losses) - 0.15 * (1 - step.progress) * record.entropies.mean(1)
    return loss, {"train_accuracy": record.hits}


def main(seeds=range(6), steps=700, noises=(0, 0.05, 0.1, 0.2, 0.3), figure="noisy_channel.png"):
    data = make_dataset(GAME, holdout=None, levels=[2])
    concepts, each = np.unique(data.train.concepts, axis=0, return_index=True)
    table = {"topsim": [], "accuracy": [], "shuffled_accuracy": []}  # each [noises, seeds]
    for noise in noises:
        own = partial(objective, noise=noise)
        runs = train_seeds(data, seeds=seeds, steps=steps, objective=own, weight_decay=0)
        table["topsim"].append(
            [topsim(concepts, r.messages[each], fixed_length=True) for r in runs]
        )
        for score in ("accuracy", "shuffled_accuracy"):  # through a clean channel
            table[score].append([run.results[score]["validation"] for run in runs])
        for score, rows in table.items():
            print(f"noise {noise}: {score} {np.round(rows[-1], 3)}")

    _, axes = plt.subplots(figsize=(6, 3.6), layout="constrained")
    for score, rows in table.items():
        (line,) = axes.plot(noises, np.mean(rows, 1), label=score.replace("_", " "))
        axes.plot(noises, rows, ".", color=line.get_color(), alpha=0.4)
    axes.set(xlabel="share of symbols replaced in training", ylabel="each seed, and their mean")
    axes.legend()
    plt.savefig(figure)


if __name__ == "__main__":
    main()
