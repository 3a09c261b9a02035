"""Tasks in processes on this machine."""

import os
import queue
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import Any

import joblib

from hrg_training.backends.settings import Backend
from hrg_training.backends.worker import Worker, pack, unpack


def run(
    function: Callable[[Any], Any],
    tasks: Sequence[Any],
    backend: Backend,
    keep_output: bool = False,
) -> Iterator[tuple[int, Any]]:
    calls = [pack(function, task) for task in tasks]
    count = min(backend.workers or joblib.cpu_count(), len(calls))
    # Windows cannot hand a descriptor to a child, so there all that is printed goes to stderr.
    keep_output = keep_output and sys.stdout is not sys.stderr and sys.platform != "win32"
    output = os.dup(1) if keep_output else None
    workers = [Worker(backend.memory_limit, output=output) for _ in range(count)]
    idle: queue.SimpleQueue[Worker] = queue.SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def attempt(index: int) -> tuple[int, Any]:
        worker = idle.get()
        try:
            return index, worker.attempt(calls[index], backend.time_limit)
        finally:
            idle.put(worker)

    threads = ThreadPoolExecutor(count)
    try:
        for future in as_completed([threads.submit(attempt, i) for i in range(len(calls))]):
            index, outcome = future.result()
            yield index, unpack(outcome)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        for worker in workers:
            worker.interrupt()
        threads.shutdown()
        for worker in workers:
            worker.close()
        if output:
            os.close(output)
