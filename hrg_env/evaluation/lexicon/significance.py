"""Which links between a symbol and a property of the concepts are more than chance.

The cases of the test are the distinct concepts: a holistic language repeats its accidents with
every round of a concept. Where only one attribute varies, a concept is just a value, so there is no
such accident, and the cases are the rounds.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hrg_env.core.rounds import Bools, Ints
from hrg_env.evaluation.language.counting import Counts, count, cross, representatives, tally
from hrg_env.evaluation.language.rows import Rows
from hrg_env.evaluation.scores.chance import next_overlap_ratio

_FALSE_ALARMS = 0.01  # the links that chance may be expected to pass, in all comparisons together
_EXACT_SURPLUS = 10  # how many times as many exact matches as chance gives are enough...
_EXACT_CHANCE = 0.001  # ...if chance gives so many this rarely


class Links(NamedTuple):
    """The K pairs of a symbol and a label that go together, among all that were compared.

    Attributes:
        symbols: [K] codes in the bag.
        labels: [K] such as the codes of an attribute's values.
        p_values: [K] the chance of so many cases with both, by Fisher's exact test.
        exact: [K] the symbol marks all cases with the label, and no others.
        comparisons: the number of pairs that were compared.
        exact_by_chance: the number of exact matches that chance is expected to give.
    """

    symbols: Ints
    labels: Ints
    p_values: Counts
    exact: Bools
    comparisons: int
    exact_by_chance: float


def find_links(rows: Rows, labellings: Sequence[Ints], *, repeats: bool = False) -> list[Links]:
    """Compare the symbols with each labelling [D], which numbers the rows' concepts from 0.

    With `repeats`, it counts how often a message has a symbol, and not only whether.
    """
    if sum(len(attribute.values) > 1 for attribute in rows.attributes) > 1:
        cases, sizes = rows.concept_ids, np.ones(rows.concept_ids.max() + 1)
    else:
        cases, sizes = np.arange(len(rows)), rows.weights
    symbols, marked = _marks(rows, cases, sizes, repeats)
    log_factorials = np.log(np.arange(sizes.sum() + 1).clip(1)).cumsum()
    found = []
    for labelling in labellings:
        labels = labelling[representatives(cases)]
        meant = count(labels, sizes)
        both = cross(symbols, labels[marked], sizes[marked], (len(rows.bag.symbols), len(meant)))
        found.append(_compare(both, meant, log_factorials))
    return found


def beyond_chance(family: Sequence[Links]) -> list[Bools]:
    """For each of the `Links`, which [K] stand, given all comparisons in the family.

    A link stands alone if it survives Bonferroni's correction. A small world has too few concepts
    for that, so the other exact matches stand together if there are far too many for chance.
    """
    comparisons = sum(links.comparisons for links in family)
    alone = [links.p_values * comparisons <= _FALSE_ALARMS for links in family]
    pairs = list(zip(family, alone, strict=True))
    matches = sum(int(np.sum(links.exact & ~stands)) for links, stands in pairs)
    expected = sum(links.exact_by_chance for links in family)
    if not 0 < expected * _EXACT_SURPLUS <= matches:
        return alone
    # expected ** matches / matches! bounds the tail of a Poisson distribution.
    if matches * math.log(expected) - math.lgamma(matches + 1) > math.log(_EXACT_CHANCE):
        return alone
    return [stands | links.exact for links, stands in pairs]


def _marks(rows: Rows, cases: Ints, sizes: Counts, repeats: bool) -> tuple[Ints, Ints]:
    """The pairs of a symbol and a case in which it is said more than in the average case."""
    bag = rows.bag
    said = rows.weights[bag.row] * (bag.repeats if repeats else 1)
    keys, totals = tally(bag.codes.astype(np.int64) * len(sizes) + cases[bag.row], said)
    symbols, case = np.divmod(keys, len(sizes))
    rates = totals / count(cases, rows.weights)[case]
    average = count(symbols, rates * sizes[case]) / sizes.sum()
    above = (rates > average[symbols] * (1 + 1e-9)) & (bag.symbols[symbols] > 0)
    return symbols[above], case[above]


def _compare(both: Counts, meant: Counts, log_factorials: Counts) -> Links:
    """The links in a table of cases by symbol and label [S, V]. `meant` [V] has each label's."""
    said, total = both.sum(axis=1), float(meant.sum())

    def log_choices(of: Counts | float, chosen: Counts) -> Counts:
        n, k = np.asarray(of, np.int64), chosen.astype(np.int64)
        return np.asarray(log_factorials[n] - log_factorials[k] - log_factorials[n - k])

    symbols, labels = np.nonzero(both * total > said[:, None] * meant)
    shared, first, second = both[symbols, labels], said[symbols], meant[labels]
    ways = log_choices(second, shared) + log_choices(total - second, first - shared)
    probabilities = np.exp(ways - log_choices(total, first))
    # The tail falls faster than a geometric series, so this is a close bound from above.
    p_values = probabilities / (1 - next_overlap_ratio(shared, first, second, total))

    said, meant = said[said > 0], meant[(meant > 0) & (meant < total)]
    symbols_of_same_size = (said[:, None] == meant).sum(axis=0)
    return Links(
        symbols=symbols,
        labels=labels,
        p_values=p_values,
        exact=(shared == first) & (shared == second),
        comparisons=len(said) * len(meant),
        exact_by_chance=float(symbols_of_same_size @ np.exp(-log_choices(total, meant))),
    )
