"""A game's declarations under given settings: its columns, who sees which, and its answer."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from hrg_env.core.column_spec import ColumnSpec
from hrg_env.core.config import GameConfig
from hrg_env.errors import InputError

Role = Literal["sender", "receiver"]

SEES_CONCEPT = {"object": "objects", "relevance": "relevance"}


@dataclass(frozen=True)
class GameSpec:
    """A game's declarations, checked.

    Attributes:
        columns: those of its rounds, from `objects` and `relevance` on.
        sender, receiver: for each part of that agent's observation, the column that it shows.
        partial_credit: an answer earns its share of right entries, and not all or nothing.
    """

    columns: Mapping[str, ColumnSpec]
    sender: Mapping[str, str]
    receiver: Mapping[str, str]
    answer: ColumnSpec
    partial_credit: bool

    def parts(self, role: Role) -> dict[str, ColumnSpec]:
        """The parts that the agent sees of a round, by name."""
        return {part: self.columns[column] for part, column in self.shown(role).items()}

    def shown(self, role: Role) -> dict[str, str]:
        """The column behind each part: that of the objects' items, where they have items."""
        declared = self.sender if role == "sender" else self.receiver
        return {
            part: items_column(column) if items_column(column) in self.columns else column
            for part, column in declared.items()
        }

    @cached_property
    def all_shown(self) -> dict[str, str]:
        """The column behind each part of either agent."""
        return {**self.shown("sender"), **self.shown("receiver")}

    def width(self, role: Role) -> int:
        """The entries of the agent's parts together."""
        return sum(form.width for form in self.parts(role).values())

    @cached_property
    def sender_sees_concept(self) -> bool:
        """Whether the sender sees one object and its relevance, before any other part."""
        return list(self.sender.items())[:2] == list(SEES_CONCEPT.items())

    @cached_property
    def answers_about_candidates(self) -> bool:
        """Whether the receiver sees only `candidates`, and picks one or labels each."""
        if list(self.receiver) != ["candidates"] or self.answer.kind == "choices":
            return False
        candidates = self.columns[self.receiver["candidates"]]
        return candidates.kind == "objects" and candidates.shape[:-1] == (self.answer.width,)

    @cached_property
    def picks_a_candidate(self) -> bool:
        return self.answers_about_candidates and self.answer.kind == "choice"

    @cached_property
    def round_bytes(self) -> int:
        """The memory that one round takes."""
        forms = self.columns.values()
        return sum(math.prod(form.shape) * np.dtype(form.dtype).itemsize for form in forms)

    @cached_property
    def widest_column(self) -> int:
        """The most entries that one round has in a column."""
        return max(math.prod(form.shape) for form in self.columns.values())


def items_column(column: str) -> str:
    """The name of the column that says which items show a column's objects."""
    return f"{column}_items"


def spec_of(config: GameConfig) -> GameSpec:
    """The declarations of the config's game."""
    spec: GameSpec = config._spec
    return spec


def check_same_world(name: str, theirs: GameConfig, ours: GameConfig) -> None:
    """Refuse an agent or rounds, called `name`, made for other objects or other messages."""

    def describe(config: GameConfig) -> str:
        length = "exactly" if config.fixed_length else "up to"
        return (
            f"{config.world} with a vocabulary of {config.num_symbols} "
            f"and messages of {length} {config.num_positions} symbols"
        )

    if describe(theirs) != describe(ours):
        raise InputError(f"{name} is for {describe(theirs)}, but the game is {describe(ours)}.")
    if (theirs.objects, theirs.features) != (ours.objects, ours.features):
        raise InputError(f"{name} is for another table or other features than the game's.")


def check_same_game(
    name: str, theirs: GameConfig, ours: GameConfig, role: Role | None = None
) -> None:
    """Refuse an agent in this `role`, or else rounds, called `name`, that do not fit our game.

    An agent fits wherever it sees and does the same, so one sender may serve in two games.
    """
    check_same_world(name, theirs, ours)
    first, second = spec_of(theirs), spec_of(ours)
    same_game = theirs._game.name == ours._game.name
    if role is None:
        fits = same_game and first == second
    else:
        fits = list(first.parts(role).items()) == list(second.parts(role).items())
        fits = fits and (role == "sender" or first.answer == second.answer)
    if fits:
        return
    if not same_game:
        raise InputError(f"{name} is for the {theirs._game.name} game, not {ours._game.name}.")
    for setting in ours._game.settings:
        their_value, our_value = getattr(theirs, setting), getattr(ours, setting)
        if their_value != our_value and isinstance(our_value, bool):
            raise InputError(
                f"{name} is for {setting}={their_value}, but the game has {our_value}."
            )
        if their_value != our_value and not isinstance(our_value, str):
            raise InputError(
                f"{name} is for {their_value} {setting}, but the game has {our_value}."
            )
    raise InputError(f"{name} is for other settings of the {ours._game.name} game.")
