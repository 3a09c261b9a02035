"""A benchmark's files: its tables in each format, its scores, marl-eval's JSON and a page."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from hrg_env import InputError
from hrg_env.files import write_atomically
from hrg_training.benchmark import accuracy_tables, scaled_tables
from hrg_training.benchmark.fits import ACCURACIES, SCORES
from hrg_training.benchmark.results import RESULTS
from hrg_training.benchmark.standings import League, shared_tasks
from hrg_training.benchmark.suite import Suite
from hrg_training.benchmark.summary import Summary, overview
from hrg_training.benchmark.teams import FIGURES
from hrg_training.display.page import Section, write_page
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
    from hrg_training.benchmark import charts  # which loads matplotlib

    suite, leagues, sections = summary.suite, summary.leagues, overview(summary)
    if suite.scaled:
        details = scaled_tables.by_task(suite, leagues)
        page = [Section("Profiles", [charts.profile_chart(suite, leagues)]), *sections]
        if suite.allows_replay:
            page.insert(1, Section("Score against CPU time", [charts.cost_chart(leagues)]))
        else:
            page.append(charts.curves_section(suite, leagues))
        write_atomically(folder / "profile.png", charts.profile_png(suite, leagues))
    else:
        details, page = accuracy_tables.by_task(leagues), list(sections)
        for i, league in enumerate(leagues):
            page[i] = replace(page[i], blocks=[charts.accuracy_chart(league), *page[i].blocks])
    write_atomically(folder / "tables.md", markdown(sections + details).encode())
    write_atomically(folder / "tables.tex", latex(sections + details).encode())
    write_atomically(folder / "scores.csv", _scores_csv(suite, leagues).encode())
    for fixed_sender, name in _MARL_EVAL.items():
        held = [league for league in leagues if (league.name == "fixed_sender") == fixed_sender]
        if tasks := _marl_eval(suite, held):
            write_atomically(folder / name, json.dumps({"hrg": tasks}).encode())
        else:
            (folder / name).unlink(missing_ok=True)
    page = page + details or [Section("No algorithms", [])]
    write_page(folder / "report.html", f"Benchmark: {suite}", page)


def _scores_csv(suite: Suite, leagues: Sequence[League]) -> str:
    """A line for each final fit."""
    marks = ("masked", "shipped") if suite.scaled else ("tuned",)
    figures = ("score", *FIGURES) if suite.scaled else SCORES
    header = ["algorithm", "given", *marks, "task", "seed", "settings", *figures]
    lines: list[list[Any]] = [[*header, "error", "self_reported"]]
    for row in (row for league in leagues for row in league.rows):
        marked = (row.entry.masked, row.shipped) if suite.scaled else (row.tuned,)
        for task, (_, settings, fits) in row.tasks.items():
            for seed, fit, record in zip(suite.seeds, fits, row.records(task), strict=True):
                cells = [row.entry.name, row.entry.given, *marked, task, seed, json.dumps(settings)]
                cells += [*map(record.get, figures), fit.error if fit else "not run"]
                lines.append([*cells, record.get("self_reported")])
    return csv_text(lines)


def _marl_eval(suite: Suite, leagues: Sequence[League]) -> dict[str, Any]:
    """The final scores, at the budget, by task, algorithm and seed.

    marl-eval has no place for a failure or for a task that not all enter, and refuses a comma in
    an algorithm's name.
    """
    rows = [row for league in leagues for row in league.contenders if not row.problem]
    if not rows:
        return {}
    rows += [r for league in leagues for r in league.rows if r.is_reference and not r.problem]
    names = ("score", "test_accuracy") if suite.scaled else ACCURACIES
    defined = [name for name in names if all(row.figure(name) is not None for row in rows)]
    tasks: dict[str, Any] = {}
    for task in shared_tasks(rows):
        for row in rows:
            seeds = tasks.setdefault(task, {})[row.entry.name.replace(",", ";")] = {}
            for seed, record in zip(suite.seeds, row.records(task), strict=True):
                metrics = {name: [record[name]] for name in defined}
                step = {"step_count": row.tasks[task].task.budget, **metrics}
                seeds[f"seed_{seed}"] = {"step_1": step, "absolute_metrics": metrics}
    return tasks
