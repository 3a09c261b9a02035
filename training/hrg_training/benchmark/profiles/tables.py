"""A profile as tables of plain text."""

from typing import Any

import numpy as np

from hrg_training.benchmark.profiles.scaling import Contender, League, Profile
from hrg_training.benchmark.suite import TaskSpec
from hrg_training.benchmark.tables import LANGUAGE, interval, settings_text
from hrg_training.display.page import Section, Table
from hrg_training.runs.labels import title_of

_OF_A_FIT = {
    "score": ("Score", ".3f"),
    "test_accuracy": ("Test", ".3f"),
    "shuffled_accuracy": ("Shuffled", ".3f"),
    "validation_accuracy": ("Validation", ".3f"),
    **{name: (title, "z.3f") for name, title in LANGUAGE.items()},
    "rounds_played": ("Rounds", ",.0f"),
    "cpu_seconds": ("CPU seconds", ",.1f"),
}


def overview(profile: Profile) -> list[Section]:
    """A section for each league, and one for the tasks."""
    sections = []
    for league in profile.leagues:
        tables = [_means(profile, league), _abilities(profile, league)]
        if league.comparisons:
            tables.append(_comparisons(league))
        sections.append(Section(league.title, tables))
    return [*sections, Section("The tasks", [_tasks(profile)])]


def by_task(profile: Profile) -> list[Section]:
    """Every trained pair, with its accuracies, its language and its cost."""
    tables = [_fits(profile, task) for task in profile.suite.tasks]
    return [Section("Every pair, by task", tables, folded=True)]


def label(member: Contender) -> str:
    """Its name, and whether its sender had help."""
    return f"{member.name} (handed the mask)" if member.entry.masked else member.name


def _means(profile: Profile, league: League) -> Table:
    titles = [f"Mean of {len(tasks)} (95%)" for tasks in league.task_sets]
    header = ["Algorithm", "Given", *titles, "Worst task", "Trials", "Rounds", "CPU seconds"]
    rows = []
    for member in league.ranked:
        given = member.entry.given + (", budget self-reported" if member.self_reported else "")
        means = [_mean(member, tasks) for tasks in league.task_sets]
        worst = rounds = seconds = ""
        if table := member.table(member.rows):
            lowest, task = min(zip(np.mean(table, axis=1), member.rows, strict=True))
            worst = f"{lowest:.3f} on {task}"
            rounds = f"{_cost(member, 'rounds_played'):,.0f}"
            seconds = f"{_cost(member, 'cpu_seconds'):,.1f}" + ("*" if member.shipped else "")
        trials = str(len(member.entry.trials))
        rows.append([label(member), given, *means, worst, trials, rounds, seconds])
    caption = (
        f"The suite {profile.suite}, with {len(profile.suite.seeds)} seed(s). A score runs from 0, "
        "which needs no message, to 1, which is always right."
    )
    if profile.gate == "least_gap":
        caption += " The test that messages help counts every round, so luck passes it too often."
    for tasks in league.task_sets:
        if others := [task.name for task in profile.suite.tasks if task.name not in tasks]:
            caption += f" The mean of {len(tasks)} leaves out {' and '.join(others)}."
    caption += " The costs are those of training one seed on every task entered, without tuning."
    if any(member.shipped for member in league.members):
        caption += " * Shipped with the package, so timed on another machine."
    return Table(header, rows, caption, labels=2)


def _mean(member: Contender, tasks: tuple[str, ...]) -> str:
    if mean := member.mean(tasks):
        return interval(mean)
    if any(task not in member.rows for task in tasks):
        return "not entered"
    task = next(task for task in tasks if member.rows[task].problem)
    return f"{member.rows[task].problem} on {task}"


def _cost(member: Contender, name: str) -> float:
    return float(sum(np.mean([fit[name] for fit in member.fits(task)]) for task in member.rows))


def _abilities(profile: Profile, league: League) -> Table:
    def cell(member: Contender, task: TaskSpec) -> str:
        if member.entry.barred_from(task):
            return "n/a"
        scores = member.scores(task.name)
        if scores is None:
            return str(member.task_to_dict(task)["problem"])
        spread = f" ({min(scores):.2f}, {max(scores):.2f})" if len(scores) > 1 else ""
        return f"{np.mean(scores):.2f}{spread}"

    rows = [[task.name, *(cell(m, task) for m in league.ranked)] for task in profile.suite.tasks]
    caption = "The score on each task: the mean, and in brackets the lowest and the highest seed."
    for task in profile.suite.tasks:  # in the cells, the reasons would widen every column
        for reason in sorted({member.entry.barred_from(task) for member in league.ranked} - {""}):
            caption += f" n/a: an algorithm that {reason} may not enter {task.name}."
    if doubtful := [
        t.name for t in profile.suite.tasks if any(m.gated(t.name) for m in league.ranked)
    ]:
        caption += (
            f" On {' and '.join(doubtful)}, a gain counts as 0 because its interval reaches 0. "
            "A test with few distinct concepts or objects can show none."
        )
    return Table(["Task", *map(label, league.ranked)], rows, caption)


def _comparisons(league: League) -> Table:
    rows = [[a, b, str(len(tasks)), interval(p)] for a, b, tasks, p in league.comparisons]
    caption = (
        "How often a fit of the first beats one of the second, on the tasks that both enter. The "
        "interval redraws the seeds of each task. With few seeds it is too narrow: with three to "
        "five, it covers about 90%."
    )
    return Table(["First", "Second", "Tasks", "Probability (95%)"], rows, caption, labels=2)


def _tasks(profile: Profile) -> Table:
    rows = []
    for task in profile.suite.tasks:
        game, (floor, scripted) = task.game, profile.bounds[task.name]
        channel = f"{game.num_positions} of {game.num_symbols} symbols"
        channel += f", noise {game.noise:g}" if game.noise else ""
        tested = f"novel {task.holdout}"
        if task.train_levels or task.holdout in ("specific", "generic"):
            tested = "novel levels"
        tested += ", strangers" if task.has_population else ""
        figures = [f"{task.budget:,}", f"{floor:.3f}", _number(scripted, ".3f")]
        rows.append([task.name, title_of(game), channel, tested, *figures])
    caption = (
        "Floor: the test accuracy that needs no message. Scripted: that of a pair with a scripted "
        "language. The best possible accuracy lies between that and 1."
    )
    header = ["Task", "World", "Message", "Test", "Budget", "Floor", "Scripted"]
    return Table(header, rows, caption, labels=4)


def _fits(profile: Profile, task: TaskSpec) -> Table:
    rows = []
    for member in profile.contenders:
        found = member.task_to_dict(task)
        if found["problem"]:
            rows.append([label(member), found["problem"], *[""] * (1 + len(_OF_A_FIT))])
            continue
        settings = settings_text(found["settings"])
        for seed, fit in zip(profile.suite.seeds, found["fits"], strict=True):
            figures = [_number(fit.get(name), form) for name, (_, form) in _OF_A_FIT.items()]
            rows.append([label(member), settings or "default", str(seed), *figures])
    header = ["Algorithm", "Settings", "Seed", *(title for title, _ in _OF_A_FIT.values())]
    speaker = "the first sender" if task.has_population else "the sender"
    caption = f"{task.name}. The language is that of {speaker} on training rounds."
    return Table(header, rows, caption, labels=2)


def _number(value: Any, form: str) -> str:
    return "undefined" if value is None else format(value, form)
