"""Each metric as a plain function. The arguments are those of `analyze`.

`level` keeps only the rounds with so many relevant attributes.
"""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from numpy.typing import ArrayLike

from hrg_env.errors import check_integer, check_number
from hrg_env.evaluation.catalogue import FURTHER
from hrg_env.evaluation.language.arrays import Messages
from hrg_env.evaluation.language.counting import Counts
from hrg_env.evaluation.language.rows import Convention, Rows, Score, undefined
from hrg_env.evaluation.scores import information, segmentation, usage
from hrg_env.evaluation.similarity.distances import ConceptDistance, Function, MessageDistance
from hrg_env.evaluation.similarity.topsim import MAX_MANTEL_ROWS, Correlation, Mantel, Topography


def nmi(
    concepts: ArrayLike,
    messages: Messages,
    convention: Convention = "default",
    *,
    level: int | None = None,
    fixed_length: bool = False,
) -> Score:
    """The mutual information of concepts and messages, over the mean of their entropies."""
    rows = Rows.of(concepts, messages, convention, fixed_length)
    return _at_level(level, information.nmi, rows)


def effectiveness(
    concepts: ArrayLike,
    messages: Messages,
    convention: Convention = "default",
    *,
    level: int | None = None,
    fixed_length: bool = False,
) -> Score:
    """1 - H(concept | message) / H(concept): 1 if no message has two meanings."""
    rows = Rows.of(concepts, messages, convention, fixed_length)
    return _at_level(level, information.effectiveness, rows)


def consistency(
    concepts: ArrayLike,
    messages: Messages,
    convention: Convention = "default",
    *,
    level: int | None = None,
    fixed_length: bool = False,
) -> Score:
    """1 - H(message | concept) / H(message): 1 if no concept has two messages."""
    rows = Rows.of(concepts, messages, convention, fixed_length)
    return _at_level(level, information.consistency, rows)


def posdis(
    concepts: ArrayLike,
    messages: Messages,
    convention: Convention = "default",
    *,
    level: int | None = None,
    fixed_length: bool = False,
) -> Score:
    """Positional disentanglement: how far each position speaks of one attribute alone."""
    rows = Rows.of(concepts, messages, convention, fixed_length)
    return _at_level(level, information.posdis, rows)


def bosdis(
    concepts: ArrayLike,
    messages: Messages,
    convention: Convention = "default",
    *,
    level: int | None = None,
    fixed_length: bool = False,
) -> Score:
    """Bag-of-symbols disentanglement: how far each symbol's count speaks of one attribute."""
    rows = Rows.of(concepts, messages, convention, fixed_length)
    return _at_level(level, information.bosdis, rows)


def message_length(
    concepts: ArrayLike,
    messages: Messages,
    convention: Convention = "default",
    *,
    level: int | None = None,
    fixed_length: bool = False,
) -> Score:
    """The mean number of symbols before the end."""
    rows = Rows.of(concepts, messages, convention, fixed_length)
    return _at_level(level, usage.message_length, rows)


def symbol_redundancy(
    concepts: ArrayLike,
    messages: Messages,
    convention: Convention = "default",
    *,
    level: int | None = None,
    fixed_length: bool = False,
) -> Score:
    """How often a message says the preferred symbol of a relevant value, on average."""
    rows = Rows.of(concepts, messages, convention, fixed_length)
    overall, by_level = usage.symbol_redundancy(rows)
    if level is None:
        return overall
    return by_level[check_integer("level", level, 1, len(by_level)) - 1]


def symbol_occurrences(
    concepts: ArrayLike,
    messages: Messages,
    convention: Convention = "default",
    *,
    vocab_size: int | None = None,
    fixed_length: bool = False,
) -> Counts:
    """[symbols, n] mean occurrences per message: from symbol 1 (0 if fixed), and from level 1."""
    rows = Rows.of(concepts, messages, convention, fixed_length, vocab_size)
    return usage.symbol_occurrences(rows)


def topsim(
    concepts: ArrayLike,
    messages: Messages,
    convention: Convention = "default",
    *,
    level: int | None = None,
    fixed_length: bool = False,
    concept_distance: ConceptDistance | Function = "hamming",
    message_distance: MessageDistance | Function = "levenshtein",
    correlation: Correlation = "spearman",
    max_rows: int | None = None,
    seed: int = 0,
) -> Score:
    """Topographic similarity over all rows, as other tools compute it.

    It correlates concept and message distances over all pairs of rounds, so repeated rounds raise
    it even for a holistic language. `topsim_distinct` is free of that.

    Args:
        concept_distance: `"hamming"`, `"manhattan"`, `"euclidean"`, or a symmetric function of two
            concepts [n].
        message_distance: `"levenshtein"`, `"normalized_levenshtein"` (over the longer length),
            `"hamming"`, or a symmetric function of two messages, as arrays of symbols.
        correlation: `"spearman"` or `"pearson"`.
        max_rows: above so many distinct rows, so many rounds are sampled with `seed`, and the
            score's `sample` says so. Unless given: 30,000, but 2,000 with a function, 1,000
            between features, and fewer in proportion for messages of over 32 symbols.
    """
    topography = Topography(concept_distance, message_distance, correlation, max_rows, seed)
    rows = Rows.of(concepts, messages, convention, fixed_length)
    return _at_level(level, topography.topsim, rows)


