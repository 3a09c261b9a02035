"""Do frequent objects get shorter messages?

After Chaabouni, Kharitonov, Dupoux and Baroni (2019), and Rita, Chaabouni and Dupoux (2020),
"LazImpa". The claims: standard agents give frequent objects long messages. A lazy sender and an
impatient receiver together give them short ones, and neither does so alone.
"""

from functools import partial

import matplotlib.pyplot as plt
import numpy as np

from hrg_agents import categorical, gumbel_noise, play, policy_gradient
from hrg_env import Dataset, GameConfig, Rounds, evaluate
from hrg_env.evaluation import abbreviation
from hrg_training import sweep

GAME = GameConfig(game="reconstruction", attributes=1, values=25, vocab_size=10, max_length=6)
TRAINING = {"learning_rate": 0.01, "weight_decay": 0, "hidden_size": 64}


def objective(sender, receiver, batch, step, *, lazy, impatient):
    record = play(sender, receiver, batch, categorical(gumbel_noise(batch, step.generator)))
    if impatient:  # the receiver guesses after every symbol
        read = record.ends.flip(1).cumsum(1).flip(1)  # [B, T] 1 up to the message's end
        loss = (record.losses * read).sum(1) / read.sum(1)
    else:
        loss = record.at_end(record.losses)
    cost = record.hits.mean() ** 45 / 5 if lazy else 0  # symbols cost once the pair succeeds
    sender_loss = policy_gradient(record.log_probabilities, -loss - cost * record.lengths)
    entropy = (record.entropies * record.spoken).sum(1) / record.spoken.sum(1)
    return loss + sender_loss - 0.5 * (1 - step.progress) * entropy, {}


AGENTS = {
    "standard": partial(objective, lazy=False, impatient=False),
    "lazy": partial(objective, lazy=True, impatient=False),
    "impatient": partial(objective, lazy=False, impatient=True),
    "lazy and impatient": partial(objective, lazy=True, impatient=True),
}


def main(seeds=range(5), steps=1200):
    ranks = np.arange(1, GAME.values + 1)
    each = Rounds(GAME, objects=ranks[:, None] - 1, relevance=np.ones((len(ranks), 1), bool))
    train = each[np.repeat(ranks - 1, 2000 // ranks)]  # an object's frequency is 1 / rank
    data = Dataset(train, validation=each[np.repeat(ranks - 1, 20)], test=each[:0])
    runs = sweep(data, {"objective": AGENTS}, seeds=seeds, steps=steps, **TRAINING)

    _, axes = plt.subplots(figsize=(7.5, 3.6), layout="constrained")
    for name in AGENTS:
        group = [run for run in runs if run.variables["objective"] == name]
        lengths = [(evaluate(*run.policies(), each).messages != 0).sum(1) for run in group]
        axes.plot(ranks, np.mean(lengths, 0), marker=".", label=name)
        print(f"{name}: length {np.average(lengths, 1, weights=1 / ranks).round(2)}")
        correlations = [abbreviation(train.concepts, run.messages) for run in group]
        print(f"  correlation of frequency and length {np.round(correlations, 2)}")
        for score in ("train_accuracy", "validation_accuracy", "validation_shuffled_accuracy"):
            values = [row[score] for row in runs.table if row["objective"] == name]
            print(f"  {score} {np.round(values, 2)}")
    axes.set(xlabel="object's rank by frequency", ylabel="symbols (mean of seeds)", ylim=(0, 6.2))
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    plt.savefig("lazy_impatient.png")
    return runs


if __name__ == "__main__":
    main()
