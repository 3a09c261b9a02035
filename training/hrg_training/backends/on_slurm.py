"""Tasks as Slurm job arrays, through submitit, which passes them through a shared folder."""

import math
import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import Any

import joblib
import submitit
from submitit.core.utils import FailedJobError, UncompletedJobError
from submitit.slurm.slurm import SlurmInfoWatcher, SlurmJob

from hrg_env import InputError
from hrg_training.backends.settings import Backend
from hrg_training.backends.worker import Failure, Worker, pack, unpack

_ARRAY = 1000  # jobs; Slurm's default MaxArraySize allows no more
_DAY = 1440  # minutes; many partitions allow just that
_SPARE_MINUTES = 5  # so that our time limit, which names the cause, strikes before Slurm's

# A job in one of Slurm's other states, such as SUSPENDED, may yet run.
_ENDS: tuple[str, ...] = (
    "BOOT_FAIL",
    "CANCELLED",
    "COMPLETED",
    "DEADLINE",
    "FAILED",
    "NODE_FAIL",
    "OUT_OF_MEMORY",
    "REVOKED",
    "SPECIAL_EXIT",
    "TIMEOUT",
)


class _Watcher(SlurmInfoWatcher):
    """submitit's own takes each state that it does not know for an end, and never asks again."""

    def is_done(self, job_id: str, mode: str = "standard") -> bool:
        return self.get_state(job_id, mode).upper().startswith(_ENDS)  # as in "CANCELLED by 1000"


def run(
    function: Callable[[Any], Any], tasks: Sequence[Any], backend: Backend
) -> Iterator[tuple[int, Any]]:
    calls = [pack(function, task) for task in tasks]
    executor = _executor(backend)
    size = _ARRAY
    if executor.cluster == "local":  # it starts all that it is given at once
        print("Slurm was not found: using submitit's local executor.", file=sys.stderr)
        size = backend.workers or joblib.cpu_count()
    call = partial(_call, backend=backend, path=list(map(os.path.abspath, sys.path)))
    running: dict[int, Any] = {}
    watcher = _Watcher(delay_s=600)  # submitit's longest pause between calls of sacct
    try:
        for start in range(0, len(calls), size):
            try:
                jobs = executor.map_array(call, calls[start : start + size])
            except FailedJobError as error:
                raise InputError(f"Slurm refused the jobs: {Failure.of(error).error}") from error
            running = dict(enumerate(jobs, start))
            for job in jobs:
                if isinstance(job, SlurmJob):
                    job.watcher = watcher
                    watcher.register_job(job.job_id)
            while running:
                time.sleep(0.2 if executor.cluster == "local" else 5)
                for index in [index for index, job in running.items() if job.done()]:
                    yield index, _outcome(running.pop(index))
    finally:
        for job in running.values():
            job.cancel(check=False)


def _executor(backend: Backend) -> Any:
    limit = backend.time_limit
    parameters = {
        "name": "hrg",
        "timeout_min": math.ceil(limit / 60) + _SPARE_MINUTES if limit else _DAY,
        **({"mem_gb": math.ceil(backend.memory_limit) + 1} if backend.memory_limit else {}),
        **({"slurm_array_parallelism": backend.workers} if backend.workers else {}),
    }
    executor = submitit.AutoExecutor(backend.logs.absolute())
    try:
        executor.update_parameters(**{**parameters, **backend.options})
    except (NameError, ValueError, AssertionError) as error:
        cause = str(error).partition("\nKnown")[0]
        raise InputError(
            f"submitit does not take these cluster options: {' '.join(cause.split())}"
        ) from error
    return executor


def _call(packed: bytes, backend: Backend, path: list[str]) -> bytes | Failure:
    with closing(Worker(backend.memory_limit, path)) as worker:
        return worker.attempt(packed, backend.time_limit)


def _outcome(job: Any) -> Any:
    try:
        return unpack(job.result())
    except UncompletedJobError as error:
        return Failure(f"Job {job.job_id} ended without a result ({job.state}).", str(error))
