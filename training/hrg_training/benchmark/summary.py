"""The summary that `run_benchmark` returns: its figures as JSON, and its tables."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from hrg_training.benchmark import accuracy_tables, scaled_tables
from hrg_training.benchmark.fits import SCORES
from hrg_training.benchmark.results import REFERENCE, Entry, Results, shipped_results
from hrg_training.benchmark.rules import ScaledRule, rule_of
from hrg_training.benchmark.standings import League, Standing, leagues_of
from hrg_training.benchmark.suite import TaskSpec
from hrg_training.display.page import Section, Table
from hrg_training.display.text import markdown, printable

_MAX_ERROR = 200  # characters; results.jsonl has them all


class Summary:
    """A benchmark's findings. `print` shows its tables, and `to_dict` gives their figures."""

    def __init__(self, results: Results, shipped: Iterable[Entry] = ()) -> None:
        self.suite, self.checksum = results.suite, results.checksum
        self.rule = rule_of(results)
        self.leagues = leagues_of(results, self.rule, shipped)
        self._entries = [entry for entry in results.entries.values() if entry.given != REFERENCE]

    @property
    def failed(self) -> list[str]:
        """The algorithms of which a fit failed, be it only in tuning."""
        return list(dict.fromkeys(failure["algorithm"] for failure in _failures(self)))

    def to_dict(self) -> dict[str, Any]:
        """The figures, ready for JSON."""
        suite = {"suite": self.suite.name, "version": self.suite.version, "checksum": self.checksum}
        leagues = {league.name: _league_to_dict(self, league) for league in self.leagues}
        failures = {"failures": list(_failures(self))}
        if not isinstance(self.rule, ScaledRule):
            return suite | leagues | failures
        bounds = {task: each._asdict() for task, each in self.rule.bounds.items()}
        return suite | failures | {"bounds": bounds, "gate": self.rule.gate, "leagues": leagues}

    def __str__(self) -> str:
        return markdown(overview(self))

    def __repr__(self) -> str:
        names = ", ".join(entry.name for entry in self._entries)
        return f"<benchmark of {names} on the suite {self.suite}>"


def summarize(results: Results) -> Summary:
    """Summarise the results, beside the shipped ones if those are on the same rounds."""
    shipped = shipped_results(results.suite)
    if shipped and shipped.checksum == results.checksum:
        return Summary(results, shipped.entries.values())
    return Summary(results)


def overview(summary: Summary) -> list[Section]:
    """The tables that are printed: a section for each league comes first, and the failures last."""
    if isinstance(summary.rule, ScaledRule):
        sections = scaled_tables.overview(summary.suite, summary.leagues, summary.rule)
    else:
        sections = accuracy_tables.overview(summary.suite, summary.leagues)
    counts = Counter(
        (f["algorithm"], f["task"], "final" if f["fold"] is None else "tuning", _short(f["error"]))
        for f in _failures(summary)
    )
    if counts:
        rows = [[*failure, str(count)] for failure, count in counts.items()]
        caption = "A trial that failed in tuning cannot be chosen. Tracebacks are in results.jsonl."
        table = Table(["Algorithm", "Task", "Stage", "Error", "Fits"], rows, caption, labels=4)
        sections.append(Section("Failures", [table]))
    return sections


def _failures(summary: Summary) -> Iterator[dict[str, Any]]:
    """The failed fits, apart from final ones with settings that tuning has since passed over."""
    tasks = {task.name: task for task in summary.suite.tasks}
    for entry in summary._entries:
        for key, fit in sorted(entry.fits.items(), key=lambda item: str(item[0])):
            shown_trials = (0, entry.search(tasks[key.task]).best)
            if fit.error and (key.fold is not None or key.trial in shown_trials):
                yield {"algorithm": entry.name, **key._asdict(), "error": fit.error}


def _short(error: str) -> str:
    text = printable(error[: _MAX_ERROR + 1])
    return text if len(text) <= _MAX_ERROR else text[:_MAX_ERROR] + "..."


def _league_to_dict(summary: Summary, league: League) -> dict[str, Any]:
    suite = summary.suite
    rows = [
        {"algorithm": row.entry.name, "given": row.entry.given}
        | (_scaled_figures(row, league, suite.tasks) if suite.scaled else _accuracy_figures(row))
        for row in league.rows
    ]
    comparisons = [
        {"first": first.entry.name, "second": second.entry.name}
        | ({"tasks": list(first.tasks)} if suite.scaled else {})
        | {"probability": probability.value, "interval": list(probability[1:])}
        for first, second, probability in league.duels
    ]
    return {"rows": rows, "comparisons": comparisons}


def _accuracy_figures(row: Standing) -> dict[str, Any]:
    scores = interval = worst = None
    if not row.problem:
        scores = {score: row.figure(score) for score in SCORES}
        for holdout, part in row.by_holdout().items():
            scores[f"novel_{holdout}_accuracy"] = part.figure("test_accuracy")
        interval = list(row.estimate[1:])
        worst = dict(zip(("name", "test_accuracy"), row.worst, strict=True))
    return {
        "tuned": row.tuned,
        "trials": len(row.entry.trials) if row.tuned else 0,
        "problem": row.problem or None,
        "scores": scores,
        "test_interval": interval,
        "test_interval_kind": "range" if row.interval_is_range else "95% bootstrap",
        "worst_task": worst,
        "self_reported": row.self_reported,
        "settings": {task: each.settings for task, each in row.tasks.items()},
    }


def _scaled_figures(row: Standing, league: League, tasks: Iterable[TaskSpec]) -> dict[str, Any]:
    def on_task(task: TaskSpec) -> dict[str, Any]:
        if problem := row.problem_on(task):
            return {"problem": problem}
        return {
            "problem": None,
            "score": row.on([task.name]).estimate.value,
            "settings": row.tasks[task.name].settings,
            "fits": row.records(task.name),
        }

    parts = [row.on(names) for names in league.task_sets if set(names) <= set(row.tasks)]
    return {
        "masked": row.entry.masked,
        "self_reported": bool(row.self_reported),
        "played_no_round": row.played_no_round,
        "shipped": row.shipped,
        "trials": len(row.entry.trials),
        "means": [
            {"tasks": list(p.tasks), "score": p.estimate.value, "interval": list(p.estimate[1:])}
            for p in parts
            if not p.problem
        ],
        "tasks": {task.name: on_task(task) for task in tasks},
    }
