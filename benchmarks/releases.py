"""Running Python with an earlier release of the package, to compare this checkout with it."""

import os
import resource
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
HRG = "import sys; from hrg_training.cli import main; sys.exit(main())"


@contextmanager
def checkout(release):
    """The folder of a release, which is given as a folder or as a commit of this repository."""
    if Path(release).is_dir():
        yield Path(release).resolve()
        return
    archive = subprocess.check_output(["git", "archive", release], cwd=ROOT)
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["tar", "x"], input=archive, cwd=folder, check=True)
        yield Path(folder)


def python(code, *arguments, folder=None):
    """What Python prints with these arguments, on one thread and with the package in `code`."""
    path = os.pathsep.join(str(code / part) for part in (".", "agents", "training"))
    return subprocess.check_output(
        [sys.executable, *map(str, arguments)],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": path, "OMP_NUM_THREADS": "1"},
        text=True,
    )


def cpu_seconds(code, folder, *command):
    """The CPU time of one `hrg` command that runs in the folder, with the package in `code`."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    python(code, "-c", HRG, *command, folder=folder)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def assert_same(ours, theirs):
    """Check that our results have all that the release's have, up to rounding."""
    if isinstance(theirs, dict | list):
        for key in theirs if isinstance(theirs, dict) else range(len(theirs)):
            assert_same(ours[key], theirs[key])
    else:
        assert ours == theirs or abs(ours - theirs) < 1e-12, (ours, theirs)
