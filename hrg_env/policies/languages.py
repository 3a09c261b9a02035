"""Scripted languages.

`say` turns concepts [B, n] into messages [B, L], and `read` turns any messages back into concepts,
with -1 wherever a message tells nothing.
"""

import math

import numpy as np

from hrg_env.core.channel import END
from hrg_env.core.config import GameConfig
from hrg_env.core.rounds import IRRELEVANT, Ints
from hrg_env.errors import InputError

_MAX_SYMBOLS = 20_000_000  # in a holistic language's table


class Explicit:
    """Position i holds the value of attribute i plus 1, or k + 1 for "any"."""

    def __init__(self, config: GameConfig) -> None:
        self._config, self._any = config, max(config.value_counts) + 1
        self._counts = np.array(config.value_counts)
        _require(config, "explicit", self._any + 1)

    def say(self, concepts: Ints) -> Ints:
        return _padded(self._config, np.where(concepts == IRRELEVANT, self._any, concepts + 1))

    def read(self, messages: Ints) -> Ints:
        values = messages[:, : self._config.attributes] - 1
        return np.where(values < self._counts, values, IRRELEVANT)


class Implicit:
    """Each relevant value has a symbol of its own, and irrelevant attributes go unsaid."""

    def __init__(self, config: GameConfig) -> None:
        _require(config, "implicit", config.num_features + 1)
        self._config = config
        self._first = np.cumsum((1, *config.value_counts[:-1]))

    def say(self, concepts: Ints) -> Ints:
        silent = concepts == IRRELEVANT
        symbols = np.where(silent, END, concepts + self._first)
        order = silent.argsort(axis=1, kind="stable")
        return _padded(self._config, np.take_along_axis(symbols, order, axis=1))

    def read(self, messages: Ints) -> Ints:
        concepts = np.full((len(messages), self._config.attributes), IRRELEVANT)
        for symbols in messages.T:
            rows = np.flatnonzero((symbols != END) & (symbols <= self._config.num_features))
            attributes = np.searchsorted(self._first, symbols[rows], side="right") - 1
            concepts[rows, attributes] = symbols[rows] - self._first[attributes]
        return concepts


class Holistic:
    """Each concept has a random message of L symbols, unlike any other's."""

    def __init__(self, config: GameConfig, seed: int) -> None:
        self._shape = [count + 1 for count in config.value_counts]
        size, length = math.prod(self._shape), config.num_positions
        if size * length > _MAX_SYMBOLS:
            raise InputError(
                f"A holistic language for {config.world} would pass the limit of "
                f"{_MAX_SYMBOLS:,} symbols over all concepts: use the explicit language."
            )
        lowest = 0 if config.fixed_length else 1
        base = config.num_symbols - lowest
        if base**length < size:
            raise InputError(
                f"The holistic language needs {size:,} messages in {config.world}, and the game "
                f"has {base**length:,} of full length: raise vocab_size or max_length."
            )
        # A message is told by as many of its first symbols as one integer can number.
        told = min(length, int(62 / math.log2(config.num_symbols)))
        self._weights = config.num_symbols ** np.arange(told)
        rng = np.random.default_rng(seed)
        self._table = rng.integers(lowest, config.num_symbols, (size, length), np.int32)
        numbers = rng.choice(base**told, size, replace=False)
        for position in range(told):
            numbers, digits = np.divmod(numbers, base)
            self._table[:, position] = digits + lowest
        keys = self._key(self._table)
        self._order = keys.argsort()
        self._keys = keys[self._order]

    def say(self, concepts: Ints) -> Ints:
        rows = np.ravel_multi_index(tuple(concepts.T + 1), self._shape)
        messages: Ints = self._table[rows].astype(np.int64)
        return messages

    def read(self, messages: Ints) -> Ints:
        places = np.searchsorted(self._keys, self._key(messages))
        rows = self._order.take(places, mode="clip")
        known = (self._table[rows] == messages).all(axis=1)
        concepts: Ints = np.stack(np.unravel_index(rows * known, self._shape), axis=1) - 1
        return concepts

    def _key(self, messages: Ints) -> Ints:
        keys: Ints = messages[:, : len(self._weights)] @ self._weights
        return keys


def _require(config: GameConfig, name: str, symbols: int) -> None:
    needs = f"The {name} language needs"
    if config.num_symbols < symbols:
        raise InputError(
            f"{needs} a vocab_size of {symbols} in {config.world}, not {config.num_symbols}."
        )
    if config.num_positions < config.attributes:
        raise InputError(
            f"{needs} a max_length of {config.attributes} in {config.world}, "
            f"not {config.num_positions}."
        )


def _padded(config: GameConfig, symbols: Ints) -> Ints:
    messages = np.zeros((len(symbols), config.num_positions), np.int64)  # all END
    messages[:, : config.attributes] = symbols
    return messages
