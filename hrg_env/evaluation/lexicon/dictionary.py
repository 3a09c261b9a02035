"""A dictionary: what each symbol goes with, and which symbols may mark abstraction."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hrg_env.core.rounds import IRRELEVANT, Ints
from hrg_env.errors import check_number
from hrg_env.evaluation.language.arrays import Messages
from hrg_env.evaluation.language.counting import Counts, count
from hrg_env.evaluation.language.rows import Rows, to_json
from hrg_env.evaluation.lexicon.significance import Links, beyond_chance, find_links
from hrg_env.evaluation.scores import usage
from hrg_env.evaluation.scores.information import presence_information

_MEANINGS = 3  # at most, for a symbol in one place
_POSITION_GAIN = 0.1  # the strength that positions must add before they are told apart
_OPERATOR_CORRELATION = 0.3

Cells = tuple[Ints, Ints]  # in the table of symbols and an attribute's values


@dataclass(frozen=True)
class Meaning:
    """A value that is more frequent with a symbol than without it. Indices start at 0.

    Attributes:
        position: where the symbol has this meaning; None for anywhere.
        value: -1 if the symbol goes with the attribute's being irrelevant.
        strength: the normalised mutual information of the two, from 0 to 1.
        precision: of the rounds with the symbol, the share that have the value.
        recall: of the rounds with the value, the share that have the symbol.
        rounds: the rounds with the symbol.
    """

    symbol: int
    position: int | None
    attribute: int
    value: int
    strength: float
    precision: float
    recall: float
    rounds: int


@dataclass(frozen=True)
class Operator:
    """A candidate for an abstraction operator: a symbol that is said more as less is relevant.

    Attributes:
        correlation: of its count in a message with the number of irrelevant attributes.
        occurrences: its mean count in a message, at each level from 1.
    """

    symbol: int
    correlation: float
    occurrences: tuple[float, ...]


@dataclass(frozen=True)
class Dictionary:
    """Meanings by symbol, operators from the likeliest, and the symbols in use that are neither."""

    meanings: tuple[Meaning, ...]
    operators: tuple[Operator, ...]
    unexplained: tuple[int, ...]

    def to_dict(self) -> dict[str, Any]:
        """The dictionary as plain lists and numbers, for JSON."""
        return {
            "meanings": [asdict(meaning) for meaning in self.meanings],
            "operators": [
                asdict(operator) | {"occurrences": list(map(to_json, operator.occurrences))}
                for operator in self.operators
            ],
            "unexplained": list(self.unexplained),
        }


def dictionary(
    concepts: ArrayLike,
    messages: Messages,
    *,
    fixed_length: bool = False,
    min_strength: float = 0.15,
) -> Dictionary:
    """Each symbol's likely meanings of at least `min_strength`, and the likely operators.

    What chance could explain is left out. The rest are still correlations: `delete_symbol` and
    `replace_symbol` tell whether a receiver agrees.

    The result has `meanings`, `operators`, and the `unexplained` symbols. A meaning has a `symbol`,
    its `position` (None for any), an `attribute` and its `value` (-1 for irrelevant), and
    `precision`, `recall` and `rounds`. Its `strength` is the normalised mutual information of
    symbol and value. A value that a symbol avoids is never listed.

    An operator's count has a `correlation` of 0.3 or more with the number of irrelevant attributes.
    0.15 is enough if it goes with an attribute's irrelevance, or if its `occurrences` fall to a
    tenth at the highest level.

    The evidence is counted in distinct concepts, because a holistic language repeats its accidents
    in every round. (If only one attribute varies, it is counted in rounds.) A symbol *marks* the
    concepts for which it is said more often than for the average concept. Fisher's exact test
    compares those with the concepts that have a value or, for an operator, lie below a level. A
    link is listed in either of two cases:

    - Its p-value, times the number of comparisons, is at most 0.01. Meanings at any position,
      meanings by position and operators are three separate sets of comparisons.
    - The symbol marks exactly the concepts with the value, and such matches are too many for
      chance: ten times the expected number or more, with a probability below 0.001. This finds a
      clean language on as few as eight concepts.
    """
    check_number("min_strength", min_strength)
    rows = Rows.of(concepts, messages, "default", fixed_length)
    placed: dict[int, list[list[Meaning]]] = {}
    supported = _supported(_positions(rows))
    for position, column in enumerate(_positions(rows)):
        for symbol, found in _meanings(column, position, supported[position]).items():
            placed.setdefault(symbol, []).append(found)

    meanings, uses = [], _uses(rows)
    for symbol, found in _meanings(rows, None, _supported([rows])[0]).items():
        places = placed.pop(symbol, [])
        if _strength(places, uses[symbol]) > found[0].strength + _POSITION_GAIN:
            found = [meaning for place in places for meaning in place]
        meanings += found
    # A symbol that every message has, such as a digit, can still mean something by its place.
    meanings += [meaning for places in placed.values() for place in places for meaning in place]
    meanings = sorted((m for m in meanings if m.strength >= min_strength), key=lambda m: m.symbol)

    operators = _operators(rows, {m.symbol for m in meanings if m.value == IRRELEVANT})
    used = {int(symbol) - rows.shift for symbol in rows.bag.symbols if symbol}
    unexplained = used - {m.symbol for m in meanings} - {o.symbol for o in operators}
    return Dictionary(tuple(meanings), tuple(operators), tuple(sorted(unexplained)))


def _positions(rows: Rows) -> Iterator[Rows]:
    return (replace(rows, messages=column[:, None]) for column in rows.messages.T)


def _supported(places: Iterable[Rows]) -> list[list[Cells]]:
    """For each place and each attribute, the links that chance does not explain."""
    found = [find_links(rows, [a.codes for a in rows.attributes]) for rows in places]
    standing = iter(beyond_chance([links for place in found for links in place]))

    def cells(links: Links) -> Cells:
        stands = next(standing)
        return links.symbols[stands], links.labels[stands]

    return [[cells(links) for links in place] for place in found]


def _meanings(rows: Rows, position: int | None, supported: list[Cells]) -> dict[int, list[Meaning]]:
    """For each symbol that goes with some value, its best meanings, from the strongest."""
    symbols, total = rows.bag.symbols, rows.rounds
    found: dict[int, list[Meaning]] = {}
    for number, attribute in enumerate(rows.attributes):
        both = rows.together(attribute)
        present = both.sum(axis=1, keepdims=True)
        information, scale = presence_information(both, present, attribute.rounds, total)
        drawn = np.zeros(both.shape, bool)
        drawn[supported[number]] = True
        drawn &= both * total > present * attribute.rounds
        strength = np.where(drawn, information / np.where(drawn, scale, 1), -1).round(12)
        best = np.argsort(-strength, axis=1, kind="stable")[:, :_MEANINGS]
        for row, rank in np.argwhere(np.take_along_axis(drawn, best, axis=1)):
            column = best[row, rank]
            meaning = Meaning(
                symbol=int(symbols[row]) - rows.shift,
                position=position,
                attribute=number,
                value=int(attribute.values[column]) - 1,
                strength=float(strength[row, column]),
                precision=float(both[row, column] / present[row, 0]),
                recall=float(both[row, column] / attribute.rounds[column]),
                rounds=int(present[row, 0]),
            )
            found.setdefault(meaning.symbol, []).append(meaning)
    for meanings in found.values():
        meanings.sort(key=lambda meaning: -meaning.strength)
        del meanings[_MEANINGS:]
    return found


def _uses(rows: Rows) -> dict[int, float]:
    """How often each symbol is said, over all rounds and positions."""
    bag = rows.bag
    totals = count(bag.codes, bag.repeats * rows.weights[bag.row])
    return dict(zip((bag.symbols - rows.shift).tolist(), totals.tolist(), strict=True))


def _strength(places: list[list[Meaning]], uses: float) -> float:
    """The mean strength of a symbol's best meaning by place. A place without any counts as 0."""
    return sum(best.strength * best.rounds for best, *_ in places) / uses


