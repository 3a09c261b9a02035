"""Mapping a function over tasks: in local processes, on Ray, or on Slurm."""

import importlib
from collections.abc import Callable, Generator, Sequence
from importlib.util import find_spec
from typing import TypeVar

from hrg_env import InputError
from hrg_training.backends.settings import Backend
from hrg_training.backends.worker import Failure

Input = TypeVar("Input")
Output = TypeVar("Output")

_LIBRARIES = {"ray": "ray", "slurm": "submitit"}


def map_tasks(
    function: Callable[[Input], Output], tasks: Sequence[Input], backend: Backend
) -> Generator[tuple[int, Output | Failure], None, None]:
    """Yield each task's index with `function(task)`, or with its failure, as it ends.

    The function, the tasks and the results travel by cloudpickle, so no disk need be shared. What
    the function prints goes to standard error, or to the cluster's logs. Closing the iterator
    cancels what is left.
    """
    library = _LIBRARIES.get(backend.name)
    if library and not find_spec(library):
        raise InputError(f"The {backend.name} backend needs {library}: pip install {library}")
    if tasks:
        module = importlib.import_module(f"{__name__}.on_{backend.name}")
        yield from module.run(function, tasks, backend)
