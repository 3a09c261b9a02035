"""`hrg train`."""

import hashlib
import re
import sys
import warnings
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from hrg_env import GameConfig, InputError
from hrg_env.core.config import check_applies, setting_fields
from hrg_env.inputs.frequencies import column_name
from hrg_env.inputs.table_reader import LeftOutWarning
from hrg_training.backends.settings import add_backend_arguments, given_backend
from hrg_training.cli.flags import (
    GAME_GROUPS,
    STACK_HELP,
    TRAINING_GROUPS,
    add_settings,
    given_settings,
)
from hrg_training.display.terminal import show
from hrg_training.display.text import printable
from hrg_training.planning.origins import inherited_game, opened_origins
from hrg_training.planning.requests import plan
from hrg_training.runs.folder import (
    CONFIG,
    METRICS,
    RunFolder,
    is_whole,
    read_config,
    stored_configs,
)
from hrg_training.runs.locks import check_unlocked
from hrg_training.runs.run import Run, say_warnings
from hrg_training.settings.config import TrainConfig
from hrg_training.settings.games import with_world

AFTER_INTERRUPT = "Go on with --resume."

_HOME = Path("runs")
_LONGEST_NAME = 80
_RECORDED = (
    "format_version",
    "data_seed",
    "own",
    "versions",
    "device",
    "threads",
    "stack",
    "variables",
    "name",
    "start",
    "by_seed",
)


def add_arguments(
    parser: ArgumentParser, out: str = "runs go to DIR/seed-N (runs/<the settings>)"
) -> None:
    add = parser.add_argument
    add("--seeds", type=int, nargs="+", metavar="N", help="a run for each (0; those of --start)")
    add("--out", type=Path, metavar="DIR", help=out)
    existing = parser.add_mutually_exclusive_group()
    existing.add_argument("--resume", action="store_true", help="go on with the runs in DIR")
    existing.add_argument("--overwrite", action="store_true", help="replace the runs in DIR")
    add("--start", type=Path, metavar="RUN", help="go on from a run's agents and their settings")
    add("--config", type=Path, metavar="FILE", help="take settings from a run's config.json")
    add("--device", choices=("auto", "cpu", "cuda"), default="auto", help="where to train (auto)")
    add("--threads", type=int, metavar="N", help="CPU threads for each run (1)")
    add("--stack", action="store_true", help=STACK_HELP)
    add("--tensorboard", action="store_true", help="also log to TensorBoard, in each run's folder")
    add_settings(parser, GAME_GROUPS, GameConfig, setting_fields(GameConfig))
    add_settings(
        parser,
        TRAINING_GROUPS,
        TrainConfig,
        ("algorithm", "senders", "receivers", "generations", "new_learner", "imitation_rounds"),
    )
    add_backend_arguments(parser)


def run(args: Namespace) -> None:
    template, origins = given_template(args), opened_origins(args.start)
    game, settings = given_game(args, template), given_settings(args, TrainConfig)
    if "objects" in game:  # at once, as a misreading may be why the settings are refused
        print(printable(game["objects"].summary()), file=sys.stderr)
    out = args.out or _default_out(
        {**template.get("game", {}), **game},
        {**template.get("training", {}), **settings},
        origins,
        resume=args.resume,
    )
    # A folder named after the settings can hold no other run, so the same command goes on in it.
    resume = args.resume or not (args.out or args.overwrite)
    stored = stored_configs(out) if args.resume else {}
    jobs = plan(
        game,
        settings,
        args.seeds or list(stored) or usual_seeds(template, origins),
        out,
        resume=resume,
        overwrite=args.overwrite,
        template=template,
        start=origins or None,
        device=args.device,
        threads=args.threads,
        stack=args.stack,
        tensorboard=args.tensorboard,
    )
    check_applies(jobs[0].game, game)
    if "objects" not in game and jobs[0].game.objects:
        print(printable(jobs[0].game.objects.summary()), file=sys.stderr)
    backend = given_backend(args, out)
    # `launch` checks this too, but only after torch has taken seconds to load.
    for job in jobs:
        check_unlocked(RunFolder.of(out, job.seed).path)
    if args.resume and not stored:
        print(f"{out} holds no run to resume, so one begins.", file=sys.stderr)
    elif args.resume and not args.out:
        print(f"Going on in {out}, with its settings.", file=sys.stderr)
    for job in jobs:
        if resume and job.folder and (done := job.folder.epochs_done()):
            note = f"Keeping {job.folder.path}, trained to epoch {done} (--overwrite starts anew)."
            print(note, file=sys.stderr)

    from hrg_training.loop.launch import launch
    from hrg_training.report.closing import closing_blocks

    conditions: dict[str, list[Run]] = {}
    for trained in launch(jobs, resume=resume, backend=backend):
        conditions.setdefault(repr(trained.condition), []).append(trained)
    for runs in conditions.values():
        show(closing_blocks(runs))
        say_warnings(runs)
    print(f"Saved in {out}")


