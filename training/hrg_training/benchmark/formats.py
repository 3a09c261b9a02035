"""A benchmark's files: its tables in each format, its scores, marl-eval's JSON and a page."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from hrg_env import InputError
from hrg_env.files import write_atomically
from hrg_training.benchmark.fits import ACCURACIES, SCORES
from hrg_training.benchmark.profiles import files as profile_files
from hrg_training.benchmark.ranking import Ranking, Standings
from hrg_training.benchmark.results import REFERENCE, RESULTS
from hrg_training.benchmark.summary import Summary, by_task, overview
from hrg_training.benchmark.tables import variant
from hrg_training.display.page import Chart, Section, write_page
from hrg_training.display.text import csv_text, latex, markdown

_FILES = ("tables.md", "tables.tex", "scores.csv", "report.html", "profile.png")
_MARL_EVAL = {False: "marl-eval.json", True: "marl-eval-fixed-sender.json"}  # by fixed_sender


def check_free(folder: Path) -> None:
    """Refuse a folder without a benchmark in which `write_files` would replace a file."""
    for name in (*_FILES, *_MARL_EVAL.values()):
        if (folder / name).exists() and not (folder / RESULTS).exists():
            raise InputError(
                f"{folder / name} is not a benchmark's, and would be replaced: move it, choose "
                "another folder (--out) or replace it (--overwrite, overwrite=True)."
            )


def write_files(summary: Summary, folder: Path) -> None:
    """Write every format, and remove a marl-eval file that has nothing left to hold."""
    sections, details = overview(summary), by_task(summary)
    texts = {
        "tables.md": markdown(sections + details),
        "tables.tex": latex(sections + details),
        "scores.csv": scores_csv(summary),
    }
    names = dict(_MARL_EVAL)
    if profile := summary._profile:
        texts["scores.csv"] = profile_files.scores_csv(profile)
        if scores := profile_files.marl_eval(profile):
            texts[names.pop(False)] = json.dumps(scores)
        write_atomically(folder / "profile.png", profile_files.picture(profile))
        sections = profile_files.with_charts(profile, sections)
    for index, ranking in enumerate(summary.rankings):
        if ranking.contenders:
            texts[names.pop(ranking.fixed_sender)] = json.dumps(marl_eval(summary, ranking))
        sections[index] = replace(
            sections[index], blocks=[_chart(ranking), *sections[index].blocks]
        )
    for name, text in texts.items():
        write_atomically(folder / name, text.encode())
    for name in names.values():
        (folder / name).unlink(missing_ok=True)
    sections = sections + details or [Section("No algorithms", [])]
    write_page(folder / "report.html", f"Benchmark: {summary.suite}", sections)


def scores_csv(summary: Standings) -> str:
    """A line for each final fit."""
    header = [
        "algorithm",
        "given",
        "tuned",
        "task",
        "seed",
        "settings",
        *SCORES,
        "error",
        "self_reported",
    ]
    lines = []
    for row in (row for ranking in summary.rankings for row in ranking.rows):
        for each in row.tasks:
            for seed, fit in zip(summary.suite.seeds, each.fits, strict=True):
                cells = [row.entry.name, row.entry.given, row.tuned, each.task.name, seed]
                cells += [json.dumps(each.settings), *(fit and fit.scores.get(s) for s in SCORES)]
                cells.append(fit.error if fit else "not run")
                lines.append([*cells, fit and fit.scores.get("self_reported")])
    return csv_text([header, *lines])


def marl_eval(summary: Standings, ranking: Ranking) -> dict[str, Any]:
    """The final accuracies, at the budget, of the algorithms that have them all.

    marl-eval has no place for a failure, and refuses a comma in an algorithm's name.
    """
    references = [row for row in ranking.rows if row.entry.given == REFERENCE and not row.problem]
    rows = ranking.contenders + references
    scores = [score for score in ACCURACIES if all(row.figure(score) is not None for row in rows)]
    tasks: dict[str, Any] = {}
    for row in rows:
        for each in row.tasks:
            seeds = tasks.setdefault(each.task.name, {})[row.entry.name.replace(",", ";")] = {}
            for seed, fit in zip(summary.suite.seeds, each.fits, strict=True):
                assert fit
                metrics = {score: [fit.scores[score]] for score in scores}
                step = {"step_count": each.task.budget, **metrics}
                seeds[f"seed_{seed}"] = {"step_1": step, "absolute_metrics": metrics}
    return {"hrg": tasks}


def _chart(ranking: Ranking) -> Chart:
    from hrg_training.display.chart_style import COLOURS, GREY, panel, wrapped

    rows, labels = ranking.rows, []
    figure, axes = panel("Test accuracy", "interquartile mean", height=1.0 + 0.32 * len(rows))
    for place, row in enumerate(rows):
        labels.append(wrapped(", ".join(filter(None, [row.entry.name, variant(row)])), 28))
        if row.problem:
            axes.text(0.02, place, row.problem, va="center", size=9, color=COLOURS[5])
            continue
        colour = GREY if row.entry.given == REFERENCE else COLOURS[0 if row.tuned else 4]
        axes.plot(row.test.value, place, "o", color=colour, markersize=5)
        axes.plot(row.worst[1], place, "x", color=COLOURS[5], markersize=5)
        if row.test.low is not None and row.test.high is not None:
            axes.plot([row.test.low, row.test.high], [place] * 2, color=colour, linewidth=2)
    axes.set_yticks(range(len(rows)), labels, size=9)
    axes.set(xlim=(0, 1.03), ylim=(len(rows) - 0.5, -0.5))
    bars = "redraw the seeds within each task; with few seeds, they cover less than 95%"
    if rows[0].interval_is_range:
        bars = "run from the lowest seed to the highest"
    return Chart(figure, f"Bars {bars}. A cross is the mean on the worst task.")
