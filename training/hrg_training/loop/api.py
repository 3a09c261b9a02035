"""Training from Python."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from hrg_agents import Objective
from hrg_agents.networks import Network
from hrg_env import Dataset, GameConfig, InputError, Policy, Rounds
from hrg_training.backends.settings import Backend
from hrg_training.loop.callbacks import Callback
from hrg_training.loop.launch import launch
from hrg_training.planning.origins import Origins
from hrg_training.planning.requests import plan_request
from hrg_training.runs.run import Run, say_warnings


def train(game: GameConfig | Dataset | None = None, *, seed: int = 0, **options: Any) -> Run:
    """Train one pair in this process. The options are those of `train_seeds`.

    Examples:
        >>> train(GameConfig(attributes=2), holdout="abstractions", epochs=2, progress=False).seed
        0
    """
    if "seeds" in options:
        raise InputError("train takes one seed: train_seeds takes several.")
    return train_seeds(game, seeds=[seed], **options)[0]


def train_seeds(
    game: GameConfig | Dataset | None = None,
    *,
    seeds: Iterable[int],
    start: Origins | None = None,
    sender: Network | None = None,
    receiver: Network | None = None,
    sender_policy: Policy | None = None,
    receiver_policy: Policy | None = None,
    objective: Objective | None = None,
    tests: Mapping[str, Rounds] | None = None,
    callback: Callback | None = None,
    out: str | PathLike[str] | None = None,
    resume: bool = False,
    overwrite: bool = False,
    device: str = "auto",
    threads: int | None = None,
    workers: int | None = None,
    backend: Backend | None = None,
    stack: bool = False,
    tensorboard: bool = False,
    progress: bool = True,
    **settings: Any,
) -> list[Run]:
    """Train a pair for each seed, in one process per core.

    Progress goes to standard error. In a notebook, the bars move if ipywidgets is installed.

    Args:
        game: a game, of which each run draws a data set, or a data set that all runs share.
        start: a run or its folder, to go on from its agents. Its game, split and settings hold
            unless you give others. Of several runs, each seed goes on from that of its own seed.
        sender, receiver: your own networks. Each is a factory that takes the game, or a network
            to start from, which is copied: the trained ones are `run.sender` and `run.receiver`.
        sender_policy, receiver_policy: any policy, as a partner that does not learn.
        objective: your own loss, in place of the algorithm's.
        tests: further rounds by name, scored at the end beside the three splits.
        callback: gets an `Epoch` after each one, in the process that trains the run.
        out: each run is written to `out/seed-N`. Without it no file is written.
        resume: go on with the runs in `out`, under their stored settings.
        overwrite: replace the runs in `out`.
        device: `"auto"`, `"cpu"` or `"cuda"`.
        threads: CPU threads for each run: 1, or as many as a resumed run had.
        workers: runs at a time on a CPU; one per core, unless given.
        backend: where the runs train, if not on this machine or under limits.
        stack: train the seeds as one model, which is faster. Sums are then rounded differently, so
            a seed's result depends on which others train with it. Runs with your own code train
            alone.
        settings: fields of `TrainConfig`. The preset, `"fast"` unless given, fills in the rest.
    """
    parts = {
        "start": start,
        "sender": sender,
        "receiver": receiver,
        "sender_policy": sender_policy,
        "receiver_policy": receiver_policy,
        "objective": objective,
        "tests": tests,
        "callback": callback,
    }
    jobs = plan_request(
        game,
        seeds,
        {**parts, **settings},
        None if out is None else Path(out),
        resume=resume,
        overwrite=overwrite,
        device=device,
        threads=threads,
        stack=stack,
        tensorboard=tensorboard,
    )
    backend = backend or Backend()
    if workers is not None:
        backend = replace(backend, workers=workers)
    runs = launch(jobs, resume=resume, backend=backend, progress=progress)
    if progress:
        say_warnings(runs)
    return runs
