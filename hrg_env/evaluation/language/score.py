"""A number that can say why it is undefined, or that it is an estimate."""

import math
from typing import Self

# Reasons that several scores share.
ONE_CONCEPT = "all rounds have the same concept"
ONE_MESSAGE = "all rounds have the same message"


class Score(float):
    """A float with two more attributes.

    Attributes:
        reason: why the score is `nan`; otherwise None.
        sample: the number of sampled rounds that it was estimated on, or of distinct rows for
            `topsim_distinct`; None if it is exact.
    """

    reason: str | None
    sample: int | None

    def __new__(cls, value: float, reason: str | None = None, sample: int | None = None) -> Self:
        score = super().__new__(cls, value)
        score.reason, score.sample = reason, sample
        return score


def undefined(reason: str) -> Score:
    """`nan`, with its reason."""
    return Score(math.nan, reason)


def to_json(value: float) -> float | None:
    """A plain float, or None for `nan`."""
    return None if math.isnan(value) else float(value)
