"""A run with 100,000 feature vectors: its scoring against a release's, its memory and its step.

    python benchmarks/features.py [RELEASE]

The release is a commit or a folder, and edaaadf unless given. Times are of the CPU. Scoring is all
that follows the last step: the validation, the results and the last files.
"""

import json
import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from releases import ROOT, assert_same, checkout, python

from hrg_env import GameConfig
from hrg_training import train
from hrg_training.loop.devices import cpu_threads
from hrg_training.loop.trainer import Trainer
from hrg_training.planning.requests import plan

FEW, MANY, FEATURES = 10_000, 100_000, 512
STEPS, TURNS = 40, 7
# Topsim is left out: it is sampled, and edaaadf took most of its kinds from the items' numbers.
COMPARED = ("nmi", "effectiveness", "consistency", "message_length", "symbol_occurrences")


def saved_features(items, folder):
    path = Path(folder, f"{items}.npy")
    np.save(path, np.random.default_rng(0).standard_normal((items, FEATURES), np.float32))
    return path


def scoring(path):
    """The seconds that a short run takes after its last step, its peak memory and its results."""
    end_epoch, ends = Trainer.end_epoch, []

    def noting_the_time(*arguments):
        ends.append(time.process_time())
        end_epoch(*arguments)

    Trainer.end_epoch = noting_the_time
    with tempfile.TemporaryDirectory() as out:
        run = train(GameConfig(features=path), steps=300, out=out, device="cpu", progress=False)
        seconds = time.process_time() - ends[-1]
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6, run.results


def compare_scoring(path, release):
    with checkout(release) as old:
        sides = [json.loads(python(code, __file__, "--scoring", path)) for code in (ROOT, old)]
    for name, (seconds, gigabytes, results) in zip(("now", release), sides, strict=True):
        accuracies = ", ".join(f"{split} {x:.4f}" for split, x in results["accuracy"].items())
        print(f"{name}: {seconds:.1f} s, {gigabytes:.2f} GB at the peak; {accuracies}")
    (ours, _, results), (theirs, _, their_results) = sides
    assert_same(results["lexicon"], their_results["lexicon"])
    for block in ("language", "language_paper"):
        for name in COMPARED:
            assert_same(results[block][name], their_results[block][name])
    print(f"Scoring takes {ours / theirs:.2f} of the release's time, with the same language.")


def step_milliseconds(trainer):
    order, generator = trainer.begin_epoch()
    start = time.process_time()
    trainer.train_epoch(order[: STEPS * trainer.settings.batch_size], generator)
    return 1000 * (time.process_time() - start) / STEPS


def main(release="edaaadf"):
    with tempfile.TemporaryDirectory() as folder, cpu_threads(1):
        few, many = saved_features(FEW, folder), saved_features(MANY, folder)
        compare_scoring(many, release)
        jobs = [plan({"features": path}, {}, [0], None, device="cpu")[0] for path in (few, many)]
        trainers = [Trainer(job) for job in jobs]
        turns = [[step_milliseconds(trainer) for trainer in trainers] for _ in range(TURNS)]
        short, long = np.median(turns, axis=0)
        print(f"A step takes {short:.1f} ms with {FEW:,} items and {long:.1f} ms with {MANY:,}.")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--scoring"]:
        print(json.dumps(scoring(sys.argv[2])))
    else:
        main(*sys.argv[1:])
