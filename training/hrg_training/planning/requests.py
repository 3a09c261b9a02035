"""Turning the arguments of `train_seeds` or of a command into checked jobs."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from hrg_env import Dataset, GameConfig, InputError, Rounds
from hrg_env.core.spec import check_same_game
from hrg_env.errors import check_integer
from hrg_training.backends.mapping import check_installed
from hrg_training.backends.settings import Backend
from hrg_training.planning.claiming import (
    check_free,
    check_no_run_is_missed,
    check_not_a_run,
    check_resumable,
)
from hrg_training.planning.idle import warn_of_idle_settings
from hrg_training.planning.jobs import Job
from hrg_training.planning.limits import check_limits, is_small
from hrg_training.planning.origins import Origins, inherited_game, opened_origins, origin_for
from hrg_training.planning.starting import Beginning
from hrg_training.runs.folder import (
    MatchRounds,
    RunFolder,
    is_whole,
    stored_configs,
)
from hrg_training.settings.config import TrainConfig
from hrg_training.settings.games import settings_of_game, with_world
from hrg_training.settings.presets import budgeted, resolve
from hrg_training.settings.user_parts import UserParts

_DESCRIBED = (("game", Mapping), ("channel", str))  # what stands for them in `config.json`
_AGENT_PARTS = ("sender", "receiver", "sender_policy", "receiver_policy", "objective")
PARTS = (*_AGENT_PARTS, "tests", "callback", "start")


def plan_request(
    game: GameConfig | Dataset | None,
    seeds: Iterable[int],
    arguments: Mapping[str, Any],
    out: Path | None,
    learn: Callable[[Dataset, int], Any] | None = None,
    **options: Any,
) -> list[Job]:
    """A job for each seed. `arguments` are `PARTS` and training settings, `options` `plan`'s.

    With `learn`, that function trains the agents in place of our trainer.
    """
    settings = {name: value for name, value in arguments.items() if name not in PARTS}
    parts = UserParts(**{name: arguments.get(name) for name in _AGENT_PARTS})
    callback = arguments.get("callback")
    if parts.code or callback is not None:
        from hrg_training.planning.part_checks import check_parts  # which loads torch

        check_parts({**parts.by_name(), "callback": callback})
    if callable(settings.get("holdout")):
        raise InputError("A holdout function goes to make_dataset, and its data set to train.")
    if isinstance(game, Dataset):
        if settings.get("holdout", "none") != "none" or settings.get("data_seed") is not None:
            raise InputError("A given data set is already split: leave out holdout and data_seed.")
        check_splits(game)
        parts = replace(parts, data=game)
        game, settings = game.config, {**settings, "holdout": "none"}
    elif not isinstance(game, GameConfig | None):
        raise InputError(f"game must be a GameConfig or a Dataset, not {type(game).__name__}.")
    jobs = plan(
        settings_of_game(game) if game else {},
        settings,
        seeds,
        out,
        parts=replace(parts, learn=learn),
        tests=checked_tests(arguments.get("tests")),
        callback=callback,
        start=arguments.get("start"),
        **options,
    )
    if parts.code:  # only now is it known which networks stay the user's own
        from hrg_training.planning.part_checks import warn_of_unused

        warn_of_unused(jobs[0].parts, settings)
    for name, rounds in jobs[0].tests.items():
        check_same_game(f"The test set {name!r}", rounds.config, jobs[0].game)
    return jobs


def plan(
    game: Mapping[str, Any],
    settings: Mapping[str, Any],
    seeds: Iterable[int],
    out: Path | None,
    *,
    resume: bool = False,
    overwrite: bool = False,
    template: Mapping[str, Any] | None = None,
    start: Origins | None = None,
    parts: UserParts | None = None,
    **options: Any,
) -> list[Job]:
    """A job for each seed, from the fields that the user set. Nothing is written yet.

    A `template`, in the form of `config.json`, fills in the other fields, and then the run in
    `start`. The `options` are fields of `Job`; with `threads=None` and `device="auto"`, resumed
    runs keep their own, and small new ones take the CPU.
    """
    seeds, origins, template = checked_seeds(seeds), opened_origins(start), template or {}
    asked = {**({} if is_whole(template) else template.get("training", {})), **settings}
    if resume and (overwrite or out is None):
        raise InputError("resume needs a folder in out, and cannot go with overwrite.")
    if out:
        check_not_a_run(out)
    stamps = {seed: RunFolder.of(out, seed).stamp() if out else () for seed in seeds}
    stored = stored_configs(out) if out and resume else {}
    if out and resume and not (stored or game or settings or template or origins):
        check_no_run_is_missed(out)
    first = next((stored[seed] for seed in (*seeds, *stored) if seed in stored), {})
    if options.get("threads") is None:  # another thread count or device rounds differently
        options["threads"] = first.get("threads", 1)
    options["stack"] = options.get("stack") or first.get("stack", False)
    if options.get("device") == "auto" and first.get("device") == "cpu":
        options["device"] = "cpu"
    jobs = []
    for seed in seeds:
        kept = stored.get(seed, first)  # a seed that is added to resumed ones joins them
        folder = RunFolder.of(out, seed) if out else None
        if folder and any(run.folder and _is_same(run.folder, folder.path) for run in origins):
            raise InputError(
                f"{folder.path} holds the run in start: choose another folder (--out)."
            )
        beginning = Beginning(origin_for(seed, origins), parts or UserParts(), asked, kept)
        config, training = _layered(game, settings, template, kept, beginning)
        training, own, begun = beginning.agents(config, training)
        if folder and seed in stored and not begun:
            begun = folder.read_start(kept)
            if begun and "data" in kept["own"] and own.data is None:
                own = replace(own, data=folder.read_data(config))
        job = Job(
            game=config,
            settings=training,
            seed=seed,
            folder=folder,
            stamp=stamps[seed],
            parts=own,
            start=begun,
            **options,
        )
        if job.device == "auto" and not kept and is_small(job):
            job = replace(job, device="cpu")
        if folder and kept:
            check_resumable(job, folder, kept, is_new=seed not in stored)
        if folder and seed not in stored and not overwrite:
            check_free(folder)
        jobs.append(job)
    return jobs


def _is_same(first: Path, second: Path) -> bool:
    return first.resolve() == second.resolve()


def _layered(
    game: Mapping[str, Any],
    settings: Mapping[str, Any],
    template: Mapping[str, Any],
    stored: Mapping[str, Any],
    beginning: Beginning,
) -> tuple[GameConfig, TrainConfig]:
    """A job's settings: arguments override the template, the stored run, the origin, the preset."""
    fields = {**stored.get("game", {}), **template.get("game", {}), **game}
    if beginning.origin:
        inherited = inherited_game(beginning.origin, fields)
        # The stored settings only describe a user's game and channel, and the origin has them.
        described = [name for name, kind in _DESCRIBED if isinstance(fields.get(name), kind)]
        fields = {**inherited, **fields}
        fields |= {name: getattr(beginning.origin.game, name) or fields[name] for name in described}
    if isinstance(declared := fields.get("game"), Mapping):
        raise InputError(
            f"These runs are of your own game, {declared.get('description')}: hand it in again, "
            "from Python."
        )
    if isinstance(channel := fields.get("channel"), str):
        raise InputError(
            f"These runs have your own channel, {channel}: hand it in again, from Python."
        )
    if "objects" in game or "features" in game:  # these decide the two anew
        fields = {k: v for k, v in fields.items() if k in game or k not in ("attributes", "values")}
    config = GameConfig(**with_world(fields))
    base = template.get("training", {})
    if not is_whole(template):  # a file of some settings is checked as flags are
        settings, base = {**budgeted(base), **budgeted(settings)}, {}
    if stored:
        base = {**stored["training"], **base}
    elif is_whole(template) and settings.get("preset", base["preset"]) != base["preset"]:
        raise InputError("A run's config.json holds every value, so no preset can go with it.")
    return config, resolve(config, settings, {**beginning.settings(config), **base})


