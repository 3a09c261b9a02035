"""Sets of a world's objects, with one bit for each object.

Drawing from a table compares each concept with all of its M objects. As bits, 64 objects are
compared at once. K sets are an array [K, W] of words, and object i is bit i % 64 of word i // 64.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hrg_env.core.config import GameConfig, table_of
from hrg_env.core.rounds import Bools, Ints
from hrg_env.core.world.objects import all_objects
from hrg_env.inputs.object_table import ObjectTable

Sets = NDArray[np.uint64]

Allowed = Callable[[Ints], Bools]
"""Tells for objects [..., n] which ones [...] may occur in a round."""

_BLOCK_WORDS = 1 << 17  # in the sets of one block, so that they stay in the cache
_BLOCK_ROUNDS = 4_096

# For each byte, the places of its 1 bits, from the lowest.
_BITS_OF_BYTE = np.argsort((np.arange(256)[:, None] >> np.arange(8)) % 2 == 0, kind="stable")


class ObjectIndex:
    """Finds the objects of a table or a grid by how far they are from a concept.

    Attributes:
        objects: [M, n] all objects of the world, in the order of their bits.
        everything, allowed: [W] the set of them all, and of those that a round should keep to.
    """

    def __init__(self, config: GameConfig, allowed: Allowed | None = None) -> None:
        self.objects = all_objects(config)
        self._lacking = _lacking(config.value_counts, table_of(config))
        self.everything = _packed(np.ones(len(self.objects), bool))
        self.allowed = _packed(allowed(self.objects)) if allowed else self.everything

    def misses(self, values: Ints, among: Bools) -> Sets:
        """Count how often each object differs from `values` [K, n] in the attributes `among`.

        The counts are binary numbers: entry d of the result [digits, K, W] has the objects whose
        digit d is 1.
        """
        most = int(among.sum(axis=1).max(initial=0))
        digits = np.zeros((most.bit_length(), len(values), len(self.everything)), np.uint64)
        for counted, i in enumerate(np.flatnonzero(among.any(axis=0)).tolist(), 1):
            carry = self._lacking[i][np.where(among[:, i], values[:, i], -1)]
            for digit in digits[: counted.bit_length()]:  # the higher ones are still 0
                digit ^= carry
                carry &= ~digit
        return digits

    def with_misses(self, digits: Sets, count: Ints | int) -> Sets:
        """[K, W] the objects that have exactly `count` [K] misses in the `digits` of `misses`."""
        wanted = np.reshape(count, (-1, 1))
        found = np.tile(self.everything, (digits.shape[1], 1))
        for place, digit in enumerate(digits):
            is_zero = (wanted >> place) % 2 == 0
            found &= digit ^ is_zero * ~np.uint64(0)
        found[np.broadcast_to(count, len(found)) >= 2 ** len(digits)] = 0
        return found

    def narrowed(self, sets: Sets) -> Sets:
        """[K, W] the allowed members of each set. A set that has none stays as it is."""
        if self.allowed is self.everything:
            return sets
        kept = sets & self.allowed
        return np.where(kept.any(axis=1, keepdims=True), kept, sets)

    def members(self, sets: Sets, which: Ints, ranks: Ints) -> Ints:
        """[..., n] member number `ranks` [...], from 0, of each of the `sets` `which` [...]."""
        words = sets.ravel()
        word_sizes = np.bitwise_count(words)
        before = word_sizes.cumsum(dtype=np.int64) - word_sizes  # members in all earlier words
        first_word = which * sets.shape[1]
        ranks = ranks + before[first_word]
        word = np.searchsorted(before, ranks, side="right") - 1
        bit = _nth_bit(words[word], ranks - before[word])
        found: Ints = self.objects.take(64 * (word - first_word) + bit, axis=0)
        return found

    def blocks(self, keys: NDArray[Any]) -> Iterator[tuple[Ints, Ints, Ints]]:
        """Go through N rounds in blocks, so that rounds with equal `keys` [N] can share one set.

        Yields a block's rows [B], one row [K] for each of its keys, and each row's key [B], from 0.
        """
        order = np.argsort(keys, kind="stable")
        size = max(1, min(_BLOCK_ROUNDS, _BLOCK_WORDS // len(self.allowed)))
        for start in range(0, len(order), size):
            rows = order[start : start + size]
            _, first, which = np.unique(keys[rows], return_index=True, return_inverse=True)
            yield rows, rows[first], which


def set_sizes(sets: Sets) -> Ints:
    """[K] the number of objects in each of the `sets` [K, W]."""
    sizes: Ints = np.bitwise_count(sets).sum(axis=1, dtype=np.int64)
    return sizes


@lru_cache(maxsize=4)
def _lacking(counts: tuple[int, ...], table: ObjectTable | None) -> list[Sets]:
    """For each attribute, the objects that lack each of its values; and last, the empty set."""
    columns = table.objects.T if table else np.indices(counts).reshape(len(counts), -1)
    sets = []
    for column, count in zip(columns, counts, strict=True):
        lacks = column != np.arange(count + 1)[:, None]
        lacks[count] = False
        sets.append(_packed(lacks))
    return sets


def _packed(chosen: Bools) -> Sets:
    """[..., W] the sets of the objects that are `chosen` [..., M]."""
    padding = np.zeros((*chosen.shape[:-1], -chosen.shape[-1] % 64), bool)
    whole_words = np.concatenate([chosen, padding], axis=-1)
    return np.packbits(whole_words, axis=-1, bitorder="little").view("<u8")


def _nth_bit(words: Sets, ranks: Ints) -> Ints:
    """[...] the place of the 1 bit number `ranks` [...] in each of the `words` [...]."""
    places, left = np.zeros(words.shape, np.uint8), ranks.astype(np.uint8)
    for width in (32, 16, 8):  # halve the word until one byte is left
        in_lower_half = np.bitwise_count(words & np.uint64(2**width - 1))
        is_above = left >= in_lower_half
        shift = is_above * np.uint8(width)
        words, places, left = words >> shift, places + shift, left - is_above * in_lower_half
    found: Ints = places + _BITS_OF_BYTE[words.astype(np.uint8), left]
    return found
