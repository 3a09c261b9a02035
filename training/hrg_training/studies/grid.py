"""A grid of variables, its points, and the names of their folders."""

import hashlib
import math
import re
from collections.abc import Iterable, Mapping, Set
from itertools import product
from os import PathLike, fspath
from typing import Any, NamedTuple

import numpy as np

from hrg_env import InputError
from hrg_training.runs.labels import value_text
from hrg_training.runs.run import Run
from hrg_training.settings.naming import describe

MAX_RUNS = 10_000
_LONGEST_NAME = 80


class GridPoint(NamedTuple):
    """One value for each variable.

    Attributes:
        labels: what files and tables hold of the `values`: plain data, or else a name.
    """

    values: dict[str, Any]
    labels: dict[str, Any]

    @property
    def folder_name(self) -> str:
        """Such as `noise-0.1_vocab-size-8`. It ends in a digest if it cannot spell all out."""
        texts = {name: value_text(label) for name, label in sorted(self.labels.items())}
        name = "_".join(f"{name.replace('_', '-')}-{text}" for name, text in texts.items())
        is_plain = all(re.fullmatch(r"[a-z0-9.-]+", text) for text in texts.values())
        if is_plain and len(name) <= _LONGEST_NAME:
            return name
        digest = hashlib.sha256(ascii(texts).encode()).hexdigest()[:8]
        return f"{re.sub(r'[^A-Za-z0-9._-]+', '-', name)[:_LONGEST_NAME]}_{digest}"


def points_of(grid: Mapping[str, Any], seeds: int) -> list[GridPoint]:
    """Every combination of the grid's values. The last variable changes fastest."""
    if not isinstance(grid, Mapping) or not grid:
        raise InputError(
            f"The grid must be a dict of values by name, such as {{'noise': [0, 0.1]}}, "
            f"not {grid!r}."
        )
    axes = [_labelled_values(name, values) for name, values in grid.items()]
    if (runs := seeds * math.prod(map(len, axes))) > MAX_RUNS:
        raise InputError(f"This sweep has {runs:,} runs, and the limit is {MAX_RUNS:,}.")
    return [
        GridPoint(
            {name: value for name, (_, value) in zip(grid, chosen, strict=True)},
            {name: label for name, (label, _) in zip(grid, chosen, strict=True)},
        )
        for chosen in product(*axes)
    ]


def _labelled_values(name: object, values: object) -> list[tuple[Any, Any]]:
    if not (isinstance(name, str) and name.isidentifier()):
        raise InputError(f"A variable needs a name like vocab_size, not {name!r}.")
    if name == "seed":
        raise InputError("The seeds are no variable: give them as seeds (--seeds).")
    if name == "error":
        raise InputError("The table has its own column error: call the variable something else.")
    if isinstance(values, Mapping):
        pairs = [(_label(label), value) for label, value in values.items()]
    elif isinstance(values, Iterable) and not isinstance(values, str | bytes | Set):
        pairs = [(_label(value), value) for value in values]
    else:
        raise InputError(f"The values of {name} must be a list, not {values!r}.")
    if not pairs:
        raise InputError(f"{name} needs at least one value.")
    seen = set()
    for label, _ in pairs:
        if (text := value_text(label)) in seen:
            raise InputError(
                f"{name} has the value {text} twice. If the two differ, name them in a dict."
            )
        seen.add(text)
    return pairs


def _label(value: Any) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):  # JSON has no such numbers
        return str(value)
    if isinstance(value, int | float | str | None):
        return value
    if isinstance(value, PathLike):
        return fspath(value)
    if isinstance(value, Run):
        return fspath(value.folder) if value.folder else repr(value)
    if isinstance(value, list | tuple | range):
        return [_label(each) for each in value]
    return describe(value)
