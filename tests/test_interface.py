"""What users may rely on. After an addition, `python tests/test_interface.py` lists it anew."""

import importlib
import inspect
import subprocess
import sys
from argparse import SUPPRESS, ArgumentParser
from functools import cached_property
from pathlib import Path

from hrg_env.evaluation.analysis import Chance
from hrg_env.evaluation.meanings import Meaning, Operator
from hrg_training.benchmark.summary import Summary
from hrg_training.cli import COMMANDS

LISTED = Path(__file__).with_name("interface.txt")
PACKAGES = [
    "hrg_env",
    "hrg_env.evaluation",
    "hrg_env.games",
    "hrg_env.policies",
    "hrg_agents",
    "hrg_agents.baselines",
    "hrg_training",
    "hrg_training.baselines",
    "hrg_training.benchmark",
    "hrg_training.report",
]
# Users are handed these and make none, so their fields are public but not their constructors.
HANDED_OUT = {
    *("Played", "Analysis", "Chance", "Dictionary", "Meaning", "Operator", "Effect", "Language"),
    *("Mantel", "Score", "Record", "Agreement", "SymbolVectors", "Epoch", "Run"),
}
OPAQUE = {"Comparison", "Summary"}  # the same, but read through their methods alone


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
    for base in filter(ours, cls.__mro__):
        if cls.__name__ in HANDED_OUT:
            yield from inspect.get_annotations(base)
        for name, member in vars(base).items():
            if isinstance(member, property | cached_property):
                yield name
            elif not name.startswith("_") and inspect.isroutine(method := getattr(cls, name)):
                yield name + signature(method) if callable(method) else name


def described(path, thing):
    made = ours(thing) and callable(thing) and thing.__name__ not in HANDED_OUT | OPAQUE
    made = made and not getattr(thing, "_is_protocol", False)
    made = made and not (inspect.isclass(thing) and issubclass(thing, Exception))
    yield path + signature(thing) if made else path
    for member in sorted(set(members(thing))) if inspect.isclass(thing) else ():
        if not member.startswith("_"):
            yield f"{path}.{member}"


def interface():
    for package in map(importlib.import_module, PACKAGES):
        for name in package.__all__:
            yield from described(f"{package.__name__}.{name}", getattr(package, name))
    for unexported in (Chance, Meaning, Operator, Summary):
        yield from described(f"returned {unexported.__name__}", unexported)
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
