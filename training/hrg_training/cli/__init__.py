"""The `hrg` command.

Each command is a module here with `add_arguments(parser)` and `run(args)`, which may return an
exit code. They import torch, SciPy and matplotlib inside `run`, so that help answers at once.
"""

import argparse
import importlib
import sys
import warnings
from collections.abc import Sequence
from importlib.metadata import version
from typing import NoReturn

COMMANDS = {
    "train": "train a sender and a receiver",
    "analyze": "score the language of a run, or of a CSV or JSONL file or a workbook",
    "report": "write one HTML page about one run or many, or about a file",
    "reproduce": "run the paper's experiments, and compare with its figures",
    "benchmark": "compare communication algorithms on equal terms",
    "baselines": "compare a run's receiver with receivers that only count",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}\n")


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. Bad input gets one sentence and exit code 2, and a warning one line."""
    argv = sys.argv[1:] if argv is None else argv
    parser = _Parser(prog="hrg", description="Games of emergent communication.")
    parser.add_argument("--version", action="version", version=f"hrg-env {version('hrg-env')}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        options = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if name in argv[:1]:
            command = importlib.import_module(f"{__name__}.{name}")
            command.add_arguments(options)
    args = parser.parse_args(argv or ["--help"])

    from hrg_env import InputError

    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _say(args.command, message)
            return command.run(args) or 0
    except (InputError, OSError, FloatingPointError) as error:
        _say(args.command, error)
        return 1 if isinstance(error, FloatingPointError) else 2
    except KeyboardInterrupt:
        hint = getattr(command, "AFTER_INTERRUPT", "")
        _say(args.command, f"interrupted. {hint}".rstrip())
        return 130


def _say(command: str, message: object) -> None:
    print(f"hrg {command}: {message}", file=sys.stderr)
