"""The 95% interval of a gap: the accuracy minus the accuracy with shuffled messages.

A language that is right about an object by luck is right in every round with that object. So the
sample is of units, which are the distinct concepts or the distinct objects, and not of rounds.
"""

import math

import numpy as np

from hrg_env.core.meanings import meanings_of
from hrg_env.core.protocol import game_of, overrides
from hrg_env.core.rounds import Ints, Rewards, Rounds


def units_of(rounds: Rounds) -> dict[str, Ints]:
    """For each kind of unit, [N] the number of each round's unit, from 0."""
    kinds = {"concepts": rounds.concepts, "objects": rounds.objects}
    if overrides(game_of(rounds.config), "meanings"):
        kinds["meanings"] = meanings_of(rounds)
    return {kind: numbered(rows) for kind, rows in kinds.items()}


def gap_interval(gains: Rewards, units: dict[str, Ints]) -> tuple[float, float]:
    """The interval of the mean of `gains` [N], each a round's reward minus its shuffled reward.

    Rounds do not say which kind of unit was held out, so it spans the intervals of all kinds.
    """
    lows, highs = zip(*(_over_units(gains, numbers) for numbers in units.values()), strict=True)
    return min(lows), max(highs)


def interval_over_rounds(gains: Rewards) -> tuple[float, float]:
    """The paired interval of Agresti and Min (2005), which is too narrow where rounds repeat."""
    size = len(gains) + 2
    centre = float(gains.sum()) / size
    variance = (np.square(gains).sum() + 1) / size - centre**2
    margin = 1.96 * math.sqrt(variance / size)
    return max(-1.0, centre - margin), min(1.0, centre + margin)


def _over_units(gains: Rewards, units: Ints) -> tuple[float, float]:
    """Student's interval over the `units` [N], each weighted by its rounds as the gap is."""
    from scipy.special import stdtrit  # slow to import

    rounds, gap = np.bincount(units), float(gains.mean())
    unit_gains = np.bincount(units, gains) / rounds
    # A unit adds to the gap's variance with the square of its share of the rounds.
    weights = np.square(rounds / len(gains))
    size = 1 / float(weights.sum())  # Kish's effective number: fewer, if some units dominate
    if size < 2:
        return -1.0, 1.0
    variance = float(np.average(np.square(unit_gains - gap), weights=weights))
    # Two more units, with gains of 1 and -1, keep the interval wide where a few gains are equal.
    centre = size * gap / (size + 2)
    variance = (size * (variance + gap**2) + 2) / (size + 2) - centre**2
    margin = float(stdtrit(size - 1, 0.975)) * math.sqrt(variance / (size + 2))
    # Those two pull the centre towards 0, which must not draw in the end that is farther from 0.
    return max(-1.0, min(centre, gap) - margin), min(1.0, max(centre, gap) + margin)


def numbered(rows: Ints) -> Ints:
    """[N] equal numbers for the equal ones of `rows` [N, n]."""
    as_bytes = np.ascontiguousarray(rows).view(f"V{rows.shape[1] * rows.itemsize}")
    return np.unique(as_bytes.ravel(), return_inverse=True)[1]  # far quicker than with axis=0
