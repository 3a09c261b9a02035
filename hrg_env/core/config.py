"""The settings of a game, and the sizes that follow from them."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import Field, dataclass, field, fields
from functools import cached_property
from typing import Any, Literal, get_args

import numpy as np

from hrg_env.core.game_choice import (
    BUILT_IN_GAMES,
    GAME_SETTINGS,
    AnyGame,
    check_game_reads,
    find_game,
    game_fields,
    with_game_fields,
)
from hrg_env.core.looks import has_looks
from hrg_env.core.script import Role, Script
from hrg_env.core.world_settings import checked_distances, checked_frequencies
from hrg_env.errors import InputError, check_choice, check_integer, check_number
from hrg_env.inputs.distances import VectorDistance
from hrg_env.inputs.features import Features, features
from hrg_env.inputs.frequencies import column_name
from hrg_env.inputs.object_table import ObjectTable, object_table

Sampling = Literal["unbalanced", "balanced", "symmetric", "shared", "rival"]
Granularity = Literal["mixed", "fine", "coarse"]

OwnChannel = Callable[[Any, np.random.Generator], Any]
"""`channel(messages, rng)` turns the symbols [B, L] that are said into those that are heard."""

# The least and the most that each whole-number setting may be.
_RANGES = {
    "attributes": (1, 1_000),
    "distractors": (1, 1_000),
    "game_size": (1, 100),
    "vocab_size": (2, 1_000_000),
    "vocab_factor": (1, 100),
    "max_length": (1, 1_000),
    "samples_per_level": (1, None),
    "exchanges": (1, 1_000),
    "reply_length": (0, 1_000),
    "reply_vocab_size": (2, 1_000_000),
}
_OPTIONAL = ("vocab_size", "max_length", "reply_length", "reply_vocab_size")
_MAX_TRANSCRIPT = 10_000_000  # entries of a dialogue in an observation
_MAX_VALUES = 10_000
_MANY_ATTRIBUTES = 10
_SWITCHES = ("fixed_length", "context", "sampled_context", "pixels")
_SYMBOLS_FOR_ITEMS, _POSITIONS_FOR_ITEMS = 16, 6  # items have no attributes to size a channel by


def setting(
    default: Any, description: str, choices: Collection[str] | None = None, metavar: str = "FILE"
) -> Any:
    """A dataclass field with the description and choices of its flag, and for `Any` its metavar."""
    metadata = {"help": description, "choices": choices, "metavar": metavar}
    return field(default=default, metadata=metadata)


@with_game_fields
@dataclass(frozen=True, kw_only=True)
class GameConfig:
    """A world D(n,k) and the rules played in it. The defaults are the paper's D(3,4).

    The fields stay as they were given, so `dataclasses.replace` derives the sizes anew. Read the
    sizes from `value_counts`, `num_features`, `num_symbols`, `num_positions` and `num_candidates`.
    `game` is the name of a built-in game, or an instance of your own `hrg_env.games.Game`.
    `objects` is a file, a data frame or a dict of columns, and `features` a file or an array; both
    are read at once, and decide `attributes` and `values`. `columns` names those of a file that has
    no header. `frequencies` may also be a number for each row of those, or for each object of
    D(n,k) in lexical order. `channel` is a function `channel(messages, rng)` from the symbols
    [B, L] that are said to those that are heard.

    More `exchanges`, or the receiver as the `first_speaker`, make a round a dialogue. The channel
    and `symbol_cost` never touch the receiver's replies.

    The default vocabulary goes by the attribute with the most values. `vocab_factor` is at most
    100.
    """

    game: str | AnyGame = field(
        default="hierarchical",
        hash=False,  # a user's game need not be hashable
        metadata={"help": "what the agents see, and what an answer is", "choices": BUILT_IN_GAMES},
    )
    attributes: int = setting(3, "attributes of an object")
    values: int | Sequence[int] = setting(4, "values of an attribute: one number, or one for each")
    objects: Any = setting(
        None, "a table with a row for each object, in place of attributes and values"
    )
    columns: Sequence[str] | None = field(
        default=None,
        compare=False,  # the table holds the names, so the same table is the same world
        repr=False,
        metadata={"help": "names for all columns of objects, if it has no header", "choices": None},
    )
    features: Any = setting(
        None, "a .npy file with a vector or image for each object, which the agents see"
    )
    pixels: bool = setting(False, "the agents see the objects as drawn pictures")
    frequencies: Any = setting(
        None,
        "how often each object is the sender's: zipf (the r-th in proportion to 1/r), "
        "uniform, or a column of objects. Distractors then follow the frequencies too",
        metavar="zipf|COLUMN",
    )
    distance: VectorDistance | None = setting(
        None,
        "between meanings that are vectors (cosine for features; euclidean for a Box column)",
        get_args(VectorDistance),
    )
    min_distance: float = setting(0.0, "with features: the least distance between two candidates")
    similarity_width: float | None = setting(
        None,
        "for the efficiency scores: the distance at which two meanings are easily confused (the "
        "median distance to the nearest one)",
    )
    levels: Sequence[int] | None = setting(None, "how many attributes may matter in a round (any)")
    distractors: int = setting(10, "hierarchical: wrong candidates beside the right one")
    distractor_sampling: Sampling = setting(
        "unbalanced",
        "how wrong candidates are drawn: unbalanced, balanced or symmetric in the "
        "hierarchical game; unbalanced, shared or rival in the concept game",
    )
    context: bool = setting(False, "the sender sees the distractors too")
    game_size: int = setting(10, "concept: how many targets, and how many distractors, a round has")
    granularity: Granularity = setting(
        "mixed", "concept: train on distractors near the concept (fine), far from it, or both"
    )
    sampled_context: bool = setting(
        False, "concept: draw how near each round's distractors are, and do not list every case"
    )
    vocab_size: int | None = setting(
        None, "how many symbols there are, with the end symbol 0 (see --vocab-factor)"
    )
    vocab_factor: int = setting(
        3, "the default vocabulary has this factor x (values + 1) + 1 symbols"
    )
    max_length: int | None = setting(None, "most symbols in a message (one per attribute)")
    fixed_length: bool = setting(False, "always say max_length symbols; 0 then ends no message")
    noise: float = setting(0.0, "the probability that a symbol is heard as another")
    erasure: float = setting(0.0, "the probability that a symbol is lost on its way")
    symbol_cost: float = setting(0.0, "taken from both rewards for each symbol before the end")
    channel: OwnChannel | None = field(default=None, hash=False)  # from Python only
    exchanges: int = setting(1, "how many messages the sender sends; the receiver replies between")
    first_speaker: Role = setting(
        "sender", "with receiver, a reply also precedes the first message"
    )
    reply_length: int | None = setting(None, "symbols in a reply; with 0 the talk is one-way (1)")
    reply_vocab_size: int | None = setting(
        None, "how many symbols a reply can use (as many as the sender has)"
    )
    samples_per_level: int = setting(10, "rounds in a data set for each object and level")

    def __post_init__(self) -> None:
        for name, (least, most) in _RANGES.items():
            value = getattr(self, name)
            if value is not None or name not in _OPTIONAL:
                self._set(name, check_integer(name, value, least, most))
        for name in _SWITCHES:
            check_choice(name, getattr(self, name), (False, True))
            self._set(name, bool(getattr(self, name)))
        check_choice("distractor_sampling", self.distractor_sampling, get_args(Sampling))
        check_choice("granularity", self.granularity, get_args(Granularity))
        if self.columns is not None:
            self._check_columns()
        if self.objects is None and self.features is None:
            self._check_grid()
        else:
            self._read_world()
        if self.frequencies is not None:
            self._set("frequencies", checked_frequencies(self))
        if self.levels is not None:
            levels = [self.levels] if isinstance(self.levels, int | np.integer) else self.levels
            self._set("levels", checked_levels(levels, self.attributes))
        self._check_channel()
        self._check_conversation()
        changed = [
            name for name in GAME_SETTINGS if getattr(self, name) != getattr(GameConfig, name)
        ]
        check_applies(self, changed)
        self._spec  # noqa: B018 (the game refuses here what it cannot play)
        for name, value in checked_distances(self).items():
            self._set(name, value)

    def _set(self, name: str, value: object) -> None:
        object.__setattr__(self, name, value)

    def _check_columns(self) -> None:
        if self.objects is None:
            raise InputError("columns names the columns of a file in objects, so give that too.")
        names = np.asarray(self.columns, object).tolist()
        if not (isinstance(names, list) and names and all(isinstance(n, str) for n in names)):
            raise InputError(f"columns must be a list of names, not {self.columns!r}.")
        self._set("columns", tuple(names))

    def _check_grid(self) -> None:
        """D(n,k), which has every combination of values."""
        counts = np.asarray(self.values, object).tolist()
        if not isinstance(counts, list):
            self._set("values", check_integer("values", counts, 2, _MAX_VALUES))
        else:
            self._set("values", tuple(check_integer("values", k, 2, _MAX_VALUES) for k in counts))
            if len(counts) != self.attributes:
                raise InputError(
                    f"values lists {len(counts)} counts, but attributes is {self.attributes}."
                )
        if self.pixels and not has_looks(self.value_counts):
            raise InputError(
                "pixels draws up to 8 colours, 8 shapes, 8 fills and 4 sizes, as the attributes "
                "1 to 4, and this world has more attributes or values."
            )

    def _read_world(self) -> None:
        """A table, features or both, which decide the attributes and their values."""
        if self.pixels:
            raise InputError(
                "pixels draws the objects of D(n,k): give your own pictures as features."
            )
        if self.features is not None:
            self._set("features", features(self.features))
            counts = self.features.shape[:1]  # without a table, each item is a value of its own
        if self.objects is not None:
            table = object_table(
                self.objects,
                self.columns,
                keep_repeats=bool(self.features),
                frequencies=column_name(self.frequencies),
            )
            self._set("objects", table)
            if self.features and counts[0] != len(self.objects.rows):
                raise InputError(
                    f"features has {counts[0]:,} rows and objects has {len(self.objects.rows):,}: "
                    "each row of the table needs its row of features."
                )
            counts = tuple(map(len, self.objects.values))
            check_integer("A table's number of attributes", len(counts), *_RANGES["attributes"])
        sizes = self.attributes, tuple(np.ravel(self.values).tolist())
        if sizes not in ((GameConfig.attributes, (GameConfig.values,)), (len(counts), counts)):
            raise InputError(
                "objects and features decide attributes and values, so leave those out."
            )
        self._set("attributes", len(counts))
        self._set("values", counts)

    def _check_channel(self) -> None:
        self._set("symbol_cost", check_number("symbol_cost", self.symbol_cost))
        for name in ("noise", "erasure"):
            self._set(name, probability := check_number(name, getattr(self, name)))
            if probability > 1:
                raise InputError(f"{name} is a probability, so at most 1, not {probability}.")
        if self.noise and self.num_symbols == 2 and not self.fixed_length:
            raise InputError(
                "noise needs another symbol to hear, and there is only one besides the end: "
                "raise vocab_size."
            )
        if self.channel is not None and (
            isinstance(self.channel, type) or not callable(self.channel)
        ):
            raise InputError(
                f"channel must be a function channel(messages, rng), not {self.channel!r}."
            )

    def _check_conversation(self) -> None:
        check_choice("first_speaker", self.first_speaker, get_args(Role))
        if not self._script.replies and self.reply_length != 0:
            for name in ("reply_length", "reply_vocab_size"):
                if getattr(self, name) is not None:
                    raise InputError(
                        f"{name} needs a reply, and one exchange with the sender first has none: "
                        "raise exchanges, or set first_speaker to receiver."
                    )
        if self._script.is_dialogue and self._script.entries > _MAX_TRANSCRIPT:
            raise InputError(
                f"A round's transcript would have {self._script.entries:,} entries, past the limit "
                f"of {_MAX_TRANSCRIPT:,}: lower exchanges, or the lengths or vocabularies."
            )

    @cached_property
    def _script(self) -> Script:
        """Who speaks when: see `script_of`."""
        messages = self.exchanges, self.num_positions, self.num_symbols
        replies = self.exchanges - (self.first_speaker == "sender")
        if replies == 0 or self.reply_length == 0:
            return Script(*messages)
        symbols = self.reply_vocab_size or self.num_symbols
        return Script(*messages, replies, self.reply_length or 1, symbols)

    @cached_property
    def _game(self) -> Any:
        """The game as an object: see `game_of`."""
        return find_game(self.game)

    @cached_property
    def _spec(self) -> Any:
        """The game's declarations under these settings: see `spec_of`."""
        return self._game._read_spec(self)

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
        if has_only_items(self):
            return self.vocab_size or _SYMBOLS_FOR_ITEMS
        return self.vocab_size or self.vocab_factor * (max(self.value_counts) + 1) + 1

    @cached_property
    def num_positions(self) -> int:
        """L, the most symbols in one message."""
        return self.max_length or (
            _POSITIONS_FOR_ITEMS if has_only_items(self) else self.attributes
        )

    @property
    def num_candidates(self) -> int:
        """C, the target and its distractors."""
        return self.distractors + 1

    @property
    def dtype(self) -> type[np.signedinteger[Any]]:
        """The smallest integer type that holds the value counts."""
        return smallest_integer(max(self.value_counts))

    @property
    def world(self) -> str:
        """The world's name, such as `D(3,4)`, `D(3,5x4x12)` or, for a table, `100 objects`."""
        counts = self.value_counts
        if has_only_items(self):
            return f"{counts[0]:,} items"
        if self.objects:
            seen = f" in {len(self.objects.rows):,} items" if self.features else ""
            return f"{len(self.objects.objects):,} objects{seen}"
        shown = counts[:1] if len(set(counts)) == 1 else counts
        return f"D({self.attributes},{'x'.join(map(str, shown))})" + (
            " in pixels" if self.pixels else ""
        )


