"""The streams of rounds that the copies in a vector environment play."""

import copy

import numpy as np

from hrg_env.core.rounds import Ints, Rounds
from hrg_env.core.spec import spec_of
from hrg_env.envs.dealer import FIRST_BLOCK, Dealer

_STOCK = 256  # rounds that are kept ready for each copy


class Streams:
    """Each copy has a dealer of its own, so its rounds do not depend on the other copies.

    The dealers fill a stock, from which the rounds of many copies are taken in one call. Copy i has
    the places of the stock from `i * _STOCK`, and a refill always reaches to the last of them.
    """

    def __init__(self, dealer: Dealer, count: int) -> None:
        self._dealers = [copy.copy(dealer) for _ in range(count)]
        forms = spec_of(dealer.config).columns
        columns = {
            name: np.zeros((count * _STOCK, *form.shape), form.dtype)
            for name, form in forms.items()
        }
        self._stock = Rounds._unchecked(dealer.config, columns)
        self._ends = _STOCK * np.arange(1, count + 1)
        self._next = self._ends.copy()
        self._refills = [FIRST_BLOCK] * count  # they double, so that seeding often stays cheap

    @staticmethod
    def bytes_per_copy(dealer: Dealer) -> int:
        """The most memory that one stream takes."""
        return dealer.most_bytes + _STOCK * spec_of(dealer.config).round_bytes

    def seed(self, row: int, seed: int) -> None:
        """Start a copy's stream anew, from its next round."""
        self._dealers[row].seed(seed)
        self._next[row], self._refills[row] = self._ends[row], FIRST_BLOCK

    def deal(self, rows: Ints) -> Rounds:
        """The next round of each of these copies."""
        for row in rows[self._next[rows] == self._ends[rows]].tolist():
            self._refill(row)
        places = self._next[rows]
        self._next[rows] = places + 1
        return self._stock[places]

    def _refill(self, row: int) -> None:
        size, end = self._refills[row], self._ends[row]
        for name, column in self._dealers[row].deal(size).columns.items():
            getattr(self._stock, name)[end - size : end] = column
        self._next[row], self._refills[row] = end - size, min(2 * size, _STOCK)
