"""Receivers that learn a language by counting, and vectors for its symbols. None is a network."""

from hrg_agents.baselines.compression import CompressionReceiver
from hrg_agents.baselines.distance import CompressionDistance
from hrg_agents.baselines.embeddings import EmbeddingReceiver, SymbolVectors, embed_symbols
from hrg_agents.baselines.overheard import Overheard, overhear
from hrg_agents.baselines.receiver import LookupReceiver
from hrg_agents.baselines.similarity import Agreement, dictionary_agreement

__all__ = [
    "Agreement",
    "CompressionDistance",
    "CompressionReceiver",
    "EmbeddingReceiver",
    "LookupReceiver",
    "Overheard",
    "SymbolVectors",
    "dictionary_agreement",
    "embed_symbols",
    "overhear",
]
