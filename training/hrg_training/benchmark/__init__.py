"""Comparing communication algorithms on the same tasks, with equal tuning."""

from typing import TYPE_CHECKING, Any

from hrg_training.algorithms.algorithm import Algorithm, algorithm
from hrg_training.algorithms.tasks import BudgetSpent, Task
from hrg_training.backends.settings import Backend
from hrg_training.benchmark.runner import run_benchmark

if TYPE_CHECKING:
    from hrg_training.algorithms.parts import from_parts

__all__ = [
    "Algorithm",
    "Backend",
    "BudgetSpent",
    "Task",
    "algorithm",
    "from_parts",
    "run_benchmark",
]


def __getattr__(name: str) -> Any:
    """`from_parts` is imported when it is first used, since it loads torch."""
    if name != "from_parts":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from hrg_training.algorithms.parts import from_parts

    return from_parts
