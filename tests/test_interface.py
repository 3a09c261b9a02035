"""What users may rely on. After an addition, `python tests/test_interface.py` lists it anew."""

import dataclasses
import importlib
import inspect
import subprocess
import sys
from argparse import SUPPRESS, ArgumentParser
from functools import cached_property
from pathlib import Path

from hrg_training.cli import COMMANDS

LISTED = Path(__file__).with_name("interface.txt")
PACKAGES = [
    "hrg_env",
    "hrg_env.evaluation",
    "hrg_env.policies",
    "hrg_agents",
    "hrg_agents.baselines",
    "hrg_training",
    "hrg_training.baselines",
    "hrg_training.benchmark",
    "hrg_training.report",
]


def ours(thing):
    return getattr(thing, "__module__", "").startswith("hrg_")


def signature(function):
    def plain(parameter):
        simple = isinstance(parameter.default, int | float | str | tuple | None)
        default = parameter.default if simple or parameter.default is parameter.empty else ...
        return parameter.replace(annotation=parameter.empty, default=default)

    parameters = inspect.signature(function).parameters.values()
    public = [plain(p) for p in parameters if not p.name.startswith("_") and p.name != "self"]
    return str(inspect.Signature(public)).replace("Ellipsis", "...")


def members(cls):
    fields = [f.name for f in dataclasses.fields(cls)] if dataclasses.is_dataclass(cls) else []
    for base in filter(ours, cls.__mro__):
        for name, member in vars(base).items():
            if name.startswith("_") or name in fields:
                continue
            if isinstance(member, property | cached_property):
                yield name
            elif inspect.isroutine(getattr(cls, name)):
                yield name + signature(getattr(cls, name))


def interface():
    for package in map(importlib.import_module, PACKAGES):
        for name in package.__all__:
            thing, path = getattr(package, name), f"{package.__name__}.{name}"
            plain = not ours(thing) or not callable(thing)
            plain = plain or getattr(thing, "_is_protocol", False)
            plain = plain or (inspect.isclass(thing) and issubclass(thing, Exception))
            yield path if plain else path + signature(thing)
            if inspect.isclass(thing):
                yield from (f"{path}.{member}" for member in sorted(set(members(thing))))
    for command in COMMANDS:
        parser = ArgumentParser(add_help=False)
        importlib.import_module(f"hrg_training.cli.{command}").add_arguments(parser)
        for action in parser._actions:
            words = [*(action.option_strings or [action.metavar]), *(action.choices or ())]
            if isinstance(action.default, str | int) and action.default not in (SUPPRESS, False):
                words.append(f"({action.default})")
            yield " ".join(["hrg", command, *words])


def test_the_interface_is_the_listed_one():
    assert list(interface()) == LISTED.read_text("utf-8").splitlines()


def test_help_needs_no_slow_import():
    script = f"""
import contextlib, sys
from hrg_training.cli import main
for command in {list(COMMANDS)}:
    with contextlib.suppress(SystemExit):
        main([command, "--help"])
sys.exit(", ".join({{"torch", "scipy", "matplotlib"}} & set(sys.modules)) or 0)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("usage: hrg") == len(COMMANDS)


if __name__ == "__main__":
    LISTED.write_text("".join(f"{line}\n" for line in interface()), "utf-8")
