import os
import subprocess
import sys
import threading
import time
from contextlib import closing

import joblib
import pytest
import torch

from hrg_env import InputError
from hrg_training.backends import mapping
from hrg_training.backends.mapping import map_tasks
from hrg_training.backends.settings import Backend
from hrg_training.backends.worker import Failure


def test_a_task_past_its_limit_fails_and_the_next_one_runs():
    outcomes = list(map_tasks(time.sleep, [600, 0], Backend(workers=1, time_limit=1)))
    assert outcomes == [(0, Failure("It ran past the time limit of 1 s.")), (1, None)]


@pytest.mark.skipif(sys.platform == "win32", reason="signal 0 is Ctrl-C there")
def test_results_come_as_they_end_and_closing_ends_the_workers():
    def nap(seconds):
        time.sleep(seconds)
        return os.getpid()

    with closing(map_tasks(nap, [600, 0], Backend(workers=2))) as outcomes:
        index, pid = next(outcomes)
    assert index == 1
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)


def test_a_worker_does_not_outlive_a_killed_parent():
    code = (
        "import time; from hrg_training.backends.mapping import *\n"
        "list(map_tasks(lambda _: (print('busy'), time.sleep(600)), [0], Backend()))"
    )
    with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE) as parent:
        assert parent.stderr.readline().strip() == b"busy"
        parent.kill()
        parent.communicate(timeout=60)  # the pipe stays open while the worker lives


def test_what_cannot_be_sent_is_refused():
    with pytest.raises(InputError, match="cannot be sent to a worker"):
        list(map_tasks(str, [threading.Lock()], Backend()))


@pytest.mark.parametrize(("name", "library"), [("ray", "ray"), ("slurm", "submitit")])
def test_a_missing_extra_gives_the_install_command(name, library, monkeypatch):
    monkeypatch.setattr(mapping, "find_spec", lambda library: None)
    with pytest.raises(InputError, match=f"pip install {library}$"):
        list(map_tasks(str, [0], Backend(name=name)))


def test_torchs_lack_of_memory_is_a_memory_error():
    with pytest.raises(RuntimeError) as raised:
        torch.empty(2**58)
    assert Failure.of(raised.value).error.startswith("MemoryError: ")
    assert Failure.of(RuntimeError("shapes differ")).error == "RuntimeError: shapes differ"


def test_a_worker_that_ran_out_of_memory_is_replaced():
    def hoard(fails):
        if fails:
            raise RuntimeError("DefaultCPUAllocator: can't allocate memory")
        return os.getpid()

    outcomes = dict(map_tasks(hoard, [False, True, False], Backend(workers=1)))
    assert outcomes[0] != outcomes[2]


def test_inside_a_users_joblib_worker_tasks_still_get_processes_of_their_own():
    """Threads would share torch's generator, and seeds would stop repeating."""

    def study():
        tasks = map_tasks(lambda _: os.getpid(), [0, 1], Backend(workers=2), isolate=False)
        return os.getpid(), [pid for _, pid in tasks]

    [(outer, inner)] = joblib.Parallel(n_jobs=2)([joblib.delayed(study)()])
    assert len({os.getpid(), outer, *inner}) == 4
