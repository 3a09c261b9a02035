"""Watching a run, one epoch at a time."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from hrg_env import Dataset, InputError, Policy
from hrg_env.errors import check_integer

if TYPE_CHECKING:
    from torch import nn, optim


@dataclass(kw_only=True, repr=False)
class Epoch:
    """A callback's view of the run after each epoch. Changes to the agents are saved with it.

    Attributes:
        number: the epochs done, from 1.
        seed, data: the run's seed and data set.
        sender, receiver, optimizer: the live ones.
        metrics: this epoch's line of `metrics.jsonl`.
        history: the lines before it, also those from before the run was resumed.
    """

    number: int
    seed: int
    metrics: dict[str, Any]
    history: list[dict[str, Any]]
    sender: nn.Module
    receiver: nn.Module
    optimizer: optim.Optimizer
    data: Dataset
    stopped: bool = False

    def log(self, /, **values: Any) -> None:
        """Add numbers to this epoch's metrics. One that is undefined is stored as `None`."""
        for name, value in values.items():
            if name in ("epoch", "steps"):
                raise InputError(f"{name!r} is the run's own count: log under another name.")
            self.metrics[name] = logged_number(name, value)

    def stop(self) -> None:
        """Make this the run's last epoch."""
        self.stopped = True

    def policies(self) -> tuple[Policy, Policy]:
        """The sender and the receiver as greedy policies."""
        from hrg_training.settings.agents import as_policies

        return as_policies(self.sender, self.receiver, self.data.config)


def logged_number(name: str, value: Any) -> float | None:
    """A value as `metrics.jsonl` holds it: a number, or `None` if it is undefined."""
    try:
        number = math.nan if value is None else float(value)
    except (TypeError, ValueError, RuntimeError):
        raise InputError(f"Only numbers can be logged, and {name} is {value!r}.") from None
    return number if math.isfinite(number) else None


Callback = Callable[[Epoch], None]


@dataclass(frozen=True)
class EarlyStopping:
    """A callback that stops once `metric` has not risen, or fallen if `minimize`, for `patience`
    epochs. The run keeps its last weights, not its best.

    It reads the history and keeps no state, so it resumes, and serves several seeds.
    """

    patience: int
    metric: str = "validation_accuracy"
    minimize: bool = False

    def __post_init__(self) -> None:
        check_integer("patience", self.patience, 1)

    def __call__(self, epoch: Epoch) -> None:
        lines = [line for line in [*epoch.history, epoch.metrics] if self.metric in line]
        if not lines:
            raise InputError(
                f"{self.metric!r} is not logged; these are: {', '.join(epoch.metrics)}."
            )
        # Only `analyze_every` logs the untrained pair, and it must not change when a run stops.
        trained = [line for line in lines if line["epoch"] > 0]
        best = max(trained, key=self._merit, default=None)
        if best and trained[-1]["epoch"] - best["epoch"] >= self.patience:
            epoch.stop()

    def _merit(self, line: dict[str, Any]) -> float:
        value = line[self.metric]
        return -math.inf if value is None else float(-value if self.minimize else value)
