"""Comparing communication algorithms on the same tasks, with equal tuning."""

from hrg_training.backends.settings import Backend
from hrg_training.benchmark.algorithms import Algorithm, algorithm
from hrg_training.benchmark.runner import run_benchmark
from hrg_training.benchmark.tasks import BudgetSpent, OverheardTask, Task
from hrg_training.benchmark.tuning import best_trial, two_folds

__all__ = [
    "Algorithm",
    "Backend",
    "BudgetSpent",
    "OverheardTask",
    "Task",
    "algorithm",
    "best_trial",
    "run_benchmark",
    "two_folds",
]
