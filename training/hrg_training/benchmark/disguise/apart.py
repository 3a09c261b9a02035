"""A policy in a process of its own, where nothing that its partner later writes can reach it."""

import multiprocessing
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from numpy.random import Generator

from hrg_env import Policy
from hrg_env.core.rounds import Floats, as_array
from hrg_training.backends.worker import Failure


@contextmanager
def apart(policy: Policy, rng: Generator) -> Iterator[Policy]:
    """Fork now, and give a policy that asks the copy. The copy draws from its own copy of `rng`.

    A fork takes any policy as it is, whereas pickling refuses many, and `deepcopy` shares closures.
    """
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(policy, rng, theirs, ours))
    with warnings.catch_warnings():  # a worker has a second thread, which only waits on a pipe
        warnings.filterwarnings("ignore", ".*fork", DeprecationWarning)
        process.start()
    theirs.close()

    def ask(observations: Floats, _: Generator) -> Any:
        try:
            ours.send(observations)
            outcome = ours.recv()
        except (EOFError, OSError):
            raise ChildProcessError("The receiver's process ended before it answered.") from None
        if isinstance(outcome, Failure):
            raise outcome.exception()
        return outcome

    try:
        yield ask
    finally:
        process.kill()
        process.join()
        ours.close()


def _serve(policy: Policy, rng: Generator, pipe: Any, other_end: Any) -> None:
    other_end.close()  # or this process would outlive a parent that is killed
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)  # a fork has none of OpenMP's threads, and would wait for them
    with suppress(EOFError):
        while True:
            observations = pipe.recv()
            try:
                pipe.send(as_array("The receiver's actions", policy(observations, rng)))
            except Exception as error:
                pipe.send(Failure.of(error))
