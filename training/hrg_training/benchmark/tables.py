"""A summary as tables of plain text, which every format then escapes in its own way."""

import json
from collections import Counter

import numpy as np

from hrg_env.core.protocol import game_of
from hrg_env.evaluation.catalogue import BENCHMARKED, SCORES
from hrg_training.algorithms.tuning import Settings
from hrg_training.benchmark.ranking import Ranking, Row, Standings
from hrg_training.benchmark.results import REFERENCE
from hrg_training.benchmark.statistics import Estimate, probability_of_improvement
from hrg_training.display.page import Section, Table
from hrg_training.display.text import printable
from hrg_training.runs.labels import split_name

_BESIDE = {
    "validation_accuracy": "Validation",
    "shuffled_accuracy": "Shuffled",
    "paper_accuracy": "Paper",
    "concrete_accuracy": "Concrete",
    "paper_concrete_accuracy": "Paper concrete",
}
LANGUAGE = {name: SCORES[name] for name in BENCHMARKED} | {"message_length": "Length"}
_COSTS = {"rounds_played": "Rounds", "seconds": "Seconds"}
_FORMATS = {"rounds_played": ",.0f", "seconds": ",.1f", "message_length": ".2f"}
_BUDGETS = {False: "", True: "self-reported", None: "perhaps self-reported"}
_MAX_ERROR = 200  # characters; results.jsonl has them all


def overview(summary: Standings) -> list[Section]:
    """A section for each ranking, in their order, and one for the failures."""
    sections = []
    for ranking in summary.rankings:
        tables = [_accuracies(summary, ranking), _language_and_cost(ranking)]
        if ranking.comparisons:
            tables.append(_comparisons(ranking))
        sections.append(Section(_title(ranking), tables))
    if failures := summary.to_dict()["failures"]:
        counts = Counter(
            (
                f["algorithm"],
                f["task"],
                "final" if f["fold"] is None else "tuning",
                _short(f["error"]),
            )
            for f in failures
        )
        rows = [[*failure, str(count)] for failure, count in counts.items()]
        caption = "A trial that failed in tuning cannot be chosen. Tracebacks are in results.jsonl."
        table = Table(["Algorithm", "Task", "Stage", "Error", "Fits"], rows, caption, labels=4)
        sections.append(Section("Failures", [table]))
    return sections


def by_task(summary: Standings) -> list[Section]:
    """For each ranking, a table for each task, with the settings that tuning chose."""
    sections = []
    for ranking in summary.rankings:
        tables = []
        for index, task in enumerate(summary.suite.tasks_of(ranking.fixed_sender)):
            title = _test_title(ranking.rows[0].on([ranking.rows[0].tasks[index]]))
            header, rows = ["Algorithm", "Settings", title, *_BESIDE.values()], []
            for whole in ranking.rows:
                row, chosen = whole.on([whole.tasks[index]]), whole.tasks[index].settings
                listed = settings_text(chosen or {})
                shown = f"tuned: {listed or 'default'}" if row.tuned and chosen is not None else ""
                cells = [row.problem or interval(row.test), *_figures(row, _BESIDE)]
                rows.append([row.entry.name, shown or variant(row), *cells])
            tables.append(Table(header, rows, f"{task.name}: {task.budget:,} rounds.", labels=2))
        sections.append(Section(f"{_title(ranking)}, by task", tables, folded=True))
    return sections


def settings_text(settings: Settings) -> str:
    """Such as `rate=0.3, batch_size=32`."""
    return ", ".join(f"{name}={json.dumps(value)}" for name, value in settings.items())


def variant(row: Row) -> str:
    """Which settings a row has."""
    if row.tuned:
        return f"best of {len(row.entry.trials)}"
    return "" if row.entry.given == REFERENCE else "default"


def interval(estimate: Estimate) -> str:
    value, low, high = estimate
    return f"{value:.3f}" + ("" if low is None else f" ({low:.3f}, {high:.3f})")


def _test_title(row: Row) -> str:
    """The heading of the test accuracy, which says what its brackets hold."""
    return "Test (lowest, highest seed)" if row.interval_is_range else "Test (95%)"


