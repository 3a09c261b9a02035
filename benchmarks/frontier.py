"""Make the results that ship with a frontier suite, and repeat them on as many other seeds.

    python benchmarks/frontier.py frontier|frontier-2 [DIR]

The fits are kept in DIR (`runs/SUITE-entrants`), so it goes on if repeated, and an entrant is
trained anew only if it has changed. It writes the shipped results, the second seeds' for the
tests, and the manual's pictures, and prints both sets' tables.
"""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from hrg_training.algorithms.entrants import ALGORITHMS, second
from hrg_training.benchmark import Backend, run_benchmark
from hrg_training.benchmark.charts import cost_chart, profile_png
from hrg_training.benchmark.results import Results, load_results
from hrg_training.benchmark.suite import load_suite
from hrg_training.benchmark.summary import Summary

ROOT = Path(__file__).parents[1]
SHIPPED = ROOT / "training/hrg_training/benchmark/suites"
SECOND = ROOT / "tests/training/benchmark/data"
FIGURES = ROOT / "docs/figures"
ENTRANTS = {"frontier": ALGORITHMS, "frontier-2": second.ALGORITHMS}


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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=ENTRANTS)
    parser.add_argument("out", nargs="?")
    parser.add_argument("--workers", type=int)
    args = parser.parse_args()
    suite, out = load_suite(args.suite), args.out or f"runs/{args.suite}-entrants"
    second_seeds = tuple(seed + len(suite.seeds) for seed in suite.seeds)
    both = replace(suite, seeds=suite.seeds + second_seeds)
    backend = Backend(workers=args.workers)
    if run_benchmark(ENTRANTS[suite.name], both, out=out, backend=backend).failed:
        sys.exit(f"Fits failed: see {out}/report.html.")
    results = load_results(out)
    shipped = write_part(results, suite.seeds, SHIPPED / f"{suite.name}.jsonl")
    picture = suite.name.replace("frontier", "profile")
    (FIGURES / f"{picture}.png").write_bytes(profile_png(suite, shipped.leagues))
    if suite.allows_replay:
        cost_chart(shipped.leagues).figure.savefig(FIGURES / "score-and-time.png", dpi=130)
    write_part(results, second_seeds, SECOND / f"{suite.name}_second_seeds.jsonl")
