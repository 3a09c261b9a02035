"""Turning a grid's points into jobs, each in the folder that holds its run or is going to."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Any

from hrg_env import Dataset, GameConfig, InputError
from hrg_env.core.config import check_applies, setting_fields
from hrg_training.planning.claiming import changed_settings
from hrg_training.planning.jobs import Job
from hrg_training.planning.origins import opened_origins
from hrg_training.planning.requests import PARTS, plan_request
from hrg_training.runs.folder import CONFIG, RunFolder, stored_configs
from hrg_training.runs.labels import variables_text
from hrg_training.settings.config import TrainConfig
from hrg_training.studies.grid import GridPoint

_OF_THE_DATA = ("holdout", "data_seed", "tests")


@dataclass(frozen=True, kw_only=True)
class Study:
    """The arguments of a sweep that all its runs share.

    Attributes:
        game: `None` for that of `start`, or else the default.
        fixed: the settings and parts that are not varied.
        options: fields of `Job`, such as the device.
    """

    game: GameConfig | Dataset | None
    seeds: Sequence[int]
    fixed: Mapping[str, Any]
    setup: Callable[..., Mapping[str, Any] | Dataset] | None = None
    learn: Callable[..., Any] | None = None
    options: Mapping[str, Any]


def plan_sweep(
    study: Study, points: Sequence[GridPoint], out: Path | None, *, overwrite: bool
) -> list[Job]:
    """A job for each point and seed. Nothing is written yet."""
    _check_variables(study, list(points[0].values))
    stored = _stored_points(out) if out else {}
    jobs, by_seed = [], _is_by_seed(study)
    for point in points:
        folder, variables = None, point.labels
        for seeds in [[seed] for seed in study.seeds] if by_seed else [study.seeds]:
            try:
                game, arguments = _arguments(study, point, seeds[0])
                options = {**study.options, "variables": variables, "learn": _learn(study, point)}
                options["by_seed"] = by_seed
                planned = plan_request(game, seeds, arguments, None, **options)
            except InputError as error:
                raise InputError(f"With {variables_text(point.labels)}: {error}") from error
            if out:
                config = planned[0].config()
                if folder is None:
                    same = (path for path, each in stored.items() if _is_same_point(each, config))
                    folder = next(same, out / point.folder_name)
                    variables = {**stored.pop(folder, {}).get("variables", {}), **point.labels}
                # With the template, stored settings cannot fill in for any that were left out.
                options |= {"template": config, "resume": not overwrite, "overwrite": overwrite}
                options["variables"] = variables
                planned = plan_request(game, seeds, arguments, folder, **options)
            jobs += planned
    return jobs


def _is_by_seed(study: Study) -> bool:
    """Whether `setup` has a parameter `seed`, and so is called for each seed."""
    return study.setup is not None and "seed" in inspect.signature(study.setup).parameters


def _argument_names() -> set[str]:
    """The variables that go to the game or to `train`, and need no `setup`."""
    return {*setting_fields(GameConfig), *setting_fields(TrainConfig), *PARTS}


def _check_variables(study: Study, names: Sequence[str]) -> None:
    for name, function in {"setup": study.setup, "learn": study.learn}.items():
        if function is not None and not callable(function):
            raise InputError(f"{name} must be a function of your variables, not {function!r}.")
    for name in names:
        if name in study.fixed:
            raise InputError(f"{name} is both varied and fixed: give it once.")
        if name not in _argument_names() and not (
            _takes(study.setup, name) or _takes(study.learn, name)
        ):
            near = get_close_matches(name, sorted(_argument_names()), 1)
            hint = "".join(f" Did you mean {meant}?" for meant in near)
            raise InputError(
                f"{name!r} is no setting, and no parameter of your setup or learn.{hint}"
            )


def _arguments(
    study: Study, point: GridPoint, seed: int
) -> tuple[GameConfig | Dataset, dict[str, Any]]:
    """The point's game, and the other arguments that `train` would get."""
    varied = {name: value for name, value in point.values.items() if name in _argument_names()}
    arguments = {**study.fixed, **varied}
    origins = opened_origins(arguments.get("start"))
    if origins:
        arguments["start"] = origins
    game = study.game or (origins[0].game if origins else GameConfig())
    game, arguments = _changed_game(game, arguments)
    if study.setup is not None:
        offered = {**point.values, "game": game, **({"seed": seed} if _is_by_seed(study) else {})}
        made = _made_by(study.setup, offered, varied)
        game, arguments = _changed_game(game, {**arguments, **made})
    if study.learn is not None:
        for name in sorted(set(arguments) - set(_OF_THE_DATA)):
            if not (name in varied and _takes(study.learn, name)):
                raise InputError(f"{name} is for our trainer, and learn trains in its place.")
            del arguments[name]
    return game, arguments


