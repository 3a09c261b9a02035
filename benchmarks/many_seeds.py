"""The CPU time of `hrg train` for one seed and for twenty, against the first release's.

    python benchmarks/many_seeds.py

It takes the release from git. It also tells the share of a command that scoring and saving take.
"""

import tempfile

from releases import ROOT, checkout, cpu_seconds, python

RELEASE = "96e25ad"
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


def training_seconds(code, seeds, *flags):
    """The CPU time of one command in one process, with the package in the folder `code`."""
    command = ["train", "--workers=1", "--device=cpu", *flags, "--seeds", *range(seeds)]
    with tempfile.TemporaryDirectory() as folder:
        return cpu_seconds(code, folder, *command)


if __name__ == "__main__":
    with checkout(RELEASE) as release, tempfile.TemporaryDirectory() as folder:
        print(python(ROOT, "-c", TIMED, "train", "--out=timed", folder=folder).splitlines()[-1])
        for seeds, ways in {1: [[]], 20: [[], ["--stack"]]}.items():
            theirs = training_seconds(release, seeds)
            for flags in ways:
                ours = training_seconds(ROOT, seeds, *flags)
                print(
                    f"{seeds} seeds",
                    *flags,
                    f"{ours:.1f} s against {theirs:.1f} s: {ours / theirs:.2f}",
                    flush=True,
                )
