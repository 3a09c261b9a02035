"""The CPU time and the size of `hrg report` for a sweep of 100 conditions, against a release's.

    python benchmarks/sweep_report.py [FOLDER]

It takes the release from git, and lets it train the sweep, so that both read the same runs. The
runs and both pages are kept in the folder, if one is given.
"""

import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

RELEASE = "edaaadf"
ROOT = Path(__file__).parents[1]
HRG = "import sys; from hrg_training.cli import main; sys.exit(main())"
SWEEP = [
    *("--vary", "vocab_size", *(str(size) for size in range(4, 24, 2))),
    *("--vary", "noise", *(f"{0.05 * step:.2f}" for step in range(10))),
    *("--seeds", "0", "1", "--steps=100", "--workers=1", "--device=cpu"),
]


def cpu_seconds(code, folder, *command):
    """Of one command that runs in the folder, with the package in `code`."""
    path = os.pathsep.join(str(code / part) for part in (".", "agents", "training"))
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(
        [sys.executable, "-c", HRG, *command],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": path},
        check=True,
        capture_output=True,
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main(release, folder):
    archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
    subprocess.run(["tar", "x"], input=archive, cwd=release, check=True)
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
    with tempfile.TemporaryDirectory() as release, tempfile.TemporaryDirectory() as scratch:
        main(Path(release), Path(sys.argv[1] if sys.argv[1:] else scratch))
