"""Make the results that ship with the suite `frontier`, and repeat them on three other seeds.

    python benchmarks/frontier.py [DIR]

The fits are kept in DIR (`runs/frontier-entrants`), so it goes on if repeated, and an entrant is
trained anew only if it has changed. It writes the shipped results, the second seeds' for the
tests, and the README's picture, and prints both sets' tables.
"""

import sys
from dataclasses import replace
from pathlib import Path

from hrg_training.algorithms.entrants import ALGORITHMS
from hrg_training.benchmark import run_benchmark
from hrg_training.benchmark.charts import profile_png
from hrg_training.benchmark.results import Results, load_results
from hrg_training.benchmark.suite import load_suite
from hrg_training.benchmark.summary import Summary

ROOT = Path(__file__).parents[1]
SHIPPED = ROOT / "training/hrg_training/benchmark/suites/frontier.jsonl"
SECOND = ROOT / "tests/training/benchmark/data/frontier_second_seeds.jsonl"
SECOND_SEEDS = (3, 4, 5)


def write_part(whole, seeds, path):
    """Write the tuning, and the final fits with these seeds, as results of their own."""
    path.unlink(missing_ok=True)
    part = Results(replace(whole.suite, seeds=seeds), whole.checksum, path=path)
    for entry in whole.entries.values():
        declared = part.declare(entry)
        for key in sorted(entry.fits, key=str):
            if key.fold is not None or key.seed in seeds:
                part.record(declared, key, entry.fits[key])
    print(summary := Summary(part))
    return summary


if __name__ == "__main__":
    out = sys.argv[1] if sys.argv[1:] else "runs/frontier-entrants"
    suite = load_suite("frontier")
    summary = run_benchmark(ALGORITHMS, replace(suite, seeds=suite.seeds + SECOND_SEEDS), out=out)
    if summary.failed:
        sys.exit(f"Fits failed: see {out}/report.html.")
    results = load_results(out)
    shipped = write_part(results, suite.seeds, SHIPPED)
    (ROOT / "docs/figures/profile.png").write_bytes(profile_png(suite, shipped.leagues))
    write_part(results, SECOND_SEEDS, SECOND)
