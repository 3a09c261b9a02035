"""Comparing communication algorithms on the same tasks, with equal tuning."""

from hrg_training.algorithms.declaring import Algorithm, algorithm
from hrg_training.algorithms.tasks import BudgetSpent, Task
from hrg_training.backends.settings import Backend
from hrg_training.benchmark.runner import run_benchmark

__all__ = ["Algorithm", "Backend", "BudgetSpent", "Task", "algorithm", "run_benchmark"]
