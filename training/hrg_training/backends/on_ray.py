"""Tasks on a Ray cluster. The nodes need hrg-env installed; the user's own modules are sent."""

import logging
import site
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout
from functools import cache
from itertools import islice
from typing import Any

import cloudpickle
import ray

from hrg_env import InputError
from hrg_training.backends.loopback import NO_PROBES, loopback_only, start_local_ray
from hrg_training.backends.settings import Backend
from hrg_training.backends.worker import Failure, Worker, WorkerDied, pack, unpack

__all__ = ["NO_PROBES", "loopback_only", "run"]  # a released example imports the first two here

# Clusters lose workers through no fault of the task, so one that dies gets further attempts.
_RETRIES = {"max_retries": 2, "retry_exceptions": [WorkerDied]}
_OURS = ("hrg_env", "hrg_agents", "hrg_training")


def run(
    function: Callable[[Any], Any], tasks: Sequence[Any], backend: Backend
) -> Iterator[tuple[int, Any]]:
    with _user_modules_by_value():
        waiting = enumerate([pack(function, task) for task in tasks])
    try:
        remote = ray.remote(**{**_RETRIES, **backend.options})(_call)
    except (ValueError, TypeError, AssertionError) as error:
        raise InputError(f"Ray does not take these cluster options: {error}") from error
    running: dict[Any, int] = {}
    with _connected(backend):
        for option, resource in {"num_cpus": "CPU", "num_gpus": "GPU"}.items():
            # Ray would wait for ever; a cluster that we only join may yet grow.
            asked, there = backend.options.get(option), ray.cluster_resources().get(resource, 0)
            if backend.address is None and (asked or 0) > there:
                raise InputError(f"Each job asks for {option}={asked}, but Ray has {there:g}.")
        try:
            while True:
                for index, call in islice(waiting, (backend.workers or len(tasks)) - len(running)):
                    running[remote.remote(call, backend.time_limit, backend.memory_limit)] = index
                if not running:
                    return
                [done], _ = ray.wait(list(running))
                yield running.pop(done), _outcome(done)
        finally:
            for reference in running:
                ray.cancel(reference, force=True)


def _call(packed: bytes, time_limit: float | None, memory_limit: float | None) -> bytes | Failure:
    return _worker(memory_limit).call(packed, time_limit)


_worker = cache(Worker)


def _outcome(reference: Any) -> Any:
    try:
        return unpack(ray.get(reference))
    except ray.exceptions.RayError as error:
        cause = getattr(error, "cause", error)
        return Failure(str(cause)) if isinstance(cause, WorkerDied) else Failure.of(cause)


@contextmanager
def _connected(backend: Backend) -> Iterator[None]:
    """Use the caller's connection if there is one, or else make one for a while."""
    if ray.is_initialized():
        yield
        return
    try:
        with redirect_stdout(sys.stderr):
            quiet: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
            if backend.address is None:
                start_local_ray(num_cpus=backend.workers, **quiet)
            else:
                ray.init(backend.address, **quiet)
    except Exception as error:  # a node that does not start raises just that
        where = f"at {backend.address}" if backend.address else "on this machine"
        raise InputError(f"Ray cannot be used {where}: {Failure.of(error).error}") from error
    try:
        yield
    finally:
        ray.shutdown()


@contextmanager
def _user_modules_by_value() -> Iterator[None]:
    """Pickle the code of modules that are not installed, since other nodes cannot import them."""
    installed = (sys.prefix, sys.base_prefix, site.getuserbase())
    with ExitStack() as stack:
        for name, module in list(sys.modules.items()):
            file = getattr(module, "__dict__", {}).get("__file__") or ""
            is_users = file.endswith(".py") and not file.startswith(installed)
            is_library = "site-packages" in file or name.partition(".")[0] in _OURS
            if is_users and not is_library and module.__name__ == name:
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        yield
