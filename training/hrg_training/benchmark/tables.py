"""A summary as tables of plain text, which every format then escapes in its own way."""

import json
from collections import Counter

from hrg_env.evaluation.catalogue import BENCHMARKED, SCORES
from hrg_env.game.protocol import game_of
from hrg_training.benchmark.ranking import Ranking, Row, Standings
from hrg_training.benchmark.results import REFERENCE
from hrg_training.benchmark.statistics import Estimate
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
_LANGUAGE = {name: SCORES[name] for name in BENCHMARKED} | {"message_length": "Length"}
_COSTS = {"rounds_played": "Rounds", "seconds": "Seconds"}
_FORMATS = {"rounds_played": ",.0f", "seconds": ",.1f", "message_length": ".2f"}
_MAX_ERROR = 200  # characters; results.jsonl has them all


def overview(summary: Standings) -> list[Section]:
    """A section for each ranking, in their order, and one for the failures."""
    sections = []
    for ranking in summary.rankings:
        tables = [_accuracies(summary, ranking), _language_and_cost(ranking)]
        if ranking.comparisons:
            rows = [[first, second, interval(p)] for first, second, p in ranking.comparisons]
            caption = "How often a fit of the first beats one of the second, after any tuning."
            tables.append(Table(["First", "Second", "Probability (95%)"], rows, caption, labels=2))
        sections.append(Section(_title(ranking), tables))
    if failures := summary.to_dict()["failures"]:
        counts = Counter(
            (f["algorithm"], "final" if f["fold"] is None else "tuning", _short(f["error"]))
            for f in failures
        )
        rows = [[*failure, str(count)] for failure, count in counts.items()]
        caption = "A trial that failed in tuning cannot be chosen. Tracebacks are in results.jsonl."
        table = Table(["Algorithm", "Stage", "Error", "Fits"], rows, caption, labels=3)
        sections.append(Section("Failures", [table]))
    return sections


def by_task(summary: Standings) -> list[Section]:
    """For each ranking, a table for each task, with the settings that tuning chose."""
    sections = []
    for ranking in summary.rankings:
        tables = []
        for index, task in enumerate(summary.suite.tasks_of(ranking.fixed_sender)):
            header, rows = ["Algorithm", "Settings", "Test (95%)", *_BESIDE.values()], []
            for whole in ranking.rows:
                row, chosen = whole.on([whole.tasks[index]]), whole.tasks[index].settings
                listed = ", ".join(f"{k}={json.dumps(v)}" for k, v in (chosen or {}).items())
                shown = f"tuned: {listed or 'default'}" if row.tuned and chosen is not None else ""
                cells = [row.problem or interval(row.test), *_figures(row, _BESIDE)]
                rows.append([row.entry.name, shown or variant(row), *cells])
            tables.append(Table(header, rows, f"{task.name}: {task.budget:,} rounds.", labels=2))
        sections.append(Section(f"{_title(ranking)}, by task", tables, folded=True))
    return sections


def variant(row: Row) -> str:
    """Which settings a row has."""
    if row.tuned:
        return f"best of {len(row.entry.trials)}"
    return "" if row.entry.given == REFERENCE else "default"


def interval(estimate: Estimate) -> str:
    value, low, high = estimate
    return f"{value:.3f}" + ("" if low is None else f" ({low:.3f}, {high:.3f})")


def _title(ranking: Ranking) -> str:
    return "A fixed sender" if ranking.fixed_sender else "Both agents learn"


def _accuracies(summary: Standings, ranking: Ranking) -> Table:
    holdouts = list(ranking.rows[0].by_holdout())
    holdouts = holdouts if len(holdouts) > 1 else []
    header = ["Algorithm", "Given", "Settings", "Test (95%)"]
    header += [*(holdout.capitalize() for holdout in holdouts), *_BESIDE.values()]
    rows = []
    for row in ranking.rows:
        given = "" if row.entry.given == REFERENCE else row.entry.given
        parts = [row.by_holdout()[holdout] for holdout in holdouts]
        novel = ["" if row.problem else f"{part.figure('test_accuracy'):.3f}" for part in parts]
        cells = [row.problem or interval(row.test), *novel, *_figures(row, _BESIDE)]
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
    return Table(header, rows, caption, labels=3)


def _language_and_cost(ranking: Ranking) -> Table:
    columns = _COSTS if ranking.fixed_sender else _LANGUAGE | _COSTS
    shown = [r for r in ranking.rows if not (ranking.fixed_sender and r.entry.given == REFERENCE)]
    rows = [[row.entry.name, variant(row), *_figures(row, columns, row.problem)] for row in shown]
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
