"""Names for the parts of a run that are the user's own, which its files cannot hold."""

import hashlib
import re
from argparse import Namespace
from collections.abc import Iterable, Mapping, Set
from dataclasses import MISSING, fields, is_dataclass
from enum import Enum
from functools import partial
from itertools import chain
from numbers import Number
from pathlib import PurePath
from types import SimpleNamespace
from typing import Any

import numpy as np

from hrg_env import Dataset
from hrg_env.core.game_choice import is_built_in
from hrg_env.core.protocol import game_of
from hrg_env.games import Game
from hrg_env.inputs.features import Features
from hrg_env.inputs.object_table import ObjectTable
from hrg_env.policies import ScriptedReceiver, ScriptedSender

_LONGEST_VALUE = 60  # characters; a longer one goes by its digest


def describe(part: Any) -> str:
    """A name that is the same in the next process.

    It has the arguments of a `partial` and the fields of a dataclass, so that a resumed run sees
    them change, and runs that differ in them are not averaged.
    """
    if isinstance(part, np.generic):
        part = part.item()
    if isinstance(part, int | float | str | ScriptedSender | ScriptedReceiver | None):
        return repr(part)
    if isinstance(part, ObjectTable | Features):
        return part.digest
    if isinstance(part, Dataset):
        columns = chain(*(rounds.columns.items() for rounds in part.splits.values()))
        game = game_of(part.config)
        # Stored checksums leave out this game's targets, which its other columns decide.
        implied = ("targets",) if is_built_in(game) and game.name == "hierarchical" else ()
        return f"Dataset {_digest(column for name, column in columns if name not in implied)}"
    network = getattr(part, "network", part)
    # Only a run's network has a split. Another's weights may be drawn anew in each process.
    if hasattr(network, "state_dict") and getattr(network, "_hrg_split", None):
        weights = (weight.cpu().double().numpy() for weight in network.state_dict().values())
        sampling = ", sampling" if getattr(part, "sample", False) is True else ""
        return f"{type(part).__name__} {_digest(weights)}{sampling}"
    if isinstance(part, list | tuple):
        return f"[{', '.join(map(describe, part))}]"
    if isinstance(part, dict):
        return _call("dict", (), part)
    if isinstance(part, partial):
        return _call(describe(part.func), part.args, part.keywords)
    if is_dataclass(part) and not isinstance(part, type):
        return _call(type(part).__name__, (), _chosen_fields(part))
    if isinstance(part, Game):
        return _call(type(part).__name__, (), vars(part))
    return str(getattr(part, "__name__", None) or class_and_value(part))


def class_and_value(part: Any) -> str:
    """`ndarray<[1, 2]>` for an array or other plain data, and for anything else its class alone."""
    value = _value_of(part)
    if value is None:
        return type(part).__name__
    if len(value) > _LONGEST_VALUE or "<" in value or ">" in value:
        value = hashlib.sha256(ascii(value).encode()).hexdigest()[:16]
    return f"{type(part).__name__}<{value}>"


def without_values(name: str) -> str:
    """The name as the first release stored it, which had `ndarray` for `ndarray<[1, 2]>`."""
    return re.sub(r"(?<=\w)<[^<>]*>", "", name)


def _value_of(part: Any) -> str | None:
    """The content of an array, a tensor, a path or other plain data; `None` for anything else."""
    kinds = {f"{kind.__module__}.{kind.__name__}" for kind in type(part).__mro__}
    if "torch.Tensor" in kinds:  # by name, so that torch need not be loaded
        part = part.detach().cpu()
        part = (part.double() if part.is_floating_point() else part).numpy()
    if isinstance(part, np.ndarray):
        if part.size <= _LONGEST_VALUE or part.dtype == object:
            return describe(part.tolist())
        return f"{'x'.join(map(str, part.shape))} {_digest([part])}"
    if isinstance(part, PurePath):
        return part.as_posix()
    if isinstance(part, Enum):
        return part.name
    if isinstance(part, Set):
        return ", ".join(sorted(map(describe, part)))
    if isinstance(part, Mapping):
        return _call("", (), part)
    if isinstance(part, SimpleNamespace | Namespace):
        return _call("", (), vars(part))
    if isinstance(part, Number | bytes | range | slice | np.dtype) or "torch.dtype" in kinds:
        return str(part)
    return None


def _call(name: str, args: tuple[Any, ...], keywords: Mapping[Any, Any]) -> str:
    named = sorted(f"{key}={describe(value)}" for key, value in keywords.items())
    return f"{name}({', '.join([*map(describe, args), *named])})"


def _chosen_fields(part: Any) -> dict[str, Any]:
    """A dataclass's fields without hidden state, or defaults: a new field must rename nothing."""
    return {
        field.name: getattr(part, field.name)
        for field in fields(part)
        if field.init
        and field.repr
        and (
            field.default is MISSING
            or describe(field.default) != describe(getattr(part, field.name))
        )
    }


def _digest(arrays: Iterable[Any]) -> str:
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(array.tobytes())
    return digest.hexdigest()[:16]
