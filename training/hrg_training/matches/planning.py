"""What a match is to play, and whether its folder allows that."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from hrg_env import Dataset, GameConfig, InputError, Rounds
from hrg_training.matches.settings import MatchSettings
from hrg_training.planning.claiming import changed_settings, check_free, check_not_a_run
from hrg_training.planning.jobs import Job
from hrg_training.runs.folder import CALLS, RESULTS, MatchRounds, RunFolder
from hrg_training.runs.locks import check_unlocked


@dataclass(frozen=True, kw_only=True)
class MatchJob(Job):
    """A match to play.

    Attributes:
        match: its settings and its players' names, as `config.json` has them under `match`.
        players: the description of each role's player.
    """

    match: Mapping[str, Any]
    players: Mapping[str, str]

    def config(self) -> dict[str, Any]:
        config = super().config()
        config["own"] |= {f"{role}_policy": player for role, player in self.players.items()}
        return config | {"match": dict(self.match)}


def rounds_to_play(data: Dataset, game: GameConfig, settings: MatchSettings, seed: int) -> Dataset:
    """Rounds with feedback from the training split, and test rounds from the test split.

    Without a holdout, the test rounds come from validation. A split that is too small is gone
    through again.
    """

    def drawn(rounds: Rounds, count: int, stream: int) -> Rounds:
        order = np.random.default_rng([seed, stream]).permutation(len(rounds))
        return Rounds._unchecked(game, rounds[np.resize(order, count)].columns)

    train = drawn(data.train, settings.rounds, 0)
    return MatchRounds(
        train, train[:0], drawn(data.test or data.validation, settings.test_rounds, 1)
    )


def in_folder(job: MatchJob, out: Path, *, resume: bool, overwrite: bool) -> tuple[MatchJob, bool]:
    """The job with its folder, and whether it goes on from the calls that are stored there."""
    check_not_a_run(out)
    folder = RunFolder.of(out, job.seed)
    job = replace(job, folder=folder, stamp=folder.stamp())
    check_unlocked(folder.path)
    if overwrite:
        return job, False
    if not folder.has(CALLS):
        check_free(folder)
        return job, False
    if changes := _changes(folder.read_config(), job.config()):
        raise InputError(
            f"{folder.path} holds a match with another {', '.join(changes)}: choose another folder "
            "(--out), or replace it (--overwrite, overwrite=True)."
        )
    if folder.has(RESULTS) and not resume:
        raise InputError(
            f"{folder.path} already holds this match: choose another folder (--out) or seed, open "
            "it (--resume, resume=True) or play it anew (--overwrite, overwrite=True)."
        )
    return job, True


def _changes(stored: Mapping[str, Any], config: Mapping[str, Any]) -> list[str]:
    """The names of the settings and players that differ."""
    names = changed_settings(stored, config)
    for part in ("match", "own"):
        before, now = stored.get(part, {}), config[part]
        changed = (name for name in {**before, **now} if before.get(name) != now.get(name))
        names += [name.removesuffix("_policy") for name in changed]
    if not names and stored.get("name") != config.get("name"):  # a default name follows the players
        return ["name"]
    return list(dict.fromkeys(names))
