"""How symbols are spent: message length, symbol redundancy and symbol occurrences."""

import numpy as np

from hrg_env.evaluation.counting import Counts, count, cross
from hrg_env.evaluation.information import ONE_CONCEPT, presence_information
from hrg_env.evaluation.rows import Attribute, Rows
from hrg_env.evaluation.score import Score, undefined
from hrg_env.game.rounds import Ints

NO_ROUNDS = "there are no rounds at this level"


def message_length(rows: Rows) -> Score:
    return Score(np.average(rows.lengths, weights=rows.weights))


def symbol_redundancy(rows: Rows) -> tuple[Score, list[Score]]:
    """Overall, and by level. The preferred symbols are chosen once, over all rounds."""
    repeats = np.zeros(len(rows))
    for attribute in rows.attributes:
        preferred = _preferred_symbols(rows, attribute)[attribute.codes]
        repeats += (rows.messages == preferred[:, None]).sum(axis=1)
    size = len(rows.attributes) + 1
    said = count(rows.levels, repeats * rows.weights, size)
    meant = count(rows.levels, rows.levels * rows.weights, size)

    def mean(repeats: float, values: float) -> Score:
        if values == 0:
            return undefined(NO_ROUNDS)
        return Score(repeats / values) if rows.concept_ids.any() else undefined(ONE_CONCEPT)

    return mean(said.sum(), meant.sum()), list(map(mean, said[1:], meant[1:]))


def symbol_occurrences(rows: Rows) -> Counts:
    """[symbols but the end, n] mean occurrences per message; `nan` at levels without rounds."""
    bag, size = rows.bag, len(rows.attributes) + 1
    said = bag.repeats * rows.weights[bag.row]
    table = cross(bag.symbols[bag.codes], rows.levels[bag.row], said, (rows.vocab_size, size))
    rounds = count(rows.levels, rows.weights, size)
    return (table / np.where(rounds > 0, rounds, np.nan))[1:, 1:]


def _preferred_symbols(rows: Rows, attribute: Attribute) -> Ints:
    """[values in use] each value's preferred symbol, or -1."""
    symbols, both = rows.bag.symbols, rows.together(attribute)
    present = both.sum(axis=1, keepdims=True)
    strength, scale = presence_information(both, present, attribute.rounds, rows.rounds)
    excess = both * rows.rounds - present * attribute.rounds
    if rows.convention == "paper":
        strength = strength / np.where(scale > 0, scale, 1)
        allowed = (excess != 0) & (symbols >= rows.shift)[:, None]
    else:
        allowed = (excess > 0) & (symbols > 0)[:, None]
    strength = np.where(allowed, strength, -1)
    # The margin keeps rounding from deciding a tie, which goes to the lowest symbol.
    best = (strength >= strength.max(axis=0) - 1e-13).argmax(axis=0)
    return np.where(allowed.any(axis=0) & (attribute.values > 0), symbols[best], -1)
