"""Cleaning up when a signal ends the program, for work that would outlive it."""

import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager

_ENDINGS = [each for each in signal.Signals if each.name in ("SIGHUP", "SIGINT", "SIGTERM")]


class Terminated(SystemExit):
    """A signal ends the program, with the exit code that a shell would report for it."""

    def __init__(self, number: int) -> None:
        super().__init__(128 + number)
        self.signal = signal.Signals(number)


@contextmanager
def cleaning_up(clean: Callable[[], None]) -> Iterator[None]:
    """Call `clean`, perhaps twice, when the block ends, even if SIGHUP or SIGTERM ends it.

    Those signals then raise `Terminated`. One that is ignored, as under nohup, or for which the
    program has a handler, is left as it is.
    """

    def stop(number: int, frame: object) -> None:
        # Not left to `finally`, which a second signal could skip: a hangup often sends two.
        with signals_postponed():
            clean()
        raise Terminated(number)

    with _handling([each for each in _ENDINGS if signal.getsignal(each) == signal.SIG_DFL], stop):
        try:
            yield
        finally:
            with signals_postponed():
                clean()


@contextmanager
def signals_postponed() -> Iterator[None]:
    """Let the block finish before the handler of SIGHUP, SIGINT or SIGTERM runs."""
    handled = [each for each in _ENDINGS if callable(signal.getsignal(each))]
    arrived: list[int] = []
    try:
        with _handling(handled, lambda number, frame: arrived.append(number)):
            yield
    finally:
        for number in arrived:
            signal.raise_signal(number)


@contextmanager
def _handling(numbers: Sequence[int], handler: Callable[[int, object], None]) -> Iterator[None]:
    """Use the handler within the block. Python allows that in the main thread only."""
    with ExitStack() as restore:
        if threading.current_thread() is threading.main_thread():
            for number in numbers:
                restore.callback(signal.signal, number, signal.signal(number, handler))
        yield
