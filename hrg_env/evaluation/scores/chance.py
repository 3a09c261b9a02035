"""The scores' chance levels. Topsim's level comes from its pairs, in `similarity/`."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from numpy.random import Generator

from hrg_env.evaluation.language.counting import Counts, count
from hrg_env.evaluation.language.rows import Rows, Score, undefined
from hrg_env.evaluation.scores import information, usage

Permute = Callable[[Rows, Generator], Rows]

MAX_PERMUTATIONS = 20
MAX_PERMUTATIONS_OF_A_LEVEL = 5
_CONCEPTS = 1_000  # in all permutations together: the more concepts, the less they differ
_SYMBOLS = 2_000_000  # in all permutations together, to bound the time
_BLOCK = 256  # combinations of sizes at a time, to bound the memory


def of_information(rows: Rows) -> dict[str, float]:
    """The exact means of NMI, effectiveness and consistency over all shuffles of the rounds.

    A concept that gets its message again is evidence for these scores, and concepts that swap
    their messages would leave them as they are.
    """
    concepts, messages = (count(ids, rows.weights) for ids in (rows.concept_ids, rows.message_ids))
    entropies = information.entropy(concepts), information.entropy(messages)
    return {**information.shares(*entropies, _mean_joint_entropy(concepts, messages))}


def ami(rows: Rows) -> Score:
    """Adjusted mutual information: NMI on a scale from its chance level, 0, to 1."""
    if rows.concept_ids.max() + 1 == rows.rounds:
        return undefined("no concept has two rounds, so every shuffle scores the same")
    nmi = information.nmi(rows)
    if nmi.reason:
        return nmi
    expected = of_information(rows)["nmi"]
    return Score((nmi - expected) / (1 - expected))


def permutations(rows: Rows, seed: int, most: int, permute: Permute) -> list[Rows]:
    """From one to `most` copies of the language, each permuted anew."""
    rng = np.random.default_rng(seed)
    return [permute(rows, rng) for _ in range(_number_of_copies(rows, most))]


def permuted_meanings(rows: Rows, seed: int, most: int) -> tuple[Rows, int]:
    """The language with up to `most` permuted copies of its concepts side by side, and how many.

    Scoring them all in one pass is several times as fast for a small language.
    """
    copies = _number_of_copies(rows, most)
    return rows.with_permuted_meanings(np.random.default_rng(seed), copies), copies


def _number_of_copies(rows: Rows, most: int) -> int:
    concepts = int(rows.concept_ids.max()) + 1
    return min(most, math.ceil(_CONCEPTS / concepts), math.ceil(_SYMBOLS / rows.messages.size))


def of_disentanglement(permuted: Rows, copies: int) -> dict[str, float]:
    """The means of posdis and bosdis. Either is undefined for all copies or for none."""
    return {
        "posdis": sum(information.posdis_of_copies(permuted, copies)) / copies,
        "bosdis": sum(information.bosdis_of_copies(permuted, copies)) / copies,
    }


def of_redundancy(permuted: Rows, copies: int) -> list[float]:
    """The mean symbol redundancy: overall, then at each level."""
    return defined_means(usage.redundancy_of_copies(permuted, copies).tolist())


def defined_means(table: Sequence[Sequence[float]]) -> list[float]:
    """The mean of each column, leaving out the draws in which a score is undefined."""
    columns = [column[~np.isnan(column)] for column in np.array(table).T]
    return [float(column.mean()) if len(column) else math.nan for column in columns]


def _mean_joint_entropy(concepts: Counts, messages: Counts) -> float:
    """The mean H(C, M) of shuffled rounds, from the rounds of each concept and each message."""
    total, entropy = float(concepts.sum()), 0.0
    # All that matters of a concept or a message is its number of rounds, and few numbers occur.
    first, concepts_of_size = np.unique(concepts, return_counts=True)
    second, messages_of_size = np.unique(messages, return_counts=True)
    combinations = len(first) * len(second)
    for start in range(0, combinations, _BLOCK):
        i, j = np.divmod(np.arange(start, min(start + _BLOCK, combinations)), len(second))
        shared, probabilities = _overlaps(first[i, None], second[j, None], total)
        terms = (probabilities * information.surprise(shared, total)).sum(axis=1)
        entropy += terms @ (concepts_of_size[i] * messages_of_size[j])
    return float(entropy)


def _overlaps(first: Counts, second: Counts, total: float) -> tuple[Counts, Counts]:
    """How many rounds two random sets share, if they have `first` and `second` [S, 1] rounds.

    Returns the numbers [S, K] that are not vanishingly rare, and their hypergeometric
    probabilities [S, K].
    """
    mean = first * second / total
    reach = np.ceil(7 * np.sqrt(mean)) + 10
    least = np.maximum(np.floor(mean) - reach, first + second - total).clip(0)
    most = np.minimum(np.floor(mean) + reach, np.minimum(first, second))
    shared = least + np.arange((most - least).max() + 1)
    ratios = next_overlap_ratio(shared[:, :-1], first, second, total)
    steps = np.log(ratios, out=np.full_like(ratios, -np.inf), where=shared[:, :-1] < most)
    logs = np.concatenate([np.zeros_like(mean), steps.cumsum(axis=1)], axis=1)
    odds = np.exp(logs - logs.max(axis=1, keepdims=True))
    return shared, odds / odds.sum(axis=1, keepdims=True)


def next_overlap_ratio(shared: Counts, first: Counts, second: Counts, total: float) -> Counts:
    """P(shared + 1) / P(shared), for the overlap of two random sets among `total` items."""
    neither = total - first - second + shared
    return (first - shared) * (second - shared) / ((shared + 1) * (neither + 1))
