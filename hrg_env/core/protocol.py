"""The protocol `Game`: all that the environments, the trainer and the report know of a game."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from gymnasium.spaces import MultiBinary, Space
from numpy.random import Generator
from numpy.typing import ArrayLike

from hrg_env.core.answers import credit
from hrg_env.core.column_spec import ColumnSpec, Objects
from hrg_env.core.config import BUILT_IN_GAMES, GameConfig
from hrg_env.core.round_text import concept_lines, reward_text, row_text
from hrg_env.core.rounds import (
    IRRELEVANT,
    Bools,
    Columns,
    Floats,
    Ints,
    Rewards,
    Rounds,
    as_array,
    refuse_rounds,
)
from hrg_env.core.spec import SEES_CONCEPT, GameSpec, items_column, spec_of
from hrg_env.core.world.item_columns import check_items, draw_items, item_forms
from hrg_env.core.world.object_sets import Allowed
from hrg_env.core.world.objects import decode_objects
from hrg_env.errors import InputError

Seen = Mapping[str, Floats]
"""The parts of B observations by name, as `split_observation` gives them."""

_TAKEN_PARTS = ("message", "turn", "answer")
_TAKEN_COLUMNS = ("config", "objects", "relevance", "columns", "concepts", "levels")


class Game:
    """The rules of a game. Subclass it, and give an instance as `GameConfig(game=...)`.

    A round starts from a concept: an object, and which of its attributes are relevant. The sender
    sees something of the round and sends a message; the receiver sees the message and something of
    the round, and answers. Only `answer_space` and `solution` must be written. A game keeps no
    state, and its own settings are attributes that never change, as in a frozen dataclass.

    Attributes:
        name: what tables call the game. It is the class's name, unless you set it.
        settings: which the game reads of `GameConfig`'s `distractors`, `distractor_sampling`,
            `context`, `game_size`, `granularity` and `sampled_context`. The others are refused.
        holdouts: those of `make_dataset` that make sense in the game. The first is its default.
        partial_credit: an answer with several entries earns its share of right ones. Otherwise it
            earns 1 if it is wholly right, and 0 if not.
    """

    name: str
    settings: tuple[str, ...] = ()
    holdouts: tuple[str, ...] = (
        "objects",
        "unseen",
        "abstractions",
        "concepts",
        "specific",
        "generic",
        "none",
    )
    partial_credit: bool = False

    # The settings under which the receiver cannot find the answer without the message.
    _fair_settings: ClassVar[Mapping[str, Any]] = {}

    def __init_subclass__(cls) -> None:
        if "name" not in vars(cls):
            cls.name = cls.__name__

    # How rounds are drawn

    def check(self, config: GameConfig) -> None:
        """Raise `InputError` for settings under which the game cannot be played."""

    def columns(self, config: GameConfig) -> Mapping[str, Objects | Space[Any]]:
        """What a round holds besides `objects` and `relevance`, by name.

        Each is `Objects`, or Gymnasium's `Discrete`, `MultiDiscrete` or `MultiBinary`.
        """
        return {}

    def draw(self, config: GameConfig, objects: Ints, relevance: Bools, rng: Generator) -> Columns:
        """Those columns [N, ...] for `objects` [N, n] and `relevance` [N, n], using only `rng`."""
        return {}

    def draw_among(
        self, config: GameConfig, objects: Ints, relevance: Bools, rng: Generator, allowed: Allowed
    ) -> Columns:
        """As `draw`, but avoiding the objects [..., n] for which `allowed(objects)` is False.

        The holdout `unseen` calls this again for each round that still shows such an object. So
        write it only if your rounds hold so many objects that `draw` rarely avoids them by chance.
        """
        return self.draw(config, objects, relevance, rng)

    def complete(self, rounds: Rounds) -> Columns:
        """Refuse hand-made rounds that break the rules, and give the columns that follow."""
        return {}

    # What the agents see

    def sender_sees(self, config: GameConfig) -> Mapping[str, str]:
        """For each part of the sender's observation, the column that it shows."""
        return SEES_CONCEPT

    def receiver_sees(self, config: GameConfig) -> Mapping[str, str]:
        """The same for the receiver, besides the message.

        Call a part `candidates` if the answer picks one of its objects or labels each.
        """
        return {}

    # What an answer is, and what it earns

    def answer_space(self, config: GameConfig) -> Space[Any]:
        """The receiver's action space: `Discrete`, `MultiDiscrete` or `MultiBinary`."""
        raise InputError(f"The game {self.name} needs the method answer_space(config).")

    def solution(self, rounds: Rounds) -> ArrayLike:
        """[N, ...] a right answer for each round. A receiver with labels learns to give it."""
        raise InputError(f"The game {self.name} needs the method solution(rounds).")

    def reward(self, rounds: Rounds, answers: Ints) -> ArrayLike:
        """[N] what the `answers` [N, ...] earn, from 0 to 1. Accuracy is its mean."""
        earned: ArrayLike = credit(spec_of(rounds.config), answers, self.solution(rounds))
        return earned

    def measures(self, rounds: Rounds, answers: Ints) -> Mapping[str, ArrayLike]:
        """Further scores [N] by name, whose means are reported beside the accuracy."""
        return {}

    # What the language is about

    def meanings(self, rounds: Rounds) -> ArrayLike:
        """[N, m] what the messages are scored against: integers from 0, and -1 if irrelevant.

        They are the concepts, unless you say otherwise. The sender must be able to see them.
        """
        return rounds.concepts

    # Players that do not learn

    def scripted_concepts(self, config: GameConfig, seen: Seen) -> Ints:
        """[B, n] the concepts that a scripted sender finds in what it sees; -1 if irrelevant."""
        return np.where(seen["relevance"] > 0, decode_objects(config, seen["object"]), IRRELEVANT)

    def scripted_answers(
        self, config: GameConfig, concepts: Ints, seen: Seen, rng: Generator
    ) -> ArrayLike:
        """[B, ...] the answers of a scripted receiver that understood `concepts` [B, n]."""
        raise NotImplementedError

    def deaf_receiver(self, config: GameConfig) -> Callable[[Seen, Generator], ArrayLike]:
        """The best receiver that ignores the message, as a function of what it sees."""
        raise InputError(
            f"The game {self.name} has no deaf receiver: use the accuracy with shuffled messages."
        )

    # How a round is shown

    def describe(self, round_: Rounds, message: Sequence[int], answer: Ints | None) -> str:
        """One round as text, with the symbols said so far, and the `answer` [1, ...] if given."""
        lines = concept_lines(round_, message)
        for name, column in list(round_.columns.items())[2:]:
            if spec_of(round_.config).columns[name].kind == "items":
                continue
            rows = np.atleast_2d(column[0])
            lines += [f"{name if i == 0 else '':<9} {row_text(row)}" for i, row in enumerate(rows)]
        if answer is not None:
            lines.append(f"answer    {row_text(answer.ravel())}")
            lines.append(f"reward    {reward_text(rewards_of(round_, answer)[0])}")
        return "\n".join(lines)

    def paint(self, axes: Any, round_: Rounds, message: Sequence[int], answer: Ints | None) -> bool:
        """Draw that round on matplotlib `axes`, or return False to have its text drawn."""
        return False

    # What only the built-in games replace

    def _data_rounds(
        self, config: GameConfig, holdout: object, levels: tuple[int, ...], rng: Generator
    ) -> tuple[Rounds, Bools] | None:
        """A data set's rounds in random order, and which [N] are the test; `None` for the usual."""
        return None

    def _draw_again(self, config: GameConfig, rounds: Rounds, rng: Generator) -> Columns | None:
        """New columns that keep the rounds in their split; `None` if `draw` does so."""
        return None

    def _groups(self, rounds: Rounds) -> Mapping[str, Ints]:
        """Numbers [N] by name, besides the level, by which the scores are broken down."""
        return {}

    def _deaf_rows(
        self, config: GameConfig
    ) -> Mapping[str, Callable[[Seen, Generator], ArrayLike]]:
        """Receivers that ignore the message, by name, to be scored beside every trained pair."""
        return {}

    def _tuning(self, config: GameConfig, preset: str, algorithm: str) -> Mapping[str, Any]:
        """The training settings in which the game departs from a preset; also `budget_factor`."""
        return {}

    def _bind(self, config: GameConfig) -> GameSpec:
        """Read and check the declarations."""
        self.check(config)
        own = _named("column", self.columns(config), _TAKEN_COLUMNS)
        declared = {"objects": Objects(), "relevance": MultiBinary(config.attributes), **own}
        columns = {
            name: ColumnSpec.of(f"The column {name!r}", space, config)
            for name, space in declared.items()
        }
        sender = _named("sender's part", self.sender_sees(config), _TAKEN_PARTS)
        receiver = _named("receiver's part", self.receiver_sees(config), (*_TAKEN_PARTS, *sender))
        if not sender:
            raise InputError(f"The sender of {self.name} sees nothing, so it has nothing to say.")
        for part, column in {**sender, **receiver}.items():
            if not isinstance(column, str) or column not in columns:
                raise InputError(
                    f"The part {part!r} shows {column!r}, which is none of the columns of "
                    f"{self.name}: {', '.join(columns)}."
                )
        answer = ColumnSpec.of("The answer space", self.answer_space(config), config)
        if answer.kind == "objects":
            raise InputError("To answer with an object, use MultiDiscrete(config.value_counts).")
        seen = {name: columns[name] for name in (*sender.values(), *receiver.values())}
        columns |= item_forms(config, seen)
        return GameSpec(columns, sender, receiver, answer, bool(self.partial_credit))

    def _checked_rounds(
        self, config: GameConfig, given: Mapping[str, ArrayLike], rng: Generator | None = None
    ) -> Rounds:
        """Rounds of the `given` columns, if those keep the rules. `rng` draws missing items."""
        forms = spec_of(config).columns
        size = len(np.atleast_1d(as_array("objects", given["objects"])))
        if unknown := [name for name in given if name not in forms]:
            raise InputError(f"Rounds of the {self.name} game have no {unknown[0]}.")
        columns = {name: forms[name].checked_column(name, given[name], size) for name in given}
        rounds = Rounds._unchecked(config, columns)
        refuse_rounds(rounds.levels == 0, "has no relevant attribute")
        columns.update(self.complete(rounds))
        for name, form in forms.items():
            if name not in columns and form.kind != "items":
                raise InputError(f"Rounds of the {self.name} game need {name}.")
        check_items(config, columns)
        columns.update(draw_items(config, columns, rng or np.random.default_rng(0)))
        return Rounds._unchecked(config, {name: columns[name] for name in forms})


