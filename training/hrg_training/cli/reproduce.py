"""`hrg reproduce`."""

import sys
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from contextlib import closing
from datetime import timedelta
from pathlib import Path

from hrg_env.files import write_atomically
from hrg_training.backends.settings import Backend, add_backend_arguments, given_backend
from hrg_training.cli.flags import STACK_HELP
from hrg_training.planning.claiming import claim
from hrg_training.planning.jobs import Job
from hrg_training.planning.limits import check_limits
from hrg_training.reproduce.experiments import ALL_HOLDOUTS, WORLDS, AnyExperiment, plan_experiments
from hrg_training.runs.loading import load_run

AFTER_INTERRUPT = "The same command goes on from here."


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "parts",
        nargs="*",
        metavar="PART",
        default=["main", "appendix-a"],
        help="main: six worlds; appendix-a: vocabularies and samplings on D(4,8); appendix-b: the "
        "grid search; context, zero-shot, pragmatics: the concept game's studies (main appendix-a, "
        "which are the first paper's 130 runs). We have never run pragmatics or the appendices in "
        "full",
    )
    worlds = f"only these of {' '.join(WORLDS)}"
    add("--worlds", nargs="+", choices=WORLDS, default=WORLDS, metavar="N,K", help=worlds)
    add(
        "--holdouts",
        nargs="+",
        choices=ALL_HOLDOUTS,
        default=ALL_HOLDOUTS,
        help="only these holdouts",
    )
    add("--seeds", type=int, nargs="+", metavar="N", help="a run for each (0 to 4; appendix-b: 0)")
    add("--epochs", type=int, metavar="N", help="stop early; a later command may go on to more")
    add("--preset", choices=("paper", "fast"), default="paper", help="the agents (paper)")
    add(
        "--out",
        type=Path,
        default="runs/reproduce",
        metavar="DIR",
        help="where the runs and tables go (runs/reproduce)",
    )
    add(
        "--device",
        choices=("auto", "cpu", "cuda"),
        default="auto",
        help="where to train (auto; on a cluster that is cpu)",
    )
    add("--compile", action="store_true", help="use torch.compile, for long runs on a CPU")
    add("--stack", action=BooleanOptionalAction, help=f"{STACK_HELP} (on a GPU)")
    add("--estimate", action="store_true", help="only say how long it would take")
    add_backend_arguments(parser)


def run(args: Namespace) -> int:
    from hrg_training.loop.launch import device_for, with_workers

    backend = given_backend(args, args.out)
    device = device_for(args.device, backend)
    planned = plan_experiments(
        args.parts,
        args.out.absolute(),
        preset=args.preset,
        worlds=args.worlds,
        holdouts=args.holdouts,
        seeds=args.seeds,
        epochs=args.epochs,
        compile=args.compile,
        device=device,
        stack=device == "cuda" if args.stack is None else args.stack,
    )
    jobs = [job for _, job in planned]
    backend = with_workers(backend, jobs[0])
    pending = [job for job in jobs if _is_pending(job)]
    print(_estimate(pending, len(jobs), backend), file=sys.stdout if args.estimate else sys.stderr)
    if args.estimate:
        return 0
    check_limits(jobs, backend, resume=True)
    with claim(jobs, resume=True):
        if not _train(pending, backend):
            return 1
        _report(planned, args.out / args.preset)
    return 0


def _train(pending: list[Job], backend: Backend) -> bool:
    """Train the jobs, and tell whether all of them finished."""
    from hrg_training.loop.launch import train_all

    with closing(train_all(pending, backend, isolate=True)) as endings:
        errors = {index: ending for index, ending in endings if isinstance(ending, BaseException)}
    for index, error in errors.items():
        folder = pending[index].folder
        print(f"Failed: {folder and folder.path}: {error}", file=sys.stderr)
    if errors:  # a table of the survivors would mislead
        print(f"{len(errors)} runs failed. The same command tries them again.", file=sys.stderr)
    return not errors


def _is_pending(job: Job) -> bool:
    """Unfinished, or finished with fewer epochs than are asked for now."""
    assert job.folder is not None
    if not job.finished:
        return True
    return bool(job.folder.read_config()["training"]["epochs"] != job.settings.epochs)


def _estimate(pending: list[Job], total: int, backend: Backend) -> str:
    from hrg_training.loop.devices import choose_device
    from hrg_training.reproduce.estimate import seconds

    count = f"{len(pending)} of {total} runs are left to train"
    if not pending:
        return f"{count}."
    if pending[0].device == "cuda" and choose_device("auto") == "cpu":
        return f"{count}; there is no GPU here to time them on."
    workers = backend.workers or 1
    time = timedelta(seconds=round(seconds(pending, workers)))
    about = "uncompiled, about" if pending[0].settings.compile else "about"
    return f"{count}: {about} {time} on this machine's {pending[0].device}, {workers} at a time."


def _report(planned: list[tuple[AnyExperiment, Job]], folder: Path) -> None:
    from hrg_training.display.numbers import grouped
    from hrg_training.display.terminal import show
    from hrg_training.display.text import markdown, tables_in
    from hrg_training.report import write_report
    from hrg_training.reproduce.comparison import Result, comparison

    results = [
        Result(group[0][0], [load_run(job.folder.path) for _, job in group if job.folder])
        for group in grouped(planned, lambda pair: (pair[0].name, pair[0].holdouts[0]))
    ]
    sections = comparison(results)
    show(table for section in sections for table in tables_in(section))
    write_atomically(folder / "tables.md", markdown(sections).encode())
    runs = [run for result in results for run in result.runs]
    write_report(runs, folder / "report.html", title="The paper, run again", sections=sections)
    print(f"Saved {folder / 'tables.md'} and {folder / 'report.html'}")
