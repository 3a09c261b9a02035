"""Conklin and Smith's four measures of variation. Each runs from 0 (regular) to 1."""

import math
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from hrg_env.evaluation.language.counting import Counts
from hrg_env.evaluation.language.rows import ONE_CONCEPT, Attribute, Rows, Score, undefined
from hrg_env.evaluation.scores.information import ONE_ATTRIBUTE, surprise


def synonymy(rows: Rows) -> Score:
    """How many symbols a value has, at the position where it has the fewest."""
    return _of_vocabulary(rows, [_entropies(rows, a).min(axis=0).mean() for a in rows.attributes])


def freedom(rows: Rows) -> Score:
    """Word-order freedom: synonymy, if all values of an attribute must share one position."""
    return _of_vocabulary(rows, [_entropies(rows, a).mean(axis=1).min() for a in rows.attributes])


def homonymy(rows: Rows) -> Score:
    """How many of an attribute's values a symbol stands for, at the attribute's best position."""
    lowest = []
    for attribute in rows.attributes:
        if len(attribute.values) > 1:
            by_position = [
                surprise(shares / shares.sum(axis=1, keepdims=True), 1).sum(axis=1).mean()
                for shares in _shares(rows, attribute)
            ]
            lowest.append(min(by_position) / math.log(len(attribute.values)))
    return Score(min(np.mean(lowest), 1)) if lowest else undefined(ONE_CONCEPT)


def entanglement(rows: Rows) -> Score:
    """How far two attributes are told at the same positions, on average over their pairs."""
    if len(rows.attributes) < 2:
        return undefined(ONE_ATTRIBUTE)
    if not rows.concept_ids.any():
        return undefined(ONE_CONCEPT)
    profiles = [_entropies(rows, attribute).mean(axis=1) for attribute in rows.attributes]
    apart = []
    for first, second in combinations(profiles, 2):
        largest = max(first.max(), second.max())
        apart.append(abs(first - second).max() / largest if largest > 0 else 0)
    return Score(1 - np.mean(apart))


def _shares(rows: Rows, attribute: Attribute) -> Iterator[Counts]:
    """For each position, p(symbol | value) as [symbols used there, values]."""
    return (rows.together_at(symbols, attribute) / attribute.rounds for symbols in rows.positions)


def _entropies(rows: Rows, attribute: Attribute) -> Counts:
    """[positions, values] the entropy of the symbol, among the rounds with the value."""
    return np.array([surprise(shares, 1).sum(axis=0) for shares in _shares(rows, attribute)])


def _of_vocabulary(rows: Rows, entropies: list[float]) -> Score:
    """The mean entropy as a share of the highest. The end is a symbol if it pads a message."""
    if not rows.concept_ids.any():
        return undefined(ONE_CONCEPT)
    symbols = rows.vocab_size - 1 if rows.positions.all() else rows.vocab_size
    return Score(min(np.mean(entropies) / math.log(symbols), 1) if symbols > 1 else 0)
