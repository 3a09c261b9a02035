"""The protocol `Game`: all that the environments, the trainer and the report know of a game."""

import inspect
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import field
from functools import partial
from typing import Any, ClassVar

import numpy as np
from gymnasium.spaces import Space
from numpy.random import Generator
from numpy.typing import ArrayLike

from hrg_env.core.answers import credit
from hrg_env.core.column_spec import Objects
from hrg_env.core.config import GameConfig
from hrg_env.core.game_checks import CheckedGame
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
)
from hrg_env.core.spec import SEES_CONCEPT, spec_of
from hrg_env.core.world.object_sets import Allowed
from hrg_env.core.world.objects import decode_objects
from hrg_env.core.world.words import Words
from hrg_env.errors import InputError

Seen = Mapping[str, Floats]
"""The parts of B observations by name, as `split_observation` gives them."""

DeafAnswers = Callable[[Seen, Generator], ArrayLike]
"""A receiver that ignores the message: from what it sees to its answers [B, ...]."""

HOLDOUTS = ("objects", "unseen", "abstractions", "concepts", "specific", "generic", "none")
"""The holdouts that the package can make in any game."""

# A game that is older than these methods may use their names for something else: see `method_of`.
_NEWER_METHODS = (
    "draw_among",
    "dataset_rounds",
    "redraw_rounds",
    "holdout_mask",
    "round_groups",
    "meanings",
    "deaf_baselines",
    "scripted_questions",
    "text_rules",
    "text_words",
)


