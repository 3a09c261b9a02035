"""A run's receiver against receivers that learn its language from overheard rounds."""

from hrg_training.baselines.comparison import Comparison, compare_receivers
from hrg_training.baselines.teaching import ease_of_teaching

__all__ = ["Comparison", "compare_receivers", "ease_of_teaching"]
