"""The values that each score can take, and axes that keep within them."""

import math

Range = tuple[float, float]

SHARE: Range = (0, 1)
CORRELATION: Range = (-1, 1)
ANY_NUMBER: Range = (-math.inf, math.inf)

_SHARES = ("nmi", "effectiveness", "consistency", "posdis", "bosdis")
_MARGIN = 0.02  # of the axis, so that a mark at the bound is drawn whole


def range_of(score: str) -> Range:
    """That of a language score, by its name."""
    if score.startswith("topsim"):
        return CORRELATION
    if score in ("message_length", "symbol_redundancy"):
        return 0, math.inf
    return SHARE if score in _SHARES else ANY_NUMBER


def axis_within(limits: Range, possible: Range, least: float = 0.2) -> Range:
    """An axis' limits without what the score cannot reach, and at least `least` apart.

    A shorter axis would make a third decimal look like a trend.
    """
    high = min(limits[1], possible[1])
    low = max(min(limits[0], high - least), possible[0])
    high = max(high, low + least)
    margin = _MARGIN * (high - low)
    return low - margin, high + margin