class Game(CheckedGame):
    """The rules of a game. Subclass it, and give an instance as `GameConfig(game=...)`.

    A round starts from a concept: an object, and which of its attributes are relevant. The sender
    sees something of the round and sends a message; the receiver sees the message and something of
    the round, and answers. Only `answer_space` and `solution` must be written. A game keeps no
    state, and its own settings are attributes that never change, as in a frozen dataclass.

    Attributes:
        name: what tables call the game. It is the class's name, unless you set it.
        settings: which the game reads of `GameConfig`'s `distractors`, `distractor_sampling`,
            `context`, `game_size`, `granularity` and `sampled_context`. The others are refused.
        holdouts: those of `make_dataset` that make sense in the game, and the names of its own
            (see `holdout_mask`). The first is its default.
        partial_credit: an answer with several entries earns its share of right ones. Otherwise it
            earns 1 if it is wholly right, and 0 if not.
        fair_settings: values for `GameConfig` under which the receiver cannot find the answer
            without the message. Warnings suggest them, and a benchmark's JSON suite takes them.
        trusted_draws: drawn rounds skip their checks and `complete`, which is faster. `check_game`
            still checks them. A subclass does not inherit this if it changes how rounds are drawn,
            `columns` or `complete`.
    """

    name: str
    settings: tuple[str, ...] = ()
    holdouts: tuple[str, ...] = HOLDOUTS
    partial_credit: bool = False
    fair_settings: ClassVar[Mapping[str, Any]] = {}
    trusted_draws: bool = False

    def __init_subclass__(cls) -> None:
        if "name" not in vars(cls):
            cls.name = cls.__name__
        for name in vars(cls).get("__annotations__", ()):
            if name in _NEWER_METHODS and name not in vars(cls):
                setattr(cls, name, field())  # or a dataclass would take the method as its default

    # How rounds are drawn

    def check(self, config: GameConfig) -> None:
        """Raise `InputError` for settings under which the game cannot be played."""

    def columns(self, config: GameConfig) -> Mapping[str, Objects | Space[Any]]:
        """The columns that a round holds besides `objects` and `relevance`, by name.

        Each is `Objects`, or Gymnasium's `Discrete`, `MultiDiscrete`, `MultiBinary` or `Box`.
        """
        return {}

    def draw(self, config: GameConfig, objects: Ints, relevance: Bools, rng: Generator) -> Columns:
        """The game's columns [N, ...] for `objects` [N, n] and `relevance` [N, n].

        Draw only from `rng`. Return `objects` or `relevance` too, to replace those that were given.
        A subclass with a new `draw` does not inherit the next three methods, which go with the old.
        """
        return {}

    def draw_among(
        self, config: GameConfig, objects: Ints, relevance: Bools, rng: Generator, allowed: Allowed
    ) -> Columns:
        """As `draw`, but avoiding the objects [..., n] for which `allowed(objects)` is False.

        The holdout `unseen` calls this again for each round that still shows such an object. So
        write it only if your rounds hold so many objects that `draw` rarely avoids them by chance.
        If `draw` replaces the objects, this method is given the replaced ones. A round is left out
        after 300 tries, and the game is refused if over a tenth of its rounds need more.
        """
        return self.draw(config, objects, relevance, rng)

    def dataset_rounds(
        self, config: GameConfig, holdout: str | None, levels: tuple[int, ...], rng: Generator
    ) -> tuple[Columns, ArrayLike] | None:
        """All columns [N, ...] of a data set, in random order, and a mask [N] of its test rounds.

        `holdout` is `None` where a function or `holdout_mask` is to choose the test rounds. If you
        return `None`, each object is drawn at each level. So it is under the holdout `unseen` and
        with `frequencies`, which never call this method.
        """
        return None

    def redraw_rounds(self, config: GameConfig, rounds: Rounds, rng: Generator) -> Columns | None:
        """New columns [N, ...] for the concepts of `rounds`, which keep each round in its split.

        The benchmark enlarges small splits so. If you return `None`, it calls `draw`, and refuses
        one that replaces the objects.
        """
        return None

    def holdout_mask(self, rounds: Rounds, holdout: str, rng: Generator) -> ArrayLike:
        """[N] True for the test rounds of a data set, under a name of your own in `holdouts`."""
        raise InputError(
            f"The holdout {holdout!r} is {self.name}'s own, so the game needs the method "
            "holdout_mask(rounds, holdout, rng)."
        )

    def complete(self, rounds: Rounds) -> Columns:
        """Refuse hand-made rounds that break the rules, and give the columns that follow.

        Without this method, hand-made rounds must be given all their columns.
        """
        return {}

    # What the agents see

    def sender_sees(self, config: GameConfig) -> Mapping[str, str]:
        """For each part of the sender's observation, the column that it shows.

        By default it sees `object` and `relevance`. The two agents' parts need different names.
        """
        return SEES_CONCEPT

    def receiver_sees(self, config: GameConfig) -> Mapping[str, str]:
        """For each part that the receiver sees besides the message, the column that it shows.

        Call a part `candidates` if the answer picks one of its objects or labels each.

        By default it gets only the message.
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
        """[N] what the `answers` [N, ...] earn, from 0 to 1. Accuracy is its mean.

        By default the solution earns 1, and any other answer 0, unless `partial_credit` is set.
        """
        earned: ArrayLike = credit(spec_of(rounds.config), answers, self.solution(rounds))
        return earned

    def measures(self, rounds: Rounds, answers: Ints) -> Mapping[str, ArrayLike]:
        """Further scores [N] by name, whose means are reported beside the accuracy."""
        return {}

    def round_groups(self, rounds: Rounds) -> Mapping[str, ArrayLike]:
        """Integers [N] by name, besides the level, by which a run breaks its scores down."""
        return {}

    # What the language is about

    def meanings(self, rounds: Rounds) -> ArrayLike:
        """[N, m] what the messages are scored against: integers from 0, and -1 if irrelevant.

        They are the concepts, unless you say otherwise. The sender must be able to see them. A game
        with a `Box` column may return vectors of floats, such as that column.
        """
        return rounds.concepts

    # Players that do not learn

    def scripted_concepts(self, config: GameConfig, seen: Seen) -> Ints:
        """[B, n] the concepts that a scripted sender finds in what it sees; -1 if irrelevant."""
        return np.where(seen["relevance"] > 0, decode_objects(config, seen["object"]), IRRELEVANT)

    def scripted_answers(
        self, config: GameConfig, concepts: Ints, seen: Seen, rng: Generator
    ) -> ArrayLike:
        """[B, ...] the answers of a scripted receiver that understood `concepts` [B, n].

        Without this method the game has no scripted pair, so its Gymnasium forms need a `partner`.
        """
        raise NotImplementedError

    def scripted_questions(self, config: GameConfig, seen: Seen) -> ArrayLike:
        """[B, q] the attributes that a scripted receiver asks for, in order, if it speaks first.

        Without this method it asks nothing, and a scripted sender repeats its message.
        """
        raise NotImplementedError

    def deaf_receiver(self, config: GameConfig) -> DeafAnswers:
        """The best receiver that ignores the message, as a function of what it sees."""
        raise InputError(
            f"The game {self.name} has no deaf receiver: use the accuracy with shuffled messages."
        )

    def deaf_baselines(self, config: GameConfig) -> Mapping[str, DeafAnswers]:
        """Receivers that ignore the message, by name, to be scored beside every trained pair.

        Each is a function `answer(seen, rng)`.
        """
        return {}

    # How a round is put to a language model or a person

    def text_rules(self, config: GameConfig) -> str:
        """The sentences of a prompt that say what each agent sees, and what it is to do."""
        return "The sender sees what the receiver cannot, and helps it to find the right answer."

    def text_words(
        self, config: GameConfig, words: Words, seen: Seen
    ) -> Mapping[str, Sequence[Sequence[str]]]:
        """For the `answer` or a part by name: a list for each entry, with a word for each value.

        `words` has the world's `attributes` and `values`, and `seen` is one agent's observation of
        one round. Objects need no words, and any other part that is left out is shown as numbers.
        """
        return {}

    # How a round is shown

    def describe(self, round_: Rounds, message: Sequence[int], answer: Ints | None) -> str:
        """One round as text, with the symbols said so far, and the `answer` [1, ...] if given."""
        lines = concept_lines(round_, message)
        for name, column in list(round_.columns.items())[2:]:
            if spec_of(round_.config).columns[name].kind == "items":
                continue
            rows = np.atleast_2d(column[0])
            rows = rows.reshape(-1, rows.shape[-1])
            lines += [f"{name if i == 0 else '':<9} {row_text(row)}" for i, row in enumerate(rows)]
        if answer is not None:
            lines.append(f"answer    {row_text(answer.ravel())}")
            lines.append(f"reward    {reward_text(rewards_of(round_, answer)[0])}")
        return "\n".join(lines)

    def paint(self, axes: Any, round_: Rounds, message: Sequence[int], answer: Ints | None) -> bool:
        """Draw one round on matplotlib `axes`, or return False to have its text drawn."""
        return False


def game_of(config: GameConfig) -> Game:
    """The config's game as an object, whether it was given as one or by name."""
    game: Game = config._game
    return game


