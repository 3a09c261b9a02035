"""The one way in which every command maps a function over its tasks."""

from collections.abc import Callable, Generator, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TypeVar

import joblib

from hrg_env import InputError
from hrg_training.backends import on_local
from hrg_training.backends.settings import Backend
from hrg_training.backends.worker import Failure

Input = TypeVar("Input")
Output = TypeVar("Output")

_LIBRARIES = {"ray": "ray", "slurm": "submitit"}


def check_installed(backend: Backend) -> None:
    """Refuse a backend whose library is missing."""
    library = _LIBRARIES.get(backend.name)
    if library and not find_spec(library):
        raise InputError(f"The {backend.name} backend needs {library}: pip install {library}")


def map_tasks(
    function: Callable[[Input], Output],
    tasks: Sequence[Input],
    backend: Backend,
    *,
    isolate: bool = True,
    threads: int = 1,
    folders: Sequence[Sequence[Path]] = (),
) -> Generator[tuple[int, Output | Failure], None, None]:
    """Yield each task's index with `function(task)`, or with its failure, as it ends.

    The function, the tasks and the results travel by cloudpickle, so no disk need be shared.
    Closing the iterator cancels what is left.

    Args:
        isolate: always use other processes, and send what they print to standard error, or to the
            cluster's logs. Otherwise tasks that one local worker would run without limits stay in
            this process, where a debugger reaches them and their exceptions are raised at once.
        threads: the CPUs that a Slurm job asks for.
        folders: for each task, the locked folders that it works for. Slurm jobs outlive a command
            that is killed, so they are recorded there.
    """
    check_installed(backend)
    if not tasks:
        return
    if backend.name == "slurm":
        from hrg_training.backends import on_slurm

        yield from on_slurm.run(function, tasks, backend, threads, folders)
        return
    if backend.name == "ray":
        from hrg_training.backends import on_ray

        yield from on_ray.run(function, tasks, backend)
        return
    alone = min(backend.workers or joblib.cpu_count(), len(tasks)) == 1
    if alone and not (isolate or backend.time_limit or backend.memory_limit):
        yield from enumerate(map(function, tasks))
    else:
        yield from on_local.run(function, tasks, backend, keep_output=not isolate)
