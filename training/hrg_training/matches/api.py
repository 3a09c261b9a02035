"""`play_match`: seat the players, play the match, and store it as a run."""

import hashlib
import sys
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from itertools import count
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from hrg_env import Dataset, GameConfig, InputError, Played, make_dataset
from hrg_env.core.config import script_of, setting_fields
from hrg_env.core.dealing.dataset import checked_holdout, origin_of
from hrg_env.core.meanings import meanings_of
from hrg_env.core.protocol import game_of
from hrg_env.core.row_keys import row_keys
from hrg_env.core.script import Role
from hrg_env.errors import check_choice
from hrg_env.text.prompts import Prompts, Template
from hrg_training.display.progress import progress_bars
from hrg_training.display.text import printable
from hrg_training.loop.recording import write_ending
from hrg_training.matches.calls import CallLog
from hrg_training.matches.planning import MatchJob, in_folder, rounds_to_play
from hrg_training.matches.referee import Referee
from hrg_training.matches.results import curve, match_results, score_warnings, transcript_csv
from hrg_training.matches.seating import Player, opened, seats_of
from hrg_training.matches.settings import MatchSettings, ModelSettings
from hrg_training.planning.claiming import claim
from hrg_training.planning.requests import check_splits, checked_seeds
from hrg_training.runs.folder import CALLS, TRANSCRIPT
from hrg_training.runs.labels import check_name
from hrg_training.runs.loading import load_run
from hrg_training.runs.run import Run
from hrg_training.settings.config import TrainConfig
from hrg_training.settings.naming import describe
from hrg_training.settings.user_parts import UserParts

_LONGEST_PLAYER = 36  # characters, in a match's default name


def play_match(
    sender: Player,
    receiver: Player,
    game: GameConfig | Dataset | None = None,
    *,
    holdout: str | None = None,
    seed: int = 0,
    templates: Mapping[str, Template] | None = None,
    name: str | None = None,
    out: str | PathLike[str] | None = None,
    resume: bool = False,
    overwrite: bool = False,
    progress: bool = True,
    **settings: Any,
) -> Run:
    """Play rounds in order with feedback, then test rounds with frozen memory, and give the `Run`.

    Examples:
        >>> run = play_match("scripted", "scripted", rounds=10, test_rounds=10, progress=False)
        >>> run.results["accuracy"], run.results["calls"]
        ({'train': 1.0, 'test': 1.0}, {'sender': 20, 'receiver': 40})

    Args:
        sender, receiver: a function from a prompt to a reply; a policy; a run or its folder; or
            `"scripted"`, `"human"`, `"file.py:function"`, `"hf:MODEL"` or `"api:MODEL"`. A receiver
            with a method `score(prompts, continuation)` gives a log-probability for each prompt,
            and is asked that in place of an answer wherever there are candidates.
        game: that of a seat's run, or else the default game, unless given.
        holdout: which rounds are kept for the test; `"unseen"` if the game has it.
        templates: texts or functions for the prompts `sender`, `receiver`, `retry`, `candidate`.
            `hrg_env.text_env` lists their fields.
        name: what reports call the pair. Runs of one name, game and settings are averaged.
        out: the run goes to `out/seed-N`, and each reply is stored as it comes. A match that has
            stopped goes on when it is started again without `overwrite`.
        resume: open a finished match that is in `out`, and do not refuse it.
        overwrite: play anew, in place of the run that is there.
        progress: say how many calls there will be, and show a bar.
        settings: the other flags of `hrg play`: `language`, `rounds`, `test_rounds`, `memory`,
            `retries`, `base_url`, `temperature`, `max_tokens`, `timeout` and `concurrency`.
            Either `rounds` or `test_rounds` may be 0.
    """
    rules, models = _split(settings)
    [seed] = checked_seeds([seed])
    if resume and (overwrite or out is None):
        raise InputError("resume needs a folder in out, and cannot go with overwrite.")
    players: dict[Role, Player] = {"sender": opened(sender), "receiver": opened(receiver)}
    runs = [player for player in players.values() if isinstance(player, Run)]
    game = (runs[0].game if runs else GameConfig()) if game is None else game
    if not isinstance(game, GameConfig | Dataset):
        raise InputError(f"game must be a GameConfig or a Dataset, not {type(game).__name__}.")
    config = game.config if isinstance(game, Dataset) else game
    prompts = Prompts(config, rules.language, templates, seed)
    seats = seats_of(players, prompts.config, rules.language, models)
    # A run's data seed holds out the objects that its training held out.
    data = _dataset(game, holdout, runs[0].data_seed if runs else seed)
    holdout, data_seed = origin_of(data) or ("none", None)
    names = [_shortened(seat.name) for seat in seats.values()]
    job = MatchJob(
        game=prompts.config,
        settings=TrainConfig(holdout=holdout, data_seed=data_seed),
        seed=seed,
        parts=UserParts(data=data if data_seed is None else None),
        name=" to ".join(names) if name is None else name,
        match={role: seat.name for role, seat in seats.items()}
        | asdict(rules)
        | _digest(templates),
        players={role: seat.description for role, seat in seats.items()},
    )
    check_name("name", job.name)
    goes_on = False
    if out is not None:
        job, goes_on = in_folder(job, Path(out), resume=resume, overwrite=overwrite)
    if job.folder and goes_on and job.finished:
        if progress:
            note = f"Keeping {job.folder.path}, which is finished (--overwrite plays anew)."
            print(printable(note), file=sys.stderr)
        return load_run(job.folder.path, game=job.game)
    data = rounds_to_play(data, job.game, rules, seed)
    meanings_of(data.train or data.test)  # a fault in them must show before any call is paid for
    for seat in seats.values():
        seat.load()
    with claim([job], resume=goes_on):
        referee = Referee(prompts, seats, rules, seed)
        if job.folder:
            referee.log = CallLog(job.folder.path / CALLS)
        played = _play(referee, data, progress=progress)
        run = _as_run(job, data, played, referee, runs)
        if job.folder is None:
            return run
        job.folder.write_data(data)
        job.folder.write_metrics(run.metrics)
        job.folder.write(TRANSCRIPT, transcript_csv(played, referee.calls))
        return write_ending(run, job.folder)


