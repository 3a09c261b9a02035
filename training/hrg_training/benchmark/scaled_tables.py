"""The tables of a scaled suite, as plain text that each format escapes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hrg_env.core.config import script_of
from hrg_training.benchmark.rules import ScaledRule
from hrg_training.benchmark.standings import League, Standing
from hrg_training.benchmark.suite import Suite, TaskSpec
from hrg_training.benchmark.teams import LANGUAGE_TITLES
from hrg_training.display.page import Section, Table
from hrg_training.runs.labels import title_of

_OF_A_FIT = {
    "score": ("Score", ".3f"),
    "test_accuracy": ("Test", ".3f"),
    "shuffled_accuracy": ("Shuffled", ".3f"),
    "validation_accuracy": ("Validation", ".3f"),
    **{name: (title, "z.3f") for name, title in LANGUAGE_TITLES.items()},
    "rounds_played": ("Rounds", ",.0f"),
    "cpu_seconds": ("CPU seconds", ",.1f"),
}


def overview(suite: Suite, leagues: Sequence[League], rule: ScaledRule) -> list[Section]:
    """A section for each league, and one for the tasks."""
    sections = []
    for league in leagues:
        tables = [_means(suite, league, rule), _abilities(suite, league, rule)]
        if league.duels:
            tables.append(_duels(league))
        sections.append(Section(league.title, tables))
    return [*sections, Section("The tasks", [_tasks(suite, rule)])]


def by_task(suite: Suite, leagues: Sequence[League]) -> list[Section]:
    """A table for each task of every trained pair, with its accuracies, language and cost."""
    tables = [_fits(suite, leagues, task) for task in suite.tasks]
    return [Section("Every pair, by task", tables, folded=True)]


def label(row: Standing) -> str:
    """The algorithm's name, and whether its sender had help."""
    return row.entry.name + (" (handed the mask)" if row.entry.masked else "")


def _means(suite: Suite, league: League, rule: ScaledRule) -> Table:
    titles = [f"Mean of {len(tasks)} (95%)" for tasks in league.task_sets]
    header = ["Algorithm", "Given", *titles, "Worst task", "Trials", "Rounds", "CPU seconds"]
    rows = []
    for row in league.rows:
        given = row.entry.given + (", budget self-reported" if row.self_reported else "")
        given += ", played no round" if row.played_no_round else ""
        means = [_mean(row, tasks) for tasks in league.task_sets]
        worst = rounds = seconds = ""
        if not row.problem:
            worst = "{1:.3f} on {0}".format(*row.on(sorted(row.tasks)).worst)  # ties go by name
            rounds = f"{row.cost('rounds_played'):,.0f}"
            seconds = f"{row.cost('cpu_seconds'):,.1f}" + ("*" if row.shipped else "")
        trials = str(len(row.entry.trials))
        rows.append([label(row), given, *means, worst, trials, rounds, seconds])
    top = "the task's ceiling" if rule.to_scripted else "always right"
    caption = (
        f"The suite {suite}, with {len(suite.seeds)} seed(s). A score runs from 0, "
        f"which needs no message, to 1, which is {top}."
    )
    if rule.gate == "least_gap":
        caption += " The test that messages help counts every round, so luck passes it too often."
    for tasks in league.task_sets:
        if others := [task.name for task in suite.tasks if task.name not in tasks]:
            caption += f" The mean of {len(tasks)} leaves out {' and '.join(others)}."
    caption += " The costs are those of training one seed on every task entered, without tuning."
    if any(row.shipped for row in league.rows):
        caption += " * Shipped with the package, so timed on another machine."
    return Table(header, rows, caption, labels=2)


def _mean(row: Standing, tasks: tuple[str, ...]) -> str:
    if any(task not in row.tasks for task in tasks):
        return "not entered"
    for task in tasks:
        if problem := row.on([task]).problem:
            return f"{problem} on {task}"
    return str(row.on(tasks).estimate)


