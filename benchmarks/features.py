"""A training step's CPU time, and a whole run's memory, with few and with many feature vectors."""

import resource
import tempfile
import time
from pathlib import Path

import numpy as np

from hrg_env import GameConfig
from hrg_training import train
from hrg_training.loop.devices import cpu_threads
from hrg_training.loop.trainer import Trainer
from hrg_training.planning.requests import plan

FEATURES, STEPS, TURNS = 512, 40, 7


def saved_features(items, folder):
    path = Path(folder, f"{items}.npy")
    np.save(path, np.random.default_rng(0).standard_normal((items, FEATURES), np.float32))
    return path


def step_milliseconds(trainer):
    order, generator = trainer.begin_epoch()
    start = time.process_time()
    trainer.train_epoch(order[: STEPS * trainer.settings.batch_size], generator)
    return 1000 * (time.process_time() - start) / STEPS


with tempfile.TemporaryDirectory() as folder, cpu_threads(1):
    few, many = saved_features(10_000, folder), saved_features(100_000, folder)
    print(
        train(
            GameConfig(features=many),
            steps=300,
            out=Path(folder, "run"),
            device="cpu",
            progress=False,
        )
    )
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB")
    jobs = [plan({"features": path}, {}, [0], None, device="cpu")[0] for path in (few, many)]
    trainers = [Trainer(job) for job in jobs]
    turns = [[step_milliseconds(trainer) for trainer in trainers] for _ in range(TURNS)]
    short, long = np.median(turns, axis=0)
    print(f"A step takes {short:.1f} ms with 10,000 items and {long:.1f} ms with 100,000.")
