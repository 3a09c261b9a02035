"""The kinds of move. Each says how to give it, reads it from a reply, and writes it as one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from hrg_env.core.channel import END
from hrg_env.core.rounds import Ints
from hrg_env.core.script import Turn
from hrg_env.core.spec import spec_of
from hrg_env.text.replies import InvalidReply, words_in
from hrg_env.text.view import TURN_NAMES, View
from hrg_env.text.vocabulary import SILENCE

NONE = "none"  # of the candidates


class Move(Protocol):
    """What an agent has to do in its turn."""

    def request(self) -> str:
        """The end of the prompt, which asks for the move."""

    def read(self, reply: str) -> Ints:
        """A turn's symbols [length], or an answer [...]. It raises `InvalidReply`."""

    def write(self, move: Ints) -> str:
        """The reply that makes this move."""


@dataclass(frozen=True)
class Speaking:
    """A message or a reply. `listed` are the allowed words, in the order that the prompt shows."""

    view: View
    turn: Turn
    listed: Sequence[str]

    @property
    def _may_end_early(self) -> bool:
        return self.turn.speaker == "sender" and not self.view.config.fixed_length

    @property
    def _amount(self) -> str:
        length = self.turn.length
        if length == 1:
            return "one word"
        return f"{'1 to' if self._may_end_early else 'exactly'} {length} words"

    def request(self) -> str:
        name = TURN_NAMES[self.turn.speaker]
        return (
            f"Write only your {name}, which is {self._amount} from this list: "
            f"{', '.join(self.listed)}.\n{name}:"
        )

    def read(self, reply: str) -> Ints:
        words = words_in(reply, [*self.listed, *[SILENCE] * self._may_end_early])
        words = [word for word in words if word != SILENCE]
        missing = self.turn.length - len(words)
        if missing < 0 or (missing and not self._may_end_early):
            raise InvalidReply(f"It must be {self._amount}, not {len(words)}.")
        vocabulary = self.view.vocabularies[self.turn.speaker]
        return np.array([*map(vocabulary.index, words), *[END] * missing])

    def write(self, move: Ints) -> str:
        return self.view.spell(self.turn.speaker, move.tolist())


@dataclass(frozen=True)
class Picking:
    """The number of one candidate, from 1. Its words, or its whole line, do as well."""

    candidates: Sequence[str]

    def request(self) -> str:
        return f"Write only the number of one candidate, from 1 to {len(self.candidates)}.\nanswer:"

    def read(self, reply: str) -> Ints:
        named = _candidates_by_name(self.candidates)
        picked = set.intersection(*(named[name] for name in words_in(reply, named)))
        if not picked:
            raise InvalidReply("It must be one number, not several.")
        return np.array(min(picked))

    def write(self, move: Ints) -> str:
        return str(int(move) + 1)


@dataclass(frozen=True)
class Labelling:
    """A yes or no for each candidate. The reply names those that get a yes."""

    candidates: Sequence[str]

    def request(self) -> str:
        return (
            f"Write only the numbers of the candidates that you choose, from 1 to "
            f"{len(self.candidates)}, or the word {NONE}.\nanswer:"
        )

    def read(self, reply: str) -> Ints:
        named = _candidates_by_name(self.candidates) | {NONE: set[int]()}
        chosen = [index for name in words_in(reply, named) for index in named[name]]
        return np.isin(np.arange(len(self.candidates)), chosen).astype(np.int64)

    def write(self, move: Ints) -> str:
        return " ".join(map(str, np.flatnonzero(move) + 1)) or NONE


@dataclass(frozen=True)
class Naming:
    """An answer of the given `shape`, with one of its `words` for each entry."""

    words: Sequence[Sequence[str]]
    shape: tuple[int, ...]
    space: str

    def request(self) -> str:
        lists = [", ".join(words) for words in self.words]
        if len(lists) == 1:
            return f"Write only one of these: {lists[0]}.\nanswer:"
        listed = "".join(f"\n- {words}" for words in lists)
        return f"Write only one word from each of these lists, in their order:{listed}\nanswer:"

    def read(self, reply: str) -> Ints:
        given = words_in(reply, {word for words in self.words for word in words})
        if len(given) != len(self.words):
            raise InvalidReply(f"It must be one word from each list, not {len(given)} in all.")
        for place, (word, words) in enumerate(zip(given, self.words, strict=True), 1):
            if word not in words:
                raise InvalidReply(f"Word {place} must be from list {place}, and {word} is not.")
        entries = [words.index(word) for word, words in zip(given, self.words, strict=True)]
        return np.reshape(entries, self.shape)

    def write(self, move: Ints) -> str:
        entries = zip(self.words, move.ravel().tolist(), strict=True)
        # A network may give a value that has no word, since this round does not offer it.
        return self.space.join(words[i] if i < len(words) else f"({i})" for words, i in entries)


def answering(view: View) -> Move:
    """The kind of move that answers in the game of the receiver's `view`."""
    spec = spec_of(view.config)
    if view.candidates:
        return Picking(view.candidates) if spec.picks_a_candidate else Labelling(view.candidates)
    return Naming(view.entry_words("answer", spec.answer), spec.answer.shape, view.space)


def numbered(candidates: Sequence[str]) -> list[str]:
    """A line for each candidate, such as `1. red circle`."""
    return [f"{number}. {text}" for number, text in enumerate(candidates, 1)]


def _candidates_by_name(candidates: Sequence[str]) -> dict[str, set[int]]:
    """The candidates that a number, a line or words name. Equal candidates share their words."""
    named: dict[str, set[int]] = {}
    for index, (words, line) in enumerate(zip(candidates, numbered(candidates), strict=True)):
        for name in str(index + 1), line, words:
            named.setdefault(name, set()).add(index)
    return named
