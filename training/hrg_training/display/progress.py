"""Progress bars: for runs, which may be training in other processes, and for counted tasks."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from rich.console import Console, RenderableType
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    TaskProgressColumn,
    TextColumn,
    TimeRemainingColumn,
)

from hrg_env.files import writing

_MOST_BARS = 8  # more runs than this share one bar
_SECONDS_BETWEEN_LINES = 30


@dataclass(frozen=True)
class Gauge:
    """One run's row in a small file that the bars read, so it works from any local process."""

    path: Path
    row: int

    def __call__(self, share: float, metrics: Mapping[str, Any]) -> None:
        with writing(self.path), self.path.open("r+b") as file:
            file.seek(16 * self.row)
            file.write(np.array([share, metrics.get("validation_accuracy")], np.float64).tobytes())


class _Bars(Progress):
    path: Path | None = None

    def get_renderables(self) -> Iterable[RenderableType]:
        if self.path:
            rows = np.fromfile(self.path).reshape(-1, 2)
            if len(rows) > _MOST_BARS:
                rows = np.array([[rows[:, 0].mean(), math.nan]])
            for task, (share, accuracy) in zip(self.task_ids, rows, strict=True):
                note = "" if math.isnan(accuracy) else f"validation {accuracy:.3f}"
                self.update(task, completed=share, note=note)
        return super().get_renderables()


def _progress_console() -> Console:
    """Standard error. A notebook gets moving bars only with ipywidgets, and otherwise text."""
    return Console(stderr=True, force_jupyter=None if find_spec("ipywidgets") else False)


@contextmanager
def counted(title: str, total: int, *, show: bool) -> Iterator[Callable[[], None]]:
    """Show how many of `total` tasks are done, and give the function that counts one more.

    A bar cannot move in a file, so that gets a line for each tenth, and more if those are slow.
    """
    console, show = _progress_console(), show and total > 0
    moves = console.is_interactive or console.is_jupyter
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    bar = Progress(*columns, console=console, disable=not (show and moves), refresh_per_second=1)
    task, done, printed_at = bar.add_task(title, total=total), 0, time.monotonic()

    def print_line() -> None:
        if show and not moves:
            console.print(f"{title}: {done:,} of {total:,} done", markup=False, highlight=False)

    def count() -> None:
        nonlocal done, printed_at
        done += 1
        bar.advance(task)
        is_new_tenth = 10 * done // total > 10 * (done - 1) // total
        if is_new_tenth or time.monotonic() - printed_at > _SECONDS_BETWEEN_LINES:
            print_line()
            printed_at = time.monotonic()

    with bar:
        print_line()
        yield count


@contextmanager
def progress_bars(labels: Sequence[str], *, show: bool) -> Iterator[list[Gauge | None]]:
    """Show a bar for each label on standard error, and give the gauge that moves it."""
    if not show or not labels:
        yield [None] * len(labels)
        return
    columns = BarColumn(), TaskProgressColumn(), TimeRemainingColumn(elapsed_when_finished=True)
    bars = _Bars(
        TextColumn("{task.description}", markup=False),
        *columns,
        "{task.fields[note]}",
        console=_progress_console(),
        refresh_per_second=2,
        redirect_stdout=False,
    )
    for label in labels if len(labels) <= _MOST_BARS else [f"{len(labels)} runs"]:
        bars.add_task(label, total=1, note="")
    with TemporaryDirectory() as folder:
        path = Path(folder) / "progress"
        with writing(path):
            path.write_bytes(np.tile([0, math.nan], len(labels)).tobytes())
        bars.path = path
        with bars:
            yield [Gauge(path, row) for row in range(len(labels))]