def _said_more_when_abstract(rows: Rows) -> set[int]:
    """The symbols that are said more below some level than chance explains."""
    below = [(rows.levels < level).astype(np.int64) for level in np.unique(rows.levels)[1:]]
    family = find_links(rows, below, repeats=True)
    found = set()
    for links, stands in zip(family, beyond_chance(family), strict=True):
        found.update(rows.bag.symbols[links.symbols[stands & (links.labels == 1)]].tolist())
    return found


def _operators(rows: Rows, marks_irrelevance: set[int]) -> list[Operator]:
    bag, shares = rows.bag, rows.weights / rows.rounds
    if rows.levels.min() == rows.levels.max():
        return []
    abstraction = shares @ rows.levels - rows.levels

    def mean(values: Any) -> Counts:
        return count(bag.codes, values * shares[bag.row])

    variance = (mean(bag.repeats**2) - mean(bag.repeats) ** 2) * (shares @ abstraction**2)
    covariance = mean(bag.repeats * abstraction[bag.row])
    correlations = covariance / np.sqrt(np.where(variance > 1e-12, variance, np.inf))
    occurrences = usage.symbol_occurrences(rows)
    operators, supported = [], _said_more_when_abstract(rows)
    for code, correlation in zip(bag.symbols.tolist(), correlations.tolist(), strict=True):
        if code not in supported or correlation < _OPERATOR_CORRELATION / 2:
            continue
        # Operators that share the work correlate weakly each, so other evidence may make up for it.
        symbol, by_level = code - rows.shift, occurrences[code - 1]
        fades = by_level[rows.levels.max() - 1] <= np.nanmax(by_level) / 10
        if correlation >= _OPERATOR_CORRELATION or fades or symbol in marks_irrelevance:
            operators.append(Operator(symbol, min(correlation, 1.0), tuple(by_level.tolist())))
    return sorted(operators, key=lambda operator: -operator.correlation)
