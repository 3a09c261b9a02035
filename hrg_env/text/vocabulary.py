"""The words that stand for a game's symbols: the world's own, or made-up syllables."""

import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, islice, product
from typing import Literal, get_args

import numpy as np

from hrg_env.core.config import GameConfig, script_of
from hrg_env.core.script import Role
from hrg_env.core.transcript import LOST
from hrg_env.core.world.words import Words, words_of
from hrg_env.errors import InputError, check_choice

Language = Literal["words", "invented"]

SILENCE = "(silence)"  # a message without symbols
FILLER = "(nothing)"  # symbol 0 among the world's words, where it does not end a message
MOST_WORDS = 2_000  # in a vocabulary, since each prompt lists it

_ENGLISH = {"do", "go", "no", "so", "to"}


def game_in(language: Language, config: GameConfig) -> GameConfig:
    """The game that is played in this language. With `words`, the world decides the vocabularies.

    The sender then has a symbol for each value. A reply has one for each attribute and each value.
    """
    check_choice("language", language, get_args(Language))
    if config.features or config.pixels:
        raise InputError(
            "A prompt describes objects in words, and these agents are to see "
            f"{'pictures' if config.pixels else 'features'}: leave those out, and give attributes "
            "or a table of objects."
        )
    if language == "words":
        sizes = {"vocab_size": config.num_features + 1}
        if script_of(config).replies:
            sizes["reply_vocab_size"] = config.attributes + config.num_features
        for name, size in sizes.items():
            if getattr(config, name) not in (None, size):
                warnings.warn(f"The world's words make {name} {size}.", stacklevel=2)
        config = replace(config, **sizes)  # type: ignore[arg-type]
    if (size := max(config.num_symbols, script_of(config).reply_symbols)) > MOST_WORDS:
        raise InputError(
            f"A prompt lists the vocabulary, and {size:,} words are past the limit of "
            f"{MOST_WORDS:,}: take the invented language, with a smaller vocab_size."
        )
    return config


def clear_words(config: GameConfig) -> Words:
    """The world's words. One that says too little by itself gets its attribute, as in `legs=4`."""
    names, values = words_of(config)
    names = tuple(map(_on_one_line, names))
    values = tuple(tuple(map(_on_one_line, words)) for words in values)
    uses = Counter(word.casefold() for words in (names, *values) for word in words)
    uses.update((SILENCE, FILLER, LOST, "any"))

    def clear(name: str, word: str) -> str:
        is_clear = uses[word.casefold()] == 1 and any(map(str.isalpha, word))
        return word if is_clear else f"{name}={word}"

    pairs = zip(names, values, strict=True)
    return Words(names, tuple(tuple(clear(name, word) for word in words) for name, words in pairs))


def vocabularies(language: Language, config: GameConfig) -> dict[Role, tuple[str, ...]]:
    """The word for each symbol of each agent, in a game from `game_in`."""
    names, values = clear_words(config)
    of_values = tuple(word for words in values for word in words)
    if language == "words":
        return {"sender": (FILLER, *of_values), "receiver": (*names, *of_values)}
    taken = _ENGLISH | {word.casefold() for word in (*names, *of_values)}
    unused = (word for word in _made_up_words() if word not in taken)
    script = script_of(config)
    return {role: tuple(islice(unused, script.symbols_of(role))) for role in get_args(Role)}


def _made_up_words() -> Iterator[str]:
    """Single syllables, and then longer words. Their order has nothing to do with the alphabet."""
    syllables = ["".join(pair) for pair in product("bdfgklmnprstvz", "aiou")]
    for length in count(1):
        words = ["".join(each) for each in product(syllables, repeat=length)]
        # Steps of a prime visit every word once, and in the same order in every release.
        yield from (words[index] for index in np.arange(len(words)) * 1_013 % len(words))


def _on_one_line(word: str) -> str:
    return " ".join(word.split())
