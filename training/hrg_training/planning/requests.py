"""The arguments of `train_seeds`, checked and turned into jobs."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from hrg_env import Dataset, GameConfig, InputError, Rounds
from hrg_env.core.spec import check_same_game
from hrg_training.planning.jobs import Job, plan
from hrg_training.settings.games import settings_of_game
from hrg_training.settings.user_parts import UserParts

_AGENT_PARTS = ("sender", "receiver", "sender_policy", "receiver_policy", "objective")
PARTS = (*_AGENT_PARTS, "tests", "callback")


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
        from hrg_training.planning.parts import check_parts, warn_of_unused  # which loads torch

        check_parts({**parts.by_name(), "callback": callback})
        warn_of_unused(parts, settings)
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
        **options,
    )
    for name, rounds in jobs[0].tests.items():
        check_same_game(f"The test set {name!r}", rounds.config, jobs[0].game)
    return jobs


def check_splits(data: Dataset) -> None:
    """A run stores one game for its three splits."""
    for name, rounds in data.splits.items():
        if rounds.config.distractor_sampling != data.config.distractor_sampling:
            raise InputError(
                f"The {name} split has {rounds.config.distractor_sampling} distractors, unlike "
                "the training rounds: give such rounds as tests={'a name': rounds}."
            )


def checked_tests(tests: Mapping[str, Rounds] | None) -> dict[str, Rounds]:
    """The further test sets, if each is rounds under a name of its own."""
    if not isinstance(tests, Mapping | None):
        raise InputError(f"tests must be a dict of rounds by name, not {type(tests).__name__}.")
    for name, rounds in (tests or {}).items():
        if not isinstance(name, str) or name in ("train", "validation", "test"):
            raise InputError(f"The test set {name!r} needs a name, and one that no split has.")
        if not isinstance(rounds, Rounds) or len(rounds) == 0:
            raise InputError(f"The test set {name!r} must be Rounds, and not empty.")
    return dict(tests or {})