def _abilities(suite: Suite, league: League, rule: ScaledRule) -> Table:
    def cell(row: Standing, task: TaskSpec) -> str:
        if problem := row.problem_on(task):
            return problem if task.name in row.tasks else "n/a"
        [scores] = row.on([task.name]).table()
        spread = f" ({min(scores):.2f}, {max(scores):.2f})" if len(scores) > 1 else ""
        return f"{np.mean(scores):.2f}{spread}"

    def is_gated(task: TaskSpec) -> bool:
        fits = (fit for r in league.rows if not r.problem_on(task) for fit in r.records(task.name))
        return any(rule.is_gated(task.name, fit) for fit in fits)

    rows = [[task.name, *(cell(row, task) for row in league.rows)] for task in suite.tasks]
    caption = "The score on each task: the mean, and in brackets the lowest and the highest seed."
    for task in suite.tasks:  # in the cells, the reasons would widen every column
        for reason in sorted({row.entry.barred_from(task) for row in league.rows} - {""}):
            caption += f" n/a: an algorithm that {reason} may not enter {task.name}."
    if doubtful := [task.name for task in suite.tasks if is_gated(task)]:
        caption += (
            f" On {' and '.join(doubtful)}, a gain counts as 0 because its interval reaches 0. "
            "A test with few distinct concepts or objects can show none."
        )
    return Table(["Task", *map(label, league.rows)], rows, caption)


def _duels(league: League) -> Table:
    rows = [[a.entry.name, b.entry.name, str(len(a.tasks)), str(p)] for a, b, p in league.duels]
    caption = (
        "How often a fit of the first beats one of the second, on the tasks that both enter. The "
        "interval redraws the seeds of each task. With few seeds it is too narrow: with three to "
        "five, it covers about 90%."
    )
    return Table(["First", "Second", "Tasks", "Probability (95%)"], rows, caption, labels=2)


def _tasks(suite: Suite, rule: ScaledRule) -> Table:
    rows = []
    for task in suite.tasks:
        game, (floor, scripted) = task.game, rule.bounds[task.name]
        channel = f"{game.num_positions} of {game.num_symbols} symbols"
        channel += f", noise {game.noise:g}" if game.noise else ""
        channel += f", erasure {game.erasure:g}" if game.erasure else ""
        channel += f"; {script_of(game)}" if script_of(game).is_dialogue else ""
        tested = f"novel {task.holdout}"
        if task.train_levels or task.holdout in ("specific", "generic"):
            tested = "novel levels"
        tested = "unseen objects" if tested == "novel unseen" else tested
        tested += ", strangers" if task.has_population else ""
        tested += f", {task.lessons} lessons" if task.lessons else ""
        world = title_of(game)
        if task.disguise and task.disguise.bend and not game.pixels:
            world += f", bend {task.disguise.bend:g}"
        figures = [f"{task.budget:,}", f"{floor:.3f}", _number(scripted, ".3f")]
        if suite.allows_replay:
            figures = [f"{task.training_rounds:,}", *figures[:2], f"{rule.ceiling(task.name):.3f}"]
        rows.append([task.name, world, channel, tested, *figures])
    titles = ["Budget", "Floor", "Scripted"]
    caption = (
        "Floor: the test accuracy that needs no message. Scripted: that of a pair with a scripted "
        "language. The best possible accuracy lies between that and 1."
    )
    if suite.allows_replay:
        titles = ["Rounds", "Budget", "Floor", "Ceiling"]
        caption = (
            "Rounds: the distinct ones for training. Budget: how many may be played with rewards "
            "alone. Floor: the test accuracy that needs no message. Ceiling: that of a scripted "
            "language which is told the attributes, or 1 if the task has none."
        )
    return Table(["Task", "World", "Message", "Test", *titles], rows, caption, labels=4)


def _fits(suite: Suite, leagues: Sequence[League], task: TaskSpec) -> Table:
    rows = []
    for row in (row for league in leagues for row in league.rows):
        if problem := row.problem_on(task):
            rows.append([label(row), problem, *[""] * (1 + len(_OF_A_FIT))])
            continue
        for seed, fit in zip(suite.seeds, row.records(task.name), strict=True):
            figures = [_number(fit.get(name), form) for name, (_, form) in _OF_A_FIT.items()]
            rows.append([label(row), row.tasks[task.name].settings_text, str(seed), *figures])
    header = ["Algorithm", "Settings", "Seed", *(title for title, _ in _OF_A_FIT.values())]
    speaker = "the first sender" if task.has_population else "the sender"
    caption = f"{task.name}. The language is that of {speaker} on training rounds."
    return Table(header, rows, caption, labels=2)


def _number(value: Any, form: str) -> str:
    return "undefined" if value is None else format(value, form)
