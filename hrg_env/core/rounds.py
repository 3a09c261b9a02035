"""Rounds of the game, held as arrays."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hrg_env.core.config import GameConfig, check_config
from hrg_env.errors import InputError

Ints = NDArray[np.signedinteger[Any]]
Bools = NDArray[np.bool_]
Floats = NDArray[np.float32]
Rewards = NDArray[np.float64]
Columns = Mapping[str, NDArray[Any]]

IRRELEVANT = -1


class Rounds:
    """N rounds of a game, as named columns. Each column is an attribute with a row for each round.

    Every game has `objects` and `relevance`, which make a round's concept. The game adds the rest:
    the hierarchical one has `candidates` [N, C, n] and `targets` [N], the index of the one instance
    among them. The constructor checks the game's rules, and finds the targets if none are given.

    The concept game adds the sender's `examples` and `counterexamples` [N, G, n], the receiver's
    `candidates` [N, 2G, n], their `labels` [N, 2G], and `contexts` [N]. Task and Talk adds `tasks`
    [N, 2]. Objects are `int8`, or wider past 127 values. Index the rounds with a slice, a mask or a
    list.

    Examples:
        >>> from hrg_env import GameConfig
        >>> Rounds(
        ...     GameConfig(attributes=2, distractors=1),
        ...     objects=[[1, 3], [0, 2]],
        ...     relevance=[[True, False], [True, True]],
        ...     candidates=[[[0, 3], [1, 2]], [[0, 2], [0, 1]]],
        ... ).targets.tolist()
        [1, 0]

    Attributes:
        config: the game that they belong to.
        objects: [N, n] the sender's objects, with values from 0.
        relevance: [N, n] True where an attribute is relevant.
    """

    config: GameConfig
    objects: Ints
    relevance: Bools
    _names: tuple[str, ...] = ()

    def __init__(
        self,
        /,  # a game may have a column called self
        config: GameConfig,
        objects: ArrayLike,
        relevance: ArrayLike,
        candidates: ArrayLike | None = None,
        targets: ArrayLike | None = None,
        **columns: ArrayLike,
    ) -> None:
        check_config(config)
        named = {"candidates": candidates, "targets": targets}
        passed = {name: column for name, column in named.items() if column is not None}
        everything = {"objects": objects, "relevance": relevance, **passed, **columns}
        vars(self).update(vars(config._game._checked_rounds(config, everything)))

    @classmethod
    def _unchecked(cls, config: GameConfig, columns: Columns) -> Self:
        """Rounds of columns that keep the rules by construction."""
        rounds = cls.__new__(cls)
        vars(rounds).update(columns, config=config, _names=tuple(columns))
        return rounds

    @property
    def columns(self) -> dict[str, NDArray[Any]]:
        """All columns by name."""
        return {name: getattr(self, name) for name in self._names}

    @property
    def concepts(self) -> Ints:
        """[N, n] the objects, with -1 where an attribute is irrelevant."""
        return np.where(self.relevance, self.objects, IRRELEVANT)

    @property
    def levels(self) -> Ints:
        """[N] the number of relevant attributes."""
        levels: Ints = self.relevance.sum(axis=1)
        return levels

    def __getattr__(self, name: str) -> NDArray[Any]:
        raise AttributeError(f"These rounds have no {name!r}, only {', '.join(self._names)}.")

    def __len__(self) -> int:
        return len(self.objects)

    def __getitem__(self, index: slice | ArrayLike) -> Self:
        """The rounds that a slice, a mask, indices or one index choose."""
        rows: Any = index if isinstance(index, slice) else np.atleast_1d(index)
        if not isinstance(rows, slice) and rows.size == 0:  # NumPy takes [] for floats
            rows = slice(0)
        if not isinstance(rows, slice) and rows.dtype.kind == "i":  # `take` is far quicker
            taken = {name: getattr(self, name).take(rows, axis=0) for name in self._names}
            return self._unchecked(self.config, taken)
        return self._unchecked(
            self.config, {name: getattr(self, name)[rows] for name in self._names}
        )

    def __repr__(self) -> str:
        game = self.config._game
        is_fair = self.config.frequencies is not None or self.config.min_distance
        sampled = "distractor_sampling" in game.settings and not is_fair
        kind = self.config.distractor_sampling if sampled else game.name
        return f"<{len(self):,} {kind} rounds of {self.config.world}>"


def concatenate(parts: Sequence[Rounds]) -> Rounds:
    """The rounds of one game, one part after another."""
    columns = {
        name: np.concatenate([getattr(part, name) for part in parts]) for name in parts[0].columns
    }
    return Rounds._unchecked(parts[0].config, columns)


def split_id(rounds: Rounds) -> str:
    """A name for what a sender sees in these rounds; it does not depend on the distractors."""
    return hashlib.sha256(rounds.objects.tobytes() + rounds.relevance.tobytes()).hexdigest()[:16]


def as_array(name: str, values: ArrayLike) -> NDArray[Any]:
    """`np.asarray`, with an error that names what is no array."""
    try:
        return np.asarray(values)
    except (ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"{name} cannot be read as an array: {error}") from None


def refuse_rounds(faulty: Bools | np.bool_, fault: str) -> None:
    """Name the first round that is `faulty` [N], if there is one."""
    if faulty.any():
        raise InputError(f"Round {faulty.argmax()} {fault}.")
