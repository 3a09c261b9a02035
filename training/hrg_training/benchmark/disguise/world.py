"""A task's rounds as an algorithm gets them: in a world of features, with a config of its own."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
from gymnasium.spaces import Space
from numpy.random import Generator
from numpy.typing import NDArray

from hrg_env import GameConfig, InputError, Rounds
from hrg_env.core.channel import first_ordinary
from hrg_env.core.column_spec import Objects
from hrg_env.core.config import levels_of
from hrg_env.core.protocol import Game, game_of, overrides, solutions_of
from hrg_env.core.rounds import Ints
from hrg_env.core.spec import GameSpec, Role, items_column, spec_of
from hrg_training.benchmark.disguise.looks import Disguise, Mixer, grainy_pictures

# The settings that an algorithm may know: those of the channel and of the conversation.
_PUBLIC = (
    *("fixed_length", "noise", "erasure", "symbol_cost"),
    *("exchanges", "first_speaker", "reply_length", "reply_vocab_size"),
)
_CONCEPT = ("objects", "relevance")


def check_can_disguise(config: GameConfig) -> None:
    """Refuse a game whose rounds `Disguiser` could not hide, or not pay for."""
    game, spec = game_of(config), spec_of(config)
    has_own_world = config.features is not None or config.channel is not None
    refusals = {
        "features or a channel of its own": has_own_world,
        "a reward of its own": overrides(game, "reward"),
        "a column called solutions": "solutions" in spec.columns,
        "a sender that sees no object": not _object_columns(spec, "sender"),
        "a column that both agents see": bool({*spec.sender.values()} & {*spec.receiver.values()}),
        "pictures and irrelevant attributes": (
            config.pixels
            and spec.sender_sees_concept
            and min(levels_of(config)) < config.attributes
        ),
    }
    for reason, applies in refusals.items():
        if applies:
            raise InputError(f"A game with {reason} cannot be disguised.")


@dataclass(frozen=True)
class DisguisedGame(Game):
    """A game of which only the shapes are known. Its objects are the rows of the features."""

    name = "disguised"

    shown: Mapping[str, Objects | Space[Any]]
    sender: Mapping[str, str]
    receiver: Mapping[str, str]
    answers: Space[Any]
    partial_credit: bool = False

    def columns(self, config: GameConfig) -> Mapping[str, Objects | Space[Any]]:
        return {**self.shown, "solutions": self.answers}

    def draw(self, *arguments: Any) -> NoReturn:
        raise InputError("A disguised game draws no rounds: ask the task for its own.")

    def sender_sees(self, config: GameConfig) -> Mapping[str, str]:
        return self.sender

    def receiver_sees(self, config: GameConfig) -> Mapping[str, str]:
        return self.receiver

    def answer_space(self, config: GameConfig) -> Space[Any]:
        return self.answers

    def solution(self, rounds: Rounds) -> Ints:
        return rounds.solutions


class Permutation:
    """A channel that delivers each symbol as another, always the same one. The end stays."""

    def __init__(self, config: GameConfig, rng: Generator) -> None:
        first, symbols = first_ordinary(config), np.arange(config.num_symbols)
        # One cycle through all symbols, so that none arrives as itself.
        cycle = rng.permutation(symbols[first:])
        symbols[cycle] = np.roll(cycle, 1)
        self._heard_as = symbols
        self._matrix = np.eye(len(symbols), dtype=np.float32)[symbols]

    def __call__(self, messages: Ints, rng: Generator) -> Ints:
        heard: Ints = self._heard_as[messages]
        return heard

    def relaxed(self, sent: Any) -> Any:
        """[B, L, V] what is heard of a tensor of symbols that carry a gradient."""
        return sent @ sent.new_tensor(self._matrix)


class Disguiser:
    """Disguises rounds for one fit. The seed draws a map for each agent, and the permutation.

    The `task`'s name goes into the draw, since a mean's interval takes the tasks as independent.
    """

    def __init__(self, config: GameConfig, disguise: Disguise, seed: int, task: str = "") -> None:
        self._config, self._spec = config, spec_of(config)
        self._rng = rng = np.random.default_rng([*b"disguise", seed, *task.encode()])
        self.mixers: dict[Role, Mixer] = {
            "sender": Mixer(config, disguise, rng),
            "receiver": Mixer(config, disguise, rng),
        }
        spec, seen = self._spec, (*self._spec.sender.values(), *self._spec.receiver.values())
        shown = {name: spec.columns[name].declared() for name in seen if name not in _CONCEPT}
        game = DisguisedGame(
            shown, spec.sender, spec.receiver, spec.answer.space(), spec.partial_credit
        )
        self._settings: dict[str, Any] = {
            **{name: getattr(config, name) for name in _PUBLIC},
            "game": game,
            "vocab_size": config.num_symbols,
            "max_length": config.num_positions,
            "channel": Permutation(config, rng),
        }

    def __call__(self, rounds: Rounds) -> Rounds:
        """The same rounds, with a new item for each object that an agent sees, and no attributes.

        Their config holds the features of these rounds alone, so training shows nothing of a test.
        """
        looks = {
            column: self._looks(rounds, role, column)
            for role in self.mixers
            for column in _object_columns(self._spec, role)
        }
        features = np.concatenate(list(looks.values()))
        rows = self._rng.permutation(len(features))  # so that their order pairs nothing
        config = GameConfig(**self._settings, features=features[rows.argsort()])
        columns = {**rounds.columns, "solutions": solutions_of(rounds)}
        borders = np.cumsum([len(each) for each in looks.values()])
        for column, items in zip(looks, np.split(rows, borders), strict=False):
            items = items.reshape(columns[column].shape[:-1])
            columns[column], columns[items_column(column)] = items[..., None], items
        # Every game has a concept. Here it is the first item that the sender sees.
        columns["objects"] = columns[next(iter(looks))].reshape(len(rounds), -1)[:, :1]
        columns["relevance"] = np.ones((len(rounds), 1), bool)
        forms = spec_of(config).columns
        return Rounds._unchecked(
            config, {name: columns[name].astype(form.dtype) for name, form in forms.items()}
        )

    def _looks(self, rounds: Rounds, role: Role, column: str) -> NDArray[Any]:
        """[M, ...] the look of each of the M objects in a column."""
        if self._config.pixels:
            items = rounds.columns[items_column(column)].ravel()
            return grainy_pictures(self._config, items, self._rng)
        objects = rounds.columns[column].reshape(-1, self._config.attributes)
        is_concept = column == "objects" and self._spec.sender_sees_concept
        return self.mixers[role].show(objects, rounds.relevance if is_concept else None, self._rng)


def _object_columns(spec: GameSpec, role: Role) -> list[str]:
    seen = spec.sender if role == "sender" else spec.receiver
    return [column for column in seen.values() if spec.columns[column].kind == "objects"]