def topsim_distinct(
    concepts: ArrayLike,
    messages: Messages,
    convention: Convention = "default",
    *,
    level: int | None = None,
    fixed_length: bool = False,
    concept_distance: ConceptDistance | Function = "hamming",
    message_distance: MessageDistance | Function = "levenshtein",
    correlation: Correlation = "spearman",
    max_rows: int | None = None,
    seed: int = 0,
) -> Score:
    """Topographic similarity over the pairs of distinct rows whose concepts differ, each once.

    The arguments are those of `topsim`. Above `max_rows`, distinct rows are sampled, not rounds:
    a third of `max_rows`, but 1,000 or more if that allows.
    """
    topography = Topography(concept_distance, message_distance, correlation, max_rows, seed)
    rows = Rows.of(concepts, messages, convention, fixed_length)
    return _at_level(level, topography.topsim_distinct, rows)


def mantel_test(
    concepts: ArrayLike,
    messages: Messages,
    convention: Convention = "default",
    *,
    permutations: int = 999,
    fixed_length: bool = False,
    concept_distance: ConceptDistance | Function = "hamming",
    message_distance: MessageDistance | Function = "levenshtein",
    correlation: Correlation = "spearman",
    max_rows: int = MAX_MANTEL_ROWS,
    seed: int = 0,
) -> Mantel:
    """Whether topsim is higher than when the distinct concepts swap their messages at random.

    The arguments are those of `topsim`. All distances are held, so `max_rows` is at most 10,000.
    """
    check_integer("max_rows", max_rows, 3, 10_000)
    topography = Topography(concept_distance, message_distance, correlation, max_rows, seed)
    return topography.mantel(Rows.of(concepts, messages, convention, fixed_length), permutations)


def _at_level(level: int | None, metric: Callable[[Rows], Score], rows: Rows) -> Score:
    if level is not None:
        rows = rows.select(rows.levels == check_integer("level", level, 1, len(rows.attributes)))
    return metric(rows) if len(rows) else undefined(usage.NO_ROUNDS)


class _OfArrays(Protocol):
    def __call__(
        self,
        concepts: ArrayLike,
        messages: Messages,
        convention: Convention = "default",
        *,
        level: int | None = None,
        fixed_length: bool = False,
        vocab_size: int | None = None,
    ) -> Score: ...


def _of_arrays(name: str) -> _OfArrays:
    def metric(
        concepts: ArrayLike,
        messages: Messages,
        convention: Convention = "default",
        *,
        level: int | None = None,
        fixed_length: bool = False,
        vocab_size: int | None = None,
    ) -> Score:
        rows = Rows.of(concepts, messages, convention, fixed_length, vocab_size)
        return _at_level(level, FURTHER[name].compute, rows)

    metric.__name__ = metric.__qualname__ = name
    metric.__doc__ = FURTHER[name].compute.__doc__
    return metric


abbreviation = _of_arrays("abbreviation")
ami = _of_arrays("ami")
best_match = _of_arrays("best_match")
conflict_count = _of_arrays("conflict_count")
context_independence = _of_arrays("context_independence")
entanglement = _of_arrays("entanglement")
freedom = _of_arrays("freedom")
homonymy = _of_arrays("homonymy")
synonymy = _of_arrays("synonymy")
tre = _of_arrays("tre")


class Segmentation(NamedTuple):
    """The boundaries per message, the distinct segments, and topsim with segments as symbols."""

    boundaries: Score
    segments: Score
    topsim: Score


def harris_segmentation(
    concepts: ArrayLike,
    messages: Messages,
    *,
    threshold: float = segmentation.THRESHOLD,
    fixed_length: bool = False,
    seed: int = 0,
) -> Segmentation:
    """Cut the messages where the next symbol's entropy rises by more than `threshold` bits."""
    check_number("threshold", threshold)
    rows = Rows.of(concepts, messages, "default", fixed_length, seed=seed)
    return Segmentation(
        segmentation.harris_boundaries(rows, threshold),
        segmentation.harris_segments(rows, threshold),
        segmentation.harris_topsim(rows, threshold),
    )
