"""The scores of a sweep, against each variable that it varied."""

from collections.abc import Iterator, Sequence
from typing import Any

from hrg_env.evaluation.catalogue import SCORES
from hrg_training.display.numbers import ANY_NUMBER, SHARE, Range, grouped, range_of, show, spread
from hrg_training.display.page import Block, Chart, Section, Table
from hrg_training.report.condition_tables import accuracy_cells, whose_scores
from hrg_training.runs.conditions import Condition
from hrg_training.runs.labels import measure_name, split_name, value_text, variables_text
from hrg_training.runs.rows import last_logged, mean_language, score_columns
from hrg_training.runs.run import Run

_STRUCTURE = ("topsim_distinct", "posdis", "bosdis")
_ABOUT = (
    "A faint dot is one seed. A line joins the means, and a bar is the 95% interval of a mean "
    "(Student's t over the seeds), so it is wide where there are few seeds. The dotted line is the "
    "accuracy with shuffled messages, or a language score's chance level. That level may itself "
    "change with the variable, so read each score against it."
)


def variable_sections(conditions: list[Condition]) -> list[Section]:
    """A section for each variable that has several values among the runs."""
    sections = []
    for name in dict.fromkeys(name for c in conditions for name in c.runs[0].variables):
        varied = [c for c in conditions if name in c.runs[0].variables]
        if len({value_text(_value(c, name)) for c in varied}) > 1:
            series = _series(_in_order(varied, name), name)
            blocks: list[Block] = [
                _ABOUT + whose_scores(varied),
                *_confounds(series, name),
                *_charts(series, name),
            ]
            sections.append(Section(f"By {name}", blocks))
    return sections


def sweep_table(runs: Sequence[Run], names: Sequence[str]) -> Table:
    """The main scores for each combination of these variables' values."""
    rows = []
    for group in grouped(runs, lambda run: repr(run.variables)):
        condition = Condition(group)
        split = "test" if "test" in group[0].results["accuracy"] else "validation"
        values = [value_text(_value(condition, name)) for name in names]
        means, floors = zip(*map(mean_language, group), strict=True)
        scores = [show(spread(each[name] for each in means)) for name in _STRUCTURE]
        chances = [_chance([each.get(name) for each in floors]) for name in _STRUCTURE]
        rows.append([*values, str(len(group)), *accuracy_cells(condition, split)[:2], *scores])
        rows.append(["↳ chance", *[""] * (len(names) + 2), *chances])
    header = [*names, "Runs", "Accuracy", "Shuffled", *(SCORES[name] for name in _STRUCTURE)]
    caption = "Mean ± deviation over the seeds. Accuracy is on the test rounds, or else validation."
    caption += whose_scores([Condition([run]) for run in runs])
    return Table(header, rows, caption, labels=len(names))


def _chance(levels: Sequence[float | None]) -> str:
    return "" if None in levels else f"{spread(levels).mean:z.3f}"


def _value(condition: Condition, name: str) -> Any:
    return condition.runs[0].variables[name]


def _in_order(conditions: list[Condition], name: str) -> list[Condition]:
    """Numbers first and from the smallest; then all else, by its text."""

    def rank(condition: Condition) -> tuple[bool, Any]:
        value = _value(condition, name)
        return (False, value) if isinstance(value, int | float) else (True, value_text(value))

    return sorted(conditions, key=rank)


def _series(conditions: list[Condition], name: str) -> dict[str, list[Condition]]:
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


def _confounds(series: dict[str, list[Condition]], name: str) -> list[str]:
    """A sentence on what else changes along a line, as a preset's budget does with the world."""
    changing = dict.fromkeys(
        setting
        for group in series.values()
        for setting in dict.fromkeys(key for c in group for key in c.runs[0].condition)
        if setting != name
        and not setting.startswith("own_")
        and len({repr(c.runs[0].condition.get(setting)) for c in group}) > 1
    )
    return [f"These settings change along with {name}: {', '.join(changing)}."] if changing else []


def _charts(series: dict[str, list[Condition]], name: str) -> Iterator[Chart]:
    from hrg_training.report.trends import MOST_TRENDS, Mark, Trend, trend_chart

    conditions = _in_order([c for group in series.values() for c in group], name)
    axis = list({value_text(_value(c, name)): _value(c, name) for c in conditions}.values())
    columns = {c: [score_columns(run) for run in c.runs] for c in conditions}

    def mark(c: Condition, column: str, floor: str) -> Mark:
        rows = columns[c]
        return Mark(_value(c, name), [r.get(column) for r in rows], [r.get(floor) for r in rows])

    for title, column, floor in _plotted(conditions):
        trends = [
            Trend(label, [mark(c, column, floor) for c in group]) for label, group in series.items()
        ]
        possible = _possible(column, floor, [row for rows in columns.values() for row in rows])
        y = title
        if column in SCORES and any(c.has_senders for c in conditions):
            y += ", mean over senders"
        floor_name = "Chance" if floor.startswith("chance") else "Shuffled"
        for number, start in enumerate(range(0, len(trends), MOST_TRENDS), 1):
            heading = f"{title} by {name}" + (f" ({number})" if number > 1 else "")
            part = trends[start : start + MOST_TRENDS]
            if any(trend.is_defined for trend in part):
                yield Chart(trend_chart(heading, name, y, axis, part, floor_name, possible))


def _possible(column: str, floor: str, rows: Sequence[dict[str, Any]]) -> Range:
    """The values that a column can take. A game's own measure need not be a share."""
    if column in SCORES:
        return range_of(column)
    values = [row.get(key) or 0 for row in rows for key in (column, floor)]
    return SHARE if floor and all(0 <= value <= 1 for value in values) else ANY_NUMBER


def _plotted(conditions: list[Condition]) -> Iterator[tuple[str, str, str]]:
    """For each chart: its title, its column of the tidy table, and the column of its floor."""
    runs = [run for condition in conditions for run in condition.runs]
    holdouts = {condition.holdout for condition in conditions}
    holdout = holdouts.pop() if len(holdouts) == 1 else "none"
    splits = dict.fromkeys(split for run in runs for split in run.results["accuracy"])
    for split in [split for split in splits if split != "train"]:
        title = split_name(split, holdout)
        yield f"{title} accuracy", f"{split}_accuracy", f"{split}_shuffled_accuracy"
        for name in dict.fromkeys(name for c in conditions for name in c.measures):
            heading = f"{title}, {measure_name(name).lower()}"
            yield heading, f"{split}_{name}", f"{split}_shuffled_{name}"
    for name in dict.fromkeys([*_STRUCTURE, *SCORES]):
        yield SCORES[name], name, f"chance_{name}"
    for name in dict.fromkeys(name for run in runs for name in last_logged(run)):
        yield f"Last {name}", f"last_{name}", ""
