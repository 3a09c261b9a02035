"""Any two policies as a run."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path

from hrg_env import Dataset, InputError, Policy, Rounds
from hrg_env.core.dealing.dataset import origin_of
from hrg_env.core.spec import check_same_game
from hrg_training.loop.external_runs import History, lines_of, record_pair, store
from hrg_training.planning.claiming import check_free, check_not_a_run, claim
from hrg_training.planning.jobs import Job
from hrg_training.planning.requests import check_splits, checked_seeds, checked_tests
from hrg_training.runs.folder import RESULTS, RunFolder
from hrg_training.runs.labels import UNNAMED, check_name
from hrg_training.runs.run import Run
from hrg_training.settings.config import TrainConfig
from hrg_training.settings.user_parts import UserParts
from hrg_training.studies.asked_once import asked_once


def assess(
    sender: Policy,
    receiver: Policy,
    data: Dataset,
    *,
    name: str = UNNAMED,
    seed: int | None = None,
    history: History | None = None,
    tests: Mapping[str, Rounds] | None = None,
    out: str | PathLike[str] | None = None,
    overwrite: bool = False,
    causal: bool = True,
) -> Run:
    """Score two policies as `train` scores its agents, and give a `Run` like any other.

    A policy that draws nothing from its generator, and gives the same actions for 256 observations
    that it is shown twice, is from then on asked about each observation once. Its attribute
    `deterministic` decides that without a test.

    Examples:
        >>> from hrg_env import GameConfig, make_dataset
        >>> from hrg_env.policies import scripted_pair
        >>> game = GameConfig(attributes=2)
        >>> assess(*scripted_pair(game), make_dataset(game)).results["accuracy"]["test"]
        1.0

    Args:
        data: the data set on whose training rounds the two have learned.
        name: what reports call the agents. Runs of one name and game are averaged.
        seed: tells runs of one name apart. That of `make_dataset`, unless given.
        history: a dict of numbers for each point of the learning curve. `train_accuracy` and
            `validation_accuracy` are drawn together, and each other name gets its own chart.
        tests: further rounds by name, scored beside the three splits.
        out: the run is written to `out/seed-N`, and opens again without the policies.
        overwrite: replace the run that is there.
        causal: also play changed messages, or a dialogue's turns shuffled one at a time. That is
            most of what the policies are asked.
    """
    if not isinstance(data, Dataset):
        raise InputError(f"data must be a Dataset from make_dataset, not {type(data).__name__}.")
    check_name("name", name)
    check_splits(data)
    further, metrics = checked_tests(tests), lines_of(history)
    for test, rounds in further.items():
        check_same_game(f"The test set {test!r}", rounds.config, data.config)
    holdout, data_seed = origin_of(data) or ("none", None)
    parts = UserParts(
        sender_policy=sender, receiver_policy=receiver, data=data if data_seed is None else None
    )
    [seed] = checked_seeds([data_seed or 0 if seed is None else seed])
    settings = TrainConfig(holdout=holdout, data_seed=data_seed)
    job = Job(game=data.config, settings=settings, seed=seed, parts=parts, tests=further, name=name)
    stored = None if out is None else _in_folder(job, Path(out), overwrite=overwrite)
    # The pair plays before any file changes, so a policy that fails costs no stored run.
    pair = asked_once(sender, data.config), asked_once(receiver, data.config)
    run = record_pair(job, data, *pair, metrics, causal=causal)
    if stored and stored.folder:
        with claim([stored], resume=False):
            run = store(run, stored.folder)
    return replace(run, _parts=job.parts)


def _in_folder(job: Job, out: Path, *, overwrite: bool) -> Job:
    check_not_a_run(out)
    folder = RunFolder.of(out, job.seed)
    stamp = folder.stamp()
    if not overwrite:
        if folder.has(RESULTS) or folder.epochs_done():
            raise InputError(
                f"{folder.path} already holds a run: choose another out or seed, or replace it "
                "with overwrite=True."
            )
        check_free(folder)
    return replace(job, folder=folder, stamp=stamp)
