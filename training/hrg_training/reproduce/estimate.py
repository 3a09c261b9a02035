"""How long jobs will take, from a few timed steps of the very groups that they train in."""

import math
import time
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial

import torch

from hrg_training.loop import scoring
from hrg_training.loop.devices import cpu_threads
from hrg_training.loop.launch import groups_of
from hrg_training.loop.stacking.stack import Stack
from hrg_training.loop.trainer import Trainer
from hrg_training.planning.jobs import Job
from hrg_training.runs.labels import title_of

_STEPS = 20


def seconds(jobs: Sequence[Job], workers: int) -> float:
    """The time that is left to train the jobs, on workers like this machine's."""
    timed: dict[Hashable, tuple[float, int]] = {}
    durations = [0.0]
    for indices in groups_of(jobs, workers):
        group = [jobs[index] for index in indices]
        game, settings = group[0].game, group[0].settings
        size = (
            title_of(game),
            game.num_positions,
            game.value_counts,
            len(group),
            settings.batch_size,
            settings.hidden_size,
        )
        if (key := (*size, settings.holdout)) not in timed:
            with cpu_threads(group[0].threads):
                timed[key] = _time_epoch(group)
        epoch_seconds, epoch_steps = timed[key]
        epochs = settings.epochs or (settings.steps or 0) / epoch_steps
        done = min(job.folder.epochs_done() if job.folder else 0 for job in group)
        durations.append(max(0, epochs - done) * epoch_seconds)
    torch.cuda.empty_cache()  # the workers need that memory; without a GPU it does nothing
    return max(sum(durations) / workers, *durations)


def _time_epoch(group: Sequence[Job]) -> tuple[float, int]:
    """The seconds and the steps of one epoch, with its validation. Compiling would take minutes."""
    uncompiled = (replace(job, settings=replace(job.settings, compile=False)) for job in group)
    trainers = [Trainer(replace(job, folder=None)) for job in uncompiled]
    first, size = trainers[0], group[0].settings.batch_size
    order, generator = first.begin_epoch()
    order = order[: _STEPS * size] % min(len(trainer.rounds) for trainer in trainers)
    train: Callable[[], object] = partial(first.train_epoch, order, generator)
    if trainers[1:]:
        epochs = dict.fromkeys(range(len(group)), (order, generator))
        train = partial(Stack(trainers).train_epoch, epochs)
    step = _timed(train) / math.ceil(len(order) / size)
    validate = partial(scoring.greedy_accuracy, first.sender, first.receiver, first.validation)
    steps = math.ceil(max(len(trainer.rounds) for trainer in trainers) / size)
    return steps * step + len(group) * _timed(validate), steps


def _timed(work: Callable[[], object]) -> float:
    """The seconds of a second call: in the first, libraries load and kernels are chosen."""
    work()
    start = time.perf_counter()
    work()
    return time.perf_counter() - start
