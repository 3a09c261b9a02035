"""Training jobs on a backend. A job that fails leaves the others to finish."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from hrg_training.backends import map_tasks
from hrg_training.backends.settings import Backend
from hrg_training.backends.worker import Failure
from hrg_training.display.progress import progress_bars
from hrg_training.loop.launch import groups_of, train_group
from hrg_training.loop.trainer import Watcher
from hrg_training.planning.jobs import Job
from hrg_training.runs.folder import (
    CHECKPOINT,
    CONFIG,
    LANGUAGE,
    METRICS,
    RESULTS,
    ROUNDS,
    RunFolder,
)

Files = dict[str, bytes]


class _Task(NamedTuple):
    jobs: list[Job]
    watchers: Sequence[Watcher | None]
    files: list[Files] | None  # the run folders, where the worker may not share our disk


def run_jobs(jobs: Sequence[Job], backend: Backend) -> dict[int, str]:
    """Train claimed jobs in their folders, and return the errors of those that failed."""
    groups, errors = groups_of(jobs), {}
    labels = [f"{job.game.world} {job.settings.holdout}, seed {job.seed}" for job in jobs]
    with progress_bars(labels, show=True) as gauges:
        tasks = [
            _Task(
                [jobs[i] for i in group],
                [gauges[i] if backend.name == "local" else None for i in group],
                [_read(jobs[i]) for i in group] if backend.name == "ray" else None,
            )
            for group in groups
        ]
        with closing(map_tasks(_train, tasks, backend)) as outcomes:
            for task, outcome in outcomes:
                for place, index in enumerate(groups[task]):
                    ended = (outcome.error, {}) if isinstance(outcome, Failure) else outcome[place]
                    error, files = ended
                    _write(jobs[index], files)
                    if error:
                        errors[index] = error
                    elif gauge := gauges[index]:
                        gauge(1, _folder(jobs[index]).read_metrics()[-1])
    return errors


def _train(task: _Task) -> list[tuple[str, Files]]:
    """Each job's error, if any, and the files that must travel back."""
    with TemporaryDirectory() as scratch:
        jobs = list(task.jobs)
        for place, files in enumerate(task.files or ()):
            jobs[place] = replace(jobs[place], folder=RunFolder(Path(scratch, str(place))))
            _write(jobs[place], files)
        outcomes = train_group(jobs, task.watchers)
        return [
            (
                str(outcome) if isinstance(outcome, Exception) else "",
                _read(job) if task.files else {},
            )
            for job, outcome in zip(jobs, outcomes, strict=True)
        ]


def _read(job: Job) -> Files:
    """In the order in which a run writes them, so that `results.json` arrives last."""
    folder, names = _folder(job), (CONFIG, ROUNDS, METRICS, CHECKPOINT, LANGUAGE, RESULTS)
    return {name: (folder.path / name).read_bytes() for name in names if folder.has(name)}


def _write(job: Job, files: Files) -> None:
    for name, content in files.items():
        _folder(job).write(name, content)


def _folder(job: Job) -> RunFolder:
    assert job.folder is not None
    return job.folder
