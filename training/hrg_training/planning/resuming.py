"""What a run's folder allows: no run is lost unasked, and none goes on under other settings."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hrg_env import InputError
from hrg_training.runs.folder import CONFIG, RESULTS, RunFolder
from hrg_training.runs.locks import check_unlocked
from hrg_training.settings.games import comparable
from hrg_training.settings.naming import without_values


def check_free(folder: RunFolder) -> None:
    """Refuse a folder in which anything has been trained, or that another program uses."""
    check_unlocked(folder.path)
    if (paths := folder.paths()) and not folder.has(CONFIG):
        raise InputError(
            f"{paths[0]} is not a run's, and training would replace it: move it, choose another "
            "folder (--out) or replace it (--overwrite, overwrite=True)."
        )
    if folder.has(RESULTS) or folder.epochs_done():
        raise InputError(
            f"{folder.path} already holds a run: choose another folder (--out), "
            "go on with it (--resume, or resume=True) or replace it (--overwrite, overwrite=True)."
        )
    if folder.has(CONFIG):
        folder.read_config()


def check_settings(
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
        raise InputError(f"Resuming {path} cannot change {changes}.")


def changed_settings(stored: Mapping[str, Any], config: Mapping[str, Any]) -> list[str]:
    """The names of the settings in which two `config.json` differ."""
    before = _settings(stored)
    return [name for name, value in _settings(config).items() if before[name] != value]


def _settings(config: Mapping[str, Any]) -> dict[str, Any]:
    return {**comparable(config["game"]), **config["training"]}


def check_same_parts(path: Path, before: Mapping[str, str], now: Mapping[str, str]) -> None:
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
