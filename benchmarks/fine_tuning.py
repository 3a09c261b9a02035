"""What agents keep and gain when they go on from a run, on D(3,4) with seeds 0 to 4.

python benchmarks/fine_tuning.py
"""

from hrg_env import GameConfig
from hrg_training import sweep, train, train_seeds

SEEDS = range(5)

if __name__ == "__main__":
    options = {"seeds": SEEDS, "workers": 1, "progress": False}
    for length in (3, 6):
        clean = train_seeds(GameConfig(max_length=length), **options)
        noisy = GameConfig(max_length=length, noise=0.2)
        runs = sweep(noisy, {"steps": [0, 1000]}, start=clean, **options)
        for score in ("validation_accuracy", "test_accuracy"):
            print(f"{length} symbols:", runs.contrast("steps", 0, 1000, score=score), flush=True)
    for seed in SEEDS:
        first = train(GameConfig(), cell="gru", seed=seed, progress=False)
        second = train(start=first, steps=30, seed=seed, progress=False)
        before, after = (run.results["accuracy"]["validation"] for run in (first, second))
        print(f"GRU, seed {seed}: validation {before:.3f}, and {after:.3f} after 30 more steps")
