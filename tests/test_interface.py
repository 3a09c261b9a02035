"""What users may rely on. After an addition, `python tests/test_interface.py` lists it anew."""

import ast
import importlib
import inspect
import re
import subprocess
import sys
from argparse import SUPPRESS, ArgumentParser
from functools import cached_property
from pathlib import Path

import pytest

from hrg_env.envs.vector_roles import SenderVectorEnv
from hrg_env.evaluation.analysis import Chance
from hrg_env.evaluation.causal.influence import Influence
from hrg_env.evaluation.functions import Segmentation
from hrg_env.evaluation.lexicon.dictionary import Meaning, Operator
from hrg_training.baselines.teaching import Teaching
from hrg_training.benchmark.summary import Summary
from hrg_training.cli import COMMANDS
from hrg_training.runs.contrasts import Contrast, Runs
from hrg_training.studies.sweeping import Sweep

LISTED = Path(__file__).with_name("interface.txt")
RELEASED = sorted(LISTED.parent.glob("released/*/interface.txt"))
EXAMPLES = Path(__file__).parents[1] / "examples"
PACKAGES = [
    "hrg_env",
    "hrg_env.evaluation",
    "hrg_env.games",
    "hrg_env.policies",
    "hrg_agents",
    "hrg_agents.baselines",
    "hrg_training",
    "hrg_training.algorithms.entrants",
    "hrg_training.baselines",
    "hrg_training.benchmark",
    "hrg_training.report",
]
# Users are handed these and make none, so their fields are public but not their constructors.
HANDED_OUT = {
    *("Played", "Analysis", "Chance", "Dictionary", "Meaning", "Operator", "Effect", "Language"),
    *("Mantel", "Score", "Record", "Agreement", "SymbolVectors", "Epoch", "Run"),
    *("Influence", "Segmentation", "Teaching", "Sweep", "Runs", "Contrast"),
}
SUBCLASSED = {"Game"}  # users set their fields in a class of their own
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
        if cls.__name__ in HANDED_OUT | SUBCLASSED:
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
    for unexported in (
        Chance,
        Meaning,
        Operator,
        Summary,
        Influence,
        Segmentation,
        Teaching,
        Sweep,
        Runs,
        Contrast,
    ):
        yield from described(f"returned {unexported.__name__}", unexported)
    yield from described("returned VectorEnv", SenderVectorEnv)  # by make_vec, for either role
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


def parameters(line):
    listed = line.partition("(")[2].removesuffix(")")
    return inspect.signature(eval(f"lambda {listed}: 0")).parameters


def accepts(now, released):
    """Whether every use of the `released` line also fits the line `now`."""
    if released.startswith("hrg "):  # a command, its flag, the choices and the default
        return now.split()[:3] == released.split()[:3] and {*now.split()} >= {*released.split()}
    if now.partition("(")[:2] != released.partition("(")[:2]:
        return False
    new, old = parameters(now), parameters(released)
    by_place = [p.name for p in old.values() if p.kind <= p.VAR_POSITIONAL]
    added = [p for p in new.values() if p.name not in old]
    return (
        list(new)[: len(by_place)] == by_place
        and all(p.name in new and new[p.name].kind == p.kind for p in old.values())
        and all(p.default in (p.empty, new[p.name].default) for p in old.values())
        and all(p.default is not p.empty or p.kind == p.VAR_KEYWORD for p in added)
    )


@pytest.mark.parametrize("listed", RELEASED, ids=lambda path: path.parent.name)
def test_all_that_was_released_is_still_accepted(listed):
    """A release's list is never edited."""
    lines = list(interface())
    lost = [
        released
        for released in listed.read_text("utf-8").splitlines()
        if not any(accepts(now, released) for now in lines)
    ]
    assert lost == []


@pytest.mark.parametrize(
    ("now", "accepted"),
    [
        ("f(a, b=1, new=2, *, c=3)", True),
        ("f(a=0, b=1, *, c=3)", True),
        ("f(a, *, b=1, c=3)", False),
        ("g(a, b=1, *, c=3)", False),
        ("f(a, new=2, b=1, *, c=3)", False),
        ("f(a, b=2, *, c=3)", False),
        ("f(a, b=1)", False),
        ("f(a, b=1, *, c=3, new)", False),
        ("hrg train --cell gru new lstm (gru)", True),
        ("hrg train --cell gru (gru)", False),
        ("hrg train --cell gru lstm (lstm)", False),
    ],
)
def test_a_line_may_only_gain_optional_parameters_and_choices(now, accepted):
    released = "hrg train --cell gru lstm (gru)" if "hrg" in now else "f(a, b=1, *, c=3)"
    assert accepts(now, released) == accepted


def examples():
    for path in sorted(EXAMPLES.rglob("*.py")):
        yield pytest.param(path.read_text("utf-8"), id=path.name)


@pytest.mark.parametrize("source", list(examples()))
def test_an_example_uses_public_names_only(source):
    public = {
        *PACKAGES,
        *(line.partition("(")[0] for line in LISTED.read_text("utf-8").split("\n")),
    }
    used = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            used |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            used |= {f"{node.module}.{alias.name}" for alias in node.names}
        elif isinstance(node, ast.Attribute):
            owner = ast.unparse(node.value)
            if owner in PACKAGES:
                used.add(f"{owner}.{node.attr}")
            assert owner == "self" or not re.match("_[a-z]", node.attr), ast.unparse(node)
    ours = {name for name in used if name.startswith("hrg_")}
    assert ours
    assert ours <= public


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
