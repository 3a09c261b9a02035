"""Training jobs on a backend: each alone, or those of one shape as a stack."""

from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import joblib
import torch

from hrg_env.errors import check_integer
from hrg_training.backends.mapping import map_tasks
from hrg_training.backends.settings import Backend
from hrg_training.backends.worker import Failure
from hrg_training.display.progress import progress_bars
from hrg_training.loop.devices import choose_device, cpu_threads
from hrg_training.loop.external_runs import learn_and_record
from hrg_training.loop.stacking.groups import stacks, train_stack
from hrg_training.loop.trainer import Trainer, Watcher
from hrg_training.planning.claiming import claim
from hrg_training.planning.jobs import Job
from hrg_training.planning.limits import available_memory, memory_of, one_of_each_size
from hrg_training.planning.requests import check_can_train
from hrg_training.runs.folder import RunFolder
from hrg_training.runs.labels import title_of, variables_text
from hrg_training.runs.loading import load_run
from hrg_training.runs.run import Run
from hrg_training.settings.agents import seeded, stream

Files = dict[str, bytes]

Ending = Run | BaseException | None
"""How a job ended: as a run, with an error, or as `None` if its run is only in its folder."""


class _Task(NamedTuple):
    jobs: list[Job]
    watchers: Sequence[Watcher | None]
    files: list[Files] | None  # the run folders, where the worker may not share our disk
    send_runs: bool  # the finished runs themselves, and not only their files


def launch(
    jobs: Sequence[Job], *, resume: bool, backend: Backend, progress: bool = True
) -> list[Run]:
    """Train planned jobs, and open those that were already finished."""
    device = device_for(jobs[0].device, backend)
    jobs = [replace(job, device=device) for job in jobs]
    first, backend = jobs[0], with_workers(backend, max(one_of_each_size(jobs), key=memory_of))
    check_can_train(jobs, backend, resume=resume)
    if first.folder and not (resume and first.finished):
        # This fails on bad data or networks before a file changes.
        data = Trainer(replace(first, folder=first.folder if resume else None, device="cpu")).data
        if backend.name == "local":  # a cluster's node draws its own, so that none travel
            jobs[0] = replace(first, drawn=data)
    with claim(jobs, resume=resume):
        return _finish_all(jobs, backend, progress=progress)


def _finish_all(jobs: Sequence[Job], backend: Backend, *, progress: bool) -> list[Run]:
    pending = [index for index, job in enumerate(jobs) if not job.finished]
    endings: dict[int, Ending] = {}
    with closing(train_all([jobs[i] for i in pending], backend, progress=progress)) as trained:
        for index, ending in trained:
            # A run that diverges is reported once the others have finished.
            if isinstance(ending, BaseException) and not isinstance(ending, FloatingPointError):
                raise ending
            endings[pending[index]] = ending
    runs = []
    for index, job in enumerate(jobs):
        run = endings.get(index) or load_run(_folder(job).path, game=job.game)
        if isinstance(run, BaseException):
            raise run
        runs.append(replace(run, _parts=job.parts))
    return runs


def device_for(device: str, backend: Backend) -> str:
    """Choose `cpu` or `cuda`. A cluster's devices are unknown here, so there `auto` is `cpu`."""
    if backend.name == "local":
        return choose_device(device)
    return "cuda" if device == "cuda" else "cpu"


def with_workers(backend: Backend, job: Job) -> Backend:
    """Fill in a local backend's number of workers: one per core, or one for a GPU.

    Where the memory holds fewer runs like `job` than that, there are as many workers as it holds.
    """
    threads = check_integer("threads", job.threads, 1, 1024)
    if backend.name != "local" or backend.workers:
        return backend
    most = min(joblib.cpu_count() // threads, available_memory() / memory_of(job))
    return replace(backend, workers=max(1, int(most)) if job.device == "cpu" else 1)


def groups_of(jobs: Sequence[Job], workers: int = 1) -> list[list[int]]:
    """The indices of the jobs that one process trains at once."""
    if any(job.stack for job in jobs):
        return stacks(jobs, workers)
    return [[index] for index in range(len(jobs))]


def train_all(
    jobs: Sequence[Job], backend: Backend, *, progress: bool = True, isolate: bool = False
) -> Generator[tuple[int, Ending], None, None]:
    """Train claimed jobs, and yield each one's index as it ends. `isolate` is as in `map_tasks`."""
    groups = groups_of(jobs, backend.workers or 1)
    labels = [
        f"{variables_text(job.variables) or title_of(job.game)} seed {job.seed}" for job in jobs
    ]
    with progress_bars(labels, show=progress) as gauges:
        tasks = [
            _Task(
                [jobs[i] for i in group],
                [gauges[i] if backend.name == "local" else None for i in group],
                [_read(jobs[i]) for i in group] if backend.name == "ray" else None,
                send_runs=not jobs[0].folder or not (isolate or backend.name == "ray"),
            )
            for group in groups
        ]
        outcomes = map_tasks(
            _train,
            tasks,
            backend,
            isolate=isolate,
            threads=max((job.threads for job in jobs), default=1),
            folders=[[job.folder.path for job in task.jobs if job.folder] for task in tasks],
        )
        with closing(outcomes):
            for task, outcome in outcomes:
                for place, index in enumerate(groups[task]):
                    if isinstance(outcome, Failure):
                        yield index, outcome.exception()
                        continue
                    ending, files = outcome[place]
                    _write(jobs[index], files)
                    if (gauge := gauges[index]) and not isinstance(ending, BaseException):
                        lines = ending.metrics if ending else _folder(jobs[index]).read_metrics()
                        gauge(1, lines[-1] if lines else {})
                    yield index, ending


def _train(task: _Task) -> list[tuple[Ending, Files]]:
    """Train a task's jobs in a worker. Return how each ended, and the files to send back."""
    with TemporaryDirectory() as scratch:
        jobs = list(task.jobs)
        for place, files in enumerate(task.files or ()):
            if jobs[place].folder:
                jobs[place] = replace(jobs[place], folder=RunFolder(Path(scratch, str(place))))
                _write(jobs[place], files)
        endings = _train_group(jobs, task.watchers)
        return [
            (
                None if isinstance(ending, Run) and not task.send_runs else ending,
                _read(job) if task.files else {},
            )
            for job, ending in zip(jobs, endings, strict=True)
        ]


def _train_group(jobs: Sequence[Job], watchers: Sequence[Watcher | None]) -> Sequence[Ending]:
    try:
        with cpu_threads(jobs[0].threads):
            if (learn := jobs[0].parts.learn) is not None:
                with seeded(stream(jobs[0].seed, "global"), torch.device("cpu")):
                    return [learn_and_record(jobs[0], learn)]
            return train_stack(jobs, watchers) if jobs[1:] else [Trainer(jobs[0]).run(watchers[0])]
    except FloatingPointError as error:
        return [error]


def _read(job: Job) -> Files:
    return job.folder.read_all() if job.folder else {}


def _write(job: Job, files: Files) -> None:
    for name, content in files.items():
        _folder(job).write(name, content)


def _folder(job: Job) -> RunFolder:
    assert job.folder is not None
    return job.folder
