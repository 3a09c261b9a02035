"""Where jobs train: in this process, one process per core, or stacked on a GPU."""

import os
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from importlib.util import find_spec
from itertools import chain

import joblib
import torch

from hrg_env import InputError
from hrg_env.errors import check_choice, check_integer
from hrg_training.display.progress import progress_bars
from hrg_training.loop.stacking import stacks, train_stack
from hrg_training.loop.trainer import Trainer, Watcher
from hrg_training.planning.jobs import Job, claim
from hrg_training.runs.run import Run, load_run

Outcome = Run | FloatingPointError  # a run that diverges is reported once the others have finished


def choose_device(device: str) -> str:
    """`cpu` or `cuda`; `auto` takes a GPU when there is one."""
    check_choice("device", device, ("auto", "cpu", "cuda"))
    if device == "cuda" and not torch.cuda.is_available():
        raise InputError("device is 'cuda', but PyTorch finds no GPU here: use 'cpu' or 'auto'.")
    return "cuda" if device != "cpu" and torch.cuda.is_available() else "cpu"


def launch(
    jobs: Sequence[Job], *, resume: bool, workers: int | None = None, progress: bool = True
) -> list[Run]:
    """Train the jobs, and open those that were already finished."""
    first = jobs[0]
    workers = worker_count(first, workers)
    if first.tensorboard and not find_spec("tensorboard"):
        raise InputError("TensorBoard is not installed: pip install tensorboard")
    if first.tensorboard and not first.folder:
        raise InputError("tensorboard needs a folder in out.")
    if first.folder and not (resume and first.finished):
        Trainer(replace(first, folder=None))  # fails on bad data or networks before a file changes
    claim(jobs, resume=resume)

    pending = [index for index, job in enumerate(jobs) if not job.finished]
    outcomes = _train_all([jobs[index] for index in pending], workers, progress)
    trained = {pending[index]: outcome for index, outcome in outcomes.items()}
    runs = []
    for index, job in enumerate(jobs):
        run = load_run(job.folder.path) if job.folder and index not in trained else trained[index]
        if isinstance(run, FloatingPointError):
            raise run
        runs.append(replace(run, _own=job.own))
    return runs


def worker_count(job: Job, workers: int | None) -> int:
    """The processes to train in: as many as given, or one per core, or one for a GPU."""
    threads = check_integer("threads", job.threads, 1, 1024)
    cores = max(1, joblib.cpu_count() // threads) if job.device == "cpu" else 1
    return cores if workers is None else check_integer("workers", workers, 1)


def groups_of(jobs: Sequence[Job]) -> list[list[int]]:
    """The indices of the jobs that one process trains at once: stacks only pay on a GPU."""
    on_gpu = any(job.device == "cuda" for job in jobs)
    return stacks(jobs) if on_gpu else [[index] for index in range(len(jobs))]


def train_group(jobs: Sequence[Job], watchers: Sequence[Watcher | None]) -> list[Outcome]:
    """Train one of `groups_of`."""
    try:
        with cpu_threads(jobs[0].threads):
            return train_stack(jobs, watchers) if jobs[1:] else [Trainer(jobs[0]).run(watchers[0])]
    except FloatingPointError as error:
        return [error]


def _train_all(jobs: Sequence[Job], workers: int, progress: bool) -> dict[int, Outcome]:
    groups = groups_of(jobs)
    labels = [f"{job.game.world} seed {job.seed}" for job in jobs]
    with progress_bars(labels, show=progress) as gauges:
        tasks = [([jobs[i] for i in group], [gauges[i] for i in group]) for group in groups]
        if min(workers, len(tasks)) > 1:
            pool = joblib.Parallel(min(workers, len(tasks)), batch_size=1, max_nbytes=None)
            outcomes = pool(joblib.delayed(_train_in_worker)(*t, os.getpid()) for t in tasks)
        else:
            outcomes = [train_group(*task) for task in tasks]
    return dict(zip(chain(*groups), chain(*outcomes), strict=True))


def _train_in_worker(
    jobs: Sequence[Job], watchers: Sequence[Watcher | None], parent: int
) -> list[Outcome]:
    if os.getppid() == parent:
        threading.Thread(target=_exit_with, args=[parent], daemon=True).start()
    return train_group(jobs, watchers)


def _exit_with(parent: int) -> None:
    """A worker that outlived a killed parent would write into a run that is being resumed."""
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


@contextmanager
def cpu_threads(threads: int) -> Iterator[None]:
    """Use this many threads for a while. Denormal numbers, which are very slow, count as 0."""
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(before)
