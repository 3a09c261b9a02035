"""Grouping jobs into stacks, and the loop that trains one stack."""

import math
import time
from collections.abc import Hashable, Sequence
from dataclasses import replace

from hrg_env.core.config import script_of
from hrg_env.core.spec import spec_of
from hrg_env.core.world.items import look_of
from hrg_training.loop.stacking.stack import Stack
from hrg_training.loop.trainer import Trainer, Watcher
from hrg_training.planning.jobs import Job
from hrg_training.runs.run import Run

_MOST_RUNS = 80  # in a stack: the paper's agents then need a few GB
_SAVE_EVERY = 30  # seconds: a stack's epoch can be over sooner than its checkpoints are written


def stacks(jobs: Sequence[Job], workers: int = 1) -> list[list[int]]:
    """The indices of the jobs that train together. One that cannot be stacked stands alone."""
    groups: dict[Hashable, list[int]] = {}
    for index, job in enumerate(jobs):
        groups.setdefault(_shared(job) or index, []).append(index)
    found = []
    for group in groups.values():
        # Cut a group that is too large, or that would leave workers idle.
        parts = min(len(group), max(math.ceil(len(group) / _MOST_RUNS), workers // len(groups)))
        found += [group[first::parts] for first in range(parts)]
    return found


def _shared(job: Job) -> Hashable | None:
    """A key in which the runs of a stack must agree; `None` if the job must train alone.

    Users' code may keep state or draw numbers, and REINFORCE's baseline would see the padding.
    """
    game, settings = job.game, job.settings
    user_code = job.parts.code or job.callback
    if user_code or settings.algorithm != "gumbel" or settings.freeze != "none":
        return None
    alone = (settings.senders, settings.receivers, settings.generations) == (1, 1, 1)
    one_speed = settings.sender_speeds is None and settings.receiver_speeds is None
    # Noise is drawn inside the loss, where `vmap` allows no draws. The cost's power would count
    # padded rounds in the batch's accuracy. Encoders and Transformers cannot be batched, and a
    # stack pads one vocabulary, where a dialogue has two.
    unbatched = (
        game.noise
        or game.erasure
        or settings.length_cost_power
        or look_of(game)
        or settings.cell == "transformer"
        or script_of(game).is_dialogue
    )
    if unbatched or not (alone and one_speed):
        return None
    # Padded symbols would enter the entropy, and shift a feed-forward sender's positions.
    pads = settings.cell != "none" and not (settings.entropy_bonus or settings.entropy_penalty)
    sizes = repr(spec_of(game)), game.num_positions, game.fixed_length, game.symbol_cost
    return sizes, pads or game.num_symbols, replace(settings, holdout="none", data_seed=None)


def train_stack(
    jobs: Sequence[Job], watchers: Sequence[Watcher | None]
) -> list[Run | FloatingPointError]:
    """Train the jobs of one stack to their ends. One that diverges leaves the others alone."""
    trainers = [Trainer(job) for job in jobs]
    for trainer in trainers:
        trainer.in_stack = True
        trainer.open()
    stack = Stack(trainers)
    failures: dict[int, FloatingPointError] = {}
    while going := {i: t for i, t in enumerate(trainers) if not t.done and i not in failures}:
        start = time.perf_counter()
        logs = stack.train_epoch({run: trainer.begin_epoch() for run, trainer in going.items()})
        seconds = time.perf_counter() - start
        for run, trainer in going.items():
            try:
                trainer.end_epoch(logs[run], seconds)
            except FloatingPointError as error:
                failures[run] = error
                continue
            trainer.save_if_due(_SAVE_EVERY)
            if watcher := watchers[run]:
                watcher(trainer.steps / trainer.total_steps, trainer.metrics[-1])
    return [failures.get(run) or trainer.finish() for run, trainer in enumerate(trainers)]
