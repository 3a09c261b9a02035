"""Comparing communication algorithms on the same tasks, with equal tuning."""

from hrg_training.benchmark.algorithms import Algorithm, algorithm
from hrg_training.benchmark.tasks import BudgetSpent, OverheardTask, Task
from hrg_training.benchmark.tuning import best_trial, draw_trials, two_folds

__all__ = [
    "Algorithm",
    "BudgetSpent",
    "OverheardTask",
    "Task",
    "algorithm",
    "best_trial",
    "draw_trials",
    "two_folds",
]
