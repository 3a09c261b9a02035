"""Comparing communication algorithms on the same tasks, with equal tuning."""

from hrg_training.backends.settings import Backend
from hrg_training.benchmark.algorithms import Algorithm, algorithm
from hrg_training.benchmark.runner import run_benchmark
from hrg_training.benchmark.tasks import BudgetSpent, Task

__all__ = ["Algorithm", "Backend", "BudgetSpent", "Task", "algorithm", "run_benchmark"]
