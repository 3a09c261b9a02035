"""From what a user names to algorithms."""

import importlib
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from hrg_env import InputError
from hrg_training.algorithms.algorithm import Algorithm, as_algorithm
from hrg_training.backends.worker import Failure

# Each has a dict ALGORITHMS, and is imported only when needed.
_BUILT_IN = (
    "hrg_training.algorithms.pairs",
    "hrg_training.algorithms.receivers",
    "hrg_training.algorithms.entrants",
    "hrg_training.algorithms.entrants.second",
)


def find_algorithms(sources: Iterable[Any]) -> list[Algorithm]:
    """Each source is an algorithm, a built-in name, `module:name` or `path/to/file.py:name`."""
    return [
        _find(source) if isinstance(source, str) else as_algorithm(source) for source in sources
    ]


def _find(source: str) -> Algorithm:
    if ":" in source:
        return as_algorithm(import_named(source), source.rpartition(":")[2])
    names: list[str] = []
    for module in _BUILT_IN:
        algorithms: dict[str, Algorithm] = importlib.import_module(module).ALGORITHMS
        if source in algorithms:
            return algorithms[source]
        names += algorithms
    raise InputError(
        f"{source!r} is no built-in algorithm ({', '.join(names)}): name your own as module:name "
        "or file.py:name."
    )


def import_named(source: str) -> Any:
    """What `module:name` or `path/to/file.py:name` names."""
    place, _, name = source.rpartition(":")
    file = Path(place).resolve() if place.endswith(".py") else None
    if file and not file.is_file():
        raise InputError(f"{place} does not exist.")
    # It stays on the path, which the workers inherit.
    if (folder := str(file.parent if file else Path.cwd())) not in sys.path:
        sys.path.insert(0, folder)
    try:
        module = importlib.import_module(file.stem if file else place)
    except (Exception, SystemExit) as error:
        raise InputError(f"{place!r} cannot be imported: {Failure.of(error).error}") from error
    if file and Path(getattr(module, "__file__", None) or "").resolve() != file:
        raise InputError(f"Another module is already called {file.stem!r}: rename {place}.")
    if not hasattr(module, name):
        raise InputError(f"{place} has nothing called {name!r}.")
    return getattr(module, name)
