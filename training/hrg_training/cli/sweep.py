"""`hrg sweep`."""

import shlex
import sys
import warnings
from argparse import ArgumentError, ArgumentParser, Namespace
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from hrg_env import GameConfig, InputError
from hrg_env.core.config import setting_fields
from hrg_training.backends.settings import given_backend
from hrg_training.cli import train
from hrg_training.cli.flags import add_settings, given_settings
from hrg_training.display.terminal import show
from hrg_training.planning.origins import inherited_game, opened_origins
from hrg_training.planning.requests import checked_seeds
from hrg_training.settings.config import TrainConfig
from hrg_training.settings.games import with_world
from hrg_training.studies.sweep_jobs import Study
from hrg_training.studies.sweeping import TABLE, FailedRunsWarning, run_study

AFTER_INTERRUPT = "The same command goes on where this one stopped."

_SWITCH = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--vary",
        nargs="+",
        action="append",
        required=True,
        metavar=("NAME", "VALUE"),
        help="a setting and its values, as in: vocab_size 8 16. A switch takes true and false, and "
        "a list is written 1,2. Repeat the flag for a grid",
    )
    train.add_arguments(parser, out="gets a folder for each combination (runs/sweep-<the names>)")


def run(args: Namespace) -> int:
    from hrg_training.report.score_tables import sweep_table

    grid: dict[str, list[Any]] = {}
    for typed, *values in args.vary:
        name = typed.replace("-", "_")
        if name in grid:
            raise InputError(f"{name} is varied twice: give all its values after one --vary.")
        grid[name] = _values(name, values)
    template, origins = train.given_template(args), opened_origins(args.start)
    typed_game = train.given_game(args, template, grid.get("frequencies", ()))
    fixed = {**typed_game, **given_settings(args, TrainConfig)}
    game = template.get("game", {})
    if origins:
        fixed["start"] = origins
        game = {**inherited_game(origins[0], {**game, **fixed}), **game}
    out = args.out or Path("runs", "-".join(["sweep", *sorted(grid)]).replace("_", "-"))
    options = {name: getattr(args, name) for name in ("device", "threads", "stack", "tensorboard")}
    study = Study(
        game=GameConfig(**with_world(game)) if game else None,
        seeds=checked_seeds(args.seeds or train.usual_seeds(template, origins)),
        fixed=fixed,
        options={**options, "template": template},
    )
    with warnings.catch_warnings(action="ignore", category=FailedRunsWarning):  # each was printed
        runs = run_study(study, grid, out, given_backend(args, out), overwrite=args.overwrite)
    if runs:
        show([sweep_table(runs, list(grid))])
    if warned := sum(bool(row.get("warnings")) for row in runs.table):
        print(f"{warned} of {len(runs)} runs have warnings: see the report.", file=sys.stderr)
    if runs.failures:
        failed = f"{len(runs.failures)} of {len(runs.table)} runs failed"
        print(f"{failed}. The same command tries them again.", file=sys.stderr)
    report = shlex.join(["hrg", "report", str(out)])
    print(f"Saved in {out}, with a row for each run in {TABLE}. For the plots: {report}")
    return 1 if runs.failures else 0


def _values(name: str, texts: Sequence[str]) -> list[Any]:
    """The values of a setting, read as its own flag reads them."""
    known = {
        name: (config, field)
        for config in (GameConfig, TrainConfig)
        for name, field in setting_fields(config).items()
        if field.metadata
    }
    if name in ("seed", "seeds"):
        raise InputError("The seeds are no variable: give them with --seeds.")
    if name == "start":
        return list(texts)
    if name not in known:
        hint = "".join(f": did you mean {meant}?" for meant in get_close_matches(name, known, 1))
        raise InputError(f"{name!r} is no setting of hrg train{hint or '.'}")
    config, field = known[name]
    if field.type is bool:
        if wrong := [text for text in texts if text.lower() not in _SWITCH]:
            raise InputError(f"{name} is true or false, not {wrong[0]!r}.")
        return [_SWITCH[text.lower()] for text in texts]
    if name == "frequencies":
        return [None if text == "none" else text for text in texts]
    if field.type is Any:  # a file
        return list(texts)
    parser = ArgumentParser(exit_on_error=False, allow_abbrev=False)
    add_settings(parser, {"": ""}, config, ())
    values = []
    for text in texts:
        try:
            parsed, rest = parser.parse_known_args(
                [f"--{name.replace('_', '-')}", *text.split(",")]
            )
        except ArgumentError as error:
            raise InputError(f"--vary {name}: {error.message}") from None
        if rest:
            raise InputError(f"--vary {name} takes its values apart by spaces, not as {text!r}.")
        values.append(given_settings(parsed, config)[name])
    return values
