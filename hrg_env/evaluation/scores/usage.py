"""How symbols are spent: their number, their repeats, and Zipf's law of abbreviation."""

import numpy as np

from hrg_env.core.rounds import Ints
from hrg_env.evaluation.language.counting import Counts, count, cross, tally_pairs
from hrg_env.evaluation.language.rows import ONE_CONCEPT, Block, Rows, Score, undefined
from hrg_env.evaluation.scores.brevity import permutation_test
from hrg_env.evaluation.scores.information import presence_information
from hrg_env.evaluation.similarity.topsim import ranks

NO_ROUNDS = "there are no rounds at this level"


def message_length(rows: Rows) -> Score:
    return Score(np.average(rows.lengths, weights=rows.weights))


def symbol_redundancy(rows: Rows) -> tuple[Score, list[Score]]:
    """Symbol redundancy, overall and by level. The preferred symbols are those of all rounds."""
    reason = None if rows.concept_ids.any() else ONE_CONCEPT
    overall, *by_level = (
        undefined(NO_ROUNDS) if np.isnan(mean) else undefined(reason) if reason else Score(mean)
        for mean in redundancy_of_copies(rows, 1)[0]
    )
    return overall, by_level


def redundancy_of_copies(rows: Rows, copies: int) -> Counts:
    """[copies, 1 + n] the symbol redundancy overall and by level, or `nan` without rounds.

    The `copies` of the concepts stand side by side in `rows`.
    """
    size = rows.concepts.shape[1] // copies
    repeats = np.concatenate([_repeats(rows, block) for block in rows.blocks])
    repeats = repeats.reshape(copies, size, -1).sum(axis=1)
    levels = (rows.concepts.T > 0).reshape(copies, size, -1).sum(axis=1)
    owners, shape = np.arange(copies).repeat(len(rows)), (copies, size + 1)
    said, meant = (
        cross(owners, levels.ravel(), (each * rows.weights).ravel(), shape)
        for each in (repeats, levels)
    )
    said[:, 0], meant[:, 0] = said.sum(axis=1), meant.sum(axis=1)  # level 0 adds to neither
    return said / np.where(meant > 0, meant, np.nan)


def symbol_occurrences(rows: Rows) -> Counts:
    """[symbols but the end, n] mean occurrences per message; `nan` at levels without rounds."""
    bag, size = rows.bag, rows.concepts.shape[1] + 1
    said = bag.repeats * rows.weights[bag.row]
    table = cross(bag.symbols[bag.codes], rows.levels[bag.row], said, (rows.vocab_size, size))
    rounds = count(rows.levels, rows.weights, size)
    return (table / np.where(rounds > 0, rounds, np.nan))[1:, 1:]


def _repeats(rows: Rows, block: Block) -> Ints:
    """[A, D] how often each row's message has the preferred symbol of each of its values."""
    preferred = _preferred_symbols(rows, block)[block.codes]
    repeats = np.zeros(preferred.shape, np.int16)
    for symbols in rows.messages.T:
        repeats += symbols == preferred
    return repeats


def _preferred_symbols(rows: Rows, block: Block) -> Ints:
    """[values in use] each value's preferred symbol, or -1.

    It looks only at pairs of a value and a symbol that can win, since a table of all pairs would
    not fit for a large world.
    """
    bag, paper = rows.bag, rows.convention == "paper"
    weights, size = rows.weights[bag.row], len(bag.symbols)
    present = count(bag.codes, weights)
    usable = bag.symbols >= (rows.shift if paper else 1)
    values, symbols, both = tally_pairs(block.codes[:, bag.row], bag.codes, size, weights)
    if paper:  # a symbol that avoids a value counts too, and the commoner it is, the more
        commonest = np.lexsort((-present, ~usable))
        avoided, avoiding = _first_never_with(values, symbols, commonest)
        values, symbols = np.append(values, avoided), np.append(symbols, avoiding)
        both = np.append(both, np.zeros(len(avoided)))

    said, meant = present[symbols], block.rounds[values]
    strength, scale = presence_information(both, said, meant, rows.rounds)
    excess = both * rows.rounds - said * meant
    if paper:
        strength = strength / np.where(scale > 0, scale, 1)
    allowed = usable[symbols] & ((excess != 0) if paper else (excess > 0))
    values, symbols, strength = values[allowed], symbols[allowed], strength[allowed]

    strongest = np.full(len(block.values), -np.inf)
    np.maximum.at(strongest, values, strength)
    # The margin keeps rounding from deciding a tie, which goes to the lowest symbol.
    tied = strength >= strongest[values] - 1e-13
    best = np.full(len(block.values), size)
    np.minimum.at(best, values[tied], symbols[tied])
    return np.where(block.values > 0, np.append(bag.symbols, -1)[best], -1)


def _first_never_with(values: Ints, symbols: Ints, order: Ints) -> tuple[Ints, Ints]:
    """The values that some symbol never meets, and for each the first such symbol in `order` [S].

    `values` [K], which are sorted, and `symbols` [K] are the distinct pairs that do meet.
    """
    ranks = np.argsort(order)[symbols]
    ranks = ranks[np.lexsort((ranks, values))]
    places = np.arange(len(values)) - np.searchsorted(values, values)
    # A value's sorted ranks equal their places up to the first one that is missing.
    missing = np.bincount(values, ranks == places).astype(np.int64)
    avoided = np.flatnonzero(missing < len(order))
    return avoided, order[missing[avoided]]


def abbreviation(rows: Rows) -> Score:
    """Spearman's correlation of a concept's rounds with its mean message length."""
    rounds, lengths = rounds_and_lengths(rows)
    if reason := _obstacle(rounds, lengths):
        return undefined(reason)
    once = np.ones(len(rounds))
    return Score(np.corrcoef(ranks(rounds, once), ranks(lengths, once))[0, 1])


def abbreviation_p_value(rows: Rows) -> Score:
    """The chance of so short a mean message, if the concepts swap their lengths at random."""
    rounds, lengths = rounds_and_lengths(rows)
    if reason := _obstacle(rounds, lengths):
        return undefined(reason)
    return Score(permutation_test(rounds, lengths, rows.seed)[0])


def rounds_and_lengths(rows: Rows) -> tuple[Counts, Counts]:
    """Each concept's number of rounds, and its mean message length."""
    rounds = count(rows.concept_ids, rows.weights)
    return rounds, count(rows.concept_ids, rows.lengths * rows.weights) / rounds


def _obstacle(rounds: Counts, lengths: Counts) -> str | None:
    if np.ptp(rounds) == 0:
        return "all concepts are equally frequent"
    return "all concepts have equally long messages" if np.ptp(lengths) == 0 else None
