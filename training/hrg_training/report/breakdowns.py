"""Scores broken down by level, and by a game's own groups, such as the context."""

from collections.abc import Sequence
from typing import Any

from hrg_env.core.protocol import game_of
from hrg_env.evaluation.catalogue import SCORES
from hrg_training.display.numbers import show, spread
from hrg_training.display.page import Section, Table
from hrg_training.report.score_tables import beside_chance, table, whose_language
from hrg_training.runs.conditions import Condition
from hrg_training.runs.labels import measure_name

_SPLITS = ("validation", "test")
_HEADER = ("Validation", "Shuffled", "Test", "Shuffled")
_LANGUAGE = ("nmi", "effectiveness", "consistency", "message_length")


def breakdown_sections(conditions: list[Condition]) -> list[Section]:
    """A section for the games that have groups; none if no condition's has."""
    grouped = [c for c in conditions if None not in c.results("by_group")]
    if not grouped:
        return []
    names = dict.fromkeys(name for c in grouped for name in c.runs[0].results["by_group"])
    intro = "Each accuracy is the mean over the rounds of that row."
    if any("granularity" in game_of(c.game).settings for c in grouped):
        intro += (
            " A context is the number of the concept's values that the distractors have too. High "
            "contexts occur only at high levels, so compare contexts within one level."
        )
    parts = [Section(c.label, _tables(c), folded=len(conditions) > 1) for c in grouped]
    return [Section(" and ".join(["By level", *names]), [intro, *parts])]


def _tables(condition: Condition) -> list[Table]:
    tables = [_by_level(condition)]
    for name in condition.runs[0].results["by_group"]:
        tables += _by_group(condition, name)
    return tables


def _by_level(condition: Condition) -> Table:
    columns = [
        condition.results(kind, split)
        for split in _SPLITS
        for kind in ("accuracy_by_level", "shuffled_accuracy_by_level")
    ]
    lines = []
    for level in range(condition.game.attributes):
        cells = [_mean([by_level[level] for by_level in runs if by_level]) for runs in columns]
        if any(cells):
            lines.append([str(level + 1), *cells])
    return table(["Level", *_HEADER], lines, "Accuracy by level.")


def _by_group(condition: Condition, name: str) -> list[Table]:
    """The accuracy and the language at each value of the group, then each further score."""
    found: dict[tuple[int, int], list[dict[str, Any]]] = {}  # each run's row
    for rows in condition.results("by_group", name):
        for row in rows:
            found.setdefault((row["level"] or 0, row["value"]), []).append(row)
    lines = [
        ([str(level or "all"), str(value)], found[level, value]) for level, value in sorted(found)
    ]
    header = ["Level", name.capitalize(), *_HEADER]

    scores = []
    for labels, rows in lines:
        languages = [row["language"] for row in rows if "language" in row]
        accuracies = _cells(rows, "accuracy", "shuffled_accuracy")
        scores.append([*labels, *accuracies, *(beside_chance(languages, n) for n in _LANGUAGE)])
    caption = (
        f"By {name}. Language scores are of the training rounds, with their chance level in "
        f"brackets.{whose_language([condition])}"
    )
    tables = [table([*header, *(SCORES[score] for score in _LANGUAGE)], scores, caption)]

    for measure in condition.measures:
        scores = []
        for labels, rows in lines:
            blocks = [row["measures"][measure] for row in rows if "measures" in row]
            scores.append([*labels, *_cells(blocks, "value", "shuffled")])
        tables.append(table(header, scores, f"{measure_name(measure)} by {name}, as a share."))
    return tables


def _cells(blocks: Sequence[dict[str, Any]], plain: str, shuffled: str) -> list[str]:
    """The cells under `_HEADER`, from these two entries of each run's block."""
    return [
        _mean([block[kind].get(split) for block in blocks])
        for split in _SPLITS
        for kind in (plain, shuffled)
    ]


def _mean(values: Sequence[float | None]) -> str:
    """A cell with the mean over the runs that have such rounds."""
    present = [value for value in values if value is not None]
    return show(spread(present)) if present else ""
