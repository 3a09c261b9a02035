"""Do frequent objects get shorter messages?

After Chaabouni, Kharitonov, Dupoux and Baroni (2019), and Rita, Chaabouni and Dupoux (2020),
"LazImpa". The claims: standard agents give frequent objects long messages. A lazy sender and an
impatient receiver together give them short ones, and neither does so alone.
"""

from functools import partial

import matplotlib.pyplot as plt
import numpy as np

from hrg_agents import categorical, gumbel_noise, play, policy_gradient
from hrg_env import GameConfig, object_frequencies
from hrg_env.evaluation import optimal_lengths
from hrg_training import sweep

WORLD = {"attributes": 1, "values": 25, "frequencies": "zipf", "samples_per_level": 400}
GAME = GameConfig(game="reconstruction", vocab_size=10, max_length=6, **WORLD)
TRAINING = {"learning_rate": 0.01, "weight_decay": 0, "hidden_size": 64, "holdout": None}
SCORES = (
    *("brevity_weighted_length", "brevity_p_shorter", "brevity_p_longer"),
    *("validation_unweighted_accuracy", "validation_shuffled_unweighted_accuracy"),
)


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
    runs = sweep(GAME, {"objective": AGENTS}, seeds=seeds, steps=steps, **TRAINING)
    shares = object_frequencies(GAME, np.arange(GAME.values)[:, None])
    ranks, by_rank = np.arange(1, GAME.values + 1), np.argsort(-shares)

    _, axes = plt.subplots(figsize=(7.5, 3.6), layout="constrained")
    for name in AGENTS:
        group = [run for run in runs if run.variables["objective"] == name]
        lengths = [[len(run.say([value])) for value in by_rank] for run in group]
        axes.plot(ranks, np.mean(lengths, 0), marker=".", label=name)
        print(name)
        for score in SCORES:
            values = [row[score] for row in runs.table if row["objective"] == name]
            print(f"  {score} {np.round(values, 3)}")
    optimal = optimal_lengths(shares, GAME.vocab_size)
    print(f"The optimal code has a weighted length of {shares @ optimal:.2f}")
    axes.plot(ranks, optimal[by_rank], "k--", label="optimal code")
    axes.set(xlabel="object's rank by frequency", ylabel="symbols (mean of seeds)", ylim=(0, 6.2))
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    plt.savefig("lazy_impatient.png")
    return runs


if __name__ == "__main__":
    main()
