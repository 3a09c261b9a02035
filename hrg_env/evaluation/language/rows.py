"""A language as `Rows`, which every metric reads, and the `Score` that each returns."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple, Self, get_args

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from hrg_env.core.rounds import Bools, Ints
from hrg_env.errors import InputError, check_choice, check_integer
from hrg_env.evaluation.language.arrays import (
    ABSENT,
    MAX_NUMBER,
    Messages,
    as_arrays,
    as_messages,
    warn_of_dropped_symbols,
)
from hrg_env.evaluation.language.counting import (
    Counts,
    count,
    cross,
    renumber,
    representatives,
    row_ids,
)

Convention = Literal["default", "paper"]

# Reasons for being undefined that several scores share.
ONE_CONCEPT = "all rounds have the same concept"
ONE_MESSAGE = "all rounds have the same message"

_BLOCK = 1 << 16  # attributes times symbols in a `Block`, so that its arrays stay in the cache


class Bag(NamedTuple):
    """Each symbol that a row has, once: the row, its code in `symbols`, and how often."""

    symbols: Ints
    row: Ints
    codes: Ints
    repeats: Ints


class Attribute(NamedTuple):
    """An attribute's `values` in use (0 is irrelevance), each row's code there, their rounds."""

    values: Ints
    codes: Ints
    rounds: Counts


class Block(NamedTuple):
    """A attributes that are counted at once. Their V values in use are numbered through them all.

    Attributes:
        values: [V] as they stand in the concepts, where 0 is irrelevance.
        attributes: [V] the attribute of each, from 0 to A - 1.
        codes: [A, D] the number of each row's value.
        rounds: [V] the rounds that have the value.
    """

    values: Ints
    attributes: Ints
    codes: Ints
    rounds: Counts


@dataclass(frozen=True)
class Rows:
    """A language's D distinct pairs of a concept and a message, whatever the input's order.

    Attributes:
        concepts: [D, n] values + 1, so that 0 is irrelevance.
        messages: [D, L] symbols + `shift`, so that 0 is always the end.
        weights: [D] the rounds that have the row.
        shift: 1 where the user's 0 is an ordinary symbol, otherwise 0.
        vocab_size: counts the shifted symbols, with 0.
        seed: for the scores that draw a sample.
    """

    concepts: Ints
    messages: Ints
    weights: Counts
    convention: Convention
    shift: int
    vocab_size: int
    seed: int = 0

    @classmethod
    def of(
        cls,
        concepts: ArrayLike,
        messages: Messages,
        convention: Convention = "default",
        fixed_length: bool = False,
        vocab_size: int | None = None,
        seed: int = 0,
    ) -> Self:
        """Check users' input, read it in a convention, and merge equal rows."""
        check_choice("convention", convention, get_args(Convention))
        check_choice("fixed_length", fixed_length, (False, True))
        check_integer("seed", seed, 0)
        values, symbols = as_arrays(concepts, messages)
        needed = max(int(symbols.max()) + 1, 1)
        if vocab_size is None:
            vocab_size = needed
        elif check_integer("vocab_size", vocab_size, 1, MAX_NUMBER + 1) < needed:
            raise InputError(f"vocab_size is {vocab_size}, but a message has symbol {needed - 1}.")
        if convention == "default" and not fixed_length:
            warn_of_dropped_symbols(symbols, stacklevel=3)  # the line that asked for a score
        shift = int(fixed_length)
        symbols = np.where(symbols == ABSENT, 0, symbols + shift)
        if convention == "default":
            symbols *= _before_end(symbols)
        weights = np.ones(len(values))
        rows = cls(values + 1, symbols, weights, convention, shift, vocab_size + shift, seed)
        return rows.merged()

    def merged(self) -> Self:
        """The language with equal rows made one."""
        ids = row_ids(np.stack([self.concept_ids, self.message_ids], axis=1))
        return replace(self.select(representatives(ids)), weights=count(ids, self.weights))

    def select(self, which: Ints | Bools) -> Self:
        """The rows that indices or a mask choose."""
        return replace(
            self,
            concepts=self.concepts[which],
            messages=self.messages[which],
            weights=self.weights[which],
        )

    def sample(self, rounds: int, rng: Generator) -> Self:
        """A sample of so many rounds, drawn without replacement."""
        drawn = rng.multivariate_hypergeometric(self.weights.astype(np.int64), rounds)
        return replace(self, weights=drawn.astype(np.float64)).select(drawn > 0)

    def shuffled(self, rng: Generator) -> Self:
        """The language with its messages dealt anew among the rounds."""
        rounds = np.repeat(np.arange(len(self)), self.weights.astype(np.int64))
        concepts, messages = self.concepts[rounds], self.messages[rng.permutation(rounds)]
        weights = np.ones(len(rounds))
        return replace(self, concepts=concepts, messages=messages, weights=weights).merged()

    def with_permuted_meanings(self, rng: Generator, copies: int = 1) -> Self:
        """The language in which each distinct concept takes over all rounds of a random one.

        Several `copies` of the concepts, each permuted anew, stand side by side as [D, copies x n].
        """
        ids = self._ids_in_any_column_order
        firsts = representatives(ids)
        drawn = np.stack([rng.permutation(firsts) for _ in range(copies)], axis=1)
        moved = replace(self, concepts=self.concepts[drawn].reshape(len(firsts), -1)[ids])
        vars(moved)["bag"] = self.bag  # the messages are the same, so their bag is made only once
        return moved

    def with_permuted_symbols(self, rng: Generator) -> Self:
        """The language with each distinct message's symbols shuffled. The end stays last."""
        draws = rng.random((self.message_ids.max() + 1, self.messages.shape[1]))[self.message_ids]
        order = np.argsort(np.where(_before_end(self.messages), draws, 1), axis=1, kind="stable")
        return replace(self, messages=np.take_along_axis(self.messages, order, axis=1)).merged()

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def rounds(self) -> int:
        """N, the number of rounds."""
        return int(self.weights.sum())

    @cached_property
    def concept_ids(self) -> Ints:
        """[D] a number for each distinct concept."""
        return row_ids(self.concepts)

    @cached_property
    def _ids_in_any_column_order(self) -> Ints:
        """[D] a number for each concept, with the attributes sorted by a checksum of each.

        A file then gets the same random draws however its columns are arranged.
        """
        checksums = (self.message_ids.astype(np.int64) + 1) ** 2 @ self.concepts
        return row_ids(self.concepts[:, np.argsort(checksums)])

    @cached_property
    def message_ids(self) -> Ints:
        """[D] a number for each distinct message."""
        return row_ids(self.messages)

    @cached_property
    def levels(self) -> Ints:
        """[D] the number of relevant attributes."""
        levels: Ints = (self.concepts > 0).sum(axis=1)
        return levels

    @cached_property
    def lengths(self) -> Ints:
        """[D] the number of symbols before the end."""
        lengths: Ints = _before_end(self.messages).sum(axis=1)
        return lengths

    @cached_property
    def positions(self) -> Ints:
        """[P, D] the symbols at each position, without the positions that are only padding."""
        used = np.flatnonzero(self.messages.any(axis=0))
        return self.messages.T[: used.max(initial=0) + 1]

    @cached_property
    def attributes(self) -> list[Attribute]:
        """The columns of the concepts."""
        numbered = map(renumber, self.concepts.T)
        return [Attribute(values, index, count(index, self.weights)) for values, index in numbered]

    @cached_property
    def blocks(self) -> list[Block]:
        """The columns of the concepts, several at a time. A small language has only one block."""
        size, base = max(1, _BLOCK // self.messages.size), int(self.concepts.max()) + 1
        blocks = []
        for start in range(0, self.concepts.shape[1], size):
            columns = self.concepts.T[start : start + size]
            keys, codes = renumber((columns + base * np.arange(len(columns))[:, None]).ravel())
            rounds = count(codes, np.tile(self.weights, len(columns)))
            blocks.append(Block(keys % base, keys // base, codes.reshape(columns.shape), rounds))
        return blocks

    @cached_property
    def bag(self) -> Bag:
        """The messages without their order. The end symbol is among the symbols."""
        ordered = np.sort(self.messages, axis=1)
        starts = np.flatnonzero(np.diff(ordered, axis=1, prepend=-1))
        symbols, index = renumber(ordered.ravel()[starts])
        return Bag(symbols, starts // ordered.shape[1], index, np.diff(starts, append=ordered.size))

    def together(self, attribute: Attribute) -> Counts:
        """[symbols in the bag, values in use] the rounds that have both."""
        bag = self.bag
        shape = len(bag.symbols), len(attribute.values)
        return cross(bag.codes, attribute.codes[bag.row], self.weights[bag.row], shape)

    def together_at(self, symbols: Ints, attribute: Attribute) -> Counts:
        """[symbols in use, values in use] the rounds with both, for a position's `symbols` [D]."""
        used, said = renumber(symbols)
        return cross(said, attribute.codes, self.weights, (len(used), len(attribute.values)))


def message_ids(messages: Messages, fixed_length: bool) -> Ints:
    """[N] equal numbers for the `messages` that are the same up to their end."""
    check_choice("fixed_length", fixed_length, (False, True))
    symbols = as_messages(messages)
    if not fixed_length:
        warn_of_dropped_symbols(symbols, stacklevel=4)
    symbols = np.where(symbols == ABSENT, 0, symbols + int(fixed_length))
    return row_ids(symbols * _before_end(symbols))


def _before_end(messages: Ints) -> Bools:
    return np.logical_and.accumulate(messages != 0, axis=1)


class Score(float):
    """A float that can say why it is undefined, or that it is an estimate.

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
    """A score of `nan`, with its reason."""
    return Score(math.nan, reason)


def to_json(value: float) -> float | None:
    """A plain float, or None for `nan`."""
    return None if math.isnan(value) else float(value)
