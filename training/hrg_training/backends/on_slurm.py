"""Tasks as Slurm job arrays, through submitit, which passes them through a shared folder."""

import math
import os
import signal
import subprocess
import sys
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import joblib
import submitit
from submitit.core.utils import FailedJobError, UncompletedJobError
from submitit.slurm.slurm import SlurmInfoWatcher

from hrg_env import InputError
from hrg_training.backends.settings import Backend
from hrg_training.backends.signals import cleaning_up, signals_postponed
from hrg_training.backends.slurm_records import ENDS, REQUEUE_SECONDS, arrays_of, forget, record
from hrg_training.backends.worker import Failure, Worker, WorkerDied, pack, unpack

_ARRAY = 1000  # jobs; Slurm's default MaxArraySize allows no more
_DAY = 1440  # minutes; many partitions allow just that
_POLL_SECONDS = 5
_SPARE_MINUTES = 5  # so that our time limit, which names the cause, strikes before Slurm's


class _Watcher(SlurmInfoWatcher):
    """Tells from sacct which jobs have ended.

    submitit's own takes each state that it does not know for an end, and PREEMPTED never.
    """

    def __init__(self) -> None:
        super().__init__(delay_s=600)  # submitit's longest pause between calls of sacct
        self._preempted_since: dict[str, float] = {}
        self.not_requeued: set[str] = set()

    def read_info(self, string: bytes | str) -> dict[str, dict[str, str]]:
        """Read an answer of sacct. Only a fresh answer can show that a job is still preempted."""
        jobs: dict[str, dict[str, str]] = super().read_info(string)
        now = time.time()
        for job_id, fields in jobs.items():
            if not fields.get("State", "").startswith("PREEMPTED"):
                self._preempted_since.pop(job_id, None)
            elif now - self._preempted_since.setdefault(job_id, now) >= REQUEUE_SECONDS:
                self.not_requeued.add(job_id)
        return jobs

    def is_done(self, job_id: str, mode: str = "standard") -> bool:
        state = self.get_state(job_id, mode).upper()  # such as "CANCELLED by 1000"
        return state.startswith(ENDS) or job_id in self.not_requeued


class _Array:
    """Jobs that are submitted together, and recorded in their folders until all have ended."""

    def __init__(self, executor: Any, folders: Sequence[Sequence[Path]]) -> None:
        self._executor, self._folders = executor, folders
        self._on_slurm = executor.cluster == "slurm"
        self._watcher = _Watcher()
        self._running: dict[int, Any] = {}
        self._recorded: dict[Path, list[str]] = {}

    def submit(self, call: Callable[[bytes], Any], calls: Sequence[bytes], first: int) -> None:
        """Submit a job for each of the calls, which are those of the tasks from index `first`."""
        try:
            self._running = dict(enumerate(self._executor.map_array(call, calls), first))
        except FailedJobError as error:
            raise InputError(f"Slurm refused the jobs: {Failure.of(error).error}") from error
        if self._on_slurm:
            for index, job in self._running.items():
                job.watcher = self._watcher
                self._watcher.register_job(job.job_id)
                for folder in self._folders[index] if self._folders else ():
                    self._recorded.setdefault(folder, []).append(job.job_id)
            record(self._recorded)

    def outcomes(self) -> Iterator[tuple[int, Any]]:
        """Yield each task's index and its result or failure, as its job ends."""
        while self._running:
            time.sleep(_POLL_SECONDS if self._on_slurm else 0.2)
            for index in [index for index, job in self._running.items() if job.done()]:
                job = self._running.pop(index)
                if job.job_id in self._watcher.not_requeued:  # lest it come back unwatched
                    subprocess.run(["scancel", job.job_id], capture_output=True)
                yield index, _outcome(job)

    def cancel(self) -> None:
        """Cancel the jobs that are left. If Slurm does not, their records stay."""
        jobs, self._running = list(self._running.values()), {}
        recorded, self._recorded = self._recorded, {}
        if not self._on_slurm:
            for job in jobs:
                job.cancel(check=False)
        elif jobs:
            command = ["scancel", *arrays_of(job.job_id for job in jobs)]
            # In a session of its own, a second Ctrl-C or hangup does not reach scancel.
            if subprocess.run(command, start_new_session=True).returncode:
                warnings.warn(f"{' '.join(command)} failed: the jobs may still run.", stacklevel=2)
                return
        forget(recorded)


def run(
    function: Callable[[Any], Any],
    tasks: Sequence[Any],
    backend: Backend,
    threads: int,
    folders: Sequence[Sequence[Path]],
) -> Iterator[tuple[int, Any]]:
    """`map_tasks` on Slurm."""
    calls = [pack(function, task) for task in tasks]
    executor = _executor(backend, threads)
    size = _ARRAY
    if executor.cluster == "local":  # it starts all that it is given at once
        print("Slurm was not found: using submitit's local executor.", file=sys.stderr)
        size = backend.workers or joblib.cpu_count()
    call = partial(_call, backend=backend, path=list(map(os.path.abspath, sys.path)))
    for first in range(0, len(calls), size):
        array = _Array(executor, folders)
        with cleaning_up(array.cancel):
            with signals_postponed():  # until we know the ids, we could not cancel the jobs
                array.submit(call, calls[first : first + size], first)
            yield from array.outcomes()


def _executor(backend: Backend, threads: int) -> Any:
    limit = backend.time_limit
    parameters = {
        "name": "hrg",
        "timeout_min": math.ceil(limit / 60) + _SPARE_MINUTES if limit else _DAY,
        **({"mem_gb": math.ceil(backend.memory_limit) + 1} if backend.memory_limit else {}),
        **({"slurm_array_parallelism": backend.workers} if backend.workers else {}),
    }
    if threads > 1 and not _asks_for_cpus(backend):
        parameters["cpus_per_task"] = threads
    executor = submitit.AutoExecutor(backend.logs.absolute())
    try:
        executor.update_parameters(**{**parameters, **backend.options})
    except (NameError, ValueError, AssertionError) as error:
        cause = str(error).partition("\nKnown")[0]
        raise InputError(
            f"submitit does not take these cluster options: {' '.join(cause.split())}"
        ) from error
    return executor


def _asks_for_cpus(backend: Backend) -> bool:
    """Whether the user's options name the CPUs for each task, or for each GPU, in any spelling."""
    extra = backend.options.get("slurm_additional_parameters")
    names = [*backend.options, *(extra if isinstance(extra, dict) else ())]
    return any("cpus_per_" in name.replace("-", "_") for name in names)


def _call(packed: bytes, backend: Backend, path: list[str]) -> bytes | Failure:
    with closing(Worker(backend.memory_limit, path)) as worker:
        try:
            return worker.call(packed, backend.time_limit)
        except WorkerDied as death:
            # Slurm is stopping the job, and may requeue it. A result would say that it is over.
            if death.code == -signal.SIGTERM:
                sys.exit(128 + signal.SIGTERM)
            return Failure(str(death))


def _outcome(job: Any) -> Any:
    try:
        return unpack(job.result())
    except UncompletedJobError as error:
        return Failure(f"Job {job.job_id} ended without a result ({job.state}).", str(error))
