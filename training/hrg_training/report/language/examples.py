"""The dictionaries, and example messages as the paper shows them."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from hrg_env import InputError
from hrg_env.core.channel import END
from hrg_env.core.meanings import words_of_meanings
from hrg_env.core.rounds import IRRELEVANT, Ints
from hrg_env.core.spec import spec_of
from hrg_env.evaluation import Dictionary, dictionary
from hrg_training.display.page import Block, Cell, Mark, Section, Table
from hrg_training.report.language.glossary import (
    LEGEND,
    NO_DICTIONARY,
    ItemLanguage,
    dictionary_tables,
    language_of,
    symbol_text,
)
from hrg_training.report.language.probes import causal_tables
from hrg_training.report.score_tables import whose_language
from hrg_training.runs.conditions import Condition
from hrg_training.runs.results.languages import joined
from hrg_training.runs.run import Run
from hrg_training.runs.wording import Wording

_EXAMPLES = 20
_MOST_CONCEPTS = 40
_MOST_VALUES = 8  # in one row
_NO_MEANINGS = Dictionary((), (), ())
_COLOURS = 6  # of attributes, in page.html


def language_sections(conditions: list[Condition]) -> list[Section]:
    """The dictionary of each run, and examples from the first run of each condition."""
    dictionaries: list[Block] = [
        f"What each symbol goes with in the greedy messages of the training rounds. {LEGEND} "
        "These are correlations: hrg analyze RUN --causal asks the receiver."
        + whose_language(conditions)
    ]
    examples: list[Block] = [_about_examples(conditions)]
    for condition in conditions:
        runs, folded = condition.runs, len(conditions) > 1
        found = [_NO_MEANINGS]
        try:
            found = list(map(_dictionary, runs))
        except InputError as error:  # the scores and the examples are still shown
            dictionaries.append(f"The language of “{condition.label}” has no dictionary. {error}")
        else:
            seeds = [
                Section(f"Seed {run.seed}", _glossary(run, words), run is not runs[0])
                for run, words in zip(runs, found, strict=True)
            ]
            dictionaries += [Section(condition.label, seeds, folded)] if folded else seeds
        title = f"{condition.label}, seed {runs[0].seed}"
        examples.append(Section(title, _examples(runs[0], found[0]), folded))
    if not any(isinstance(block, Section) for block in dictionaries):
        del dictionaries[0]  # it explains tables, and there are none
    return [Section("Dictionary", dictionaries), Section("Example messages", examples)]


def _about_examples(conditions: list[Condition]) -> str:
    text = "Greedy messages for training rounds, drawn at random."
    if not all(_is_about_items(c.runs[0]) for c in conditions):
        text += (
            " A symbol has the colour of the attribute whose value it names, if the dictionary "
            "says so."
        )
    if any(c.runs[0]._concepts.shape[1] > _MOST_VALUES for c in conditions):
        text += (
            f" A row shows {_MOST_VALUES} values at most: those that its symbols go with, and "
            "then the rarest."
        )
    if any(IRRELEVANT in c.runs[0]._concepts for c in conditions):
        text += " _ marks an irrelevant attribute. Candidates for abstraction operators are black."
    return text + whose_language(conditions)


def _is_about_items(run: Run) -> bool:
    return isinstance(language_of(run), ItemLanguage)


def _dictionary(run: Run) -> Dictionary:
    if _is_about_items(run):
        raise InputError(NO_DICTIONARY)
    return dictionary(
        run._concepts, joined(run.game, run.messages), fixed_length=run.game.fixed_length
    )


def _glossary(run: Run, found: Dictionary) -> list[Block]:
    blocks: list[Block] = [*dictionary_tables(found, language_of(run))]
    if "effects" in (checks := run.results.get("causal", {})):
        blocks.append(Section("Causal checks", causal_tables(checks), folded=True))
    return blocks


def _examples(run: Run, found: Dictionary) -> list[Table]:
    rounds, rng = run._language_rounds, np.random.default_rng(0)
    concepts, objects, levels = run._concepts, rounds.objects, rounds.levels
    wording = Wording(run.game, words_of_meanings(rounds, run.meanings))

    def words(values: Sequence[int], message: Sequence[int]) -> list[Mark]:
        named = [
            any(m.symbol in message and (m.attribute, m.value) == pair for m in found.meanings)
            for pair in enumerate(values)
        ]
        frequency = (concepts == values).sum(axis=0)
        return _values(values, wording, np.lexsort((frequency, np.logical_not(named))).tolist())

    def table(title: str, values: Ints, rows: Ints, caption: str) -> Table:
        """Rounds that would look alike are shown once, and counted."""
        shown = values, concepts, joined(run.game, run.messages)
        counts = Counter(tuple(tuple(column[row].tolist()) for column in shown) for row in rows)
        cells: list[list[Cell]] = [
            [words(each, message), _message(run, found, message, concept), str(count)]
            for (each, concept, message), count in list(counts.items())[:_MOST_CONCEPTS]
        ]
        return Table([title, "Message", "Rounds"], cells, caption, labels=2)

    def some(rows: Ints, order: Ints) -> Ints:
        drawn = rng.permutation(rows)[:_EXAMPLES]
        return drawn[np.lexsort(order[drawn].T[::-1])]

    abstract = np.flatnonzero(levels == levels.min())
    if not np.array_equal(concepts, rounds.concepts):  # the game has meanings of its own
        rows = some(np.arange(len(rounds)), concepts)
        return [table("Meaning", concepts, rows, "Meanings and their messages.")]
    if _is_about_items(run):
        return [table("Item", concepts, some(abstract, concepts), "Items, by their rows from 0.")]
    if rounds.relevance.all():
        return [table("Object", concepts, some(abstract, concepts), "Objects and their messages.")]
    instances = np.flatnonzero((concepts == concepts[rng.choice(abstract)]).all(axis=1))
    one = objects[rng.integers(len(rounds))]
    about, drawn = run._wording.short_text(concepts[instances[0]]), some(instances, run.messages)
    if "objects" in spec_of(run.game).sender.values():
        first = table("Object", objects, drawn, f"Instances of the concept “{about}”.")
        views, caption = np.flatnonzero((objects == one).all(axis=1)), "One object, at each level."
    else:  # a round's object is then nothing that the sender speaks of
        first = table("Concept", concepts, drawn, "Rounds about one abstract concept.")
        views = np.flatnonzero(((concepts == one) | ~rounds.relevance).all(axis=1))
        caption = "The concepts that one object falls under."
    last = table("Concept", concepts, some(abstract, concepts), "Abstract concepts.")
    if levels.min() == levels.max():
        return [first, last]
    views = views[np.lexsort((*concepts[views].T, -levels[views]))]
    return [first, table("Concept", concepts, views, caption), last]


def _values(values: Sequence[int], wording: Wording, order: Sequence[int]) -> list[Mark]:
    """A concept's or an object's words. Of very many, only the first attributes in `order`."""
    shown, rest = list(range(len(values))), []
    if is_wide := len(values) > _MOST_VALUES:
        relevant = [i for i in order if values[i] != IRRELEVANT]
        shown, rest = sorted(relevant[:_MOST_VALUES]), relevant[_MOST_VALUES:]
    marks = []
    for i in shown:
        if values[i] == IRRELEVANT:
            marks.append(Mark("_", "end"))
            continue
        word = wording.values[i][values[i]]
        if is_wide or not word.isdecimal():  # in a full row, a number's place says its attribute
            word = wording.text(v if j == i else IRRELEVANT for j, v in enumerate(values))
        marks.append(Mark(word, f"attribute-{i % _COLOURS}"))
    return [*marks, Mark(f"and {len(rest)} more", "end")] if rest else marks


def _message(
    run: Run, found: Dictionary, message: Sequence[int], concept: Sequence[int]
) -> list[Mark]:
    marks = []
    for position, symbol in enumerate(message):
        styles = [
            f"attribute-{m.attribute % _COLOURS}"
            for m in found.meanings
            if m.symbol == symbol
            and m.position in (None, position)
            and concept[m.attribute] == m.value != IRRELEVANT
        ]
        styles += ["operator" for operator in found.operators if operator.symbol == symbol]
        styles.append("end" if symbol == END and not run.game.fixed_length else "plain")
        marks.append(Mark(symbol_text(run.game, symbol), styles[0]))
    return marks
