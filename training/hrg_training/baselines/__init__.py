"""A run's receiver against receivers that learn its language from overheard rounds."""

from hrg_training.baselines.comparison import compare_receivers
from hrg_training.baselines.results import Comparison

__all__ = ["Comparison", "compare_receivers"]
