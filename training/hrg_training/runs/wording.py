"""Concepts in the words of their world: reading what a user types, and writing it back."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from hrg_env import GameConfig, InputError
from hrg_env.core.config import table_of
from hrg_env.core.rounds import IRRELEVANT, Ints
from hrg_env.core.world.words import Words, words_of
from hrg_env.errors import check_integer

Concept = str | Iterable[Any] | Mapping[str, Any]
"""Words, as in `"red circle"`; a dict, as in `{"colour": "red"}`; a list of numbers; or the name
that a table gives an object."""

ANY = "_"  # an irrelevant attribute
_MOST_LISTED = 30
_MOST_NAMES = 3  # of one object
_MOST_SHOWN = 8  # values of a concept, in a short text


class Wording:
    """The words of one world, or the `words` of a game's own meanings."""

    def __init__(self, game: GameConfig, words: Words | None = None) -> None:
        self.attributes, self.values = words or words_of(game)
        table = table_of(game)
        self._table = table if table and table.values == self.values else None

    @cached_property
    def _meanings(self) -> dict[str, list[tuple[int, int]]]:
        """The (attribute, value) of each folded word. With many items, this takes a while."""
        meanings: dict[str, list[tuple[int, int]]] = {}
        for attribute, words in enumerate(self.values):
            for value, word in enumerate(words):
                meanings.setdefault(_folded(word), []).append((attribute, value))
        return meanings

    @cached_property
    def _most_pieces(self) -> int:
        """The most pieces that spaces cut one entry into, as the three of `home town=New York`."""
        return 1 + sum(
            max(name.count(" ") for name in names) for names in (self.attributes, self._meanings)
        )

    def text(self, concept: Iterable[int]) -> str:
        """`red circle`. A word that says too little by itself gets its attribute: `legs=4`."""
        parts, named = [], []
        for attribute, value in enumerate(concept):
            if value != IRRELEVANT:
                word = self.values[attribute][value]
                is_clear = not word.isdecimal() and len(self._meanings[_folded(word)]) == 1
                named.append(f"{self.attributes[attribute]}={word}")
                parts.append(word if is_clear else named[-1])
        # Two values may read as one: sea and lion, in a world that also has a sea lion.
        if parts != named and self._entries(" ".join(parts)) != parts:
            parts = named
        return " ".join(parts) or "anything"

    def named_text(self, concept: Iterable[int]) -> str:
        """The concept's `text`, or for an object that has a name, `cat (fur land meat)`."""
        values = np.array(concept)
        names = self.names_of(values)
        return f"{names} ({self.short_text(values)})" if names else self.text(values)

    def names_of(self, concept: Ints) -> str:
        """What the table calls the object `concept` [n], as in `cat / dog`; or nothing."""
        if not self._table:
            return ""
        rows = set(np.flatnonzero((self._table.rows == concept).all(axis=1)).tolist())
        for named in self._table.names.values():
            names = list(dict.fromkeys(name for name, row in named if row in rows))
            if not all(map(str.isdecimal, names)):  # a row's number tells a reader nothing
                return " / ".join(names[:_MOST_NAMES]) + (" / ..." if names[_MOST_NAMES:] else "")
        return ""

    def short_text(self, concept: Iterable[int]) -> str:
        """The concept's `text`, cut to its first values if it has very many."""
        values = np.array(concept)
        left_out = np.flatnonzero(values != IRRELEVANT)[_MOST_SHOWN:]
        values[left_out] = IRRELEVANT
        return self.text(values) + (f" and {len(left_out)} more" if len(left_out) else "")

    def read(self, concept: Concept) -> Ints:
        """[n] the concept's values, with -1 where an attribute is irrelevant.

        A word that is both a value and an object's name is the value: `name=orange` is the object.
        """
        try:
            return self._read_values(concept)
        except InputError:
            if (values := self._object_called(concept)) is None:
                raise
            return values

    def _object_called(self, concept: Concept) -> Ints | None:
        """[n] the object that `"cat"`, `"name=cat"` or `{"name": "cat"}` names, if there is one."""
        if isinstance(concept, Mapping) and len(concept) == 1:
            [concept] = [f"{header}={name}" for header, name in concept.items()]
        if not (self._table and isinstance(concept, str)):
            return None
        typed = " ".join(concept.split())
        for spelling in (str, _folded):  # a table may have both Mars and mars
            wanted = spelling(typed)
            rows = [
                row
                for header, named in self._table.names.items()
                for name, row in named
                if wanted in (spelling(name), spelling(f"{header}={name}"))
            ]
            objects: Ints = np.unique(self._table.rows[rows], axis=0).astype(np.int64)
            if len(objects) > 1:
                texts = _some(list(map(self.short_text, objects)), "; ")
                raise InputError(f"{typed!r} names several objects, so give the values: {texts}.")
            if rows:
                return objects.ravel()
        return None

    def _read_values(self, concept: Concept) -> Ints:
        if isinstance(concept, Mapping):
            chosen = [self._named(str(name), word) for name, word in concept.items()]
        elif isinstance(concept, str):
            chosen = self._listed(self._entries(concept))
        elif isinstance(concept, Iterable):
            chosen = self._listed(list(concept))
        else:
            raise InputError(f"A concept is words, a dict or a list of values, not {concept!r}.")
        values = np.full(len(self.attributes), IRRELEVANT)
        for attribute, value in chosen:
            if values[attribute] not in (IRRELEVANT, value):
                raise InputError(f"{self.attributes[attribute]} is given two values.")
            values[attribute] = value
        if (values == IRRELEVANT).all():
            raise InputError(f"A concept needs at least one value. {self.known()}")
        return values

    def read_objects(self, candidates: Iterable[Concept]) -> Ints:
        """[K, n] the values of one or more objects."""
        if isinstance(candidates, str | Mapping) or not isinstance(candidates, Iterable):
            raise InputError(f"candidates must be a list of objects, not {candidates!r}.")
        objects = [self._read_object(candidate) for candidate in candidates]
        if not objects:
            raise InputError("There must be at least one candidate.")
        return np.stack(objects)

    def _read_object(self, candidate: Concept) -> Ints:
        values = self.read(candidate)
        if IRRELEVANT not in values:
            return values
        if (called := self._object_called(candidate)) is None:
            raise InputError(
                f"A candidate has a value for every attribute, and {self.text(values)} has no "
                f"{self.attributes[values.argmin()]}."
            )
        return called

    def known(self) -> str:
        """A sentence that lists the words."""
        lists = [
            f"{name}: {_some(words)}"
            for name, words in zip(self.attributes, self.values, strict=True)
        ]
        for header, named in self._table.names.items() if self._table else ():
            lists.append(f"{header or 'names'}: {_some([name for name, _ in named])}")
        return f"The words are {_some(lists, '; ')}."

    def _entries(self, text: str) -> list[str]:
        """Split the text at its spaces, except those within a value such as `fresh water`."""
        pieces = text.split()
        # For the pieces from each start on: how many stay unknown at best, and the entries then.
        best: dict[int, tuple[int, list[str]]] = {len(pieces): (0, [])}
        for start in reversed(range(len(pieces))):
            options = []
            for end in range(min(start + self._most_pieces, len(pieces)), start, -1):
                entry, (unknown, rest) = " ".join(pieces[start:end]), best[end]
                if self._is_known(entry):
                    options.append((unknown, [entry, *rest]))
                elif end == start + 1:
                    options.append((unknown + 1, [entry, *rest]))
            best[start] = min(options, key=lambda option: option[0])  # in a tie, the longest entry
        return best[0][1]

    def _is_known(self, entry: str) -> bool:
        """Whether the entry is a word, or `attribute=value`."""
        name, _, value = entry.partition("=")
        return _folded(entry) in self._meanings or any(
            _folded(name) == _folded(known) and self._find(attribute, value) is not None
            for attribute, known in enumerate(self.attributes)
        )

    def _listed(self, entries: Sequence[Any]) -> list[tuple[int, int]]:
        """Entries stand in the attributes' order; words alone may come in any order."""
        if all(isinstance(entry, str) for entry in entries):
            in_order = len(entries) == len(self.attributes) and all(
                entry == ANY or self._find(attribute, entry) is not None
                for attribute, entry in enumerate(entries)
            )
            if not in_order and ANY not in entries:
                return [self._anywhere(entry) for entry in entries]
        if len(entries) != len(self.attributes):
            raise InputError(
                f"Give a value for each of the {len(self.attributes)} attributes, with -1 or {ANY} "
                f"for an irrelevant one, not {len(entries)}."
            )
        return [(attribute, self._value(attribute, x)) for attribute, x in enumerate(entries)]

    def _anywhere(self, word: str) -> tuple[int, int]:
        meanings = self._meanings.get(_folded(word), [])
        attributes = list(dict.fromkeys(attribute for attribute, _ in meanings))
        name, equals, value = word.partition("=")
        if not attributes and equals:
            return self._named(name, value)
        if not attributes:
            raise InputError(f"{word!r} is no word of this world. {self.known()}")
        if len(attributes) > 1:
            options = [f"{self.attributes[attribute]}={word}" for attribute in attributes]
            raise InputError(f"{word!r} is a value of several attributes: say {_some(options)}.")
        return attributes[0], self._value(attributes[0], word)

    def _named(self, name: str, word: Any) -> tuple[int, int]:
        names = [_folded(attribute) for attribute in self.attributes]
        if _folded(name) not in names:
            raise InputError(f"{name!r} is no attribute: choose from {_some(self.attributes)}.")
        attribute = names.index(_folded(name))
        if str(word) in self.values[attribute]:  # legs=4 is the word 4, not the fifth value
            word = str(word)
        return attribute, self._value(attribute, word)

    def _value(self, attribute: int, entry: Any) -> int:
        name, words = self.attributes[attribute], self.values[attribute]
        if entry is None:
            return IRRELEVANT
        if not isinstance(entry, str):
            return check_integer(f"The value of {name}", entry, IRRELEVANT, len(words) - 1)
        value = self._find(attribute, entry)
        if value is None and entry != ANY:
            raise InputError(f"{entry!r} is no value of {name}: choose from {_some(words)}.")
        return IRRELEVANT if value is None else value

    def _find(self, attribute: int, text: str) -> int | None:
        """The value with this word, or else with this number, if the words are no numbers."""
        words = self.values[attribute]
        found = [v for a, v in self._meanings.get(_folded(text), []) if a == attribute]
        if found:
            return next((value for value in found if words[value] == text), found[0])
        if text == str(IRRELEVANT):
            return IRRELEVANT
        is_index = text.isdecimal() and len(text) < 10 and int(text) < len(words)
        return int(text) if is_index and not any(map(str.isdecimal, words)) else None


def message_text(message: Iterable[int]) -> str:
    return " ".join(map(str, message)) or "(silence)"


def _folded(word: str) -> str:
    return unicodedata.normalize("NFC", word.strip()).casefold()


def _some(texts: Sequence[str], separator: str = ", ") -> str:
    more = f" and {len(texts) - _MOST_LISTED:,} more" if len(texts) > _MOST_LISTED else ""
    return separator.join(texts[:_MOST_LISTED]) + more
