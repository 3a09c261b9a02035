"""Language metrics: plain functions of concepts and messages, from any framework."""

from hrg_env.evaluation.analysis import Analysis, analyze
from hrg_env.evaluation.score import Score

__all__ = ["Analysis", "Score", "analyze"]