def check_can_train(jobs: Sequence[Job], backend: Backend, *, resume: bool) -> None:
    """Refuse jobs that lack a library or the memory, and warn of settings without an effect."""
    check_installed(backend)
    if jobs[0].tensorboard and not find_spec("tensorboard"):
        raise InputError("TensorBoard is not installed: pip install tensorboard")
    if jobs[0].tensorboard and not jobs[0].folder:
        raise InputError("tensorboard needs a folder in out.")
    check_limits(jobs, backend, resume=resume)
    warn_of_idle_settings(jobs, resume=resume)


def check_splits(data: Dataset) -> None:
    """Refuse splits whose distractors differ, since a run stores one game for all three."""
    if isinstance(data, MatchRounds):
        raise InputError("These are a match's rounds, which have no validation: use make_dataset.")
    for name, rounds in data.splits.items():
        if rounds.config.distractor_sampling != data.config.distractor_sampling:
            raise InputError(
                f"The {name} split has {rounds.config.distractor_sampling} distractors, unlike "
                "the training rounds: give such rounds as tests={'a name': rounds}."
            )


def checked_tests(tests: Mapping[str, Rounds] | None) -> dict[str, Rounds]:
    """Return the further test sets, and refuse any that is not rounds under a free name."""
    if not isinstance(tests, Mapping | None):
        raise InputError(f"tests must be a dict of rounds by name, not {type(tests).__name__}.")
    for name, rounds in (tests or {}).items():
        if not isinstance(name, str) or name in ("train", "validation", "test"):
            raise InputError(f"The test set {name!r} needs a name, and one that no split has.")
        if not isinstance(rounds, Rounds) or len(rounds) == 0:
            raise InputError(f"The test set {name!r} must be Rounds, and not empty.")
    return dict(tests or {})


def checked_seeds(seeds: Iterable[int]) -> list[int]:
    """Return the seeds as a list, and refuse an empty one or a repeated seed."""
    if not isinstance(seeds, Iterable):
        raise InputError(f"seeds must be a list of seeds, such as range(5), not {seeds!r}.")
    seeds = [check_integer("seed", seed, 0, 2**63 - 1) for seed in seeds]
    if not seeds or len(set(seeds)) < len(seeds):
        raise InputError(f"seeds must be different from each other, and at least one: {seeds}.")
    return seeds
