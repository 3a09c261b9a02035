"""Harris's segmentation: a word ends where the next symbol becomes harder to predict."""

from dataclasses import replace

import numpy as np

from hrg_env.core.rounds import Bools
from hrg_env.evaluation.language.counting import count, renumber
from hrg_env.evaluation.language.rows import Rows, Score, undefined
from hrg_env.evaluation.similarity.topsim import Topography

THRESHOLD = 0.5  # bits
_TOO_SHORT = "no message has three symbols, the fewest that can be cut"


def harris_boundaries(rows: Rows, threshold: float = THRESHOLD) -> Score:
    """The mean number of boundaries in a message."""
    if rows.lengths.max() < 3:
        return undefined(_TOO_SHORT)
    return Score(np.average(_boundaries(rows, threshold).sum(axis=1), weights=rows.weights))


def harris_segments(rows: Rows, threshold: float = THRESHOLD) -> Score:
    """The number of distinct segments."""
    if rows.lengths.max() < 3:
        return undefined(_TOO_SHORT)
    return Score(_in_segments(rows, threshold).vocab_size - 1)


def harris_topsim(rows: Rows, threshold: float = THRESHOLD) -> Score:
    """`topsim_distinct` with its default distances, and with each segment as one symbol."""
    if rows.lengths.max() < 3:
        return undefined(_TOO_SHORT)
    topography = Topography("hamming", "levenshtein", "spearman", None, rows.seed)
    return topography.topsim_distinct(_in_segments(rows, threshold))


def _boundaries(rows: Rows, threshold: float) -> Bools:
    """[D, L] True for each symbol that a boundary follows. A message's end is no boundary."""
    cuts = np.zeros(rows.messages.shape, bool)
    # Every occurrence of a substring, from length 1 up: its row, and where its last symbol stands.
    row, last = np.nonzero(np.arange(rows.messages.shape[1]) < rows.lengths[:, None])
    substring = renumber(rows.messages[row, last])[1]
    entropy_before = np.full(len(row), np.inf)  # no boundary follows a substring of one symbol
    while len(row):
        frequency = count(substring, rows.weights[row])
        # A substring that occurs in one place has no entropy, and nor has any that extends it.
        goes_on = (last + 1 < rows.lengths[row]) & (np.bincount(substring)[substring] > 1)
        row, last, substring = row[goes_on], last[goes_on], substring[goes_on]

        keys = substring.astype(np.int64) * rows.vocab_size + rows.messages[row, last + 1]
        extensions, extended = renumber(keys)
        stems = extensions // rows.vocab_size
        shares = count(extended, rows.weights[row]) / frequency[stems]
        entropy = count(stems, -shares * np.log2(shares), len(frequency))[substring]

        rises = entropy - entropy_before[goes_on] > threshold + 1e-12
        cuts[row[rises], last[rises]] = True
        last, substring, entropy_before = last + 1, extended, entropy
    return cuts


def _in_segments(rows: Rows, threshold: float) -> Rows:
    """The language with a symbol from 1 for each distinct segment."""
    cuts = _boundaries(rows, threshold)
    numbers: dict[tuple[int, ...], int] = {}
    messages = np.zeros_like(rows.messages)
    for row, length in enumerate(rows.lengths.tolist()):
        symbols, cut_after, start, said = rows.messages[row].tolist(), cuts[row].tolist(), 0, []
        for stop in range(1, length + 1):
            if stop == length or cut_after[stop - 1]:
                said.append(numbers.setdefault(tuple(symbols[start:stop]), len(numbers) + 1))
                start = stop
        messages[row, : len(said)] = said
    size = len(numbers) + 1
    return replace(rows, messages=messages, convention="default", shift=0, vocab_size=size).merged()
