"""Scores broken down by level, and by a game's own groups, such as the context."""

from collections.abc import Sequence
from typing import Any

from hrg_env.evaluation.catalogue import SCORES
from hrg_training.display.numbers import show, spread
from hrg_training.display.page import Block, Section, Table
from hrg_training.report.cells import table
from hrg_training.runs.conditions import Condition

_LANGUAGE = ("nmi", "effectiveness", "consistency", "message_length")


def breakdown_sections(conditions: list[Condition]) -> list[Section]:
    """A section for the games that have groups; none if no condition's has."""
    parts = [
        Section(condition.label, _tables(condition), folded=len(conditions) > 1)
        for condition in conditions
        if None not in condition.results("by_group")
    ]
    intro: Block = (
        "Each accuracy is the mean over the rounds of that row. A context is the number of the "
        "concept's values that the distractors have too. High contexts occur only at high "
        "levels, so "
        "compare contexts within one level."
    )
    return [Section("By level and context", [intro, *parts])] if parts else []


def _tables(condition: Condition) -> list[Table]:
    tables = [_by_level(condition)]
    for name in condition.runs[0].results["by_group"]:
        cells: dict[tuple[int, int], list[dict[str, Any]]] = {}
        for rows in condition.results("by_group", name):
            for row in rows:
                cells.setdefault((row["level"] or 0, row["value"]), []).append(row)
        lines = [
            [str(level or "all"), str(value), *_cells(rows)]
            for (level, value), rows in sorted(cells.items())
        ]
        header = ["Level", name.capitalize(), "Validation", "Shuffled", "Test", "Shuffled"]
        header += [SCORES[score] for score in _LANGUAGE]
        tables.append(
            table(
                header,
                lines,
                f"By {name}. Language scores are of the training rounds, with their chance level "
                "in brackets.",
            )
        )
    return tables


def _by_level(condition: Condition) -> Table:
    lines = []
    for level in range(condition.game.attributes):
        splits = (condition.results("accuracy_by_level", split) for split in ("validation", "test"))
        lines.append(
            [str(level + 1), *(_mean([each and each[level] for each in runs]) for runs in splits)]
        )
    return table(["Level", "Validation", "Test"], lines, "Accuracy by level.")


def _cells(rows: Sequence[dict[str, Any]]) -> list[str]:
    """One line of the table, from each run's row."""
    cells = [
        _mean([row[kind].get(split) for row in rows])
        for split in ("validation", "test")
        for kind in ("accuracy", "shuffled_accuracy")
    ]
    languages = [row["language"] for row in rows if "language" in row]
    for score in _LANGUAGE:
        chance = _mean([language["chance"].get(score) for language in languages]).partition(" ")[0]
        cells.append(
            _mean([language[score] for language in languages]) + (f" ({chance})" if chance else "")
        )
    return cells


def _mean(values: Sequence[float | None]) -> str:
    """Over the runs that have such rounds."""
    present = [value for value in values if value is not None]
    return show(spread(present)) if present else ""
