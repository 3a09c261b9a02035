"""Language metrics: plain functions of concepts and messages, from any framework."""

from hrg_env.evaluation.analysis import Analysis, analyze
from hrg_env.evaluation.bottleneck.efficiency import Efficiency, efficiency, gaussian_meanings
from hrg_env.evaluation.causal.influence import causal_influence
from hrg_env.evaluation.causal.interventions import (
    Effect,
    delete_symbol,
    permute_symbols,
    replace_symbol,
)
from hrg_env.evaluation.functions import (
    abbreviation,
    ami,
    best_match,
    bosdis,
    conflict_count,
    consistency,
    context_independence,
    effectiveness,
    entanglement,
    freedom,
    harris_segmentation,
    homonymy,
    mantel_test,
    message_length,
    nmi,
    posdis,
    symbol_occurrences,
    symbol_redundancy,
    synonymy,
    topsim,
    topsim_distinct,
    tre,
)
from hrg_env.evaluation.language.rows import Score
from hrg_env.evaluation.lexicon.dictionary import Dictionary, dictionary
from hrg_env.evaluation.reading.language_file import Language, read_language, write_xferbench
from hrg_env.evaluation.scores.brevity import optimal_lengths
from hrg_env.evaluation.similarity.topsim import Mantel

__all__ = [
    "Analysis",
    "Dictionary",
    "Effect",
    "Efficiency",
    "Language",
    "Mantel",
    "Score",
    "abbreviation",
    "ami",
    "analyze",
    "best_match",
    "bosdis",
    "causal_influence",
    "conflict_count",
    "consistency",
    "context_independence",
    "delete_symbol",
    "dictionary",
    "effectiveness",
    "efficiency",
    "entanglement",
    "freedom",
    "gaussian_meanings",
    "harris_segmentation",
    "homonymy",
    "mantel_test",
    "message_length",
    "nmi",
    "optimal_lengths",
    "permute_symbols",
    "posdis",
    "read_language",
    "replace_symbol",
    "symbol_occurrences",
    "symbol_redundancy",
    "synonymy",
    "topsim",
    "topsim_distinct",
    "tre",
    "write_xferbench",
]
