"""Senders and receivers that share a scripted language."""

from typing import Literal, get_args

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from hrg_env.core.actions import as_actions
from hrg_env.core.config import GameConfig, check_config
from hrg_env.core.observations import observe, split_batch
from hrg_env.core.protocol import Seen, game_of, overrides
from hrg_env.core.rounds import IRRELEVANT, Floats, Ints, Rounds, as_array
from hrg_env.core.spec import spec_of
from hrg_env.core.world.items import look_of
from hrg_env.errors import InputError, check_choice, check_integer
from hrg_env.policies import asking
from hrg_env.policies.languages import Explicit, Holistic, Implicit

Language = Literal["explicit", "implicit", "holistic"]


class ScriptedSender:
    """Says the concept in a scripted language.

    In a dialogue it repeats its message in each exchange. But where the game has questions, as
    `task-and-talk` does, and the receiver speaks first, the explicit language tells what is asked.
    So does the implicit one, if a message is too short for a whole object.

    Args:
        language: `"explicit"`, where position i holds the value + 1, or k + 1 for "any";
            `"implicit"`, with one symbol for each relevant value and then the end; or
            `"holistic"`, with a random message for each concept.
        unsaid: an attribute, from 0, to treat as irrelevant in every round.
        seed: chooses the holistic language.
    """

    role = "sender"

    def __init__(
        self,
        config: GameConfig,
        language: Language = "explicit",
        *,
        unsaid: int | None = None,
        seed: int = 0,
    ) -> None:
        self.config = config
        self._language = _language(config, language, seed)
        self._firsts = asking.first_symbols(config, language)
        game = game_of(config)
        if not (spec_of(config).sender_sees_concept or overrides(game, "scripted_concepts")):
            raise InputError(f"The game {game.name} has no scripted sender: give your own policy.")
        self._said = np.ones(config.attributes, bool)
        if unsaid is not None:
            self._said[check_integer("unsaid", unsaid, 0, config.attributes - 1)] = False
        self._arguments = f"{language!r}, unsaid={unsaid}, seed={seed}"

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._arguments})"  # runs store it: keep its form

    def messages(self, concepts: ArrayLike) -> Ints:
        """[N, L] the whole messages for `concepts` [N, n], padded with 0."""
        array, counts = as_array("concepts", concepts), self.config.value_counts
        if (
            array.dtype.kind not in "iu"
            or array.shape[1:] != (len(counts),)
            or ((array < IRRELEVANT) | (array >= counts)).any()
        ):
            raise InputError(
                f"concepts must be rows of {len(counts)} integers, each -1 or a value of "
                f"{self.config.world}."
            )
        return self._say(array.astype(np.int64))

    def __call__(self, observations: Floats, rng: Generator) -> Ints:
        parts = split_batch(self.config, observations, "sender")
        messages = self._say(game_of(self.config).scripted_concepts(self.config, parts), parts)
        so_far = parts["message"]
        if self.config.exchanges > 1:
            exchange = asking.exchanges_done(self.config, parts)
            so_far = _by_message(self.config, so_far)[np.arange(len(so_far)), exchange]
        positions = so_far.sum(axis=(1, 2)).astype(np.int64)
        # The Parallel form asks once more after the last symbol, and ignores the answer.
        positions = np.minimum(positions, messages.shape[1] - 1)
        symbols: Ints = messages[np.arange(len(messages)), positions]
        return symbols

    def _messages_in(self, rounds: Rounds) -> Ints:
        """[N, L] the whole messages that it would say in these rounds, a symbol at a time."""
        game = game_of(self.config)
        if look_of(self.config) or overrides(game, "scripted_concepts"):
            parts = split_batch(self.config, observe(rounds, "sender"), "sender")
            return self._say(game.scripted_concepts(self.config, parts))
        return self._say(rounds.concepts)  # which it sees as they are

    def _say(self, concepts: Ints, seen: Seen | None = None) -> Ints:
        concepts = np.where(self._said, concepts, IRRELEVANT)
        if self._language is not None:
            return self._language.say(concepts)
        if seen is None:
            raise InputError("This sender tells what it is asked, so a concept has no one message.")
        return asking.tell_what_was_asked(self.config, concepts, seen, self._firsts)


class ScriptedReceiver:
    """Reads a concept from a scripted language, and gives the answer that fits it best.

    Whatever means nothing in the language is ignored. In the hierarchical game it picks the
    candidate that has the most of the values named, and breaks ties at random. In a dialogue it
    asks the game's questions, if there are any, and otherwise always replies 0.
    """

    role = "receiver"

    def __init__(
        self, config: GameConfig, language: Language = "explicit", *, seed: int = 0
    ) -> None:
        self.config = config
        self._language = _language(config, language, seed)
        self._firsts = asking.first_symbols(config, language)
        self._arguments = f"{language!r}, seed={seed}"
        if not overrides(game := game_of(config), "scripted_answers"):
            raise InputError(
                f"The game {game.name} has no scripted receiver: give your own policy."
            )

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._arguments})"  # runs store it: keep its form

    def __call__(self, observations: Floats, rng: Generator) -> Ints:
        config, game = self.config, game_of(self.config)
        parts = split_batch(config, observations, "receiver")
        if self._language is None:
            concepts = asking.read_what_was_told(config, parts, self._firsts)
            answers = game.scripted_answers(config, concepts, parts, rng)
            return as_actions(config, answers, asking.questions(config, parts))
        message = parts["message"]
        if config.exchanges > 1:  # the repeats vote, which mends what was lost or misheard
            message = _by_message(config, message).sum(axis=1)
        concepts = self._language.read(message.argmax(axis=2))
        return as_actions(config, game.scripted_answers(config, concepts, parts, rng))


def scripted_pair(
    config: GameConfig, language: Language = "explicit", *, unsaid: int | None = None, seed: int = 0
) -> tuple[ScriptedSender, ScriptedReceiver]:
    """A sender and a receiver that share a language; see `ScriptedSender`."""
    sender = ScriptedSender(config, language, unsaid=unsaid, seed=seed)
    return sender, ScriptedReceiver(config, language, seed=seed)


def _by_message(config: GameConfig, messages: Floats) -> Floats:
    """[B, T, L, V] the `messages` [B, T x L, V] of a dialogue."""
    return messages.reshape(-1, config.exchanges, config.num_positions, config.num_symbols)


def _language(
    config: GameConfig, name: Language, seed: int
) -> Explicit | Implicit | Holistic | None:
    """The language of a whole message; `None` for a pair that asks and answers."""
    check_config(config)
    check_choice("language", name, get_args(Language))
    if name == "explicit" and asking.can_ask(config):
        return None
    has_words = name == "implicit" and config.num_symbols > config.num_features
    if has_words and config.num_positions < config.attributes and asking.can_ask(config):
        return None
    if name == "holistic":
        return Holistic(config, check_integer("seed", seed, 0))
    return Explicit(config) if name == "explicit" else Implicit(config)
