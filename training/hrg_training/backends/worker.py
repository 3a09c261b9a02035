"""A child process that runs one call after another, and that may hang or die without harm.

Every backend runs its tasks in one, so that limits and failures mean the same everywhere. It is
kept between calls, since importing torch takes as long as a small task.
"""

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import traceback
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import IO, Any

import cloudpickle

from hrg_env import InputError
from hrg_env.errors import is_out_of_memory

_THREADS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")


@dataclass(frozen=True)
class Failure:
    """Why a task has no result: one line, and the traceback and the exception if there was one."""

    error: str
    traceback: str = ""
    _pickled: bytes = field(default=b"", repr=False, compare=False)

    @classmethod
    def of(cls, error: BaseException) -> "Failure":
        kind = "MemoryError" if is_out_of_memory(error) else type(error).__name__
        line = " ".join(f"{kind}: {error}".split()).removesuffix(":")
        try:
            pickled = cloudpickle.dumps(error)
        except Exception:  # it holds a lock, say; its text must do
            pickled = b""
        return cls(line, "".join(traceback.format_exception(error)), pickled)

    def exception(self) -> BaseException:
        """The exception that the task raised, for a caller that raises it in turn."""
        try:
            error: BaseException = pickle.loads(self._pickled)
        except Exception:  # the worker died, or the exception cannot be made again
            error = ChildProcessError(self.error)
        if self.traceback:
            error.add_note(f"It was raised in a worker process:\n{self.traceback}")
        return error


class WorkerDied(Exception):
    """The process ended in the middle of a call, with this exit code."""

    def __init__(self, code: int) -> None:
        super().__init__(code)
        self.code = code

    def __str__(self) -> str:
        return _cause(self.code)


def pack(function: Callable[[Any], Any], task: Any) -> bytes:
    """A call, ready to be sent."""
    try:
        return bytes(cloudpickle.dumps(partial(_with_warnings, function, task)))
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(f"A task cannot be sent to a worker process: {error}") from error


def unpack(outcome: bytes | Failure) -> Any:
    """The result of a call, or its failure. What the call warned of is warned of here."""
    if isinstance(outcome, Failure):
        return outcome
    result, raised = pickle.loads(outcome)
    for text, category in raised:
        warnings.warn(text, category, stacklevel=2)
    return result


def _with_warnings(function: Callable[[Any], Any], task: Any) -> tuple[Any, list[Any]]:
    with warnings.catch_warnings(record=True) as raised:
        result = function(task)
    return result, list(dict.fromkeys((str(each.message), each.category) for each in raised))


class Worker:
    """A child process, as its parent sees it. It starts with the first call, and again if it dies.

    Args:
        output: a file descriptor for what the calls print. Without it, that goes to standard error.
    """

    def __init__(
        self,
        memory_limit: float | None = None,
        path: list[str] | None = None,
        output: int | None = None,
    ) -> None:
        self._output = output
        self._memory_limit, self._path = memory_limit, path or sys.path
        self._process: subprocess.Popen[bytes] | None = None
        self._closed = False

    def call(self, packed: bytes, time_limit: float | None) -> bytes | Failure:
        """The pickled result of a packed call, or its failure. Raises `WorkerDied`."""
        if self._process and self._process.poll() is not None:
            self._stop()
        fresh = self._process is None
        self._process = process = self._process or self._start()
        assert process.stdin
        assert process.stdout
        late = threading.Event()

        def expire() -> None:
            late.set()
            _kill(process)

        timer = threading.Timer(time_limit or 0, expire)
        try:
            if self._closed:
                raise EOFError
            if fresh:
                pickle.load(process.stdout)  # its start is not the task's time
            if time_limit:
                timer.start()
            _send(process.stdin, packed)
            outcome: bytes | Failure = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            with suppress(subprocess.TimeoutExpired):
                process.wait(1)  # its pipe closes a moment before it has an exit code
            self._stop()
            if late.is_set():
                return Failure(f"It ran past the time limit of {time_limit:g} s.")
            raise WorkerDied(process.returncode) from None
        finally:
            timer.cancel()
        if late.is_set() or (isinstance(outcome, Failure) and "MemoryError" in outcome.error):
            self._stop()  # what it still holds would starve the next call
        return outcome

    def attempt(self, packed: bytes, time_limit: float | None) -> bytes | Failure:
        """Make a `call`, and return the worker's death as one more failure."""
        try:
            return self.call(packed, time_limit)
        except WorkerDied as death:
            return Failure(str(death))

    def interrupt(self) -> None:
        """End the call in progress and any later one, from another thread."""
        self._closed = True
        if process := self._process:
            _kill(process)

    def close(self) -> None:
        self._closed = True
        self._stop()

    def _start(self) -> "subprocess.Popen[bytes]":
        environment = {**dict.fromkeys(_THREADS, "1"), **os.environ}
        environment["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, self._path))
        arguments = float(self._memory_limit or 0), self._output or 2
        code = f"import {__name__} as worker; worker.serve{arguments}"
        return subprocess.Popen(
            [sys.executable, "-uPc", code],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            pass_fds=[self._output] if self._output else [],
            start_new_session=True,  # so that whatever it starts can be ended with it
        )

    def _stop(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:  # closes the pipes, and waits
                _kill(process)


def serve(memory_limit: float, output: int) -> None:
    """The child's end: answer calls from standard input on standard output."""
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(output, 1)
    if sys.platform != "win32":
        # A forked process that kept the pipe open would hide this one's death.
        os.register_at_fork(after_in_child=answers.close)
    if sys.platform == "linux" and memory_limit:  # macOS may refuse the call
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (int(memory_limit * 1e9),) * 2)
    calls: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, calls), daemon=True).start()
    _send(answers, "ready")
    while True:
        packed = calls.get()
        try:
            outcome = cloudpickle.dumps(pickle.loads(packed)())
        except BaseException as error:  # sys.exit() too
            outcome = Failure.of(error)
        _send(answers, outcome)


def _listen(requests: IO[bytes], calls: "queue.SimpleQueue[bytes]") -> None:
    """Take calls until the parent is gone, and do not outlive it."""
    try:
        while True:
            calls.put(pickle.load(requests))
    finally:
        if sys.platform != "win32":
            os.killpg(os.getpid(), signal.SIGKILL)
        os._exit(1)


def _send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _kill(process: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError):  # it has ended already
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)


def _cause(code: int) -> str:
    if code >= 0:
        return f"Its worker exited with code {code}."
    hint = ", as happens when memory runs out" if code == -9 else ""
    return f"Its worker was ended by signal {-code} ({signal.strsignal(-code)}){hint}."
