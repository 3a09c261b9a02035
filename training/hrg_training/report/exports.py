"""Runs as files for a paper: the conditions' table in LaTeX, and the language in its words."""

from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path

from hrg_env import InputError
from hrg_env.core.meanings import words_of_meanings
from hrg_env.core.rounds import IRRELEVANT
from hrg_env.evaluation.catalogue import SCORES, STRUCTURE
from hrg_env.files import write_atomically
from hrg_training.display.numbers import show, spread
from hrg_training.display.page import Section, Table
from hrg_training.display.text import csv_text, latex
from hrg_training.report.language.glossary import language_of
from hrg_training.report.score_tables import table, whose_scores
from hrg_training.runs.conditions import Condition, conditions_of
from hrg_training.runs.labels import split_name
from hrg_training.runs.run import Run
from hrg_training.runs.wording import ANY, Wording

_SPLITS = ("validation", "test")


def write_latex(runs: Run | Iterable[Run], path: str | PathLike[str]) -> None:
    """Write a LaTeX table with a row for each condition. It needs booktabs and graphicx."""
    conditions = _some_conditions(runs)
    # What all labels have in common stands once, in the caption.
    first, others = conditions[0], conditions[1:]
    shared = [k for k, part in first.parts.items() if all(c.parts.get(k) == part for c in others)]
    title = ", ".join(first.parts[name] for name in shared) or "Conditions"
    text = latex([Section(title, [_conditions_table(conditions, shared)])])
    write_atomically(Path(path), text.encode())


def _conditions_table(conditions: list[Condition], shared: list[str]) -> Table:
    def cell(scores: list[float | None], floors: list[float | None]) -> str:
        if None in scores:
            return ""
        return show(spread(scores)) + ("" if None in floors else f" ({spread(floors).mean:z.2f})")

    rows = [
        [
            c.label_without(*shared) or (c.label if conditions[1:] else ""),
            str(len(c.runs)),
            *(cell(c.results("accuracy", s), c.results("shuffled_accuracy", s)) for s in _SPLITS),
            cell(c.results("shuffled_reply_accuracy", "validation"), [None]),
            *(cell(c.language(name), c.language("chance", name)) for name in STRUCTURE),
        ]
        for c in conditions
    ]
    holdouts = {condition.holdout for condition in conditions}
    test = split_name("test", holdouts.pop() if len(holdouts) == 1 else "none")
    header = [
        "Condition",
        "Runs",
        "Validation",
        test,
        "Validation, replies shuffled",
        *(SCORES[name] for name in STRUCTURE),
    ]
    caption = (
        "Accuracy and the structure of the language: mean ± standard deviation over the runs. In "
        "brackets are the accuracy with shuffled messages, and each score's chance level."
    )
    return table(header, rows, caption + whose_scores(conditions))


def write_language(runs: Run | Iterable[Run], path: str | PathLike[str]) -> None:
    """Write a CSV file with each training round's meaning, in the world's words, and its message.

    Of several runs, a column `run` says whose each row is. A table's names stand in `name`.
    """
    conditions, rows = _some_conditions(runs), []
    labelled = {f"{c.label}, seed {run.seed}": run for c in conditions for run in c.runs}
    if len(labelled) < sum(len(c.runs) for c in conditions):
        labelled = {
            f"{c.label}, seed {run.seed}, data seed {run.data_seed}": run
            for c in conditions
            for run in c.runs
        }
    attributes = {language_of(run).attributes for run in labelled.values()}
    if len(attributes) > 1:
        raise InputError("The runs' worlds have different attributes: write each one's by itself.")
    for label, run in labelled.items():
        rows += [[label if len(labelled) > 1 else "", *row] for row in _rounds_in_words(run)]
    [names] = attributes
    header = [_unlike(names, "run"), _unlike(names, "name"), *names, _unlike(names, "message")]
    kept = [i for i in range(len(header)) if i > 1 or any(row[i] for row in rows)]
    text = csv_text([row[i] for i in kept] for row in [header, *rows])
    write_atomically(Path(path), text.encode(errors="backslashreplace"))


def _rounds_in_words(run: Run) -> Iterator[list[str]]:
    """For each training round: the object's name if it has one, the values, and the message."""
    language = language_of(run)
    wording = Wording(run.game, words_of_meanings(run._language_rounds, run.meanings))
    texts: dict[bytes, list[str]] = {}
    for concept, message in zip(language.concepts, run.messages.tolist(), strict=True):
        if (key := concept.tobytes()) not in texts:
            pairs = zip(language.values, concept.tolist(), strict=True)
            words = [ANY if value == IRRELEVANT else known[value] for known, value in pairs]
            texts[key] = [wording.names_of(concept), *words]
        yield [*texts[key], " ".join(map(str, message))]


def _unlike(attributes: Iterable[str], column: str) -> str:
    """The name of one of our columns, changed if an attribute has it."""
    while column in {attribute.casefold() for attribute in attributes}:
        column += "_"
    return column


def _some_conditions(runs: Run | Iterable[Run]) -> list[Condition]:
    if not (conditions := conditions_of(runs)):
        raise InputError("There are no runs to write.")
    return conditions
