"""`hrg report`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("runs", type=Path, nargs="+", metavar="RUN", help="runs, or folders of them at any depth")
    add("--out", type=Path, default="report.html", metavar="FILE", help="the page (report.html)")
    add("--csv", type=Path, metavar="FILE", help="also write a table with a row for each run")
    add("--title", metavar="TEXT", help="the page's heading")


def run(args: Namespace) -> None:
    from hrg_env import InputError
    from hrg_training.report import write_report
    from hrg_training.report.tables import write_csv
    from hrg_training.runs.folder import LANGUAGE
    from hrg_training.runs.run import load_runs

    if args.out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--out names the page, so it must end in .html, and {args.out} does not.")
    if args.csv and args.csv.suffix.lower() != ".csv":
        raise InputError(f"--csv names the table, so it must end in .csv, and {args.csv} does not.")
    runs = load_runs(args.runs)
    if args.csv:
        if any(r.folder and args.csv.resolve() == r.folder.resolve() / LANGUAGE for r in runs):
            raise InputError(f"{args.csv} is a run's own file: choose another name for --csv.")
        write_csv(runs, args.csv)
        print(f"Saved {args.csv}")
    write_report(runs, args.out, title=args.title)
    print(f"Saved {args.out}")
