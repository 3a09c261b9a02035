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
from hrg_training.cli.commands import COMMANDS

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


def _parser(chosen: str) -> argparse.ArgumentParser:
    """The parser of all commands, with the flags of the `chosen` one alone."""
    from importlib.metadata import version

    parser = _Parser(prog="hrg", description="Games of emergent communication.")
    parser.add_argument("--version", action="version", version=f"hrg-env {version('hrg-env')}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (summary, usage, examples) in COMMANDS.items():
        lines = "".join(f"\n  hrg {name} {example}" for example in examples)
        options = commands.add_parser(
            name,
            help=summary,
            usage=f"hrg {name} {usage}",
            description=f"{summary[0].upper()}{summary[1:]}. For example:\n{lines}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        if name == chosen:
            importlib.import_module(f"{__name__}.{name}").add_arguments(options)
    return parser


def _run(name: str, argv: Sequence[str]) -> int:
    args = _parser(name).parse_args(argv or ["--help"])
    command = importlib.import_module(f"{__name__}.{name}")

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
