"""A game's declarations under given settings: its columns, who sees which, and its answer."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hrg_env.core.column_spec import ColumnSpec
from hrg_env.core.config import GameConfig, has_only_items, script_of
from hrg_env.core.script import Role as Role
from hrg_env.errors import InputError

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
    def has_vectors(self) -> bool:
        """Whether a column is a `Box`."""
        return any(form.kind == "floats" for form in self.columns.values())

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
    """Refuse rounds, called `name`, made for other objects or other messages."""
    if (theirs.world, _channel_text(theirs)) != (ours.world, _channel_text(ours)):
        raise _other_world(name, theirs, ours)
    if (theirs.objects, theirs.features) != (ours.objects, ours.features):
        raise InputError(f"{name} is for another table or other features than the game's.")


def check_same_words(name: str, theirs: GameConfig, ours: GameConfig) -> None:
    """Refuse an agent, called `name`, to whom our objects or messages would mean something else.

    Which objects exist does not matter to an agent, so a table may gain or lose rows.
    """

    def form(config: GameConfig) -> tuple[object, ...]:
        counts = None if has_only_items(config) else config.value_counts
        look = config.features and config.features.shape[1:]
        return counts, look, config.pixels, config.objects is None, _channel_text(config)

    if theirs.objects and ours.objects:
        first, second = theirs.objects, ours.objects
        if first.attributes != second.attributes:
            raise InputError(
                f"{name} is for another table, with the attributes {', '.join(first.attributes)}."
            )
        for attribute, *words in zip(first.attributes, first.values, second.values, strict=True):
            if words[0] != words[1]:
                odd = min(set(words[0]) ^ set(words[1]), default=words[0][0])
                raise InputError(
                    f"{name} is for another table: only one of the two has {odd!r} among the "
                    f"values of {attribute}."
                )
    if theirs.features and ours.features and theirs.features.shape[1:] != ours.features.shape[1:]:
        raise InputError(
            f"{name} is for features of shape {theirs.features.shape[1:]}, but the game's have "
            f"{ours.features.shape[1:]}."
        )
    if form(theirs) != form(ours):
        raise _other_world(name, theirs, ours)


def _other_world(name: str, theirs: GameConfig, ours: GameConfig) -> InputError:
    first, second = (f"{config.world} with {_channel_text(config)}" for config in (theirs, ours))
    return InputError(f"{name} is for {first}, but the game is {second}.")


def _channel_text(config: GameConfig) -> str:
    length, script = "exactly" if config.fixed_length else "up to", script_of(config)
    return (
        f"a vocabulary of {config.num_symbols} "
        f"and messages of {length} {config.num_positions} symbols"
        + (f", in {script}" if script.is_dialogue else "")
    )


def _as_seen(config: GameConfig, role: Role) -> list[tuple[str, ColumnSpec]]:
    """The parts that an agent sees, without the number of items, which it cannot tell."""
    return [
        (part, replace(form, counts=()) if form.kind == "items" else form)
        for part, form in spec_of(config).parts(role).items()
    ]


def check_same_game(
    name: str, theirs: GameConfig, ours: GameConfig, role: Role | None = None
) -> None:
    """Refuse an agent in this `role`, or else rounds, called `name`, that do not fit our game.

    An agent fits wherever it sees and does the same, so one sender may serve in two games.
    """
    (check_same_world if role is None else check_same_words)(name, theirs, ours)
    first, second = spec_of(theirs), spec_of(ours)
    same_game = theirs._game.name == ours._game.name
    if role is None:
        fits = same_game and first == second
    else:
        fits = _as_seen(theirs, role) == _as_seen(ours, role)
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
