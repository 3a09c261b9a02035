"""Checking and taking the folders of jobs. Whatever trains into a folder does so within `claim`.

No run is lost unasked, and none goes on under other settings.
"""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hrg_env import InputError
from hrg_env.files import remove_partial_files
from hrg_training.planning.jobs import Job
from hrg_training.runs.folder import (
    CALLS,
    CONFIG,
    ERROR,
    LANGUAGE,
    RESULTS,
    ROUNDS,
    START,
    RunFolder,
    may_misname_data,
)
from hrg_training.runs.locks import check_unlocked, locked
from hrg_training.runs.start import start_condition
from hrg_training.settings.games import comparable
from hrg_training.settings.naming import without_values


@contextmanager
def claim(jobs: Sequence[Job], *, resume: bool) -> Iterator[None]:
    """Lock the jobs' folders until the block ends, and write each job's `config.json`.

    With that file, even a run that never began can be resumed. If another command holds one of the
    folders, or has written to one since the jobs were planned, none is changed.
    """
    stored = [(job, job.folder) for job in jobs if job.folder]
    with locked(folder.path for _, folder in stored):
        for job, folder in stored:
            if folder.stamp() != job.stamp:
                raise InputError(
                    f"{folder.path} was in use by another command after this one began, and is "
                    "left as it is: try again, or choose another folder."
                )
        for job, folder in stored:
            _prepare(job, folder, resume=resume)
        yield


def _prepare(job: Job, folder: RunFolder, *, resume: bool) -> None:
    if not (resume and job.finished):
        remove_partial_files(folder.path)
        folder.remove(ERROR)
    if not (resume and folder.has(CONFIG)):
        folder.keep_features(job.game.features)  # first, since their file may be gone
        folder.clear()
        folder.write_config(job.config())
        if job.start:
            folder.write(START, job.start.content)
            if job.parts.data:  # which may be the origin's, and so cannot be handed in again
                folder.write_data(job.parts.data)
        return
    if job.start and not folder.has(START):  # the last command ended between the two files
        folder.write(START, job.start.content)
    stored = folder.read_config()
    if stored["training"]["epochs"] != job.settings.epochs:
        folder.remove(RESULTS, LANGUAGE)
        folder.write_config({**stored, **job.config()})
    elif job.variables and job.variables != stored.get("variables"):  # the grid has grown
        folder.write_config({**stored, "variables": job.variables})


def check_free(folder: RunFolder) -> None:
    """Refuse a folder in which anything has been trained, or that another program uses."""
    check_unlocked(folder.path)
    if (paths := folder.paths()) and not folder.has(CONFIG):
        raise InputError(
            f"{paths[0]} is not a run's, and training would replace it: move it, choose another "
            "folder (--out) or replace it (--overwrite, overwrite=True)."
        )
    if folder.has(CALLS):
        raise InputError(
            f"{folder.path} holds a match: choose another folder (--out), or replace it "
            "(--overwrite, overwrite=True)."
        )
    if folder.has(RESULTS) or folder.epochs_done():
        raise InputError(
            f"{folder.path} already holds a run: choose another folder (--out), "
            "go on with it (--resume, or resume=True) or replace it (--overwrite, overwrite=True)."
        )
    if folder.has(CONFIG):
        folder.read_config()


def check_resumable(job: Job, folder: RunFolder, stored: dict[str, Any], *, is_new: bool) -> None:
    """Refuse a job that differs from the `stored` config.json.

    A seed that `is_new` in the folder must share only the settings of the runs that it joins.
    """
    config = job.config()
    if "match" in stored:
        raise InputError(f"{folder.path.parent} holds a match, which only hrg play goes on with.")
    _check_same_start(folder.path, stored.get("start"), config.get("start"), is_new=is_new)
    if is_new and (job.start or job.by_seed):  # each seed has its own origin, or its own data
        config["training"]["data_seed"] = stored["training"]["data_seed"]
    if is_new and job.by_seed:
        config["game"] |= {name: stored["game"][name] for name in ("objects", "features")}
    if not is_new:
        if may_misname_data(stored) and job.parts.data and not folder.has(ROUNDS):
            stored["own"]["data"] = config["own"]["data"]  # the run has not begun
        _check_same_parts(folder.path, stored["own"], config["own"])
    _check_settings(folder.path, stored, config, extensible=_is_extensible(job))


