"""`hrg report`."""

import warnings
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import get_args

from hrg_env import InputError
from hrg_env.evaluation.analysis import Scores
from hrg_env.evaluation.language.arrays import DroppedSymbolsWarning
from hrg_env.files import write_atomically
from hrg_training.cli import reading

_OUTPUTS = {
    "out": ("the page", (".html", ".htm")),
    "csv": ("the table", (".csv",)),
    "language": ("the table of messages", (".csv",)),
    "latex": ("the LaTeX table", (".tex",)),
}


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    sources = "runs, or folders of them at any depth; or one file with a table of rounds"
    add("runs", type=Path, nargs="+", metavar="RUN", help=sources)
    add("--out", type=Path, default="report.html", metavar="FILE", help="the page (report.html)")
    add("--csv", type=Path, metavar="FILE", help="also write a row for each run or language")
    add("--latex", type=Path, metavar="FILE", help="also write the conditions' table, as .tex")
    add("--language", type=Path, metavar="FILE", help="also write the runs' messages, as .csv")
    add("--figures", type=Path, metavar="DIR", help="also write the runs' charts, a file each")
    add("--format", choices=("pdf", "svg"), help="the format of the charts' files (pdf)")
    add("--title", metavar="TEXT", help="the page's heading")
    add("--scores", choices=get_args(Scores), help="for a file: all adds AMI, TRE and many more")
    reading.add_reading_flags(parser)


def run(args: Namespace) -> None:
    for flag, (what, endings) in _OUTPUTS.items():
        if (path := getattr(args, flag)) and path.suffix.lower() not in endings:
            raise InputError(
                f"--{flag} names {what}, so it must end in {endings[0]}, and {path} does not."
            )
    if args.csv and args.language and args.csv.resolve() == args.language.resolve():
        raise InputError("--csv and --language are two tables: give each its own file.")
    if args.format and not args.figures:
        raise InputError("--format is that of the files in --figures DIR: give that too.")
    if not any(path.is_file() for path in args.runs):
        _of_runs(args)
    elif flags := [flag for flag in ("figures", "latex", "language") if getattr(args, flag)]:
        raise InputError(f"--{flags[0]} applies to runs, not to a file.")
    elif len(args.runs) > 1:
        raise InputError("A file is reported alone. For several languages in one, use --by.")
    else:
        # `reading.hints` says it once, and names the flag instead of the argument.
        with warnings.catch_warnings(action="ignore", category=DroppedSymbolsWarning):
            _of_file(args.runs[0], args)
    print(f"Saved {args.out}")


def _of_runs(args: Namespace) -> None:
    from hrg_training.display.page import write_page
    from hrg_training.display.text import printable
    from hrg_training.report import save_figures, write_language, write_latex
    from hrg_training.report.run_page import page_title, run_sections
    from hrg_training.runs.conditions import conditions_of
    from hrg_training.runs.folder import HEARD, LANGUAGE, REPLIES
    from hrg_training.runs.loading import load_runs
    from hrg_training.runs.rows import write_csv

    runs = load_runs(args.runs)
    reading.refuse_file_flags(args, "scores")
    folders = [run.folder.resolve() for run in runs if run.folder]
    own_files = {folder / name for folder in folders for name in (LANGUAGE, HEARD, REPLIES)}
    writers = {"language": write_language, "csv": write_csv, "latex": write_latex}
    paths = {flag: path for flag in writers if (path := getattr(args, flag))}
    for flag, path in paths.items():
        if path.resolve() in own_files:
            raise InputError(f"{path} is a run's own file: choose another name for --{flag}.")
    conditions = conditions_of(runs)
    findings, *sections = run_sections(conditions)
    print(*(printable(block) for block in findings.blocks if isinstance(block, str)), sep="\n")
    for flag, path in paths.items():
        writers[flag](runs, path)
        print(f"Saved {path}")
    if args.figures:
        saved = save_figures(runs, args.figures, args.format or "pdf")
        print(f"Saved {len(saved)} figures in {args.figures}")
    write_page(args.out, args.title or page_title(conditions), [findings, *sections])


def _of_file(path: Path, args: Namespace) -> None:
    from hrg_training.display.page import Section, write_page
    from hrg_training.display.text import csv_text
    from hrg_training.report.file_page import groups_page, language_page
    from hrg_training.report.language.analysis_tables import score_rows
    from hrg_training.report.language.glossary import analysis_of

    for output in filter(None, (args.out, args.csv)):
        if output.exists() and output.samefile(path):
            raise InputError(f"{output} is the file that is read: choose another name.")
    language, fixed = reading.read(path, args), bool(args.fixed_length)
    about = [*language.summary, *reading.hints(language, args)]
    reading.say(about)
    options = reading.typed_flags(args, "scores", "vocab_size")
    analyses = {
        name: analysis_of(part, fixed_length=fixed, **options)
        for name, part in (language.groups or {path.name: language}).items()
    }
    if args.by:
        sections = groups_page(args.by, language.groups, analyses, fixed)
    else:
        sections = language_page(language, analyses[path.name], fixed)
    if args.csv:
        write_atomically(args.csv, csv_text(score_rows(args.by or "file", analyses)).encode())
        print(f"Saved {args.csv}")
    write_page(args.out, args.title or path.name, [Section("What was read", about), *sections])
