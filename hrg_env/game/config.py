"""The settings of a game, and the sizes that follow from them."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, Protocol, get_args, runtime_checkable

import numpy as np

from hrg_env.errors import InputError, check_choice, check_integer

Sampling = Literal["unbalanced", "balanced", "symmetric"]

# The least and the most that each whole-number setting may be.
_RANGES = {
    "attributes": (1, 1_000),
    "distractors": (1, 1_000),
    "vocab_size": (2, 1_000_000),
    "vocab_factor": (1, 100),
    "max_length": (1, 1_000),
    "samples_per_level": (1, None),
}
_MAX_VALUES = 10_000


# The fields that only some games read. Each game lists its own in `Game.settings`.
GAME_SETTINGS = ("distractors", "distractor_sampling")


@runtime_checkable
class AnyGame(Protocol):
    """As much of a `Game` as a config needs. The whole protocol is built on the config."""

    name: str

    def _bind(self, config: "GameConfig") -> Any: ...


BUILT_IN_GAMES: dict[str, AnyGame] = {}  # `hrg_env.games` enters them


def setting(default: Any, description: str, choices: Collection[str] | None = None) -> Any:
    """A dataclass field whose description and choices are also those of its flag."""
    return field(default=default, metadata={"help": description, "choices": choices})


@dataclass(frozen=True, kw_only=True)
class GameConfig:
    """A world D(n,k) and the rules played in it. The defaults are the paper's D(3,4).

    The fields stay as they were given, so `dataclasses.replace` derives the sizes anew. Read the
    sizes from `value_counts`, `num_features`, `num_symbols`, `num_positions` and `num_candidates`.
    `game` is the name of a built-in game, or an instance of your own `hrg_env.games.Game`.
    """

    game: str | AnyGame = field(
        default="hierarchical",
        hash=False,  # a user's game need not be hashable
        metadata={"help": "what the agents see, and what an answer is", "choices": BUILT_IN_GAMES},
    )
    attributes: int = setting(3, "attributes of an object")
    values: int | Sequence[int] = setting(4, "values of an attribute: one number, or one for each")
    levels: Sequence[int] | None = setting(None, "the numbers of relevant attributes to draw (all)")
    distractors: int = setting(10, "candidates beside the target")
    distractor_sampling: Sampling = setting("unbalanced", "how distractors are drawn")
    vocab_size: int | None = setting(None, "symbols, with the end symbol 0 (the paper's rule)")
    vocab_factor: int = setting(3, "f in the paper's rule for the vocabulary, f (k + 1) + 1")
    max_length: int | None = setting(None, "most symbols in a message (one per attribute)")
    fixed_length: bool = setting(False, "always say max_length symbols; 0 is an ordinary one")
    samples_per_level: int = setting(10, "rounds in a data set for each object and level")

    def __post_init__(self) -> None:
        for name, (least, most) in _RANGES.items():
            value = getattr(self, name)
            if value is not None or name not in ("vocab_size", "max_length"):
                object.__setattr__(self, name, check_integer(name, value, least, most))
        check_choice("distractor_sampling", self.distractor_sampling, get_args(Sampling))
        check_choice("fixed_length", self.fixed_length, (False, True))
        object.__setattr__(self, "fixed_length", bool(self.fixed_length))
        values: int | tuple[int, ...]
        counts = np.asarray(self.values, object).tolist()
        if not isinstance(counts, list):
            values = check_integer("values", counts, 2, _MAX_VALUES)
        else:
            values = tuple(check_integer("values", count, 2, _MAX_VALUES) for count in counts)
            if len(values) != self.attributes:
                raise InputError(
                    f"values lists {len(values)} counts, but attributes is {self.attributes}."
                )
        object.__setattr__(self, "values", values)
        if self.levels is not None:
            levels = [self.levels] if isinstance(self.levels, int | np.integer) else self.levels
            object.__setattr__(self, "levels", checked_levels(levels, self.attributes))
        changed = [
            name for name in GAME_SETTINGS if getattr(self, name) != getattr(GameConfig, name)
        ]
        check_applies(self, changed)
        self._shapes  # noqa: B018 (the game refuses here what it cannot play)

    @cached_property
    def _game(self) -> Any:
        """The game as an object: see `game_of`."""
        if isinstance(self.game, str):
            check_choice("game", self.game, BUILT_IN_GAMES)
            return BUILT_IN_GAMES[self.game]
        if isinstance(self.game, type):
            raise InputError(f"game is the class {self.game.__name__}: give an instance of it.")
        if not isinstance(self.game, AnyGame):
            raise InputError(f"game must be a name or an hrg_env.games.Game, not {self.game!r}.")
        return self.game

    @cached_property
    def _shapes(self) -> Any:
        """What the game declares under these settings: see `shapes_of`."""
        return self._game._bind(self)

    @cached_property
    def value_counts(self) -> tuple[int, ...]:
        """The number of values of each attribute."""
        values = self.values
        return (values,) * self.attributes if isinstance(values, int) else tuple(values)

    @cached_property
    def num_features(self) -> int:
        """F, the width of a one-hot object."""
        return sum(self.value_counts)

    @cached_property
    def num_symbols(self) -> int:
        """V, the size of the vocabulary, with the end symbol."""
        return self.vocab_size or self.vocab_factor * (max(self.value_counts) + 1) + 1

    @cached_property
    def num_positions(self) -> int:
        """L, the most symbols that a sender can say."""
        return self.max_length or self.attributes

    @property
    def num_candidates(self) -> int:
        """C, the target and its distractors."""
        return self.distractors + 1

    @property
    def dtype(self) -> type[np.signedinteger[Any]]:
        """The smallest integer type that holds the value counts."""
        return np.int8 if max(self.value_counts) <= 127 else np.int16

    @property
    def world(self) -> str:
        """The world's name: `D(3,4)`, or `D(3,5x4x12)` where the value counts differ."""
        counts = self.value_counts
        shown = counts[:1] if len(set(counts)) == 1 else counts
        return f"D({self.attributes},{'x'.join(map(str, shown))})"


def check_config(config: object) -> None:
    """Refuse what is no `GameConfig`."""
    if not isinstance(config, GameConfig):
        raise InputError(f"config must be a GameConfig, not {config!r}.")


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


def checked_levels(levels: object, attributes: int) -> tuple[int, ...]:
    """The levels in rising order, each once, if there are some and the world has them."""
    if isinstance(levels, str) or not isinstance(levels, Iterable):
        raise InputError(f"levels must be a list of levels, such as [1, 2], not {levels!r}.")
    chosen = sorted({check_integer("a level", level, 1) for level in levels})
    if not chosen:
        raise InputError("levels must name at least one level.")
    if chosen[-1] > attributes:
        raise InputError(
            f"a level must be at most {attributes}, the number of attributes, not {chosen[-1]}."
        )
    return tuple(chosen)


def levels_of(config: GameConfig) -> Sequence[int]:
    """The levels that are drawn."""
    return config.levels or range(1, config.attributes + 1)


def check_applies(config: GameConfig, given: Iterable[str]) -> None:
    """Refuse a setting, among the names `given`, that the config's game would ignore."""
    game = config._game
    for name in given:
        if name in GAME_SETTINGS and name not in game.settings:
            raise InputError(f"{name} does not apply to the {game.name} game.")
