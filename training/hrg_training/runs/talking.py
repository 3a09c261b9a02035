"""Asking the agents about one concept or one message, outside any data set."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.random import Generator

from hrg_env import GameConfig, InputError, Policy, Rounds
from hrg_env.core.channel import END, lengths
from hrg_env.core.config import script_of, table_of
from hrg_env.core.dealing.fresh import draw_rounds
from hrg_env.core.protocol import game_of
from hrg_env.core.rounds import IRRELEVANT, Bools, Ints
from hrg_env.core.spec import spec_of
from hrg_env.core.world.items import items_of, look_of
from hrg_env.core.world.objects import all_objects
from hrg_env.core.world.words import words_of
from hrg_env.errors import check_integer
from hrg_env.play.policy_turns import answer, choose, converse, speak
from hrg_env.rendering.text import describe

_LEAST_ROUNDS = 200  # for a sender that sees more than the object, or sees it in many ways
_MOST_INSTANCES = 4_096
_CONVERSATIONS = 3


def instances_of(game: GameConfig, concept: Ints) -> Ints:
    """[I, n] the world's objects that have the values of `concept` [n]; if too many, a sample."""
    free, rng = concept == IRRELEVANT, np.random.default_rng(0)
    if table_of(game):
        listed = all_objects(game)
        found: Ints = listed[((listed == concept) | free).all(axis=1)]
        return (
            found
            if len(found) <= _MOST_INSTANCES
            else found[rng.permutation(len(found))[:_MOST_INSTANCES]]
        )
    counts = np.array(game.value_counts)[free].tolist()
    if (size := math.prod(counts)) <= _MOST_INSTANCES:
        values = np.array(list(np.ndindex(*counts)), np.int64).reshape(size, len(counts))
    else:
        values = rng.integers(counts, size=(_MOST_INSTANCES, len(counts)))
    objects = np.tile(concept, (len(values), 1))
    objects[:, free] = values
    return objects.astype(game.dtype)


def check_can_be_told(game: GameConfig, concept: Ints) -> None:
    """Refuse an abstract `concept` [n] if the sender could not tell it from one whole object."""
    seen = set(spec_of(game).sender.values())
    if IRRELEVANT not in concept or "objects" not in seen or "relevance" in seen:
        return
    # In a game with abstract concepts, a further column may show what is relevant.
    if seen == {"objects"} or game.levels == (game.attributes,):
        missing = words_of(game).attributes[concept.argmin()]
        raise InputError(
            "This game's sender sees a whole object, and never which attributes are relevant. "
            f"Give a value for every attribute: {missing} has none."
        )


def check_picks_a_candidate(game: GameConfig, *, is_stored: bool) -> None:
    """Refuse a game with another kind of answer. `hrg talk` can ask a receiver that `is_stored`."""
    spec = spec_of(game)
    if spec.picks_a_candidate:
        return
    has_words = spec.answers_about_candidates or answers_with_a_concept(game)
    talk = "ask for its answer with hrg talk --message, or " if has_words and is_stored else ""
    raise InputError(
        f"The receiver of the {game_of(game).name} game picks no single candidate: "
        f"{talk}play it with run.policies()."
    )


def rounds_about(game: GameConfig, concept: Ints, rng: Generator) -> Rounds:
    """New rounds about `concept` [n], equally many for each of its instances."""
    instances = instances_of(game, concept)
    if len(instances) == 0:
        raise InputError("No object of this world has all these values.")
    objects = np.tile(instances, (math.ceil(_LEAST_ROUNDS / len(instances)), 1))
    rounds = draw_rounds(game, objects, np.tile(concept != IRRELEVANT, (len(objects), 1)), rng)
    return rounds[is_about(rounds, concept)]  # a game may swap in a rival


def messages_about(sender: Policy, game: GameConfig, concept: Ints) -> Ints:
    """[N, L] the sender's messages in rounds about `concept` [n]."""
    rng = np.random.default_rng(0)
    return speak(sender, rounds_about(game, concept, rng), rng)


def conversations_about(
    sender: Policy, receiver: Policy, game: GameConfig, concept: Ints
) -> list[str]:
    """A few whole rounds about `concept` [n], as lines of text."""
    rng = np.random.default_rng(0)
    rounds = rounds_about(game, concept, rng)
    rounds = rounds[rng.permutation(len(rounds))[:_CONVERSATIONS]]
    played = converse(sender, receiver, rounds, rng)
    answers = answer(receiver, played, rng)
    texts = (
        describe(rounds[i], played.transcript(i), answers[i, None]) for i in range(len(rounds))
    )
    return "\n\n".join(texts).splitlines()


