"""Rounds of the game, held as arrays."""

import hashlib
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hrg_env.errors import InputError
from hrg_env.game.config import GameConfig, check_config

Ints = NDArray[np.signedinteger[Any]]
Bools = NDArray[np.bool_]
Floats = NDArray[np.float32]

IRRELEVANT = -1


class Rounds:
    """N rounds, each a concept and C candidates of which exactly one is an instance of it.

    Attributes:
        config: the game that they belong to.
        objects: [N, n] the sender's objects, with values from 0.
        relevance: [N, n] True where an attribute is relevant.
        candidates: [N, C, n] the receiver's objects.
        targets: [N] the index of the instance. The constructor finds it if it is not given.
    """

    config: GameConfig
    objects: Ints
    relevance: Bools
    candidates: Ints
    targets: Ints

    def __init__(
        self,
        config: GameConfig,
        objects: ArrayLike,
        relevance: ArrayLike,
        candidates: ArrayLike,
        targets: ArrayLike | None = None,
    ) -> None:
        check_config(config)
        counts, n = np.array(config.value_counts), config.attributes
        size = len(np.atleast_1d(as_array("objects", objects)))
        self.config = config
        self.objects = _checked("objects", objects, (size, n), counts).astype(config.dtype)
        self.relevance = _checked("relevance", relevance, (size, n), 2).astype(bool)
        shape = (size, config.num_candidates, n)
        self.candidates = _checked("candidates", candidates, shape, counts).astype(config.dtype)
        _refuse(self.levels == 0, "has no relevant attribute")

        fits = (self.candidates == self.objects[:, None]) | ~self.relevance[:, None]
        instances = fits.all(axis=2)
        _refuse(instances.sum(axis=1) == 0, "has no instance of its concept among the candidates")
        _refuse(instances.sum(axis=1) > 1, "has more than one instance of its concept")
        self.targets = instances.argmax(axis=1)
        if targets is not None:
            given = _checked("targets", targets, (size,), config.num_candidates)
            _refuse(given != self.targets, "has a target that is not the instance of its concept")

    @classmethod
    def _unchecked(
        cls, config: GameConfig, objects: Ints, relevance: Bools, candidates: Ints, targets: Ints
    ) -> Self:
        """For arrays that keep the rules by construction."""
        rounds = cls.__new__(cls)
        rounds.config, rounds.objects, rounds.relevance = config, objects, relevance
        rounds.candidates, rounds.targets = candidates, targets
        return rounds

    @property
    def concepts(self) -> Ints:
        """[N, n] the objects, with -1 where an attribute is irrelevant."""
        return np.where(self.relevance, self.objects, IRRELEVANT)

    @property
    def levels(self) -> Ints:
        """[N] the number of relevant attributes."""
        levels: Ints = self.relevance.sum(axis=1)
        return levels

    def __len__(self) -> int:
        return len(self.objects)

    def __getitem__(self, index: slice | ArrayLike) -> Self:
        """The rounds that a slice, a mask, indices or one index choose."""
        rows: Any = index if isinstance(index, slice) else np.atleast_1d(index)
        if not isinstance(rows, slice) and rows.size == 0:  # NumPy takes [] for floats
            rows = slice(0)
        arrays = self.objects[rows], self.relevance[rows], self.candidates[rows], self.targets[rows]
        return self._unchecked(self.config, *arrays)

    def __repr__(self) -> str:
        return f"<{len(self):,} {self.config.distractor_sampling} rounds of {self.config.world}>"


def concatenate(parts: Sequence[Rounds]) -> Rounds:
    """The rounds of one game, one part after another."""
    names = "objects", "relevance", "candidates", "targets"
    arrays = (np.concatenate([getattr(part, name) for part in parts]) for name in names)
    return Rounds._unchecked(parts[0].config, *arrays)


def split_id(rounds: Rounds) -> str:
    """A name for what a sender sees in these rounds; it does not depend on the distractors."""
    return hashlib.sha256(rounds.objects.tobytes() + rounds.relevance.tobytes()).hexdigest()[:16]


def as_array(name: str, given: ArrayLike) -> NDArray[Any]:
    """`np.asarray`, with an error that names what is no array."""
    try:
        return np.asarray(given)
    except (ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"{name} cannot be read as an array: {error}") from None


def _checked(name: str, given: ArrayLike, shape: tuple[int, ...], counts: Ints | int) -> Ints:
    array = as_array(name, given)
    if array.shape != shape:
        raise InputError(f"{name} must have shape {shape} in this game, not {array.shape}.")
    if array.dtype.kind not in "biu":
        raise InputError(f"{name} must hold integers, not {array.dtype}.")
    outside = ((array < 0) | (array >= counts)).any(axis=tuple(range(1, array.ndim)))
    _refuse(outside, f"has {name} outside the range from 0 to {np.subtract(counts, 1).tolist()}")
    return array


def _refuse(faulty: Bools | np.bool_, fault: str) -> None:
    if faulty.any():
        raise InputError(f"Round {faulty.argmax()} {fault}.")
