"""The Slurm backend, against stand-ins for Slurm's commands."""

import os
import sys
import time

import pytest

from hrg_training.backends.mapping import map_tasks
from hrg_training.backends.settings import Backend

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="submitit needs POSIX")


@pytest.mark.parametrize("pause", ["SUSPENDED", "CONFIGURING"])
def test_a_job_that_pauses_has_not_ended(tmp_path, monkeypatch, pause):
    from hrg_training.backends import on_slurm

    commands = {
        "srun": "",
        "scancel": "",
        "sbatch": "echo Submitted batch job 7",
        "sacct": f"echo 'JobID|State'; echo \"7|$(cat {tmp_path / 'state'})\"",
    }
    for name, script in commands.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    states, now = iter(["RUNNING", pause, "RUNNING", "CANCELLED by 1000"]), [time.time()]

    def an_hour_later(seconds):
        (tmp_path / "state").write_text(next(states))
        now[0] += 3600

    monkeypatch.setattr(time, "time", lambda: now[0])
    monkeypatch.setattr(on_slurm, "time", type("Clock", (), {"sleep": an_hour_later}))
    monkeypatch.setattr(on_slurm, "_outcome", lambda job: job.state)
    backend = Backend(name="slurm", logs=tmp_path / "logs")
    assert list(map_tasks(str, [0], backend)) == [(0, "CANCELLED by 1000")]