def check_is_one_message(game: GameConfig) -> None:
    """Refuse to ask one agent of a dialogue alone."""
    if script_of(game).is_dialogue:
        raise InputError(
            "This run's agents hold a dialogue, so neither can be asked about a single message. "
            "For whole conversations, use hrg talk --concept, or run.transcript(index)."
        )


def is_about(rounds: Rounds, concept: Ints) -> Bools:
    """[N] True for the rounds whose concept is `concept` [n]."""
    found: Bools = (rounds.concepts == concept).all(axis=1)
    return found


def commonest(game: GameConfig, messages: Ints) -> list[int]:
    """The symbols before the end of the most frequent of `messages` [N, L]."""
    distinct, counts = np.unique(messages, axis=0, return_counts=True)
    message = distinct[counts.argmax()]
    symbols: list[int] = message[: lengths(game, message[None])[0]].tolist()
    return symbols


def padded_message(game: GameConfig, message: Iterable[int]) -> Ints:
    """[L] the message as the channel carries it, if the game has such a message."""
    check_is_one_message(game)
    if isinstance(message, str) or not isinstance(message, Iterable):
        raise InputError(f"A message is a list of symbols, such as [3, 8], not {message!r}.")
    symbols = [check_integer("A symbol", symbol, 0, game.num_symbols - 1) for symbol in message]
    length = game.num_positions
    if game.fixed_length and len(symbols) != length:
        raise InputError(f"A message of this game has {length} symbols, not {len(symbols)}.")
    if not game.fixed_length and END in symbols:
        end = symbols.index(END)
        if any(symbols[end:]):
            raise InputError(f"{END} ends a message, so no other symbol can follow it.")
        del symbols[end:]
    if len(symbols) > length:
        raise InputError(f"A message of this game has up to {length} symbols, not {len(symbols)}.")
    return np.array(symbols + [END] * (length - len(symbols)), np.int64)


def pick_among(receiver: Policy, game: GameConfig, message: Ints, candidates: Ints) -> int:
    """The index of the one of `candidates` [K, n] that the receiver picks for `message` [L].

    A receiver sees as many candidates as its game has. Fewer are repeated, and more meet in heats
    whose winners meet again. For one that scores each candidate alone, as ours do, that is exact.
    """
    shown, left = _as_shown(game, candidates), np.arange(len(candidates))
    while len(left) > 1:
        heats = _in_rounds(game, left)
        left = np.unique(
            heats[np.arange(len(heats)), _answers(receiver, game, message, shown[heats])]
        )
    return int(left[0])


def labels_of(receiver: Policy, game: GameConfig, message: Ints, candidates: Ints) -> Bools:
    """[K] the receiver's yes or no to each of `candidates` [K, n], having heard `message` [L]."""
    shown = _as_shown(game, candidates)[_in_rounds(game, np.arange(len(candidates)))]
    return _answers(receiver, game, message, shown).ravel()[: len(candidates)].astype(bool)


def answers_with_a_concept(game: GameConfig) -> bool:
    """Whether the receiver sees only the message, and names each value or says "irrelevant"."""
    spec = spec_of(game)
    return not spec.receiver and spec.answer.counts == tuple(k + 1 for k in game.value_counts)


def answer_to(receiver: Policy, game: GameConfig, message: Ints) -> Ints:
    """[...] the answer of a receiver that sees nothing but `message` [L]."""
    rounds = Rounds._unchecked(game, {"objects": np.zeros((1, game.attributes), game.dtype)})
    given: Ints = choose(receiver, rounds, message[None], np.random.default_rng(0))[0]
    return given


def _as_shown(game: GameConfig, candidates: Ints) -> Ints:
    """The `candidates` [K, n] themselves, or an item [K] for each where agents see features."""
    if look_of(game) is None:
        return candidates
    halves = np.zeros(len(candidates), np.int64)
    return items_of(game).draw(candidates, halves, np.random.default_rng(0))


def _in_rounds(game: GameConfig, indices: Ints) -> Ints:
    """[B, C] the `indices`, dealt into rounds. The last round repeats its own to be full."""
    size = spec_of(game).answer.width
    return np.stack([np.resize(indices[i : i + size], size) for i in range(0, len(indices), size)])


def _answers(receiver: Policy, game: GameConfig, message: Ints, shown: Ints) -> Ints:
    """[B, ...] the answers in rounds that hold only what the receiver is `shown` [B, C, ...]."""
    column = spec_of(game).shown("receiver")["candidates"]
    objects = np.zeros((len(shown), game.attributes), game.dtype)
    rounds = Rounds._unchecked(game, {"objects": objects, column: shown})
    return choose(receiver, rounds, np.tile(message, (len(shown), 1)), np.random.default_rng(0))
