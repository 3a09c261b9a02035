"""The scores of `scores="all"` as plain functions, with the arguments of those in `metrics`."""

from typing import NamedTuple, Protocol

from numpy.typing import ArrayLike

from hrg_env.errors import check_number
from hrg_env.evaluation.arrays import Messages
from hrg_env.evaluation.catalogue import FURTHER
from hrg_env.evaluation.further import segmentation
from hrg_env.evaluation.metrics import at_level
from hrg_env.evaluation.rows import Convention, Rows
from hrg_env.evaluation.score import Score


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
        return at_level(level, FURTHER[name].compute, rows)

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
