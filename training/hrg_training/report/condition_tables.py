"""The tables of one condition, which the terminal and the page both show, and their cells."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from hrg_env.evaluation.catalogue import PUBLISHED, SCORES
from hrg_training.display.numbers import show, spread
from hrg_training.display.page import Table
from hrg_training.runs.conditions import Condition
from hrg_training.runs.labels import measure_name, split_name
from hrg_training.runs.results.accuracies import stored_gap_interval

ACCURACY = "Greedy accuracy, and the same with the messages shuffled among the rounds."
_LANGUAGE = (
    "The language that is played: greedy messages on the training rounds. Chance is what a "
    "language scores that lacks what the score measures."
)
LEXICON = {"size": "Different messages", "reuse_rate": "Test messages reused"}
AS_PAPER = (
    "In the paper's convention, for comparison with it only: sampled symbols, with those after the "
    "end of a message."
)


def accuracy_table(condition: Condition) -> Table:
    """A row for each split, and one under it for each of the game's further scores."""
    rows, first = [], condition.runs[0]
    for split in first.results["accuracy"]:
        name = split_name(split, condition.holdout) if split in first.data.splits else repr(split)
        ours, shuffled, published = accuracy_cells(condition, split)
        rows.append([name, ours, shuffled, _gap(condition, split), published])
        for measure in condition.measures:
            cells = measure_cells(condition, measure, split)
            rows.append([f"↳ {measure_name(measure).lower()}", *cells, "", ""])
        if clean := result_cell(condition, "clean_accuracy", split):
            rows.append(["↳ without noise", clean, "", "", ""])
    caption = f"{ACCURACY} Only the gap between them is communication."
    if not _gap(condition, "train"):
        caption += " Its interval is left out, since an earlier release stored none that holds."
    else:
        caption += " Its 95% interval is over the distinct concepts or objects"
        caption += ", and spans all runs'." if len(condition.runs) > 1 else "."
    return table(["Rounds", "Accuracy", "Shuffled", "Gap", "Published"], rows, caption)


def deaf_tables(condition: Condition) -> list[Table]:
    """What receivers score that ignore the message, if the game has such rows."""
    rows = deaf_rows(condition, "Deaf,")
    header = ["Receiver", "Validation", split_name("test", condition.holdout)]
    caption = (
        "The accuracy of receivers that ignore the message. Where one is high, the rounds give "
        "the answer away to a receiver that can do the same."
    )
    return [table(header, rows, caption)] if rows else []


def deaf_rows(condition: Condition, title: str) -> list[list[str]]:
    """Each deaf receiver's accuracy and further scores, in validation and in the test."""
    rows = []
    for name, scores in condition.runs[0].results.get("deaf", {}).items():
        for score in scores:
            label = f"{title} {name}" if score == "accuracy" else f"↳ {measure_name(score).lower()}"
            cells = (result_cell(condition, "deaf", name, score, s) for s in ("validation", "test"))
            rows.append([label, *cells])
    return rows


def language_tables(condition: Condition, names: Iterable[str]) -> list[Table]:
    """These scores of the language that is played; then the paper's, if it has any for the game."""
    rows = [[SCORES[n], score_cell(condition, n), chance_cell(condition, n)] for n in names]
    for name, title in LEXICON.items():
        if None not in (values := condition.results("lexicon", name)):
            figure = spread(values)
            title += ", sender 0" if condition.has_senders else ""
            rows.append([title, f"{figure.mean:,.0f}" if name == "size" else show(figure), ""])
    tables = [table(["Score", "Ours", "Chance"], rows, language_caption([condition]))]
    if paper := condition.beside_the_paper():
        rows = [
            [SCORES[name], score_cell(paper, name), show(published)]
            for name in PUBLISHED
            if (published := paper.published(name))
        ]
        caption = AS_PAPER + whose_language([condition])
        tables.append(table(["Score", "Ours, sampled", "Published"], rows, caption))
    return tables


def language_caption(conditions: list[Condition]) -> str:
    caption = _LANGUAGE + whose_scores(conditions)
    if any(condition.results("language", "concept_distance")[0] for condition in conditions):
        caption += " Among items, topsim takes the cosine distance between their features."
    return caption


def whose_scores(conditions: list[Condition]) -> str:
    """A sentence for the caption of `Condition.language`, if any condition has several senders."""
    if any(condition.has_senders for condition in conditions):
        return " In a population, a run's language score is the mean over its senders."
    return ""


def whose_language(conditions: list[Condition]) -> str:
    """A sentence for the caption of one sender's messages, if any condition has several senders."""
    if any(condition.has_senders for condition in conditions):
        return " In a population, the language is that of sender 0."
    return ""


def accuracy_cells(condition: Condition, split: str) -> list[str]:
    """The accuracy, the same with shuffled messages, and the published one."""
    if None in condition.results("accuracy", split):
        return ["", "", ""]
    ours = (spread(condition.results(kind, split)) for kind in ("accuracy", "shuffled_accuracy"))
    # The published training accuracy is of soft messages, so it measures something else.
    published = condition.published(split) if split in ("validation", "test") else None
    return [*map(show, ours), show(published)]


def measure_cells(condition: Condition, name: str, split: str) -> list[str]:
    """One of a game's further scores, and the same with shuffled messages."""
    return [result_cell(condition, "measures", name, kind, split) for kind in ("value", "shuffled")]


def result_cell(condition: Condition, *keys: str) -> str:
    """The runs' `results[key][key]...`; empty unless each has it."""
    values = condition.results(*keys)
    return "" if None in values else show(spread(values))


def score_cell(condition: Condition, name: str) -> str:
    return show(spread(condition.language(name)))


def chance_cell(condition: Condition, name: str) -> str:
    levels = condition.language("chance", name)
    return "" if None in levels else f"{spread(levels).mean:z.3f}"


def beside_chance(languages: Sequence[Mapping[str, Any]], name: str) -> str:
    """A score over several language blocks, with its chance level in brackets if it has one."""
    if not languages:
        return ""
    score = show(spread(language[name] for language in languages))
    chance = spread(language["chance"].get(name) for language in languages).mean
    return score if math.isnan(chance) else f"{score} ({chance:z.2f})"


def table(header: list[str], rows: list[list[str]], caption: str) -> Table:
    """Without the columns that are empty."""
    kept = [i for i in range(len(header)) if any(row[i] for row in rows)]
    return Table([header[i] for i in kept], [[row[i] for i in kept] for row in rows], caption)


def _gap(condition: Condition, split: str) -> str:
    stored = (stored_gap_interval(run.results, split) for run in condition.runs)
    intervals = [interval for interval in stored if interval]
    if len(intervals) < len(condition.runs):
        return ""
    lows, highs = zip(*intervals, strict=True)
    return f"{min(lows):z.2f} to {max(highs):z.2f}"
