"""Zipf's law of abbreviation: frequent concepts have shorter messages."""

from itertools import permutations

import numpy as np

from hrg_env.evaluation.language.counting import Counts, count
from hrg_env.evaluation.language.rows import Rows
from hrg_env.evaluation.language.score import Score, undefined
from hrg_env.evaluation.similarity.topsim import ranks

_ALL_ORDERS_UP_TO = 8  # concepts
_DRAWN_ORDERS = 999


def abbreviation(rows: Rows) -> Score:
    """Spearman's correlation of a concept's rounds with its mean message length."""
    rounds, lengths = _rounds_and_lengths(rows)
    if reason := _obstacle(rounds, lengths):
        return undefined(reason)
    once = np.ones(len(rounds))
    return Score(np.corrcoef(ranks(rounds, once), ranks(lengths, once))[0, 1])


def abbreviation_p_value(rows: Rows) -> Score:
    """The chance of so short a mean message, if the concepts swap their lengths at random."""
    rounds, lengths = _rounds_and_lengths(rows)
    if reason := _obstacle(rounds, lengths):
        return undefined(reason)
    spoken = rounds @ lengths * (1 + 1e-12)  # rounding must not split ties
    if len(rounds) <= _ALL_ORDERS_UP_TO:
        return Score(np.mean(np.array(list(permutations(lengths))) @ rounds <= spoken))
    rng = np.random.default_rng(rows.seed)
    as_short = sum(rounds @ rng.permutation(lengths) <= spoken for _ in range(_DRAWN_ORDERS))
    return Score((1 + as_short) / (1 + _DRAWN_ORDERS))


def _rounds_and_lengths(rows: Rows) -> tuple[Counts, Counts]:
    """Each concept's number of rounds, and its mean message length."""
    rounds = count(rows.concept_ids, rows.weights)
    return rounds, count(rows.concept_ids, rows.lengths * rows.weights) / rounds


def _obstacle(rounds: Counts, lengths: Counts) -> str | None:
    if np.ptp(rounds) == 0:
        return "all concepts are equally frequent"
    return "all concepts have equally long messages" if np.ptp(lengths) == 0 else None
