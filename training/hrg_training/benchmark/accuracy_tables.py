"""The tables of a suite that is scored by accuracy, as plain text that each format escapes."""

from collections.abc import Sequence

import numpy as np

from hrg_env.core.protocol import game_of
from hrg_training.benchmark.standings import League, Standing
from hrg_training.benchmark.statistics import probability_of_improvement
from hrg_training.benchmark.suite import Suite
from hrg_training.benchmark.teams import LANGUAGE_TITLES
from hrg_training.display.page import Section, Table
from hrg_training.runs.labels import split_name

_BESIDE = {
    "validation_accuracy": "Validation",
    "shuffled_accuracy": "Shuffled",
    "paper_accuracy": "Paper",
    "concrete_accuracy": "Concrete",
    "paper_concrete_accuracy": "Paper concrete",
}
_COSTS = {"rounds_played": "Rounds", "seconds": "Seconds"}
_FORMATS = {"rounds_played": ",.0f", "seconds": ",.1f", "message_length": ".2f"}
_BUDGETS = {False: "", True: "self-reported", None: "perhaps self-reported"}


def overview(suite: Suite, leagues: Sequence[League]) -> list[Section]:
    """A section for each league."""
    sections = []
    for league in leagues:
        tables = [_accuracies(suite, league), _language_and_cost(league)]
        if league.duels:
            tables.append(_duels(suite, league))
        sections.append(Section(league.title, tables))
    return sections


def by_task(leagues: Sequence[League]) -> list[Section]:
    """For each league, a table for each task, with the settings that tuning chose."""
    sections = []
    for league in leagues:
        tables = [_one_task(league, task) for task in league.task_sets[0]]
        sections.append(Section(f"{league.title}, by task", tables, folded=True))
    return sections


def variant(row: Standing) -> str:
    """The words for the settings that a row has."""
    if row.tuned:
        return f"best of {len(row.entry.trials)}"
    return "" if row.is_reference else "default"


def _one_task(league: League, task: str) -> Table:
    parts, rows = [row.on([task]) for row in league.rows], []
    for row in parts:
        chosen = row.tuned and row.tasks[task].settings is not None
        settings = f"tuned: {row.tasks[task].settings_text}" if chosen else variant(row)
        cells = [row.problem or str(row.estimate), *_figures(row, _BESIDE)]
        rows.append([row.entry.name, settings, *cells])
    header = ["Algorithm", "Settings", _test_title(parts[0]), *_BESIDE.values()]
    return Table(header, rows, f"{task}: {parts[0].tasks[task].task.budget:,} rounds.", labels=2)


def _test_title(row: Standing) -> str:
    """The heading of the test accuracy, which says what its brackets hold."""
    return "Test (lowest, highest seed)" if row.interval_is_range else "Test (95%)"


def _duels(suite: Suite, league: League) -> Table:
    tasks = league.task_sets[0]
    header, rows = ["First", "Second", "Probability (95%)", "On its worst task"], []
    for first, second, probability in league.duels:
        ours, theirs = (np.array(row.table())[:, None] for row in (first, second))
        on_each = probability_of_improvement(ours, theirs)
        worst = f"{on_each.min():.3f} on {tasks[on_each.argmin()]}"
        rows.append([first.entry.name, second.entry.name, str(probability), worst])
    caption = (
        "How often a fit of the first beats one of the second, after any tuning. The interval "
        f"redraws {len(suite.seeds)} seeds for each task. With few seeds it is too narrow: "
        "with three to five, it covers about 90%."
    )
    shown = len(header) if len(tasks) > 1 else len(header) - 1
    return Table(header[:shown], [row[:shown] for row in rows], caption, labels=2)


def _accuracies(suite: Suite, league: League) -> Table:
    holdouts = list(league.rows[0].by_holdout())
    holdouts = holdouts if len(holdouts) > 1 else []
    header = ["Algorithm", "Given", "Settings", _test_title(league.rows[0])]
    several = len(league.rows[0].tasks) > 1
    if several:
        header.append("Worst task")
    header += [*(holdout.capitalize() for holdout in holdouts), *_BESIDE.values()]
    rows = []
    for row in league.rows:
        given = "" if row.is_reference else row.entry.given
        if note := _BUDGETS[row.self_reported]:
            given += f", budget {note}"
        worst = ["" if row.problem else "{1:.3f} on {0}".format(*row.worst)] if several else []
        parts = [row.by_holdout()[holdout] for holdout in holdouts]
        novel = ["" if row.problem else f"{part.figure('test_accuracy'):.3f}" for part in parts]
        cells = [row.problem or str(row.estimate), *worst, *novel, *_figures(row, _BESIDE)]
        rows.append([row.entry.name, given, variant(row), *cells])
    tasks = [each.task for each in league.rows[0].tasks.values()]
    sampled = [task.game for task in tasks if "distractor_sampling" in game_of(task.game).settings]
    samplings = " and ".join(sorted({game.distractor_sampling for game in sampled}))
    tests = " and ".join(split_name("test", h).lower() for h in league.rows[0].by_holdout())
    if samplings:
        tests += f", in {samplings} rounds"
    caption = (
        f"Accuracy on the suite {suite}: interquartile means over tasks and seeds "
        f"({len(tasks)} by {len(suite.seeds)}). Test: {tests}. Shuffled: with shuffled "
        "messages. Paper: with the paper's distractors, if the game has any. Concrete: with every "
        "attribute relevant."
    )
    if not league.rows[0].interval_is_range:
        caption += " With three to five seeds, Test's interval covers under 90%, and not 95%."
    if several:
        caption += " Worst task: the lowest mean of Test on one task."
    if any(row.self_reported for row in league.rows):
        caption += " A self-reported budget was declared with reserve(), and nothing checked it."
    return Table(header, rows, caption, labels=3)


def _language_and_cost(league: League) -> Table:
    fixed_sender = league.name == "fixed_sender"
    columns = _COSTS if fixed_sender else LANGUAGE_TITLES | _COSTS
    shown = [r for r in league.rows if not (fixed_sender and r.is_reference)]
    rows = [[row.entry.name, variant(row), *_figures(row, columns, row.problem)] for row in shown]
    place = 2 + list(columns).index("rounds_played")
    for row, cells in zip(shown, rows, strict=True):
        if not row.problem and (note := _BUDGETS[row.self_reported]):
            cells[place] += f" ({note})"
    caption = "The mean cost of one fit, without its tuning."
    if not fixed_sender:
        caption = f"The language on the training rounds, as interquartile means. {caption}"
    return Table(["Algorithm", "Settings", *columns.values()], rows, caption, labels=2)


def _figures(row: Standing, scores: dict[str, str], instead: str = "") -> list[str]:
    if row.problem:
        return [instead, *[""] * (len(scores) - 1)]
    figures = {score: row.figure(score) for score in scores}
    return [
        "undefined" if figure is None else format(figure, _FORMATS.get(score, "z.3f"))
        for score, figure in figures.items()
    ]
