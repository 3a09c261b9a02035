"""What the few examples of `frontier-2` allow a designed code, if it knows their attributes.

    python benchmarks/frontier_designed.py [TIMES]

The sender is told the attributes of its training objects, and fits its map by Bayesian linear
regression. In the test it spells the likeliest concept in the scripted code, to a receiver that
sees the true attributes. No entrant is told so much. TIMES multiplies the training rounds.
"""

import sys
from dataclasses import replace

import numpy as np
from frontier_room import SUITE, rule_for

from hrg_env import Rounds
from hrg_env.core.config import script_of
from hrg_env.core.rounds import concatenate
from hrg_env.core.world.objects import all_objects
from hrg_env.play.policy_turns import speak, told
from hrg_env.play.scoring import play_out
from hrg_training.benchmark.codebook import naming_pair
from hrg_training.benchmark.disguise.world import Disguiser
from hrg_training.benchmark.results import shipped_results
from hrg_training.benchmark.rules import rule_of
from hrg_training.benchmark.stranger import play_with_strangers
from hrg_training.benchmark.task_rounds import rounds_of

NOISE_VARIANCES = np.linspace(0.02, 1, 50)


def causes(game, objects, relevance):
    """[N, F + n] what a look is the sum of: the object's values, and its irrelevant attributes."""
    values = np.eye(game.values)[objects].reshape(len(objects), -1)
    return np.hstack([values, ~relevance]) / game.attributes**0.5


def log_likelihoods(known, known_looks, possible, looks):
    """[N, M] of each of the `looks` [N, d] under each of the `possible` causes [M, F + n]."""
    # The noise is the blur and whatever is not linear. Take the one that best explains the looks.
    signal, directions = np.linalg.eigh(known @ known.T)
    squares = np.square(directions.T @ known_looks).mean(1)
    noise = min(NOISE_VARIANCES, key=lambda v: (np.log(signal + v) + squares / (signal + v)).sum())

    doubt = np.linalg.inv(known.T @ known + noise * np.eye(known.shape[1]))
    means = possible @ doubt @ known.T @ known_looks
    variances = noise * (1 + (possible @ doubt * possible).sum(1))
    distances = np.square(looks).sum(1)[:, None] - 2 * looks @ means.T + np.square(means).sum(1)
    return -(distances / variances + looks.shape[1] * np.log(variances)) / 2


def as_perceived(task, train, rounds, seed, rng):
    """The `rounds` with the concepts that a sender who learned from `train` takes them to have."""
    game = task.game
    mixer = Disguiser(game, task.disguise, seed, task.name).mixers["sender"]
    every, patterns = all_objects(game), np.unique(train.relevance, axis=0)
    objects, relevance = np.tile(every, (len(patterns), 1)), patterns.repeat(len(every), axis=0)
    likeliest = log_likelihoods(
        causes(game, train.objects, train.relevance),
        mixer.show(train.objects, train.relevance, rng),
        causes(game, objects, relevance),
        mixer.show(rounds.objects, rounds.relevance, rng),
    ).argmax(1)
    perceived = {"objects": objects[likeliest], "relevance": relevance[likeliest]}
    return Rounds._unchecked(game, {**rounds.columns, **perceived})


def play(task, seed):
    train, test, rng = rounds_of(task).train, rounds_of(task).test, np.random.default_rng(seed)
    sender, receiver = naming_pair(task.game)
    messages = speak(sender, as_perceived(task, train, concatenate([train, test]), seed, rng), rng)
    if task.lessons:
        return play_with_strangers(train, task.lessons, test, messages, rng)
    return play_out({"receiver": receiver}, told(test, messages[len(train) :], rng), rng)


def score(task, seed, rule):
    played = play(task, seed)
    figures = {
        "test_accuracy": played.accuracy,
        "shuffled_accuracy": played.shuffled_accuracy,
        "gap_low": played.gap_interval[0],
    }
    return rule_for(task, seed, rule).score(task.name, figures)


def main(times="1"):
    rule = rule_of(shipped_results(SUITE))
    for task in SUITE.tasks:
        if not (task.reward_only or script_of(task.game).is_dialogue):
            task = replace(task, training_rounds=int(times) * task.training_rounds)
            print(f"{task.name:20} {np.mean([score(task, s, rule) for s in SUITE.seeds]):.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
