"""The record of the Slurm jobs that work for a folder.

A command that is killed loses its locks, but its jobs go on. So their ids stand in a file in the
folder, and the next command asks Slurm about them, whichever backend it uses itself.
"""

import os
import subprocess
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from hrg_env import InputError
from hrg_env.files import write_atomically

RECORD = ".slurm-jobs"

# A job in one of Slurm's other states, such as SUSPENDED, may yet run.
ENDS: tuple[str, ...] = (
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
REQUEUE_SECONDS = 300  # a job that stays PREEMPTED for this long has ended

_LAG_SECONDS = 60  # for this long, sacct may not know of a new job
_MOST_NAMED = 20  # jobs in a message; beyond that it names their arrays


def record(ids: Mapping[Path, Sequence[str]]) -> None:
    """Write into each folder the ids of its jobs."""
    for folder, jobs in ids.items():
        write_atomically(folder / RECORD, "".join(f"{job}\n" for job in jobs).encode())


def forget(folders: Iterable[Path]) -> None:
    """Remove the folders' records, once their jobs have ended."""
    for folder in folders:
        (folder / RECORD).unlink(missing_ok=True)


def arrays_of(jobs: Iterable[str]) -> list[str]:
    """The arrays that the jobs belong to: `["7"]` for `["7_0", "7_1"]`."""
    return list(dict.fromkeys(job.partition("_")[0] for job in jobs))


def check_jobs_ended(folders: Iterable[Path]) -> None:
    """Refuse folders whose recorded jobs may still run. If all have ended, forget them."""
    recorded = [folder for folder in folders if (folder / RECORD).exists()]
    submitted = {
        job: (folder / RECORD).stat().st_mtime
        for folder in recorded
        for job in (folder / RECORD).read_text(errors="replace").split()
    }
    if submitted:
        place = os.path.commonpath([folder.absolute() for folder in recorded])
        try:
            alive = _alive(submitted)
        except (OSError, subprocess.SubprocessError) as error:
            cause = " ".join(str(getattr(error, "stderr", None) or error).split())
            raise InputError(
                f"An earlier command left Slurm jobs for {place}, and sacct cannot tell whether "
                f"they have ended ({cause}). Try again, or cancel them (scancel "
                f"{_named(list(submitted))}) and remove each file {RECORD} under that folder."
            ) from error
        if alive:
            raise InputError(
                f"Slurm jobs of an earlier command are still queued or running for {place}: wait "
                f"for them to end, or cancel them (scancel {_named(alive)}), and try again."
            )
    forget(recorded)


def _named(jobs: Sequence[str]) -> str:
    return " ".join(jobs if len(jobs) <= _MOST_NAMED else arrays_of(jobs))


def _alive(submitted: Mapping[str, float]) -> list[str]:
    """List the jobs that may still run. `submitted` has the time of each one's submission."""
    answer = subprocess.run(
        ["sacct", "-o", "JobID,State,End", "--parsable2", "-j", ",".join(arrays_of(submitted))],
        env={**os.environ, "SLURM_TIME_FORMAT": "%s"},  # seconds since 1970
        capture_output=True,
        text=True,
        check=True,
        timeout=60,
    )
    may_run: dict[str, bool] = {}
    for line in answer.stdout.splitlines():
        name, state, end, *_ = *line.split("|"), "", ""
        # The jobs of an array that have not started share lines such as "7_[2-9%4]".
        job = name.partition("_[")[0]
        may_run[job] = may_run.get(job, False) or _may_run(state, end)
    alive = []
    for job, when in submitted.items():
        is_new = time.time() - when < _LAG_SECONDS  # if sacct does not know an old job, it is over
        if may_run.get(job, may_run.get(job.partition("_")[0], is_new)):
            alive.append(job)
    return alive


def _may_run(state: str, end: str) -> bool:
    if state.startswith("PREEMPTED"):
        return end.isdigit() and time.time() - int(end) < REQUEUE_SECONDS
    return not state.startswith(ENDS)
