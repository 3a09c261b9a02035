"""Do frequent concepts get shorter messages? After Rita, Chaabouni and Dupoux (2020), "LazImpa"."""

from functools import partial

import matplotlib.pyplot as plt
import numpy as np
from scipy.stats import spearmanr

from hrg_agents import categorical, gumbel_noise, play, policy_gradient
from hrg_env import Dataset, GameConfig, evaluate, make_dataset
from hrg_training import train_seeds

GAME = GameConfig(attributes=2, values=5, vocab_size=8, max_length=5, samples_per_level=400)


def objective(sender, receiver, batch, step, *, lazy_and_impatient):
    record = play(sender, receiver, batch, categorical(gumbel_noise(batch, step.generator)))
    loss, cost = record.at_end(record.losses), 0
    if lazy_and_impatient:
        read = record.ends.flip(1).cumsum(1).flip(1)  # [B, T] 1 up to the message's end
        loss = (record.losses * read).sum(1) / read.sum(1)  # the receiver guesses all along
        cost = record.hits.mean() ** 45 / 5  # symbols cost something once the pair succeeds
    sender_loss = policy_gradient(record.log_probabilities, -loss - cost * record.lengths)
    entropy = (record.entropies * record.spoken).sum(1) / record.spoken.sum(1)
    return loss + sender_loss - (1 - step.progress) * entropy, {"length": record.lengths}


def main(seeds=range(5), steps=2000, figure="lazy_impatient.png"):
    rng, even = np.random.default_rng(0), make_dataset(GAME, holdout=None, levels=[2])
    rank = rng.permutation(np.arange(1, 26)).reshape(5, 5)  # a concept's frequency is 1 / rank
    train_ranks, ranks = (rank[tuple(r.concepts.T)] for r in (even.train, even.validation))
    chosen = rng.choice(len(even.train), 12_800, p=1 / train_ranks / np.sum(1 / train_ranks))
    data = Dataset(even.train[chosen], even.validation, even.test)

    _, axes = plt.subplots(figsize=(6, 3.6), layout="constrained")
    for name, both in {"standard": False, "lazy and impatient": True}.items():
        own, lengths = partial(objective, lazy_and_impatient=both), []
        for run in train_seeds(data, seeds=seeds, steps=steps, objective=own, weight_decay=0):
            played = evaluate(*run.policies(), data.validation)
            said = (played.messages != 0).sum(1)
            lengths.append([said[ranks == r].mean() for r in range(1, 26)])
            rho = spearmanr(range(25), lengths[-1]).statistic if said.std() else np.nan
            print(f"{name}: length {np.mean(lengths[-1]):.2f}, with rank {rho:+.2f}, {played}")
        axes.plot(range(1, 26), np.mean(lengths, 0), marker=".", label=name)
        axes.fill_between(range(1, 26), np.min(lengths, 0), np.max(lengths, 0), alpha=0.2)
    axes.set(xlabel="concept's rank by frequency", ylabel="symbols (mean and range of seeds)")
    axes.legend()
    plt.savefig(figure)


if __name__ == "__main__":
    main()
