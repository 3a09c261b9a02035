"""Maps of a language's symbols, placed by their neighbours and scored against the dictionary."""

import warnings
from dataclasses import replace

import numpy as np

from hrg_agents.baselines import SymbolVectors, dictionary_agreement, embed_symbols
from hrg_agents.baselines.overheard import Matrix
from hrg_agents.baselines.settings import METHODS
from hrg_agents.baselines.similarity import strongest_meanings
from hrg_env import InputError, Rounds
from hrg_env.core.meanings import as_integers, meanings_of, words_of_meanings
from hrg_env.core.rounds import IRRELEVANT, Ints
from hrg_env.core.world.words import Words
from hrg_env.evaluation import dictionary
from hrg_env.evaluation.language.rows import to_json
from hrg_training.baselines.results import SymbolMap, SymbolPoint


def symbol_maps(rounds: Rounds, messages: Ints, seed: int) -> list[SymbolMap]:
    """A map for each method with its defaults; none if the `messages` [N, L] cannot be embedded."""
    game, maps = rounds.config, []
    try:
        meant = meanings_of(rounds)
        entries = dictionary(as_integers(meant), messages, fixed_length=game.fixed_length)
        embedded = {method: embed_symbols(game, messages, method, seed=seed) for method in METHODS}
    except InputError as error:
        warnings.warn(f"There is no map of the symbols. {error}", stacklevel=2)
        return []
    words = words_of_meanings(rounds, meant)
    for method, vectors in embedded.items():
        meanings, points = strongest_meanings(vectors, entries), []
        for row, (x, y) in enumerate(plane(vectors).round(4).tolist()):
            meaning = meanings.get(row)
            attribute, value = (meaning.attribute, meaning.value) if meaning else (None, None)
            symbol = int(vectors.symbols[row])
            point = SymbolPoint(symbol=symbol, x=x, y=y, attribute=attribute, value=value)
            points.append(_in_words(point, words))
        agreement = dictionary_agreement(vectors, entries)
        maps.append(
            SymbolMap(
                method=method,
                attribute_agreement=to_json(agreement.attribute),
                value_agreement=to_json(agreement.value),
                points=points,
            )
        )
    return maps


def _in_words(point: SymbolPoint, words: Words) -> SymbolPoint:
    if point.attribute is None or point.value is None:
        return point
    word = "any" if point.value == IRRELEVANT else words.values[point.attribute][point.value]
    return replace(point, attribute_name=words.attributes[point.attribute], word=word)


def plane(vectors: SymbolVectors) -> Matrix:
    """[T, 2] the first two principal components of the vectors' directions."""
    cosines = vectors.similarity
    centred = cosines - cosines.mean(axis=0) - cosines.mean(axis=1)[:, None] + cosines.mean()
    values, axes = np.linalg.eigh(centred)
    components = np.pad((axes * np.sqrt(values.clip(0)))[:, ::-1], [(0, 0), (0, 1)])
    return components[:, :2]