def _learn(study: Study, point: GridPoint) -> Callable[[Dataset, int], Any] | None:
    """The user's function, with the point's variables filled in."""
    if study.learn is None:
        return None
    learn = partial(study.learn, **_taken(study.learn, point.values))
    try:
        inspect.signature(learn).bind("data", "seed")
    except (TypeError, ValueError) as error:
        raise InputError(f"learn must take a data set, a seed and variables: {error}.") from None
    return learn


def _made_by(
    setup: Callable[..., Any], offered: Mapping[str, Any], varied: Mapping[str, Any]
) -> Mapping[str, Any]:
    taken = _taken(setup, offered)
    try:
        inspect.signature(setup).bind(**taken)
    except TypeError as error:
        raise InputError(f"setup can take the variables, game and seed: {error}.") from None
    made = setup(**taken)
    if isinstance(made, Dataset):
        made = {"game": made}
    if not isinstance(made, Mapping):
        raise InputError(
            f"setup must return a dict of arguments for train, or a data set, not {made!r}."
        )
    if twice := sorted(set(made) & set(varied) - {"game"}):
        raise InputError(f"setup returns {twice[0]}, which is varied already.")
    return made


def _changed_game(
    game: GameConfig | Dataset, arguments: Mapping[str, Any]
) -> tuple[GameConfig | Dataset, dict[str, Any]]:
    """The game under those `arguments` that are its settings, and the other arguments."""
    changes = {
        name: value for name, value in arguments.items() if name in setting_fields(GameConfig)
    }
    others = {name: value for name, value in arguments.items() if name not in changes}
    if isinstance(changes.get("game"), GameConfig | Dataset):
        game = changes.pop("game")
    if not changes:
        return game, others
    if isinstance(game, Dataset):
        raise InputError(f"A data set is already drawn, so its {min(changes)} cannot change.")
    # Not `settings_of_game`: the old game's fields must not overwrite those of a new one.
    settings = {field.name: getattr(game, field.name) for field in fields(game)}
    if "objects" in changes or "features" in changes:  # these decide the two anew
        del settings["attributes"], settings["values"]
    changed = GameConfig(**{**settings, **changes})
    check_applies(changed, changes)
    return changed, others


def _taken(function: Callable[..., Any], offered: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in offered.items() if _takes(function, name)}


def _takes(function: Callable[..., Any] | None, name: str) -> bool:
    if function is None:
        return False
    parameters = inspect.signature(function).parameters
    return name in parameters or any(p.kind is p.VAR_KEYWORD for p in parameters.values())


def _stored_points(out: Path) -> dict[Path, dict[str, Any]]:
    """For each folder of runs in `out`, the `config.json` of its first."""
    if RunFolder(out).has(CONFIG):
        raise InputError(f"{out} is the folder of one run: choose another for the sweep.")
    found = {folder: stored_configs(folder) for folder in sorted(out.glob("*/"))}
    return {folder: next(iter(configs.values())) for folder, configs in found.items() if configs}


def _is_same_point(stored: Mapping[str, Any], config: Mapping[str, Any]) -> bool:
    """Whether the stored runs are this point's, even if the grid then had other variables."""
    before, now = stored.get("variables", {}), config["variables"]
    for name in {*before, *now}:
        is_compared = name not in _argument_names() or (name in before and name in now)
        if is_compared and (name not in before or name not in now or before[name] != now[name]):
            return False
    return stored["own"] == config["own"] and not changed_settings(stored, config)
