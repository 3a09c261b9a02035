"""The scores that come from entropies: NMI, effectiveness, consistency, posdis and bosdis."""

import numpy as np

from hrg_env.core.rounds import Ints
from hrg_env.evaluation.language.counting import Counts, count, renumber, tally
from hrg_env.evaluation.language.rows import ONE_CONCEPT, ONE_MESSAGE, Rows, Score, undefined

ONE_ATTRIBUTE = "there is only one attribute, and the score compares two"


def surprise(counts: Counts, total: float) -> Counts:
    """Each count's term of an entropy, -p log p."""
    shares = counts / total
    return -shares * np.log(shares, out=np.zeros_like(shares), where=shares > 0)


def entropy(counts: Counts) -> float:
    """The entropy of a distribution, given as counts."""
    return float(surprise(counts, counts.sum()).sum())


def presence_information(
    both: Counts, first: Counts, second: Counts, total: float
) -> tuple[Counts, Counts]:
    """The mutual information of two events, and the mean of their entropies, from their counts."""
    cells = both, first - both, second - both, total - first - second + both
    apart = np.add(*(surprise(x, total) + surprise(total - x, total) for x in (first, second)))
    return apart - sum(surprise(cell, total) for cell in cells), apart / 2


def shares(concepts: float, messages: float, joint: float) -> dict[str, Score]:
    """NMI, effectiveness and consistency, from H(C), H(M) and H(C, M)."""
    information = concepts + messages - joint
    constant = f"{ONE_CONCEPT} and the same message"
    return {
        "nmi": _share(information, (concepts + messages) / 2, constant),
        "effectiveness": _share(information, concepts, ONE_CONCEPT),
        "consistency": _share(information, messages, ONE_MESSAGE),
    }


def nmi(rows: Rows) -> Score:
    return shares(*_entropies(rows))["nmi"]


def effectiveness(rows: Rows) -> Score:
    return shares(*_entropies(rows))["effectiveness"]


def consistency(rows: Rows) -> Score:
    return shares(*_entropies(rows))["consistency"]


def posdis(rows: Rows) -> Score:
    if len(rows.attributes) < 2:
        return undefined(ONE_ATTRIBUTE)
    positions = rows.messages.T.astype(np.int64)
    parts = np.array([entropy(tally(symbols, rows.weights)[1]) for symbols in positions])
    joint = [
        [entropy(tally(symbols * len(values) + index, rows.weights)[1]) for symbols in positions]
        for values, index, _ in rows.attributes
    ]
    return _mean_gap(rows, parts, np.array(joint), ONE_MESSAGE)


def bosdis(rows: Rows) -> Score:
    if len(rows.attributes) < 2:
        return undefined(ONE_ATTRIBUTE)
    # An event is a symbol said so many times. Silence is what the events leave of the rounds, so
    # a large vocabulary costs no more than the symbols that were said.
    bag, total, base = rows.bag, rows.rounds, rows.messages.shape[1] + 1
    events, event = renumber(bag.codes.astype(np.int64) * base + bag.repeats)
    weights = rows.weights[bag.row]

    def entropies(values: Ints, rounds: Counts) -> Counts:
        """Of each symbol's count with `values` [D], which occur in so many `rounds` each."""
        size, meant = len(rounds), values[bag.row]
        cells, said = tally(event.astype(np.int64) * size + meant, weights)
        terms = count(events[cells // size] // base, surprise(said, total))
        # Were a symbol never said, this would be the entropy of the values. It differs only by
        # the values that the symbol meets.
        cells, said = tally(bag.codes.astype(np.int64) * size + meant, weights)
        met = rounds[cells % size]
        terms += count(cells // size, surprise(met - said, total) - surprise(met, total))
        return np.compress(bag.symbols > 0, terms + entropy(rounds))

    parts = entropies(np.zeros(len(rows), np.int64), np.array([total], np.float64))
    joint = [entropies(index, rounds) for _, index, rounds in rows.attributes]
    return _mean_gap(rows, parts, np.array(joint), "all messages have the same symbol counts")


def _mean_gap(rows: Rows, parts: Counts, joint: Counts, constant: str) -> Score:
    """Posdis or bosdis, from the entropies of the messages' parts [P] and joint ones [n, P]."""
    varied = parts > 0
    if not varied.any():
        return undefined(constant)
    if not rows.concept_ids.any():
        return undefined(ONE_CONCEPT)
    attributes = np.array([[entropy(attribute.rounds)] for attribute in rows.attributes])
    information = np.sort((parts + attributes - joint)[:, varied], axis=0)
    return Score(min(np.mean((information[-1] - information[-2]) / parts[varied]), 1))


def _entropies(rows: Rows) -> tuple[float, float, float]:
    """H(C), H(M) and H(C, M). The rows are distinct, so their weights are the joint counts."""
    concepts = entropy(count(rows.concept_ids, rows.weights))
    messages = entropy(count(rows.message_ids, rows.weights))
    return concepts, messages, entropy(rows.weights)


def _share(information: float, whole: float, reason: str) -> Score:
    return Score(min(max(information / whole, 0), 1)) if whole > 0 else undefined(reason)