def script_of(config: GameConfig) -> Script:
    """The order and the sizes of the messages and replies in a round."""
    return config._script


def refuse_dialogue(config: GameConfig, reason: str) -> None:
    """Refuse a dialogue. The `reason` is the first half of the sentence."""
    if config._script.is_dialogue:
        raise InputError(f"{reason}, so it cannot take a dialogue ({config._script}).")


def table_of(config: GameConfig) -> ObjectTable | None:
    """The user's table of objects, if the world has one."""
    table: ObjectTable | None = config.objects
    return table


def features_of(config: GameConfig) -> Features | None:
    """The user's features, if the world has them."""
    found: Features | None = config.features
    return found


def has_only_items(config: GameConfig) -> bool:
    """Whether the world is features without a table, so that its one attribute is "which item"."""
    return config.features is not None and config.objects is None


def smallest_integer(count: int) -> type[np.signedinteger[Any]]:
    """The smallest type that holds the numbers from -1 to `count`."""
    return np.int8 if count <= 127 else np.int16 if count < 2**15 else np.int32


def check_config(config: object) -> None:
    """Refuse what is no `GameConfig`."""
    if not isinstance(config, GameConfig):
        raise InputError(f"config must be a GameConfig, not {config!r}.")


def setting_fields(kind: type[Any]) -> dict[str, Field[Any]]:
    """A settings class's fields by name. `GameConfig` also takes those of the built-in games."""
    found = {field.name: field for field in fields(kind)}
    return found | game_fields() if kind is GameConfig else found


def check_applies(config: GameConfig, names: Iterable[str]) -> None:
    """Refuse a setting, among `names`, that the config's game would ignore."""
    check_game_reads(config._game, names)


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


def advice_for_many_attributes(config: GameConfig) -> str:
    """A sentence for a refusal whose likely cause is a default that grows with the attributes."""
    n = config.attributes
    if n < _MANY_ATTRIBUTES or (config.levels and config.max_length):
        return ""
    return (
        f" By default, {n} attributes give {n} levels and messages of {n} symbols. Choose fewer "
        f"with --levels and --max-length, as in --levels {n} --max-length 4 for whole objects."
    )