def _comparisons(ranking: Ranking) -> Table:
    tables = {row.entry.name: np.array(row.table("test_accuracy")) for row in ranking.contenders}
    tasks = ranking.rows[0].tasks
    header, rows = ["First", "Second", "Probability (95%)", "On its worst task"], []
    for first, second, estimate in ranking.comparisons:
        by_task = probability_of_improvement(tables[first][:, None], tables[second][:, None])
        worst = f"{by_task.min():.3f} on {tasks[by_task.argmin()].task.name}"
        rows.append([first, second, interval(estimate), worst])
    caption = (
        "How often a fit of the first beats one of the second, after any tuning. The interval "
        f"redraws {len(tasks[0].fits)} seeds for each task. With few seeds it is too narrow: "
        "with three to five, it covers about 90%."
    )
    shown = len(header) if len(tasks) > 1 else len(header) - 1
    return Table(header[:shown], [row[:shown] for row in rows], caption, labels=2)


def _title(ranking: Ranking) -> str:
    return "A fixed sender" if ranking.fixed_sender else "Both agents learn"


def _accuracies(summary: Standings, ranking: Ranking) -> Table:
    holdouts = list(ranking.rows[0].by_holdout())
    holdouts = holdouts if len(holdouts) > 1 else []
    header = ["Algorithm", "Given", "Settings", _test_title(ranking.rows[0])]
    several = len(ranking.rows[0].tasks) > 1
    if several:
        header.append("Worst task")
    header += [*(holdout.capitalize() for holdout in holdouts), *_BESIDE.values()]
    rows = []
    for row in ranking.rows:
        given = "" if row.entry.given == REFERENCE else row.entry.given
        if note := _BUDGETS[row.self_reported]:
            given += f", budget {note}"
        worst = ["" if row.problem else "{1:.3f} on {0}".format(*row.worst)] if several else []
        parts = [row.by_holdout()[holdout] for holdout in holdouts]
        novel = ["" if row.problem else f"{part.figure('test_accuracy'):.3f}" for part in parts]
        cells = [row.problem or interval(row.test), *worst, *novel, *_figures(row, _BESIDE)]
        rows.append([row.entry.name, given, variant(row), *cells])
    tasks = summary.suite.tasks_of(ranking.fixed_sender)
    sampled = [task.game for task in tasks if "distractor_sampling" in game_of(task.game).settings]
    samplings = " and ".join(sorted({game.distractor_sampling for game in sampled}))
    tests = " and ".join(split_name("test", h).lower() for h in ranking.rows[0].by_holdout())
    if samplings:
        tests += f", in {samplings} rounds"
    caption = (
        f"Accuracy on the suite {summary.suite}: interquartile means over tasks and seeds "
        f"({len(tasks)} by {len(summary.suite.seeds)}). Test: {tests}. Shuffled: with shuffled "
        "messages. Paper: with the paper's distractors, if the game has any. Concrete: with every "
        "attribute relevant."
    )
    if not ranking.rows[0].interval_is_range:
        caption += " With three to five seeds, Test's interval covers under 90%, and not 95%."
    if several:
        caption += " Worst task: the lowest mean of Test on one task."
    if any(row.self_reported for row in ranking.rows):
        caption += " A self-reported budget was declared with reserve(), and nothing checked it."
    return Table(header, rows, caption, labels=3)


def _language_and_cost(ranking: Ranking) -> Table:
    columns = _COSTS if ranking.fixed_sender else LANGUAGE | _COSTS
    shown = [r for r in ranking.rows if not (ranking.fixed_sender and r.entry.given == REFERENCE)]
    rows = [[row.entry.name, variant(row), *_figures(row, columns, row.problem)] for row in shown]
    place = 2 + list(columns).index("rounds_played")
    for row, cells in zip(shown, rows, strict=True):
        if not row.problem and (note := _BUDGETS[row.self_reported]):
            cells[place] += f" ({note})"
    caption = "The mean cost of one fit, without its tuning."
    if not ranking.fixed_sender:
        caption = f"The language on the training rounds, as interquartile means. {caption}"
    return Table(["Algorithm", "Settings", *columns.values()], rows, caption, labels=2)


def _figures(row: Row, scores: dict[str, str], instead: str = "") -> list[str]:
    if row.problem:
        return [instead, *[""] * (len(scores) - 1)]
    figures = {score: row.figure(score) for score in scores}
    return [
        "undefined" if figure is None else format(figure, _FORMATS.get(score, "z.3f"))
        for score, figure in figures.items()
    ]


def _short(error: str) -> str:
    text = printable(error[: _MAX_ERROR + 1])
    return text if len(text) <= _MAX_ERROR else text[:_MAX_ERROR] + "..."
