"""The kinds of value that a game's columns and answers hold, and how an agent sees each."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from gymnasium.spaces import Box, Discrete, MultiBinary, MultiDiscrete, Space
from numpy.typing import ArrayLike, NDArray

from hrg_env.core.config import GameConfig, smallest_integer
from hrg_env.core.rounds import Floats, Ints, as_array, refuse_rounds
from hrg_env.errors import InputError, check_integer

_LARGEST = float(np.finfo(np.float32).max)


@dataclass(frozen=True)
class Objects:
    """A column of the world's objects: one [n] in each round, or `count` of them [count, n].

    Say that they are `unordered` if their order means nothing: our feed-forward sender then pools
    them.
    """

    count: int | None = None
    unordered: bool = False


@dataclass(frozen=True)
class ColumnSpec:
    """`Objects`, `Discrete`, `MultiDiscrete`, `MultiBinary` or `Box`, in a form that can be stored.

    Attributes:
        shape: of one round's value.
        counts: how many values each entry along the last axis can take; one number for a `choice`.
        look: the shape of the features of one of its `items`. The package adds a column of this
            kind for each column of objects that is seen, in a world with features or pixels.
        low, high: the bounds of each entry of `floats`, in a flat list.
    """

    kind: Literal["objects", "items", "choice", "choices", "bits", "floats"]
    shape: tuple[int, ...]
    counts: tuple[int, ...]
    unordered: bool = False
    look: tuple[int, ...] = ()
    low: tuple[float, ...] = ()
    high: tuple[float, ...] = ()

    @staticmethod
    def of(name: str, space: object, config: GameConfig) -> "ColumnSpec":
        """The spec of the `space` that a game declared for the column or answer called `name`."""
        if isinstance(space, Objects):
            count = () if space.count is None else (check_integer(name, space.count, 1),)
            return ColumnSpec(
                "objects", (*count, config.attributes), config.value_counts, space.unordered
            )
        if isinstance(space, Discrete) and space.start == 0:
            return ColumnSpec("choice", (), (int(space.n),))
        if isinstance(space, MultiDiscrete) and len(space.shape) == 1 and not space.start.any():
            return ColumnSpec("choices", space.shape, tuple(space.nvec.tolist()))
        if isinstance(space, MultiBinary) and len(space.shape) == 1:
            return ColumnSpec("bits", space.shape, (2,) * space.shape[0])
        if isinstance(space, Box) and np.issubdtype(space.dtype, np.floating) and space.shape:
            check_integer(f"{name}'s number of entries", math.prod(space.shape), 1)
            # Like the values, the bounds are finite float32s, which JSON can hold.
            bounds = np.array([space.low, space.high], float).clip(-_LARGEST, _LARGEST)
            low, high = map(tuple, bounds.astype(np.float32).reshape(2, -1).tolist())
            return ColumnSpec("floats", space.shape, (), low=low, high=high)
        raise InputError(
            f"{name} must be Objects, a Box of floats, or a flat Discrete, MultiDiscrete or "
            f"MultiBinary that counts from 0, not {space!r}."
        )

    def declared(self) -> Objects | Space[Any]:
        """The `Objects` or the space from which `of` would make this spec."""
        return Objects(self.count, self.unordered) if self.kind == "objects" else self.space()

    @property
    def count(self) -> int | None:
        """How many objects or items a round has in this column, unless it has a single one."""
        shape = self.shape if self.kind == "items" else self.shape[:-1]
        return shape[0] if shape else None

    def space(self) -> Space[Any]:
        """The Gymnasium space of an answer, or of a column that holds no objects."""
        if self.kind == "floats":
            low, high = np.array([self.low, self.high], np.float32).reshape(2, *self.shape)
            return Box(low, high)
        if self.kind == "choice":
            return Discrete(self.counts[0])
        if self.kind == "bits":
            return MultiBinary(self.shape[0])
        return MultiDiscrete(list(self.counts))

    @property
    def is_seen_as_it_is(self) -> bool:
        return self.kind in ("bits", "floats")

    @cached_property
    def seen_shape(self) -> tuple[int, ...]:
        """A value's shape to an agent: one-hot, except for bits, floats and items' features."""
        if self.kind == "items":
            return (*self.shape, *self.look)
        return self.shape if self.is_seen_as_it_is else (*self.shape[:-1], sum(self.counts))

    @cached_property
    def width(self) -> int:
        """The entries that a value takes in an observation, or an answer in a network's scores."""
        return math.prod(self.seen_shape)

    @cached_property
    def offsets(self) -> Ints:
        """[entries] where the one-hot vector of each entry begins, in a flat value."""
        counts = np.tile(self.counts, math.prod(self.shape[:-1]))
        offsets: Ints = counts.cumsum() - counts
        return offsets

    @property
    def dtype(self) -> type[Any]:
        """The type of a stored column."""
        if self.kind == "objects":
            return smallest_integer(max(self.counts))
        if self.kind == "items":
            return np.int32
        if self.kind == "floats":
            return np.float32
        return bool if self.kind == "bits" else np.int64

    def write(self, values: NDArray[Any], observations: Floats, start: int) -> None:
        """Show `values` [B, ...] in `observations` [B, d], which are 0 from the column `start`."""
        if self.is_seen_as_it_is:
            observations[:, start : start + self.width] = values.reshape(len(values), self.width)
        else:
            flat = values.reshape(len(values), len(self.offsets))
            mark(observations, start + self.offsets, flat)

    def seen(self, values: NDArray[Any]) -> Floats:
        """[B, *seen_shape] the `values` [B, ...] as an agent sees them."""
        flat = np.zeros((len(values), self.width), np.float32)
        self.write(values, flat, 0)
        return flat.reshape(len(values), *self.seen_shape)

    def checked_column(self, name: str, values: ArrayLike, size: int) -> NDArray[Any]:
        """A copy of the column of `size` rounds, if it fits this spec."""
        array, shape = as_array(name, values), (size, *self.shape)
        if array.shape != shape:
            raise InputError(f"{name} must have shape {shape} in this game, not {array.shape}.")
        if self.kind == "floats":
            return self._checked_floats(name, array)
        if array.dtype.kind not in "biu":
            raise InputError(f"{name} must hold integers, not {array.dtype}.")
        outside = ((array < 0) | (array >= self.counts)).any(axis=tuple(range(1, array.ndim)))
        highest = [count - 1 for count in self.counts]
        limit = highest[0] if self.kind in ("choice", "bits", "items") else highest
        refuse_rounds(outside, f"has {name} outside the range from 0 to {limit}")
        return array.astype(self.dtype)

    def _checked_floats(self, name: str, array: NDArray[Any]) -> Floats:
        if array.dtype.kind not in "biuf":
            raise InputError(f"{name} must hold numbers, not {array.dtype}.")
        with np.errstate(over="ignore"):
            floats = array.astype(np.float32)
        flat = floats.reshape(len(floats), self.width)
        refuse_rounds(~np.isfinite(flat).all(axis=1), f"has a NaN or an infinity in {name}")
        outside = (flat < self.low) | (flat > self.high)
        refuse_rounds(outside.any(axis=1), f"has {name} outside the bounds of its Box")
        return floats


def mark(observations: Floats, starts: Ints, values: Ints, marks: Any = 1) -> None:
    """Write `values` [B, m] as one-hot vectors that begin at the columns `starts` [m]."""
    places = starts + values
    places += np.arange(0, observations.size, observations.shape[1])[:, None]
    observations.reshape(-1)[places] = marks
