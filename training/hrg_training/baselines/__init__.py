"""A run's receiver against receivers that learn its language from overheard rounds."""

from hrg_training.baselines.comparison import Comparison, compare_receivers

__all__ = ["Comparison", "compare_receivers"]
