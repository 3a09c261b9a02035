"""Finding the folders of runs, and opening the finished ones."""

from __future__ import annotations

import shlex
import warnings
from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from hrg_env import GameConfig, InputError, Policy
from hrg_env.core.game_choice import is_built_in
from hrg_env.core.protocol import game_of
from hrg_env.games import Game
from hrg_training.display.numbers import natural_order
from hrg_training.runs.contrasts import Runs
from hrg_training.runs.folder import CONFIG, HEARD, REPLIES, RESULTS, RunFolder
from hrg_training.runs.results.languages import correct_item_scores
from hrg_training.runs.run import Run
from hrg_training.settings.games import game_from_json
from hrg_training.settings.user_parts import UserParts

if TYPE_CHECKING:
    from hrg_agents.networks import Network


def load_run(
    folder: str | PathLike[str],
    *,
    sender: Network | None = None,
    receiver: Network | None = None,
    sender_policy: Policy | None = None,
    receiver_policy: Policy | None = None,
    game: Game | GameConfig | None = None,
) -> Run:
    """Open a finished run: `DIR/seed-N`, or a `DIR` that holds only one.

    Loading never imports code that the files name. To use a game, networks or policies of your
    own, hand them in as you did to `train`; the stored results open without them. A channel of
    your own comes in with its `GameConfig`, as `game`.
    """
    files = RunFolder(find_run(folder))
    config = files.read_config()
    if not files.has(RESULTS):
        command = shlex.join(["hrg", "train", "--resume", "--out", str(files.path.parent)])
        if "variables" in config or "name" in config:
            command = "the sweep or the script that began it."
        if "match" in config:
            command = "the command or the script that began this match."
        raise InputError(f"The run in {files.path} is not finished: go on with {command}")
    parts = UserParts(
        sender=sender,
        receiver=receiver,
        sender_policy=sender_policy,
        receiver_policy=receiver_policy,
    )
    parts = parts.with_game(game) if isinstance(game, GameConfig) else replace(parts, game=game)
    played = game_from_json(config["game"], parts.game, parts.channel)
    data = files.read_data(played, config)
    rounds = data.train or data.test  # see `Run._language_rounds`
    results, messages = files.read_results(), files.read_messages(rounds)
    metrics = files.read_metrics(0 if "name" in config else results["epochs"])
    correct_item_scores(results, metrics, rounds, messages)
    return Run(
        config=config,
        data=data,
        messages=messages,
        heard=files.read_messages(rounds, HEARD) if files.has(HEARD) else None,
        replies=files.read_messages(rounds, REPLIES) if files.has(REPLIES) else None,
        metrics=metrics,
        results=results,
        folder=files.path,
        _spoken=files.read_spoken(data),
        _stored_meanings=None if is_built_in(game_of(played)) else files.read_meanings(),
        _parts=parts,
    )


def load_runs(paths: Iterable[str | PathLike[str]]) -> Runs:
    """Open the runs in these folders, at any depth, as a list that has `contrast`.

    Unfinished ones are left out with a warning.
    """
    found = find_runs(paths)
    finished = [path for path in found if RunFolder(path).has(RESULTS)]
    if finished and (left := len(found) - len(finished)):
        warnings.warn(f"Leaving out {left} of {len(found)} runs as unfinished.", stacklevel=2)
    return Runs(load_run(path) for path in finished or found)


def find_run(folder: str | PathLike[str]) -> Path:
    """The one run folder that `folder` is or holds."""
    found = find_runs([folder])
    if len(found) > 1:
        raise InputError(f"{folder} holds {len(found)} runs: choose one, such as {found[0]}.")
    return found[0]


def find_runs(paths: Iterable[str | PathLike[str]]) -> list[Path]:
    """The run folders among and below `paths`, each once, in the order of their seeds."""
    found: dict[Path, Path] = {}
    for path in [Path(paths)] if isinstance(paths, str | PathLike) else map(Path, paths):
        runs = [path]
        if not RunFolder(path).is_run():
            below = (config.parent for config in path.rglob(f"*/{CONFIG}"))
            runs = [folder for folder in below if RunFolder(folder).is_run()]
        runs.sort(key=lambda run: [natural_order(part) for part in run.parts])
        if not runs:
            raise InputError(f"{path} {'holds no run' if path.exists() else 'does not exist'}.")
        found.update({run.resolve(): run for run in runs})
    return list(found.values())
