"""The `hrg` command.

Each command is a module here with `add_arguments(parser)` and `run(args)`, which may return an
exit code. They import torch, SciPy and matplotlib inside `run`, so that help answers at once.
"""

import argparse
import errno
import importlib
import io
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

from hrg_training.backends.signals import Terminated

COMMANDS = {
    "train": "train a sender and a receiver",
    "sweep": "train every combination of some settings' values",
    "play": "let language models, people and other agents play a match in words",
    "talk": "ask a run's sender about a concept, or its receiver about a message",
    "analyze": "score the language of a run, or of a CSV or JSONL file or a workbook",
    "report": "write one HTML page about one run or many, or about a file",
    "reproduce": "run the papers' experiments, and compare with their figures",
    "benchmark": "compare communication algorithms on equal terms",
    "baselines": "compare a run's receiver with receivers that only count",
}

# A path that cannot be used is bad input. A full or failing disk is not.
_BAD_PATH = (
    errno.ENOENT,
    errno.ENOTDIR,
    errno.EISDIR,
    errno.EEXIST,
    errno.EACCES,
    errno.EINVAL,
    errno.ELOOP,
    errno.ENAMETOOLONG,
)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}\n")


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. Bad input gets one sentence and exit code 2, and a warning one line."""
    argv = sys.argv[1:] if argv is None else argv
    name = argv[0] if argv and argv[0] in COMMANDS else ""
    if isinstance(sys.stdout, io.TextIOWrapper):  # as on standard error, for a terminal in cp1252
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return _run(name, argv)
    except (KeyboardInterrupt, ImportError, RuntimeError) as error:
        # In the middle of an import, Python and NumPy may wrap Ctrl-C in an error of their own.
        if KeyboardInterrupt not in map(type, (error, error.__cause__, error.__context__)):
            raise
        cause, code = "interrupted", 130
    except Terminated as stop:
        cause, code = f"ended by {stop.signal.name}", 128 + stop.signal
    hint = getattr(sys.modules.get(f"{__name__}.{name}"), "AFTER_INTERRUPT", "")
    _say(name, f"{cause}. {hint}".rstrip())
    return code


def _run(name: str, argv: Sequence[str]) -> int:
    from importlib.metadata import version

    parser = _Parser(prog="hrg", description="Games of emergent communication.")
    parser.add_argument("--version", action="version", version=f"hrg-env {version('hrg-env')}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for each, summary in COMMANDS.items():
        options = commands.add_parser(each, help=summary, description=summary, allow_abbrev=False)
        if each == name:
            command = importlib.import_module(f"{__name__}.{name}")
            command.add_arguments(options)
    args = parser.parse_args(argv or ["--help"])

    from hrg_env.errors import InputError, is_out_of_memory

    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _say(name, message)
            return command.run(args) or 0
    except (InputError, OSError, FloatingPointError) as error:
        _say(name, error)
        is_bad_path = isinstance(error, OSError) and error.errno in _BAD_PATH
        return 2 if is_bad_path or isinstance(error, InputError) else 1
    except (MemoryError, RuntimeError) as error:
        if not is_out_of_memory(error):
            raise
        _say(name, " ".join(f"The memory ran out. {error}".split()))
        return 1


def _say(command: str, message: object) -> None:
    print(f"hrg {command}".rstrip() + f": {message}", file=sys.stderr)
