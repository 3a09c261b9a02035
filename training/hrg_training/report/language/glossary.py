"""A run's language in its own words, and a dictionary as tables for the page and the terminal."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from hrg_env import GameConfig, InputError
from hrg_env.core.meanings import vector_space, words_of_meanings
from hrg_env.core.rounds import IRRELEVANT
from hrg_env.core.world.words import words_of
from hrg_env.evaluation import Analysis, Dictionary, Language, analyze
from hrg_env.evaluation.lexicon.dictionary import Meaning
from hrg_env.evaluation.similarity.distances import ItemDistance
from hrg_env.inputs.distances import VectorDistance
from hrg_env.inputs.features import Features
from hrg_training.display.page import Table
from hrg_training.runs.folder import CONFIG, HEARD, LANGUAGE, ROUNDS, RunFolder
from hrg_training.runs.results.languages import bare_features, joined, symbols_when_joined
from hrg_training.runs.run import Run
from hrg_training.settings.games import game_from_json

LEGEND = (
    "Precision is the share of the rounds with the symbol that have the value, recall the share "
    "of the rounds with the value that have the symbol, and strength their normalised mutual "
    "information. A meaning that chance could explain is not listed."
)
NO_DICTIONARY = "Its items have no attributes for a symbol to name."


@dataclass(frozen=True, eq=False, kw_only=True)
class ItemLanguage(Language):
    """A language about items without attributes. Its concepts [N, 1] are rows of `features`."""

    features: Features
    distance: VectorDistance


def analysis_of(language: Language, **options: Any) -> Analysis:
    """`analyze` the language with these options. Between items, distances are of their features."""
    distance = options.get("concept_distance")
    if isinstance(language, ItemLanguage):
        options["concept_distance"] = ItemDistance(language.features, distance or language.distance)
    elif distance == "cosine":
        raise InputError("The cosine distance is for a run with features and no table, or a Box.")
    return analyze(language.concepts, language.messages, **options)


def language_of(run: Run) -> Language:
    """A run's greedy language, in the words of its meanings."""
    game, words = run.game, words_of_meanings(run._language_rounds, run.meanings)
    first = 0 if game.fixed_length else 1
    language = Language(
        concepts=run._concepts,
        messages=joined(game, run.messages),
        attributes=words.attributes,
        values=tuple(dict(enumerate(values)) for values in words.values),
        symbols={i: symbol_text(game, i) for i in range(first, symbols_when_joined(game))},
    )
    if space := vector_space(run._language_rounds, run.meanings):
        return ItemLanguage(**vars(language), features=space.features, distance=space.distance)
    return language


def symbol_text(game: GameConfig, symbol: int) -> str:
    """A symbol of `joined` messages."""
    return "|" if symbol == game.num_symbols else str(symbol)


def in_words_of_run(language: Language, path: Path) -> Language:
    """If the file is a run's `language.csv` or `heard.csv`: with the words for its numbers."""
    folder = RunFolder(path.parent)
    if path.name not in (LANGUAGE, HEARD) or not folder.has(ROUNDS) or not folder.has(CONFIG):
        return language
    game = game_from_json(folder.read_config()["game"])
    words = words_of(game)
    columns = {f"attribute_{i + 1}": i for i in range(len(words.attributes))}
    attributes, values = list(language.attributes), list(language.values)
    for place, column in enumerate(language.attributes):
        if column in columns:
            known = {str(v): word for v, word in enumerate(words.values[columns[column]])}
            attributes[place] = words.attributes[columns[column]]
            values[place] = {code: known.get(text, text) for code, text in values[place].items()}
    groups = {name: in_words_of_run(part, path) for name, part in language.groups.items()}
    named = replace(language, attributes=tuple(attributes), values=tuple(values), groups=groups)
    features = bare_features(game)
    if features and language.attributes == ("attribute_1",):
        return _about_items(named, features, game.distance or "cosine")
    return named


def _about_items(language: Language, features: Features, distance: VectorDistance) -> ItemLanguage:
    """The language of a file, with the items' own numbers in place of the reader's codes."""
    texts = [language.values[0].get(code, "_") for code in language.concepts[:, 0].tolist()]
    for text in set(texts):
        if not (text.isdecimal() and int(text) < features.shape[0]):
            raise InputError(f"{text!r} is the number of none of the run's items.")
    items = np.array(texts, np.int64)[:, None]
    numbered = replace(language, concepts=items, values=({int(text): text for text in texts},))
    return ItemLanguage(**vars(numbered), features=features, distance=distance)


def dictionary_tables(found: Dictionary, language: Language) -> list[Table]:
    """Every symbol that is said, with its meanings; then the operators, if there are any."""
    names, operators = language.symbols, {operator.symbol for operator in found.operators}
    rows = {
        symbol: [[names[symbol], "no clear meaning", *[""] * 5]] for symbol in found.unexplained
    }
    rows |= {symbol: [[names[symbol], "abstraction operator?", *[""] * 5]] for symbol in operators}
    for m in found.meanings:
        position = "any" if m.position is None else str(m.position + 1)
        shares = (f"{share:.2f}" for share in (m.strength, m.precision, m.recall))
        row = [names[m.symbol], _describe(m, language), position, *shares, f"{m.rounds:,}"]
        rows.setdefault(m.symbol, []).append(row)
    header = ["Symbol", "Goes with", "Position", "Strength", "Precision", "Recall", "Rounds"]
    unsaid = ", ".join(name for symbol, name in names.items() if symbol and symbol not in rows)
    caption = "The symbols that are said." + f" Never said: {unsaid}." * (0 < len(unsaid) < 300)
    tables = [Table(header, [row for s in sorted(rows) for row in rows[s]], caption, labels=2)]
    if found.operators:
        levels = [f"Level {level + 1}" for level in range(len(language.attributes))]
        counts = [
            [
                names[o.symbol],
                *("" if math.isnan(x) else f"{x:.2f}" for x in (o.correlation, *o.occurrences)),
            ]
            for o in found.operators
        ]
        caption = (
            "Candidates for abstraction operators: the correlation of their count with the number "
            "of irrelevant attributes, and their mean count in a message."
        )
        tables.append(Table(["Symbol", "Correlation", *levels], counts, caption))
    return tables


def _describe(meaning: Meaning, language: Language) -> str:
    attribute = language.attributes[meaning.attribute]
    if meaning.value == IRRELEVANT:
        return f"{attribute} irrelevant"
    return f"{attribute} = {language.values[meaning.attribute][meaning.value]}"