def _check_settings(
    path: Path, stored: Mapping[str, Any], config: Mapping[str, Any], *, extensible: bool
) -> None:
    """Refuse a `config` that changes a stored setting, but for more epochs if `extensible`."""
    before, now = _settings(stored), _settings(config)
    changed = changed_settings(stored, config)
    if changed == ["epochs"] and now["epochs"] > before["epochs"]:
        if not extensible:
            raise InputError(
                f"Resuming {path} cannot change epochs from {before['epochs']} to "
                f"{now['epochs']}, since its schedule may depend on their number."
            )
    elif changed:
        changes = "; ".join(f"{k} from {before[k]!r} to {now[k]!r}" for k in changed)
        # The same file may be read otherwise than when the run began.
        advice = " The run has its own copy of the table: leave objects out to go on with that."
        is_table = "objects" in changed and before["objects"]
        raise InputError(f"Resuming {path} cannot change {changes}.{advice if is_table else ''}")


def changed_settings(stored: Mapping[str, Any], config: Mapping[str, Any]) -> list[str]:
    """The names of the settings in which two `config.json` differ."""
    before = _settings(stored)
    return [name for name, value in _settings(config).items() if before[name] != value]


def _settings(config: Mapping[str, Any]) -> dict[str, Any]:
    return {**comparable(config["game"]), **config["training"], "start": start_condition(config)}


def _check_same_start(
    path: Path, before: Mapping[str, Any] | None, now: Mapping[str, Any] | None, *, is_new: bool
) -> None:
    """Refuse other first weights than the run began with. A seed that `is_new` has its own."""

    def weights(origins: Mapping[str, Any]) -> dict[str, str]:
        return {role: origin["weights"] for role, origin in origins.items()}

    if before and not now:
        raise InputError(
            f"The runs in {path.parent} go on from trained agents: give the same start (--start) "
            f"for {path.name}."
        )
    if now and not before:
        raise InputError(
            f"The runs in {path.parent} began untrained, so they cannot resume with a start: "
            "choose another folder (--out)."
        )
    if before and now and not is_new and weights(before) != weights(now):
        raise InputError(
            f"{path} began with other agents than these: leave out start to go on with it, or "
            "choose another folder (--out)."
        )


def _check_same_parts(path: Path, before: Mapping[str, str], now: Mapping[str, str]) -> None:
    """Refuse other networks, policies, objective, data or tests than the run began with."""
    for name in {**before, **now}:
        if name in now and before.get(name) in (now[name], without_values(now[name])):
            continue
        change = f"{name} from {before.get(name)} to {now.get(name)}"
        if name == "callback":  # one that raised must be replaced before the run can go on
            warnings.warn(f"Resuming {path} changes its {change}.", stacklevel=2)
        elif name not in now:
            raise InputError(
                f"{path} was begun with your own {name}, {before[name]}: "
                "hand it in again, from Python."
            )
        else:
            raise InputError(f"Resuming {path} cannot change {change}.")


def check_not_a_run(out: Path) -> None:
    """Refuse a run's own folder as the one that is to hold runs."""
    if out.name.startswith("seed-") and RunFolder(out).has(CONFIG):
        raise InputError(f"{out} is the folder of one run: give the one above it, {out.parent}.")
    if RunFolder(out).is_run():
        raise InputError(f"{out} is the folder of one run. {_how_to_resume(out)}")


def check_no_run_is_missed(out: Path) -> None:
    """Refuse to begin a default run where the one to resume lies under another name, or deeper."""
    for pattern in (f"*/{CONFIG}", f"*/seed-*/{CONFIG}"):
        for config in sorted(out.glob(pattern)):
            if RunFolder(config.parent).is_run():
                raise InputError(
                    f"{out} holds no run to resume as seed-N, but {config.parent} is one. "
                    f"{_how_to_resume(config.parent)}"
                )


def _how_to_resume(run: Path) -> str:
    seed = RunFolder(run).read_config()["seed"]
    if run == RunFolder.of(run.parent, seed).path:
        return f"To go on with it, give the folder {run.parent}."
    return f"To go on with it, move it to DIR/seed-{seed}, and give the folder DIR."


def _is_extensible(job: Job) -> bool:
    """Whether a longer run would have trained in the same way so far."""
    linear = job.settings.algorithm == "gumbel" and job.settings.temperature_decay is None
    scheduled = linear or job.settings.anneal or job.settings.entropy_penalty
    return not (scheduled or job.replaced or job.parts.objective is not None)