def overrides(game: Game, method: str) -> bool:
    """Whether the game has its own version of one of the protocol's methods."""
    if getattr(type(game), method) is getattr(Game, method):
        return False
    return method not in _NEWER_METHODS or _fits_protocol(game, method)


def method_of(game: Game, method: str) -> Callable[..., Any]:
    """One of the game's newer methods; `Game`'s own, where that name is a field or a helper."""
    found: Callable[..., Any] = getattr(game, method)
    return found if overrides(game, method) else partial(getattr(Game, method), game)


def _fits_protocol(game: Game, method: str) -> bool:
    """Whether the game's attribute of this name can be called as the protocol's method is."""
    found = getattr(game, method)
    if not callable(found):
        return False
    _, *arguments = inspect.signature(getattr(Game, method)).parameters
    try:
        inspect.signature(found).bind(*arguments)
    except TypeError:
        warnings.warn(
            f"{game.name}.{method} is not used as Game.{method}, which takes the arguments "
            f"({', '.join(arguments)}). If it is a helper of your own, rename it.",
            stacklevel=1,  # from one place, so that Python shows it once
        )
        return False
    return True


def solutions_of(rounds: Rounds) -> Ints:
    """[N, ...] the right answers, checked against the answer space."""
    config = rounds.config
    solutions = game_of(config).solution(rounds)
    checked = spec_of(config).answer.checked_column("solutions", solutions, len(rounds))
    return checked.astype(np.int64, copy=False)


def groups_of(rounds: Rounds) -> dict[str, Ints]:
    """The game's `round_groups` [N] by name, checked."""
    groups = {}
    for name, values in method_of(game_of(rounds.config), "round_groups")(rounds).items():
        array = as_array(f"The group {name!r}", values)
        if (
            not isinstance(name, str)
            or array.shape != (len(rounds),)
            or array.dtype.kind not in "biu"
        ):
            raise InputError(f"The group {name!r} must be one integer for each round.")
        groups[name] = array.astype(np.int64)
    return groups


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
