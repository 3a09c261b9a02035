"""How often the other intervals and significance tests are wrong; `gap_coverage.py` has the gap's.

The tests get languages without structure, whose rounds are there once or copied 50 times. The
intervals over seeds get made-up scores: normal ones, and ones of which a fifth are failed runs.

    python benchmarks/interval_coverage.py [languages] [seeds] [teaching]
"""

import sys
from itertools import product

import numpy as np

from hrg_env import GameConfig, Rounds
from hrg_env.evaluation import analyze, dictionary, mantel_test
from hrg_env.evaluation.language.rows import Rows
from hrg_env.evaluation.scores.usage import abbreviation_p_value
from hrg_training.baselines.teaching import ease_of_teaching
from hrg_training.benchmark.statistics import (
    estimate,
    interquartile_mean,
    mean_over_tasks,
    probability_of_improvement,
)
from hrg_training.report.variables import mean_and_margin

WORLD = np.array(list(product(range(4), repeat=3)))


def random_messages(size, rng):
    """[size, 3] with 1 to 3 of 7 symbols."""
    return rng.integers(1, 8, (size, 3)) * (np.arange(3) <= rng.integers(3, size=(size, 1)))


def finds_a_link(concepts, messages):
    found = dictionary(concepts, messages)
    return bool(found.meanings or found.operators)


def language_trial(holistic, copies, rng):
    """Whether each test raises a false alarm, and how far NMI lies above its chance level."""
    which = np.arange(len(WORLD)).repeat(rng.integers(1, 6, len(WORLD)))
    said = random_messages(len(WORLD), rng)[which] if holistic else random_messages(len(which), rng)
    concepts, messages = np.tile(WORLD[which], (copies, 1)), np.tile(said, (copies, 1))
    analysis = analyze(concepts, messages)
    few = np.tile(np.arange(16), copies)
    return {
        "dictionary": finds_a_link(concepts, messages),
        "Mantel, p <= .05": mantel_test(concepts, messages, permutations=19).p_value <= 0.05,
        "abbreviation, p <= .05": abbreviation_p_value(Rows.of(concepts, messages)) <= 0.05,
    } | (
        {}
        if holistic
        else {
            "dictionary, one attribute in 16 rounds": finds_a_link(
                concepts[few, 2:], messages[few]
            ),
            "NMI above chance": analysis.nmi - analysis.chance["nmi"],
        }
    )


def languages(trials=100):
    for holistic, copies in product((True, False), (1, 50)):
        rng = np.random.default_rng(copies)
        found = [language_trial(holistic, copies, rng) for _ in range(trials)]
        means = "; ".join(f"{name}: {np.mean([f[name] for f in found]):.3f}" for name in found[0])
        print(f"{'Holistic' if holistic else 'Random'}, {copies} copies. {means}", flush=True)


def seeds(trials=400):
    rng = np.random.default_rng(0)

    def scores(shape, failing):
        """[..., tasks, seeds] around a mean for each task."""
        normal = rng.normal(np.linspace(0.6, 0.7, shape[-2])[:, None], 0.05, shape)
        return np.where(rng.random(shape) < failing, normal - 0.4, normal)

    for failing, size in product((0, 0.2), (3, 5)):
        many = scores((4, 200_000), failing)
        covered = []
        for _ in range(trials):
            first, second = scores((2, 4, size), failing)
            mean, margin = mean_and_margin(first[0])
            intervals = [
                (many[0].mean(), mean - margin, mean + margin),
                (many.mean(), *mean_over_tasks(first)[1:]),
                (interquartile_mean(many), *estimate(interquartile_mean, first)[1:]),
                (0.5, *estimate(probability_of_improvement, first, second)[1:]),
            ]
            covered.append([low <= truth <= high for truth, low, high in intervals])
        names = "a sweep's bar", "mean of 4 tasks", "interquartile mean", "probability"
        shares = "; ".join(map("{}: {:.0%}".format, names, np.mean(covered, axis=0)))
        print(f"{size} seeds, {failing:.0%} failing. {shares}", flush=True)


def teaching(trials=40):
    rng, game = np.random.default_rng(0), GameConfig(game="reconstruction", vocab_size=8)
    rounds = Rounds(game, WORLD, np.ones_like(WORLD, bool))  # receivers redraw, so copies are idle
    found = [
        ease_of_teaching(rounds, random_messages(len(WORLD), rng), steps=30, seed=seed)
        for seed in range(trials)
    ]
    beyond = np.mean([abs(each.ease) > 2 * each.standard_error for each in found])
    print(f"Holistic languages whose ease is over two standard errors from 0: {beyond:.0%}")


if __name__ == "__main__":
    for part in (languages, seeds, teaching):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
