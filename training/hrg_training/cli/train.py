"""`hrg train`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from rich.console import Console

from hrg_env import GameConfig, InputError
from hrg_training.cli.flags import add_settings, given_settings
from hrg_training.folder import CONFIG, RunFolder, read_config
from hrg_training.jobs import plan
from hrg_training.settings import TrainConfig
from hrg_training.summary import closing_table

AFTER_INTERRUPT = "Go on with --resume."

_CONFIG_KEYS = (
    *("game", "training", "seed", "data_seed"),
    *("format_version", "own", "versions", "device", "threads"),
)


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--seeds", type=int, nargs="+", metavar="N", help="a run for each (0)")
    add("--out", type=Path, default="runs", metavar="DIR", help="runs go to DIR/seed-N (runs)")
    existing = parser.add_mutually_exclusive_group()
    existing.add_argument("--resume", action="store_true", help="go on with the runs in DIR")
    existing.add_argument("--overwrite", action="store_true", help="replace the runs in DIR")
    add("--config", type=Path, metavar="FILE", help="take settings from a run's config.json")
    add("--device", choices=("auto", "cpu", "cuda"), default="auto", help="where to train (auto)")
    add("--threads", type=int, default=1, metavar="N", help="CPU threads for each run (1)")
    add("--workers", type=int, metavar="N", help="runs at a time on a CPU (one per core)")
    add("--tensorboard", action="store_true", help="also log to TensorBoard, in each run's folder")
    add_settings(parser, "the game", GameConfig, GameConfig.__dataclass_fields__)
    title = "training (the preset, fast by default, fills in the rest)"
    add_settings(parser, title, TrainConfig, ("algorithm", "holdout"))


def run(args: Namespace) -> None:
    template = _template(args.config) if args.config else {}
    begun = sorted(args.out.glob(f"seed-*/{CONFIG}")) if args.resume else []
    stored_seeds = sorted(RunFolder(config.parent).read_config()["seed"] for config in begun)

    from hrg_training.launch import choose_device, launch

    jobs = plan(
        given_settings(args, GameConfig),
        given_settings(args, TrainConfig),
        args.seeds or stored_seeds or [template.get("seed", 0)],
        args.out,
        resume=args.resume,
        overwrite=args.overwrite,
        template=template,
        device=choose_device(args.device),
        threads=args.threads,
        tensorboard=args.tensorboard,
    )
    conditions: dict[str, list[Any]] = {}
    for trained in launch(jobs, resume=args.resume, workers=args.workers):
        conditions.setdefault(repr(trained.condition), []).append(trained)
    for runs in conditions.values():
        Console().print(closing_table(runs))
    print(f"Saved in {args.out}")


def _template(path: Path) -> dict[str, Any]:
    config = read_config(path / CONFIG if path.is_dir() else path)
    if unknown := [key for key in config if key not in _CONFIG_KEYS]:
        raise InputError(f"{path} has {unknown[0]!r} at its top: put it in 'game' or 'training'.")
    if config.get("own"):
        own = ", ".join(config["own"])
        raise InputError(f"{path} is of a run with its own {own}: train it from Python.")
    return config
