"""An algorithm: a training function, its declarations, and the fingerprint of both."""

import hashlib
import inspect
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal, TypeVar, get_args

from hrg_env import InputError
from hrg_env.errors import check_choice
from hrg_training.algorithms.tuning import Settings, Space, check_space, draw_trials
from hrg_training.runs.labels import check_name
from hrg_training.settings.naming import class_and_value

Given = Literal["reward", "labels", "gradients", "overheard"]
Function = TypeVar("Function", bound=Callable[..., Any])

SWITCHES = ("populations", "masked")


@dataclass(frozen=True, kw_only=True)
class Algorithm:
    """A way to learn the game.

    A callable object with these attributes works as one too. A `functools.partial` keeps its
    function's declarations, and what it fixes is not tuned.

    Attributes:
        train: `train(task, seed, **settings)` gives a sender and a receiver policy. With
            `given="overheard"` the task is an `Overheard`, and it gives a receiver alone.
        name: its row in the tables. The decorator `algorithm` takes the function's, unless given.
        given: `"reward"` alone; `"labels"`, the target too; `"gradients"`, the target and
            gradients through the channel; or `"overheard"`, the rounds of a fixed sender.
        space: the values that tuning may try for each of `train`'s keyword arguments: a list
            of numbers, strings, booleans or `None`.
        version: change it, and stored results are made anew.
        populations: it can train several senders and receivers, and so enters such tasks.
        masked: its sender is handed the mask, which hides irrelevant values. The tables say so.
    """

    train: Callable[..., Any]
    name: str
    given: Given = "reward"
    space: Space = field(default_factory=dict)
    version: str = ""
    populations: bool = False
    masked: bool = False

    def __post_init__(self) -> None:
        check_name("An algorithm's name", self.name)
        check_choice("given", self.given, get_args(Given))
        for switch in SWITCHES:
            check_choice(switch, getattr(self, switch), (False, True))
        if not callable(self.train):
            raise InputError(f"{self.name} must be a function of a task and a seed.")
        object.__setattr__(self, "space", check_space(self.space))
        try:
            for settings in ({}, self.space):
                inspect.signature(self.train).bind("task", "seed", **settings)
        except (TypeError, ValueError) as error:
            raise InputError(
                f"{self.name} must take a task, a seed, and each setting of its space as a "
                f"keyword argument with a default: {error}."
            ) from None


def algorithm(
    *,
    given: Given = "reward",
    space: Space | None = None,
    name: str | None = None,
    version: str = "",
    populations: bool = False,
    masked: bool = False,
) -> Callable[[Function], Function]:
    """Declare the fields of `Algorithm` on a function, which stays a plain function."""

    def declare(train: Function) -> Function:
        vars(train).update(given=given, space=space or {}, name=name, version=version)
        # Only those that are on: a function's attributes go into the fingerprint of its fits.
        switches = {"populations": populations, "masked": masked}
        vars(train).update({switch: on for switch, on in switches.items() if on is not False})
        return train

    return declare


def as_algorithm(source: Any, name: str | None = None) -> Algorithm:
    """Read the declarations off a function or an object. Its own name wins over `name`."""
    if isinstance(source, Algorithm):
        return source
    if isinstance(source, type):
        raise InputError(f"{source.__name__} is a class: give an instance of it, or a function.")
    name = getattr(source, "name", None) or name or getattr(source, "__name__", None)
    return Algorithm(train=source, name=name or type(source).__name__, **_declared(source))


def _declared(source: Any) -> dict[str, Any]:
    """A `partial` has its function's declarations, and what it fixes is not tuned."""
    declared = _declared(source.func) if isinstance(source, partial) else {}
    if "space" in declared:
        space = check_space(declared["space"])
        declared["space"] = {k: values for k, values in space.items() if k not in source.keywords}
    keys = ("given", "space", "version", *SWITCHES)
    return declared | {key: getattr(source, key) for key in keys if hasattr(source, key)}


def trials_of(algorithm: Algorithm, count: int) -> list[Settings]:
    """The settings to try, the defaults first: see `draw_trials`."""
    parameters = inspect.signature(algorithm.train).parameters
    defaults = {name: parameter.default for name, parameter in parameters.items()}
    return draw_trials(algorithm.space, count, defaults)


def fingerprint(algorithm: Algorithm) -> str:
    """A digest of the declarations and of `train`'s own source, but not of its helpers."""
    train = algorithm.train
    bound: list[Any] = []
    while isinstance(train, partial):
        bound += [train.args, train.keywords]
        train = train.func
    try:
        source = inspect.getsource(train if inspect.isroutine(train) else type(train))
    except (OSError, TypeError):  # typed at a prompt
        source = ""
    bound += [getattr(train, "__dict__", {}), getattr(train, "__defaults__", None)]
    closure = inspect.getclosurevars(train).nonlocals if inspect.isfunction(train) else {}
    bound += [value for value in closure.values() if isinstance(value, str | int | float)]
    parts = [algorithm.given, algorithm.space, algorithm.version, source, _plain(bound)]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def _plain(value: Any, depth: int = 4) -> Any:
    """As much of a value as reads the same in the next process."""
    if depth and isinstance(value, Mapping):
        return [[_plain(k, 0), _plain(v, depth - 1)] for k, v in value.items()]
    if depth and isinstance(value, list | tuple):
        return [_plain(item, depth - 1) for item in value]
    return value if isinstance(value, str | int | float | None) else class_and_value(value)
