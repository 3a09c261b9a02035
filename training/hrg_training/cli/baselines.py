"""`hrg baselines`."""

import json
import os
import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout
from pathlib import Path

from hrg_training.backends.settings import add_backend_arguments, given_backend

AFTER_INTERRUPT = "The same command goes on from here."


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("run", type=Path, metavar="RUN", help="a run's folder; it gets baselines.json")
    add("--json", action="store_true", help="print the results as JSON")
    add(
        "--receivers",
        nargs="+",
        metavar="NAME",
        help="of lookup, compression, ppmi, svd, sgns, glove and neural (all), or module:name",
    )
    add("--sizes", type=int, nargs="+", metavar="N", help="rounds to overhear (64, 256, ..., all)")
    add("--trials", type=int, metavar="N", help="settings that each receiver may try (12)")
    add("--seed", type=int, default=0, metavar="N", help="for overheard rounds and weights (0)")
    add_backend_arguments(parser)


def run(args: Namespace) -> None:
    from hrg_training.runs.loading import find_run
    from hrg_training.runs.locks import locked

    with locked([find_run(args.run)]):
        _compare(args)


def _compare(args: Namespace) -> None:
    from hrg_training.runs.folder import RunFolder
    from hrg_training.runs.loading import load_run

    trained = load_run(args.run)
    # The matrices are small, and threads that wait for a busy core are slower than one.
    os.environ.setdefault("OMP_NUM_THREADS", "1")

    from hrg_training.baselines import compare_receivers, comparison_tables
    from hrg_training.baselines.results import BASELINES, UNFINISHED
    from hrg_training.display.terminal import show

    folder = RunFolder(trained.folder or args.run)
    with redirect_stdout(sys.stderr):  # what a user's receiver prints is no part of the results
        comparison = compare_receivers(
            trained,
            args.receivers,
            sizes=args.sizes,
            trials=args.trials,
            seed=args.seed,
            backend=given_backend(args, folder.path),
            checkpoint=folder.path / UNFINISHED if os.access(folder.path, os.W_OK) else None,
        )
    try:
        folder.write_json(BASELINES, comparison.to_dict())
        note = f"Saved in {folder.path / BASELINES}. hrg report now draws the curves and maps."
    except OSError as error:  # someone else's run, say: the results are still worth showing
        note = f"The results could not be saved for hrg report: {error}"
    if args.json:
        print(json.dumps(comparison.to_dict(), indent=1))
    else:
        show(
            comparison_tables.by_size(comparison, split, tuned=True)
            for split in comparison_tables.splits(comparison)
        )
        show([comparison_tables.agreement(comparison)] if comparison.symbol_maps else [])
        show([comparison_tables.overview(comparison)])
        if trained.settings.senders > 1:
            print("Of this population, the receivers overheard only sender 0.")
    print(note, file=sys.stderr)
