"""Scores that pair symbols with atoms. An atom is an attribute with a value that is relevant."""

from dataclasses import replace

import numpy as np

from hrg_env.evaluation.language.counting import MAX_TABLE, Counts, count
from hrg_env.evaluation.language.rows import ONE_CONCEPT, Rows, Score, undefined

_SILENCE = "no message has a symbol"


def best_match(rows: Rows) -> Score:
    """Concept best-matching: the share of symbols that a one-to-one dictionary translates."""
    if reason := _obstacle(rows):
        return undefined(reason)
    bag = rows.bag
    words = np.bincount(bag.row[bag.symbols[bag.codes] > 0], minlength=len(rows))
    return Score(
        _best_pairing(_meetings(rows)) / float(rows.weights @ np.maximum(words, rows.levels))
    )


def best_match_by_position(rows: Rows) -> Score:
    """Concept best-matching, where one symbol at two positions is two words."""
    offsets = rows.vocab_size * np.arange(rows.messages.shape[1])
    words = np.where(rows.messages > 0, rows.messages + offsets, 0)
    return best_match(replace(rows, messages=words))


def context_independence(rows: Rows) -> Score:
    """The mean of p(symbol | atom) * p(atom | symbol), for each atom's most telling symbol."""
    if reason := _obstacle(rows):
        return undefined(reason)
    bag, both = rows.bag, _meetings(rows)
    with_symbol = count(bag.codes, rows.weights[bag.row])[bag.symbols > 0]
    with_atom = np.concatenate([a.rounds[a.values > 0] for a in rows.attributes])
    precision, recall = both / with_symbol[:, None], both / with_atom
    best = precision.max(axis=0)
    # Of the symbols that tie in precision, the one with the highest recall counts.
    return Score(np.mean(best * np.where(precision == best, recall, 0).max(axis=0)))


def conflict_count(rows: Rows) -> Score:
    """How often a symbol meets another value than its usual one, if a position is an attribute."""
    size = len(rows.attributes)
    if np.any(rows.lengths != size):
        return undefined("it needs messages with exactly one symbol for each attribute")
    if not rows.concept_ids.any():
        return undefined(ONE_CONCEPT)
    agreements = [
        [rows.together_at(symbols, attribute).max(axis=1).sum() for attribute in rows.attributes]
        for symbols in rows.messages.T[:size]
    ]
    return Score(rows.rounds * size - _best_pairing(np.array(agreements)))


def _obstacle(rows: Rows) -> str | None:
    if not rows.concept_ids.any():
        return ONE_CONCEPT
    if not rows.messages.any():
        return _SILENCE
    if len(rows.bag.symbols) * sum(len(a.values) for a in rows.attributes) > MAX_TABLE:
        return f"there are over {MAX_TABLE:,} pairs of a symbol and a value"
    return None


def _meetings(rows: Rows) -> Counts:
    """[symbols but the end, atoms] the rounds that have both."""
    tables = [rows.together(attribute)[:, attribute.values > 0] for attribute in rows.attributes]
    return np.compress(rows.bag.symbols > 0, np.concatenate(tables, axis=1), axis=0)


def _best_pairing(weights: Counts) -> float:
    """The highest total of `weights` that takes at most one entry from each row and column."""
    from scipy.optimize import linear_sum_assignment  # slow to import, so not before it is needed

    return float(weights[linear_sum_assignment(weights, maximize=True)].sum())
