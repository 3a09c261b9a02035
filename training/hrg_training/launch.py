"""Where jobs train: in this process, one process per core, or stacked on a GPU."""

import os
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from importlib.util import find_spec

import joblib
import torch

from hrg_env import InputError
from hrg_env.errors import check_choice, check_integer
from hrg_training.jobs import Job, claim
from hrg_training.progress import progress_bars
from hrg_training.runs import Run, load_run
from hrg_training.trainer import Trainer, Watcher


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
    threads = check_integer("threads", first.threads, 1, 1024)
    cores = max(1, joblib.cpu_count() // threads) if first.device == "cpu" else 1
    workers = cores if workers is None else check_integer("workers", workers, 1)
    if first.tensorboard and not find_spec("tensorboard"):
        raise InputError("TensorBoard is not installed: pip install tensorboard")
    if first.tensorboard and not first.folder:
        raise InputError("tensorboard needs a folder in out.")
    if first.folder and not (resume and first.finished):
        Trainer(replace(first, folder=None))  # fails on bad data or networks before a file changes
    claim(jobs, resume=resume)

    pending = {index: job for index, job in enumerate(jobs) if not job.finished}
    labels = [f"{job.game.world} seed {job.seed}" for job in pending.values()]
    with progress_bars(labels, show=progress) as gauges:
        tasks = list(zip(pending.values(), gauges, strict=True))
        if min(workers, len(tasks)) > 1:
            pool = joblib.Parallel(min(workers, len(tasks)), batch_size=1, max_nbytes=None)
            outcomes = pool(joblib.delayed(_train_in_worker)(*t, os.getpid()) for t in tasks)
        else:
            outcomes = [_train(*task) for task in tasks]
    trained = dict(zip(pending, outcomes, strict=True))
    runs = []
    for index, job in enumerate(jobs):
        run = load_run(job.folder.path) if job.folder and index not in trained else trained[index]
        if isinstance(run, FloatingPointError):
            raise run
        runs.append(replace(run, _own=job.own))
    return runs


def _train(job: Job, watcher: Watcher | None) -> Run | FloatingPointError:
    """A run that diverges is reported once the others have finished."""
    try:
        with cpu_threads(job.threads):
            return Trainer(job).run(watcher)
    except FloatingPointError as error:
        return error


def _train_in_worker(job: Job, watcher: Watcher | None, parent: int) -> Run | FloatingPointError:
    if os.getppid() == parent:
        threading.Thread(target=_exit_with, args=[parent], daemon=True).start()
    return _train(job, watcher)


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
