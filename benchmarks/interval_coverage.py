"""How often the other intervals and significance tests are wrong; `gap_coverage.py` has the gap's.

The tests get languages without structure, whose rounds are there once or copied 50 times. The
intervals over seeds get made-up scores: normal ones, and ones of which a fifth are failed runs.

    python benchmarks/interval_coverage.py [languages] [structure] [seeds] [contrasts] [teaching]
"""

import sys
from dataclasses import replace
from itertools import product

import numpy as np

from hrg_env import GameConfig, Rounds, make_dataset
from hrg_env.evaluation import analyze, dictionary, mantel_test, topsim
from hrg_env.evaluation.language.rows import Rows
from hrg_env.evaluation.scores.usage import abbreviation_p_value
from hrg_env.policies import scripted_pair
from hrg_training import assess
from hrg_training.baselines.teaching import ease_of_teaching
from hrg_training.benchmark.statistics import (
    estimate,
    interquartile_mean,
    mean_over_tasks,
    probability_of_improvement,
)
from hrg_training.report.findings import is_structured
from hrg_training.report.variables import mean_and_margin
from hrg_training.runs.contrasts import Runs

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


def structure(trials=1000):
    rng = np.random.default_rng(0)
    for size in (8, 16, 64):
        alarms = 0
        for _ in range(trials):
            concepts = rng.permutation(WORLD)[:size]
            alarms += is_structured(topsim(concepts, random_messages(size, rng)), size)
        print(f"Holistic languages of {size} concepts called structured: {alarms / trials:.1%}")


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


def contrasts(trials=10_000, difference=0.03):
    """A seed's data move its score in both conditions alike, and each run has luck of its own."""
    rng, game = np.random.default_rng(0), GameConfig(attributes=2, values=3, distractors=3)

    def condition(noise, seeds):
        noisy = replace(game, noise=noise)
        return [assess(*scripted_pair(noisy), make_dataset(noisy, seed=seed)) for seed in seeds]

    for size, shift, failing in [(3, 0, 0), (5, 0, 0), (5, 5, 0), (5, 0, 0.2)]:
        runs = Runs(condition(0, range(size)) + condition(0.1, range(shift, shift + size)))
        covered = 0
        for _ in range(trials):
            by_seed = rng.normal(0.7, 0.05, 2 * size)
            scores = {
                run: by_seed[run.seed]
                + (rng.normal(difference, 0.04) if run.game.noise else rng.normal(0, 0.02))
                - 0.4 * (rng.random() < failing)
                for run in runs
            }
            found = runs.contrast("noise", 0, 0.1, score=scores.get)
            covered += found.interval[0] <= difference <= found.interval[1]
        test = "paired" if found.paired else "Welch"
        print(f"{size} seeds, {test}, {failing:.0%} failing: {covered / trials:.2%}", flush=True)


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
    for part in (languages, structure, seeds, contrasts, teaching):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
