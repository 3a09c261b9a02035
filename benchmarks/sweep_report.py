"""The CPU time and the size of `hrg report` for a sweep of 100 conditions, against a release's.

    python benchmarks/sweep_report.py [FOLDER]

It takes the release from git, and lets it train the sweep, so that both read the same runs. The
runs and both pages are kept in the folder, if one is given.
"""

import sys
import tempfile
from pathlib import Path

from releases import ROOT, checkout, cpu_seconds

RELEASE = "edaaadf"
SWEEP = [
    *("--vary", "vocab_size", *(str(size) for size in range(4, 24, 2))),
    *("--vary", "noise", *(f"{0.05 * step:.2f}" for step in range(10))),
    *("--seeds", "0", "1", "--steps=100", "--workers=1", "--device=cpu"),
]


def main(release, folder):
    folder.mkdir(parents=True, exist_ok=True)
    cpu_seconds(release, folder, "sweep", *SWEEP, "--out=runs")
    figures = []
    for name, code in {RELEASE: release, "now": ROOT}.items():
        seconds = cpu_seconds(code, folder, "report", "runs", f"--out={name}.html")
        megabytes = (folder / f"{name}.html").stat().st_size / 1e6
        figures.append((seconds, megabytes))
        print(f"{name}: {seconds:.1f} s, {megabytes:.1f} MB", flush=True)
    time, size = (new / old for old, new in zip(*figures, strict=True))
    print(f"The report takes {time:.2f} of the release's time, and {size:.2f} of its size.")


if __name__ == "__main__":
    with checkout(RELEASE) as release, tempfile.TemporaryDirectory() as scratch:
        main(release, Path(sys.argv[1] if sys.argv[1:] else scratch))