def _split(settings: Mapping[str, Any]) -> tuple[MatchSettings, ModelSettings]:
    of_match, of_models = setting_fields(MatchSettings), setting_fields(ModelSettings)
    for name in settings:
        if name in setting_fields(GameConfig):
            raise InputError(f"{name} belongs to the game: give it in GameConfig.")
        check_choice("A setting of a match", name, [*of_match, *of_models])
    return (
        MatchSettings(**{name: settings[name] for name in of_match if name in settings}),
        ModelSettings(**{name: settings[name] for name in of_models if name in settings}),
    )


def _dataset(game: GameConfig | Dataset, holdout: str | None, seed: int) -> Dataset:
    if isinstance(game, Dataset):
        if holdout is not None:
            raise InputError("A given data set is already split: leave out holdout.")
        check_splits(game)
        return game
    if holdout is None:
        holdouts = game_of(game).holdouts
        holdout = "unseen" if "unseen" in holdouts else holdouts[0]
    return make_dataset(game, checked_holdout(game, holdout), seed)


def _shortened(player: str) -> str:
    player = printable(player)
    return player if len(player) <= _LONGEST_PLAYER else f"…{player[1 - _LONGEST_PLAYER :]}"


def _digest(templates: Mapping[str, Template] | None) -> dict[str, str]:
    if not templates:
        return {}
    return {"templates": hashlib.sha256(ascii(describe(dict(templates))).encode()).hexdigest()[:8]}


def _play(referee: Referee, data: Dataset, *, progress: bool) -> dict[str, Played]:
    planned = referee.planned_calls()
    if progress:
        stored = f" {len(referee.log):,} are stored, and not repeated." if len(referee.log) else ""
        print(
            f"The sender is asked {planned['sender']:,} times and the receiver "
            f"{planned['receiver']:,} times, with the controls and without retries.{stored}",
            file=sys.stderr,
        )
    with progress_bars(["calls"], show=progress and not referee.has_person) as [gauge]:
        if gauge:
            done = count(1)
            referee.on_call = lambda: gauge(next(done) / planned.total(), {})
        return {
            split: referee.play(split, rounds) for split, rounds in data.splits.items() if rounds
        }


def _as_run(
    job: MatchJob,
    data: Dataset,
    played: Mapping[str, Played],
    referee: Referee,
    runs: Sequence[Run],
) -> Run:
    results, first = match_results(played, referee.calls), next(iter(played.values()))
    results["warnings"] = warnings = score_warnings(results)
    if "train" in played and referee.skipped_controls:
        warnings.append(
            "A person would recall the rounds with feedback, so their control shuffles the answers "
            "instead of playing again. That misses what the candidates alone give away."
        )
    counts = job.game.value_counts
    tested = row_keys(data.test.objects, counts)
    if job.settings.holdout in ("unseen", "objects") and any(
        np.isin(tested, row_keys(run.data.train.objects, counts)).any() for run in runs
    ):
        warnings.append("The test is not new: a run's agent was trained on some test objects.")
    keeps_test = len(played) == 2 and not script_of(job.game).is_dialogue
    return Run(
        config=job.config(),
        data=data,
        messages=first.messages,
        heard=first.heard,
        replies=first.replies,
        metrics=curve(played["train"]) if "train" in played else [],
        results=results,
        folder=None,
        _parts=replace(job.parts, data=None),
        _spoken={"test": played["test"].messages} if keeps_test else {},
    )
