"""The arguments of `train_seeds`, checked and turned into jobs."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from hrg_env import Dataset, GameConfig, InputError
from hrg_env.game.shapes import check_same_game
from hrg_training.planning.jobs import Job, plan
from hrg_training.planning.parts import check_parts, check_splits, checked_tests, warn_of_unused
from hrg_training.settings.games import settings_of_game

_AGENT_PARTS = ("sender", "receiver", "sender_policy", "receiver_policy", "objective")
PARTS = (*_AGENT_PARTS, "tests", "callback")


def plan_request(
    game: GameConfig | Dataset | None,
    seeds: Iterable[int],
    arguments: Mapping[str, Any],
    out: Path | None,
    **options: Any,
) -> list[Job]:
    """A job for each seed. `arguments` are `PARTS` and training settings, `options` `plan`'s."""
    settings = {name: value for name, value in arguments.items() if name not in PARTS}
    own = {name: arguments[name] for name in _AGENT_PARTS if arguments.get(name) is not None}
    callback = arguments.get("callback")
    check_parts({**own, "callback": callback})
    warn_of_unused(own, settings)
    if callable(settings.get("holdout")):
        raise InputError("A holdout function goes to make_dataset, and its data set to train.")
    if isinstance(game, Dataset):
        if settings.get("holdout", "none") != "none" or settings.get("data_seed") is not None:
            raise InputError("A given data set is already split: leave out holdout and data_seed.")
        check_splits(game)
        own["data"], game, settings = game, game.config, {**settings, "holdout": "none"}
    elif not isinstance(game, GameConfig | None):
        raise InputError(f"game must be a GameConfig or a Dataset, not {type(game).__name__}.")
    jobs = plan(
        settings_of_game(game) if game else {},
        settings,
        seeds,
        out,
        own=own,
        tests=checked_tests(arguments.get("tests")),
        callback=callback,
        **options,
    )
    for name, rounds in jobs[0].tests.items():
        check_same_game(f"The test set {name!r}", rounds.config, jobs[0].game)
    return jobs