def given_game(
    args: Namespace, template: Mapping[str, Any], frequencies: Sequence[str | None] = ()
) -> dict[str, Any]:
    """The game's settings whose flags were typed. Their files are read here, once for all runs.

    A column that a sweep's `frequencies` name is no attribute in any of its runs.
    """
    warnings.simplefilter("ignore", LeftOutWarning)  # the table's summary says it
    game = given_settings(args, GameConfig)
    of_table = {**template.get("game", {}), **game} if "objects" in game else {}
    named = map(column_name, [of_table.get("frequencies"), *frequencies])
    if files := {name: game[name] for name in ("objects", "features") if name in game}:
        counts = next(filter(None, named), None)
        world = GameConfig(**files, columns=of_table.get("columns"), frequencies=counts)
        game |= {name: getattr(world, name) for name in files}
    return game


def usual_seeds(template: Mapping[str, Any], origins: Sequence[Run]) -> list[int]:
    """The seeds to train if none are given."""
    return [run.seed for run in origins] or [template.get("seed", 0)]


def _default_out(
    game: Mapping[str, Any], settings: Mapping[str, Any], origins: Sequence[Run], *, resume: bool
) -> Path:
    """`runs/D4-8_epochs-10`, after the given settings. `resume` falls back on the latest."""
    fields = dict(game)
    if origins and not (game.get("objects") or game.get("features")):
        fields = {**inherited_game(origins[0], game), **game}
    if origins:
        source = origins[0].folder if len(origins) == 1 else Path(origins[0].folder or "").parent
        name = hashlib.sha256(ascii(Path(source or "").resolve()).encode()).hexdigest()[:8]
        settings = {**settings, "start": name}
    config = GameConfig(**with_world(fields))
    world = re.sub(r"\W+", "-", config.world.replace("(", "")).strip("-")
    digests = {
        name: getattr(config, name).digest[:8] for name in ("objects", "features") if game.get(name)
    }
    chosen = {**game, **digests, **settings}
    rest = {k: v for k, v in chosen.items() if k not in ("attributes", "values", "columns")}
    parts = [world]
    for setting, value in sorted(rest.items()):
        values = np.ravel(value).tolist() if isinstance(value, list) else [value]
        parts.append("-".join([setting.replace("_", "-"), *map(str, values)]))
    name = "_".join(parts)
    if len(name) > _LONGEST_NAME:
        name = f"{world[:20]}_{hashlib.sha256(name.encode()).hexdigest()[:8]}"
    if resume and not ((game or settings) and (_HOME / name).is_dir()):
        written = [path for file in (CONFIG, METRICS) for path in _HOME.glob(f"*/seed-*/{file}")]
        if written:
            return max(written, key=lambda path: path.stat().st_mtime_ns).parents[1]
    return _HOME / name


def given_template(args: Namespace) -> dict[str, Any]:
    """The settings of `--config`; none without that flag."""
    template = read_template(args.config) if args.config else {}
    if "start" in template and not args.start:
        raise InputError(f"{args.config} is of a run that went on from another: give --start too.")
    return template


def read_template(path: Path) -> dict[str, Any]:
    """The settings in the file or the run that `--config` names."""
    config = read_config(path / CONFIG if path.is_dir() else path)
    known = ("game", "training", "seed", *(_RECORDED if is_whole(config) else _RECORDED[:1]))
    if unknown := [key for key in config if key not in known]:
        raise InputError(
            f"{path} has {unknown[0]!r} at its top, where only 'game', 'training' and 'seed' go."
        )
    if config.get("own"):
        parts = ", ".join(map(repr, config["own"]))
        raise InputError(f"{path} is of a run with its own {parts}: train it from Python.")
    if is_whole(config):
        chosen = config["training"]["data_seed"]
        if config.get("data_seed") not in (None, config.get("seed") if chosen is None else chosen):
            raise InputError(
                f"The data_seed at the top of {path} no longer follows from the rest: "
                "remove it, and set one in 'training' if it is to differ from the seed."
            )
    return config
