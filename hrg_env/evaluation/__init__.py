"""Language metrics: plain functions of concepts and messages, from any framework."""

from hrg_env.evaluation.analysis import Analysis, analyze
from hrg_env.evaluation.causal import Effect, delete_symbol, permute_symbols, replace_symbol
from hrg_env.evaluation.files import Language, read_language, write_xferbench
from hrg_env.evaluation.meanings import Dictionary, dictionary
from hrg_env.evaluation.metrics import (
    bosdis,
    consistency,
    effectiveness,
    mantel_test,
    message_length,
    nmi,
    posdis,
    symbol_occurrences,
    symbol_redundancy,
    topsim,
    topsim_distinct,
)
from hrg_env.evaluation.score import Score
from hrg_env.evaluation.topography import Mantel

__all__ = [
    "Analysis",
    "Dictionary",
    "Effect",
    "Language",
    "Mantel",
    "Score",
    "analyze",
    "bosdis",
    "consistency",
    "delete_symbol",
    "dictionary",
    "effectiveness",
    "mantel_test",
    "message_length",
    "nmi",
    "permute_symbols",
    "posdis",
    "read_language",
    "replace_symbol",
    "symbol_occurrences",
    "symbol_redundancy",
    "topsim",
    "topsim_distinct",
    "write_xferbench",
]
