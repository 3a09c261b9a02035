"""Normalised compression distance between messages.

A symbol's number is arbitrary, so a pair of messages is compressed with its symbols numbered by
where they first appear. The distance then depends only on the pair's pattern of equal symbols.
Messages of four symbols have a few thousand such patterns, however many millions of pairs there
are, and each pattern is compressed once.
"""

import bz2
import gzip
import lzma
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from hrg_agents.baselines.overheard import UNSPOKEN, Matrix
from hrg_env import InputError
from hrg_env.core.rounds import Ints
from hrg_env.errors import check_choice, check_integer

Compressor = Callable[[bytes], bytes]
Keys = NDArray[np.uint64]

COMPRESSORS: dict[str, Compressor] = {
    "gzip": partial(gzip.compress, mtime=0),
    "bz2": bz2.compress,
    "lzma": lzma.compress,
}

_MOST_PATTERNS = 5_000_000  # remembered at a time; only long messages have so many
_BLOCK = 1 << 18  # pairs at a time
_SLOT_BITS = 18
_BYTES = 128  # gzip's fixed code spends the same on each of these, and more on some higher ones


class CompressionDistance:
    """(C(xy) - min(C(x), C(y))) / max(C(x), C(y)), where C is the compressed length.

    It remembers what it has compressed: give one to all receivers that are to share the work.

    A pair's symbols are numbered by first appearance, so the distance depends only on the pattern
    of equal symbols. Each pattern is compressed once, and up to five million are remembered. That
    saving fades as messages grow longer, so for long messages in a large world, overhear fewer
    rounds or leave this receiver out.

    Args:
        compressor: `"gzip"`, `"bz2"`, `"lzma"`, or any function from bytes to bytes.
        code_length: the bytes that stand for a symbol. gzip finds no repeat shorter than three.
    """

    def __init__(self, compressor: str | Compressor = "gzip", code_length: int = 8) -> None:
        if isinstance(compressor, str) or not callable(compressor):
            check_choice("compressor", compressor, COMPRESSORS)
            compressor = COMPRESSORS[compressor]
        self._compress = compressor
        self._code_length = check_integer("code_length", code_length, 1, 1_000)
        self._codes = b""
        self._sizes: dict[tuple[int, ...], int] = {}
        self._known: dict[int, float] = {}
        # In front of `_known`: the latest pattern in each slot, which whole arrays can look up.
        self._slot_keys = np.zeros(1 << _SLOT_BITS, np.uint64)
        self._slot_distances = np.zeros(1 << _SLOT_BITS)

    def __call__(self, x: Sequence[int], y: Sequence[int]) -> float:
        """The distance between two lists of symbols."""
        sizes = self._size(x), self._size(y)
        joint = self._compressed_length(_pattern([*x, *y]))
        return (joint - min(sizes)) / max(*sizes, 1)

    def _blocks(self, xs: Ints, ys: Ints) -> Iterator[Matrix]:
        """The distances [X, Y] between tokens `xs` [X, L] and `ys` [Y, L], some rows at a time."""
        length = xs.shape[1]
        # A pattern's key is a random linear hash of 64 bits, so it adds up position by position.
        factors = np.random.default_rng(length).integers(2**64, size=(3, length), dtype=np.uint64)
        x_keys, y_keys = _firsts(xs) @ factors[0], _firsts(ys) @ factors[1]
        tokens, ids = np.unique(np.vstack([xs, ys]), return_inverse=True)
        x_ids, y_ids = np.split(ids.reshape(-1, length), [len(xs)])
        step = max(1, _BLOCK // max(len(ys), len(tokens)))
        for start in range(0, len(xs), step):
            rows = slice(start, start + step)
            block = x_ids[rows]
            places = np.zeros((len(block), len(tokens)), np.uint64)  # of each token in each x
            for position in reversed(range(length)):
                places[np.arange(len(block)), block[:, position]] = position + 1
            keys = x_keys[rows, None] + y_keys
            for factor, column in zip(factors[2], y_ids.T, strict=True):
                keys += (places * factor).take(column, axis=1)
            yield self._look_up(keys, xs[rows], ys)

    def _look_up(self, keys: Keys, xs: Ints, ys: Ints) -> Matrix:
        """[X, Y] the distances of the patterns with these keys, compressing the new ones."""
        slots = (keys >> np.uint64(64 - _SLOT_BITS)).view(np.int64)
        distances: Matrix = self._slot_distances.take(slots)
        missed = np.flatnonzero(self._slot_keys.take(slots) != keys)
        wanted, first, which = np.unique(keys.take(missed), return_index=True, return_inverse=True)
        found = np.empty(len(wanted))
        for i, (key, pair) in enumerate(zip(wanted.tolist(), missed[first].tolist(), strict=True)):
            if key not in self._known:
                self._learn(key, xs[pair // len(ys)], ys[pair % len(ys)])
            found[i] = self._known[key]
        distances.put(missed, found[which])
        taken, kept = np.unique(slots.take(missed[first]), return_index=True)
        self._slot_keys[taken], self._slot_distances[taken] = wanted[kept], found[kept]
        return distances

    def _learn(self, key: int, x: Ints, y: Ints) -> None:
        if len(self._known) >= _MOST_PATTERNS:
            self._known.clear()
        self._known[key] = self(x[x != UNSPOKEN].tolist(), y[y != UNSPOKEN].tolist())

    def _size(self, symbols: Sequence[int]) -> int:
        pattern = _pattern(symbols)
        if pattern not in self._sizes:
            self._sizes[pattern] = self._compressed_length(pattern)
        return self._sizes[pattern]

    def _compressed_length(self, pattern: tuple[int, ...]) -> int:
        size = self._code_length
        while len(self._codes) < size * len(pattern):
            # Cut from permutations, so that codes share no byte for as long as that can be.
            order = np.random.default_rng(len(self._codes)).permutation(_BYTES)
            self._codes += bytes(order.tolist())
        packed = self._compress(b"".join(self._codes[i * size : (i + 1) * size] for i in pattern))
        if not isinstance(packed, bytes | bytearray):
            raise InputError(f"A compressor must return bytes, not {type(packed).__name__}.")
        return len(packed)


def _pattern(symbols: Sequence[int]) -> tuple[int, ...]:
    """The symbols, numbered from 0 in the order of their first appearance."""
    numbers: dict[int, int] = {}
    return tuple(numbers.setdefault(symbol, len(numbers)) for symbol in symbols)


def _firsts(tokens: Ints) -> Keys:
    """[N, L] 1 + the position where each token first appears in its row; 0 if it is unspoken."""
    firsts = np.zeros(tokens.shape, np.uint64)
    for position in reversed(range(tokens.shape[1])):
        firsts[tokens == tokens[:, [position]]] = position + 1
    firsts[tokens == UNSPOKEN] = 0
    return firsts
