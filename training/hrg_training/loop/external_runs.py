"""Runs of agents that our trainer did not train."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from hrg_env import Dataset, InputError, Policy
from hrg_training.loop.callbacks import logged_number
from hrg_training.loop.recording import record, write_ending
from hrg_training.planning.jobs import Job
from hrg_training.runs.folder import RunFolder
from hrg_training.runs.run import Run

History = Iterable[Mapping[str, Any]]


def record_pair(
    job: Job,
    data: Dataset,
    sender: Policy,
    receiver: Policy,
    metrics: list[dict[str, Any]],
    *,
    causal: bool = True,
) -> Run:
    """The run of these two policies. `metrics` are their history, as `lines_of` gives it."""
    last = metrics[-1] if metrics else {}
    further: dict[str, Any] = {
        "language_paper": {},  # it takes the symbols after the end, which a policy never says
        "epochs": last.get("epoch"),
        "steps": last.get("steps"),
        "train_seconds": None,
    }
    return record(job, data, [(sender, receiver)], metrics, further, causal=causal)


def learn_and_record(job: Job, learn: Callable[[Dataset, int], Any]) -> Run:
    """The run of the pair that the user's function `learn` trains."""
    data = job.dataset()
    learned = learn(data, job.seed)
    if not (isinstance(learned, tuple | list) and len(learned) in (2, 3)):
        raise InputError(
            "learn must return a sender and a receiver policy, and may add a history, "
            f"not {type(learned).__name__}."
        )
    sender, receiver, *history = learned
    run = record_pair(job, data, sender, receiver, lines_of(history[0] if history else None))
    return store(run, job.folder) if job.folder else run


def store(run: Run, folder: RunFolder) -> Run:
    """Write all of the run into a claimed folder."""
    folder.write_data(run.data)
    folder.write_metrics(run.metrics)
    return write_ending(run, folder)


def lines_of(history: History | None) -> list[dict[str, Any]]:
    """The lines of `metrics.jsonl`. Those without an `epoch` are numbered from 1."""
    if isinstance(history, Mapping | str) or not isinstance(history, Iterable | None):
        raise InputError(f"history must be a list of dicts, not {type(history).__name__}.")
    lines: list[dict[str, Any]] = []
    for number, entries in enumerate(() if history is None else history, 1):
        if not (isinstance(entries, Mapping) and all(isinstance(name, str) for name in entries)):
            raise InputError(
                f"Line {number} of the history must be a dict of numbers by name, such as "
                f"{{'steps': 500, 'validation_accuracy': 0.8}}, not {entries!r}."
            )
        line = {name: logged_number(name, v) for name, v in {"epoch": number, **entries}.items()}
        for name in {"epoch", "steps"} & set(line):
            count, before = line[name], lines[-1].get(name, -math.inf) if lines else -math.inf
            if count is None or count <= before:
                raise InputError(
                    f"{name} must rise from line to line of the history, and line {number} has "
                    f"{count}."
                )
            line[name] = int(count) if count.is_integer() else count
        lines.append(line)
    return lines