def game_of(config: GameConfig) -> Game:
    """The config's game as an object, whether it was given as one or by name."""
    game: Game = config._game
    return game


def is_built_in(game: Game) -> bool:
    return type(game) is type(BUILT_IN_GAMES.get(game.name))


def overrides(game: Game, method: str) -> bool:
    """Whether the game has its own version of one of the protocol's methods."""
    return getattr(type(game), method) is not getattr(Game, method)


def solutions_of(rounds: Rounds) -> Ints:
    """[N, ...] the right answers, checked against the answer space."""
    config = rounds.config
    solutions = game_of(config).solution(rounds)
    checked = spec_of(config).answer.checked_column("solutions", solutions, len(rounds))
    return checked.astype(np.int64, copy=False)


def rewards_of(rounds: Rounds, answers: Ints) -> Rewards:
    """[N] what the `answers` [N, ...] earn."""
    game = game_of(rounds.config)
    rewards = np.asarray(game.reward(rounds, answers), np.float64)
    if rewards.shape != (len(rounds),):
        raise InputError(
            f"The rewards of {game.name} must have shape ({len(rounds)},), not {rewards.shape}."
        )
    if len(rewards) and not 0 <= rewards.min() <= rewards.max() <= 1:
        wrong = rewards.min() if rewards.min() < 0 else rewards.max()
        raise InputError(f"The rewards of {game.name} must be from 0 to 1, not {wrong}.")
    return rewards


def _named(what: str, declared: object, taken: Sequence[str]) -> dict[str, Any]:
    """What a game declared, if it is a mapping whose keys can be attributes' names."""
    if not isinstance(declared, Mapping):
        raise InputError(f"A game gives each {what} by name in a dict, not as {declared!r}.")
    for name in declared:
        if not (isinstance(name, str) and name.isidentifier()) or name.startswith("_"):
            raise InputError(f"A {what} needs a name like a variable's, not {name!r}.")
        if name in taken or name.endswith(items_column("")):
            raise InputError(f"A {what} cannot be called {name!r}, since that name is taken.")
    return dict(declared)
