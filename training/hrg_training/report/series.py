"""A sweep's conditions in series, along each of which a single variable changes."""

from typing import Any

from hrg_training.display.numbers import grouped, natural_order
from hrg_training.runs.conditions import Condition
from hrg_training.runs.labels import value_text, variables_text

Series = dict[str, list[Condition]]
"""The conditions in the order of one variable's values, by a label of what they share."""


def series_by_variable(conditions: list[Condition]) -> dict[str, Series]:
    """The series of each variable that has several values among the runs."""
    found = {}
    for name in dict.fromkeys(name for c in conditions for name in c.runs[0].variables):
        varied = [c for c in conditions if name in c.runs[0].variables]
        if len({value_text(value_in(c, name)) for c in varied}) > 1:
            found[name] = _series(in_order(varied, name), name)
    return found


def value_in(condition: Condition, name: str) -> Any:
    """The value that the condition gives to a variable."""
    return condition.runs[0].variables[name]


def in_order(conditions: list[Condition], name: str) -> list[Condition]:
    """Numbers first and from the smallest; then all else, by its text."""

    def rank(condition: Condition) -> tuple[bool, Any]:
        value = value_in(condition, name)
        return (
            (False, value)
            if isinstance(value, int | float)
            else (True, natural_order(value_text(value)))
        )

    return sorted(conditions, key=rank)


def _series(conditions: list[Condition], name: str) -> Series:
    """The conditions that one line joins, by its label. No two of them share a value of `name`."""
    every = [condition.runs[0].variables for condition in conditions]
    others = [k for k in dict.fromkeys(k for each in every for k in each) if k != name]
    others = [k for k in others if len({value_text(each.get(k)) for each in every}) > 1]
    # Several sweeps may be reported together: then their labels tell them apart.
    apart = {
        part
        for alike in grouped(conditions, lambda c: repr(sorted(c.runs[0].variables.items())))
        for part in {part for c in alike for part in c.parts}
        if len({c.parts.get(part) for c in alike}) > 1
    }

    def label(condition: Condition) -> str:
        variables = {k: v for k, v in condition.runs[0].variables.items() if k in others}
        parts = [text for part, text in condition.parts.items() if part in apart]
        return ", ".join(filter(None, [*parts, variables_text(variables)]))

    return {label(group[0]): group for group in grouped(conditions, label)}
