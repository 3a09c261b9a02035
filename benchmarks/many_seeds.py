"""The CPU time of `hrg train` for one seed and for twenty, against the first release's.

    python benchmarks/many_seeds.py

It takes the release from git. It also tells the share of a command that scoring and saving take.
"""

import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

RELEASE = "96e25ad"
TRAIN = "import sys; from hrg_training.cli import main; sys.exit(main())"
TIMED = """
import time
from hrg_training.cli import main
from hrg_training.loop import checkpoint, trainer
spent = []
def timed(work):
    def call(*arguments):
        start, earlier = time.process_time(), sum(spent)
        result = work(*arguments)
        spent.append(time.process_time() - start - (sum(spent) - earlier))
        return result
    return call
for name in ("open", "_measure", "save", "finish"):
    setattr(trainer.Trainer, name, timed(getattr(trainer.Trainer, name)))
checkpoint.capture = timed(checkpoint.capture)
main()
print(f"Scoring and saving take {sum(spent) / time.process_time():.0%} of the command.")
"""


def cpu_seconds(seeds, *flags, code=None):
    """Of one command in one process, with the package in the folder `code` or else this one."""
    environment = dict(os.environ)
    if code:
        environment["PYTHONPATH"] = os.pathsep.join(
            str(code / p) for p in (".", "agents", "training")
        )
    command = ["train", "--workers=1", "--device=cpu", *flags, "--seeds", *map(str, range(seeds))]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(
            [sys.executable, "-c", TRAIN, *command],
            cwd=folder,
            env=environment,
            check=True,
            capture_output=True,
        )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as release:
        archive = subprocess.check_output(
            ["git", "archive", RELEASE], cwd=Path(__file__).parents[1]
        )
        subprocess.run(["tar", "x"], input=archive, cwd=release, check=True)
        timed = subprocess.run(
            [sys.executable, "-c", TIMED, "train", "--out=timed"],
            cwd=Path(release, "docs"),
            check=True,
            capture_output=True,
            text=True,
        )
        print(timed.stdout.splitlines()[-1])
        for seeds, ways in {1: [[]], 20: [[], ["--stack"]]}.items():
            theirs = cpu_seconds(seeds, code=Path(release))
            for flags in ways:
                ours = cpu_seconds(seeds, *flags)
                print(
                    f"{seeds} seeds",
                    *flags,
                    f"{ours:.1f} s against {theirs:.1f} s: {ours / theirs:.2f}",
                    flush=True,
                )
