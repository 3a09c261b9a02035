"""Finding the runs that a new run goes on from, and what it inherits of their settings."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from os import PathLike
from typing import Any

from hrg_env import GameConfig, InputError
from hrg_env.core.game_choice import GAME_SETTINGS, game_fields
from hrg_env.core.protocol import game_of
from hrg_training.runs.loading import load_runs
from hrg_training.runs.run import Run
from hrg_training.settings.games import settings_of_game
from hrg_training.settings.presets import resolve

Origins = Run | str | PathLike[str] | Iterable[Run]
"""One run, the seeds of one condition, or a folder that holds either."""

# The settings that decide which weights a built-in network has.
_SHAPE = {
    "sender": ("cell", "hidden_size", "embedding_size", "layer_norm", "attention", "encoder"),
    "receiver": ("cell", "hidden_size", "embedding_size", "encoder"),
}
_CHOOSE_THE_PRESET = (
    *("preset", "algorithm", "reward_only", "cell", "encoder"),
    *("senders", "receivers"),
)
_OF_ONE_RUN = (
    *("holdout", "data_seed", "new_agent"),
    *("generations", "new_learner", "imitation_steps", "imitation_rounds"),
)
_BUDGET_AND_PLAYERS = (
    *("epochs", "steps", "patience", "analyze_every", "compile", "freeze"),
    *("senders", "receivers", "pairs", "sender_speeds", "receiver_speeds"),
)


def opened_origins(start: Origins | None) -> list[Run]:
    """The runs that `start` is or holds, if they are one run or the seeds of one condition."""
    if start is None:
        return []
    if isinstance(start, str | PathLike):
        runs: list[Run] = load_runs([start])
    else:
        runs = list(start) if isinstance(start, Iterable) else [start]
    if not runs or not all(isinstance(run, Run) for run in runs):
        raise InputError(f"start must be a run, a list of runs or their folder, not {start!r}.")
    if name := runs[0].name:
        raise InputError(
            f"The agents of {name} are policies, whose weights their run does not hold: give one "
            "as sender_policy or receiver_policy, in place of start."
        )
    seeds = {run.seed for run in runs}
    if len(seeds) < len(runs) or any(run.condition != runs[0].condition for run in runs):
        example = f", such as {folder.parent}" if (folder := runs[0].folder) else ""
        raise InputError(f"start has runs of several conditions: choose those of one{example}.")
    return runs


def origin_for(seed: int, origins: Sequence[Run]) -> Run | None:
    """A single run is every seed's origin. Of several, each seed goes on from its own."""
    if len(origins) < 2:
        return origins[0] if origins else None
    by_seed = {run.seed: run for run in origins}
    if seed not in by_seed:
        raise InputError(
            f"start has the seeds {sorted(by_seed)}, and none for seed {seed} to go on from: "
            "train those seeds, or start from a single run."
        )
    return by_seed[seed]


def inherited_game(origin: Run, changes: Mapping[str, Any]) -> dict[str, Any]:
    """The origin's game as fields, without those that another game in `changes` would refuse."""
    fields = settings_of_game(origin.game)
    del fields["columns"]  # the table holds them
    if changes.get("game", fields["game"]) in (fields["game"], game_of(origin.game).name):
        return fields
    return {k: v for k, v in fields.items() if k not in (*GAME_SETTINGS, *game_fields())}


def inherited_settings(origin: Run, asked: Mapping[str, Any], game: GameConfig) -> dict[str, Any]:
    """The origin's settings that the `asked` ones leave in force.

    Those that its preset filled in are left out, so that the preset fills them in again: alike,
    unless another algorithm or population calls for other values.
    """
    settings = asdict(origin.settings)
    choices = {name: settings[name] for name in _CHOOSE_THE_PRESET}
    usual = asdict(resolve(origin.game, {}, choices))
    kept = {k: v for k, v in settings.items() if v != usual[k] and k not in _OF_ONE_RUN} | choices
    dropped = [] if settings["steps"] != 0 else ["steps"]
    if asked.get("algorithm", kept["algorithm"]) != kept["algorithm"]:
        dropped += ["reward_only", "compile"]
    for count in ("senders", "receivers"):
        if asked.get(count, kept[count]) != kept[count]:
            dropped += ["pairs", f"{count[:-1]}_speeds"]
    if asked.get("new_agent") == settings["freeze"]:
        dropped.append("freeze")
    if "data" not in origin.config["own"] and settings["holdout"] in game_of(game).holdouts:
        kept["holdout"] = settings["holdout"]
    return {name: value for name, value in kept.items() if name not in dropped}


def learning_settings(origin: Run, asked: Mapping[str, Any], game: GameConfig) -> dict[str, Any]:
    """The settings that a single network brings along: how it is built and how it learns."""
    settings = inherited_settings(origin, asked, game)
    return {k: v for k, v in settings.items() if k not in (*_BUDGET_AND_PLAYERS, "holdout")}


def shape_settings(origin: Run, role: str) -> dict[str, Any]:
    """The settings that the origin's agent in this role cannot change; none for a user's own."""
    if role in origin.config["own"]:
        return {}
    return {name: getattr(origin.settings, name) for name in _SHAPE[role]}
