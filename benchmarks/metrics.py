"""The language metrics on all of D(4,8), on long files, and against emlangkit.

The last part needs `pip install emlangkit`. Times are seconds of CPU.
"""

import resource
import sys
import tempfile
import time
from importlib.metadata import version
from pathlib import Path

import numpy as np

import hrg_env
from hrg_env.evaluation import analyze, bosdis, posdis, read_language, topsim
from hrg_env.policies import ScriptedSender
from hrg_training.runs.folder import LANGUAGE, RunFolder

GAME = hrg_env.GameConfig(attributes=4, values=8)


def timed(function, *arguments):
    start = time.process_time()
    return function(*arguments), time.process_time() - start


def speak(concepts, language="explicit", noise=0.0):
    """A scripted language, with a share of its symbols drawn at random."""
    rng, messages = np.random.default_rng(0), ScriptedSender(GAME, language).messages(concepts)
    drawn = rng.integers(GAME.num_symbols, size=messages.shape)
    return np.where(rng.random(messages.shape) < noise, drawn, messages)


def whole_language(concepts):
    for language, noise in [
        ("explicit", 0),
        ("holistic", 0),
        ("explicit", 0.05),
        ("holistic", 0.05),
    ]:
        analysis, seconds = timed(analyze, concepts, speak(concepts, language, noise))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        megabytes = peak * (1 if sys.platform == "darwin" else 1024) / 1e6
        exact = "sampled" if analysis.to_dict()["sampled"] else "exact"
        print(
            f"{analysis.rounds:,} rounds, {language}, {noise:.0%} noise: {seconds:.2f} s, {exact}, "
            f"{megabytes:.0f} MB at the process's peak"
        )


def analyze_file(path, scores="standard"):
    language = read_language(path)
    return analyze(language.concepts, language.messages, scores=scores)


def long_files():
    for noise in (0, 0.05):
        seconds = []
        for rows in (100_000, 1_000_000):
            concepts = hrg_env.deal(GAME, rows, np.random.default_rng(0)).concepts
            with tempfile.TemporaryDirectory() as folder:
                RunFolder(Path(folder)).write_language(concepts, speak(concepts, noise=noise))
                seconds.append(timed(analyze_file, Path(folder) / LANGUAGE)[1])
        print(
            f"Files with {noise:.0%} noise: 100,000 rows {seconds[0]:.2f} s, "
            f"1,000,000 rows {seconds[1]:.2f} s, {seconds[1] / seconds[0]:.1f} times"
        )


def all_scores():
    seconds = []
    for rows in (100_000, 1_000_000):
        concepts = hrg_env.deal(GAME, rows, np.random.default_rng(0)).concepts
        with tempfile.TemporaryDirectory() as folder:
            RunFolder(Path(folder)).write_language(concepts, speak(concepts))
            seconds.append(timed(analyze_file, Path(folder) / LANGUAGE, "all")[1])
    print(
        f"All scores of a file: 100,000 rows {seconds[0]:.2f} s, "
        f"1,000,000 rows {seconds[1]:.2f} s, {seconds[1] / seconds[0]:.1f} times"
    )


def against_emlangkit(concepts):
    """Emlangkit knows no end symbol, so 0 is an ordinary one on both sides."""
    from emlangkit import metrics as emlangkit  # not before the memory has been measured

    messages = speak(concepts, noise=0.05)

    def ours():
        return [
            metric(concepts, messages, fixed_length=True) for metric in (topsim, posdis, bosdis)
        ]

    def theirs():
        return [
            emlangkit.compute_topographic_similarity(messages, concepts)[0],
            emlangkit.compute_posdis(messages, concepts),
            emlangkit.compute_bosdis(messages, concepts),
        ]

    (found, seconds), (expected, their_seconds) = timed(ours), timed(theirs)
    np.testing.assert_allclose(found, expected, atol=1e-9)
    print(
        f"Topsim, posdis and bosdis of {len(concepts):,} rows, with equal results: "
        f"{seconds:.3f} s, emlangkit {version('emlangkit')} {their_seconds:.1f} s, "
        f"{their_seconds / seconds:.0f} times"
    )


if __name__ == "__main__":
    training = hrg_env.make_dataset(GAME).train.concepts
    whole_language(training)
    long_files()
    all_scores()
    against_emlangkit(np.random.default_rng(0).permutation(training)[:5_000])
