"""The dictionaries, and the counterparts of the paper's Figures 12 to 15: example messages."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from hrg_env import InputError
from hrg_env.evaluation import Dictionary, dictionary
from hrg_env.game.messages import END
from hrg_env.game.rounds import IRRELEVANT, Ints
from hrg_training.display.page import Block, Cell, Mark, Section, Table
from hrg_training.report.glossary import LEGEND, dictionary_tables, language_of
from hrg_training.runs.conditions import Condition
from hrg_training.runs.run import Run

_EXAMPLES = 20
_MOST_CONCEPTS = 40
_COLOURS = 6  # of attributes, in page.html


def language_sections(conditions: list[Condition]) -> list[Section]:
    """The dictionary of each run, and examples from the first run of each condition."""
    dictionaries: list[Block] = [
        f"What each symbol goes with in the greedy messages of the training rounds. {LEGEND} "
        "These are correlations: hrg analyze RUN --causal asks the receiver."
    ]
    examples: list[Block] = [
        "Greedy messages for training rounds, drawn at random; _ marks an irrelevant attribute. A "
        "symbol has the colour of the attribute whose value it names, if the dictionary says so. "
        "Candidates for abstraction operators are black."
    ]
    for condition in conditions:
        runs, folded = condition.runs, len(conditions) > 1
        try:
            found = [
                dictionary(r.data.train.concepts, r.messages, fixed_length=r.game.fixed_length)
                for r in runs
            ]
        except InputError as error:  # the world is too large, but its scores are still shown
            for blocks in (dictionaries, examples):
                blocks.append(f"{condition.label} has no dictionary. {error}")
            continue
        seeds = [
            Section(
                f"Seed {run.seed}", dictionary_tables(words, language_of(run)), run is not runs[0]
            )
            for run, words in zip(runs, found, strict=True)
        ]
        dictionaries += [Section(condition.label, seeds, folded)] if folded else seeds
        title = f"{condition.label}, seed {runs[0].seed}"
        examples.append(Section(title, _examples(runs[0], found[0]), folded))
    return [Section("Dictionary", dictionaries), Section("Example messages", examples)]


def _examples(run: Run, found: Dictionary) -> list[Table]:
    rounds, rng = run.data.train, np.random.default_rng(0)
    concepts, objects, levels = rounds.concepts, rounds.objects, rounds.levels

    def table(columns: dict[str, Ints], rows: Ints, caption: str) -> Table:
        """Rounds that would look alike are shown once, and counted."""
        shown = (*columns.values(), run.messages)
        counts = Counter(tuple(tuple(column[row].tolist()) for column in shown) for row in rows)
        cells: list[list[Cell]] = [
            [*map(_values, values), _message(run, found, message, values[-1]), str(count)]
            for (*values, message), count in list(counts.items())[:_MOST_CONCEPTS]
        ]
        return Table([*columns, "Message", "Rounds"], cells, caption, labels=len(shown))

    def some(rows: Ints, order: Ints) -> Ints:
        drawn = rng.permutation(rows)[:_EXAMPLES]
        return drawn[np.lexsort(order[drawn].T[::-1])]

    abstract = np.flatnonzero(levels == levels.min())
    instances = np.flatnonzero((concepts == concepts[rng.choice(abstract)]).all(axis=1))
    views = np.flatnonzero((objects == objects[rng.integers(len(rounds))]).all(axis=1))
    views = views[np.lexsort((*concepts[views].T, -levels[views]))]
    return [
        table(
            {"Object": objects, "Concept": concepts},
            some(instances, run.messages),
            "Figure 12. Instances of one abstract concept.",
        ),
        table({"Concept": concepts}, views, "Figures 13 and 14. One object, at each level."),
        table({"Concept": concepts}, some(abstract, concepts), "Figure 15. Abstract concepts."),
    ]


def _values(values: Sequence[int]) -> list[Mark]:
    return [
        Mark("_", "end") if value == IRRELEVANT else Mark(str(value), f"attribute-{i % _COLOURS}")
        for i, value in enumerate(values)
    ]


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
        marks.append(Mark(str(symbol), styles[0]))
    return marks
