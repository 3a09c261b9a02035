"""The scores that come from entropies: NMI, effectiveness, consistency, posdis and bosdis."""

import numpy as np

from hrg_env.evaluation.language.counting import Counts, count, renumber, tally_pairs
from hrg_env.evaluation.language.rows import ONE_CONCEPT, ONE_MESSAGE, Block, Rows, Score, undefined

ONE_ATTRIBUTE = "there is only one attribute, and the score compares two"


def surprise(counts: Counts, total: float) -> Counts:
    """Each count's term of an entropy, -p log p."""
    shares = counts / total
    return -shares * np.log(np.where(shares > 0, shares, 1))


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


def all_shares(rows: Rows) -> dict[str, Score]:
    """NMI, effectiveness and consistency."""
    return shares(*_entropies(rows))


def nmi(rows: Rows) -> Score:
    return all_shares(rows)["nmi"]


def effectiveness(rows: Rows) -> Score:
    return all_shares(rows)["effectiveness"]


def consistency(rows: Rows) -> Score:
    return all_shares(rows)["consistency"]


def posdis(rows: Rows) -> Score:
    return posdis_of_copies(rows, 1)[0]


def bosdis(rows: Rows) -> Score:
    return bosdis_of_copies(rows, 1)[0]


def posdis_of_copies(rows: Rows, copies: int) -> list[Score]:
    """The posdis of each of the `copies` of the concepts that stand side by side in `rows`."""
    if rows.concepts.shape[1] == copies:
        return [undefined(ONE_ATTRIBUTE)] * copies
    # An event is a symbol at a position.
    total, width, base = rows.rounds, rows.messages.shape[1], int(rows.messages.max()) + 1
    events, event = renumber((rows.messages + base * np.arange(width)).ravel())
    positions, weights = events // base, rows.weights.repeat(width)

    def joint_entropies(block: Block) -> Counts:
        """[A, positions] of each attribute's value and the symbol at each position."""
        meant = block.codes.repeat(width, axis=1)
        values, which, said = tally_pairs(meant, event, len(events), weights)
        cells = block.attributes[values] * width + positions[which]
        return count(cells, surprise(said, total)).reshape(-1, width)

    parts = count(positions, surprise(count(event, weights), total))
    joint = np.concatenate([joint_entropies(block) for block in rows.blocks])
    return _mean_gaps(rows, copies, parts, joint, ONE_MESSAGE)


def bosdis_of_copies(rows: Rows, copies: int) -> list[Score]:
    """The bosdis of each of the `copies` of the concepts that stand side by side in `rows`."""
    if rows.concepts.shape[1] == copies:
        return [undefined(ONE_ATTRIBUTE)] * copies
    # An event is a symbol said so many times. Silence is what the events leave of the rounds, so
    # a large vocabulary costs no more than the symbols that were said.
    bag, total, base = rows.bag, rows.rounds, rows.messages.shape[1] + 1
    events, event = renumber(bag.codes.astype(np.int64) * base + bag.repeats)
    symbols, weights, size = events // base, rows.weights[bag.row], len(bag.symbols)

    def joint_entropies(block: Block) -> Counts:
        """[A, symbols in the bag] of each attribute's value and each symbol's count."""
        values, which, said = tally_pairs(block.codes[:, bag.row], event, len(events), weights)
        terms = count(block.attributes[values] * size + symbols[which], surprise(said, total))
        # Were a symbol never said, this would be the entropy of the values. It differs only by
        # the values that the symbol meets.
        values, which, said = tally_pairs(values[None], symbols[which], size, said)
        met = block.rounds[values]
        silences = surprise(met - said, total) - surprise(met, total)
        terms += count(block.attributes[values] * size + which, silences)
        return terms.reshape(-1, size) + _attribute_entropies(block, total)[:, None]

    silent = total - count(bag.codes, weights)
    parts = count(symbols, surprise(count(event, weights), total)) + surprise(silent, total)
    joint = np.concatenate([joint_entropies(block) for block in rows.blocks])
    words, constant = bag.symbols > 0, "all messages have the same symbol counts"
    return _mean_gaps(rows, copies, parts[words], joint[:, words], constant)


def _mean_gaps(rows: Rows, copies: int, parts: Counts, joint: Counts, constant: str) -> list[Score]:
    """Each copy's posdis or bosdis.

    Args:
        parts: [P] the entropies of the messages' positions, or of their symbols' counts.
        joint: [copies x n, P] the joint entropies of the attributes and those parts.
        constant: the reason for being undefined, if no part varies.
    """
    varied, total = parts > 0, rows.rounds
    if not varied.any():
        return [undefined(constant)] * copies
    attributes = np.concatenate([_attribute_entropies(block, total) for block in rows.blocks])
    if not attributes.any():
        return [undefined(ONE_CONCEPT)] * copies
    information = (parts + attributes[:, None] - joint)[:, varied]
    ordered = np.sort(information.reshape(copies, -1, information.shape[1]), axis=1)
    gaps = (ordered[:, -1] - ordered[:, -2]) / parts[varied]
    return [Score(min(gap, 1)) for gap in gaps.mean(axis=1).tolist()]


def _attribute_entropies(block: Block, total: float) -> Counts:
    return count(block.attributes, surprise(block.rounds, total))


def _entropies(rows: Rows) -> tuple[float, float, float]:
    """H(C), H(M) and H(C, M). The rows are distinct, so their weights are the joint counts."""
    concepts = entropy(count(rows.concept_ids, rows.weights))
    messages = entropy(count(rows.message_ids, rows.weights))
    return concepts, messages, entropy(rows.weights)


def _share(information: float, whole: float, reason: str) -> Score:
    return Score(min(max(information / whole, 0), 1)) if whole > 0 else undefined(reason)
