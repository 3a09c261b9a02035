"""What agents keep and gain when they go on from a run, on D(3,4) with seeds 0 to 4.

python benchmarks/fine_tuning.py
"""

from hrg_env import GameConfig
from hrg_training import sweep, train, train_seeds

SEEDS = range(5)

if __name__ == "__main__":
    clean = train_seeds(GameConfig(), seeds=SEEDS, workers=1, progress=False)
    options = {"seeds": SEEDS, "workers": 1, "progress": False}
    noisy = sweep(GameConfig(noise=0.2), {"steps": [0, 1000]}, start=clean, **options)
    print(noisy.contrast("steps", 0, 1000), flush=True)
    for seed in SEEDS:
        first = train(GameConfig(), cell="gru", seed=seed, progress=False)
        second = train(start=first, steps=30, seed=seed, progress=False)
        before, after = (run.results["accuracy"]["validation"] for run in (first, second))
        print(f"GRU, seed {seed}: validation {before:.3f}, and {after:.3f} after 30 more steps")
