"""Our runs beside the published means and deviations."""

import statistics
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from hrg_env import evaluate, make_dataset
from hrg_env.core.config import Sampling
from hrg_env.evaluation.catalogue import PUBLISHED, SCORES
from hrg_training.display.numbers import show, spread
from hrg_training.display.page import Section, Table
from hrg_training.reproduce.experiments import HOLDOUTS, PARTS, SAMPLINGS, Experiment
from hrg_training.runs.published import published, published_series
from hrg_training.runs.run import Run

_EPOCHS = (10, 20, 30, 50, 100, 200, 300)
_PUBLISHED = "Published figures are those of five runs of 300 epochs (Ohmer, Duda and Bruni 2022)."


@dataclass(frozen=True)
class Result:
    """An experiment's finished runs. All but novel abstractions are read from `objects` runs."""

    experiment: Experiment
    runs: Sequence[Run]

    def under(self, holdout: str) -> list[Run]:
        return [run for run in self.runs if run.settings.holdout == holdout]

    @property
    def label(self) -> str:
        """Who played, and how much of the paper's budget they had."""
        first, count = self.runs[0], min(filter(None, map(len, map(self.under, HOLDOUTS))))
        epochs, full = first.settings.epochs, self.experiment.epochs
        short = f", {epochs} of {full} epochs" if epochs not in (None, full) else ""
        return f"our {first.settings.preset}, {count} {'run' if count == 1 else 'runs'}{short}"


def comparison(results: Sequence[Result]) -> list[Section]:
    """A section for each table that these results can fill."""
    grid = [result for result in results if result.experiment in PARTS["appendix-b"]]
    others = [result for result in results if result not in grid]
    objects = [result for result in others if result.under("objects")]
    controls = [result for result in objects if result.experiment in PARTS["appendix-a"]]
    tables = {
        "Accuracy beside the paper's": _accuracy(others),
        "Language beside the paper's": _language(objects),
        "Message length beside the paper's": _lengths(objects),
        "Validation by epoch": _curves(
            [r for r in objects if r.runs[0].settings.preset == "paper"]
        ),
        "Cross-evaluation (Appendix A)": _crossed(controls if controls[1:] else []),
        "Grid search (Appendix B)": _grid(grid),
    }
    return [Section(title, [table]) for title, table in tables.items() if table.rows]


def _cell(values: Iterable[float | None]) -> str:
    numbers = list(values)
    return show(spread(numbers)) if numbers else ""


def _pair(result: Result, ours: Iterable[str], theirs: Iterable[str]) -> Iterator[list[str]]:
    yield [result.experiment.label, result.label, *ours]
    yield ["", "published", *theirs]


def _accuracy(results: Sequence[Result]) -> Table:
    columns = {
        "validation_accuracy": ("objects", "validation"),
        "novel_objects_accuracy": ("objects", "test"),
        "novel_abstractions_accuracy": ("abstractions", "test"),
    }
    rows: list[list[str]] = []
    for result in results:
        ours, shuffled = (
            [
                _cell(r.results[block][split] for r in result.under(h))
                for h, split in columns.values()
            ]
            for block in ("accuracy", "shuffled_accuracy")
        )
        ours.append(" / ".join(cell.partition(" ")[0] or "-" for cell in shuffled))
        ours.append(f"{statistics.fmean(run.results['train_seconds'] for run in result.runs):.0f}")
        figures = published(result.experiment.game)
        rows += _pair(result, ours, [*(show(figures[name]) for name in columns), "", ""])
    splits = "Validation", "Novel objects", "Novel abstractions"
    header = ["Game", "Agents", *splits, "Each with shuffled messages", "Seconds a run"]
    return Table(header, rows, f"Greedy accuracy, mean ± deviation. {_PUBLISHED}", labels=2)


def _language(results: Sequence[Result]) -> Table:
    rows: list[list[str]] = []
    for result in results:
        blocks = [run.results["language_paper"] for run in result.under("objects")]
        figures = published(result.experiment.game)
        ours = (_cell(block.get(name) for block in blocks) for name in PUBLISHED)
        rows += _pair(result, ours, (show(figures[name]) for name in PUBLISHED))
    caption = "Sampled symbols on the training rounds, in the paper's convention."
    return Table(["Game", "Agents", *map(SCORES.__getitem__, PUBLISHED)], rows, caption, labels=2)


def _lengths(results: Sequence[Result]) -> Table:
    levels = range(1, 1 + max((result.experiment.game.attributes for result in results), default=0))
    rows: list[list[str]] = []
    for result in results:
        blocks = (run.results["language_paper"]["by_level"] for run in result.under("objects"))
        ours = list(map(_cell, zip(*(block["message_length"] for block in blocks), strict=True)))
        theirs = published_series(result.experiment.game, "message_length")
        ours += [""] * (len(levels) - len(ours))
        rows += _pair(result, ours, (show(theirs.get(level)) for level in levels))
    caption = "Symbols before the end of a sampled message, as the paper measured it, by level."
    return Table(["Game", "Agents", *(f"Level {i}" for i in levels)], rows, caption, labels=2)


def _curves(results: Sequence[Result]) -> Table:
    last = max((result.runs[0].results["epochs"] for result in results), default=0)
    epochs = [epoch for epoch in _EPOCHS if epoch <= last]
    rows: list[list[str]] = []
    for result in results if epochs else ():
        lines = [line for run in result.under("objects") for line in run.metrics]
        ours = (_cell(x["validation_accuracy"] for x in lines if x["epoch"] == e) for e in epochs)
        theirs = published_series(result.experiment.game, "validation_accuracy")
        rows += _pair(result, ours, (show(theirs.get(epoch)) for epoch in epochs))
    caption = "Greedy validation accuracy after so many epochs."
    return Table(["Game", "Agents", *(f"Epoch {e}" for e in epochs)], rows, caption, labels=2)


def _crossed(results: Sequence[Result]) -> Table:
    def accuracy(run: Run, sampling: Sampling) -> float:
        game = replace(run.game, distractor_sampling=sampling)
        validation = make_dataset(game, "objects", run.data_seed).validation
        return evaluate(*run.policies(), validation).accuracy

    rows = [
        [r.experiment.label, r.label]
        + [_cell(accuracy(run, sampling) for run in r.under("objects")) for sampling in SAMPLINGS]
        for r in results
    ]
    caption = (
        "Accuracy on the same validation concepts under each distractor sampling. The paper "
        "found the balanced rounds easier for every pair."
    )
    return Table(["Trained on", "Agents", *map(str.title, SAMPLINGS)], rows, caption, labels=2)


def _grid(results: Sequence[Result]) -> Table:
    names = "batch_size", "learning_rate", "hidden_size", "temperature_decay"
    worlds = {result.experiment.world: result for result in results}
    cells: dict[tuple[str, ...], dict[str, str]] = {}
    for result in results:
        row = cells.setdefault(tuple(str(result.experiment.settings[name]) for name in names), {})
        row[result.experiment.world] = _cell(
            run.results["accuracy"]["validation"] for run in result.runs
        )
    header = [*names, *(f"{r.experiment.label}: {r.label}" for r in worlds.values())]
    rows = [[*key, *(row.get(world, "") for world in worlds)] for key, row in cells.items()]
    caption = "Greedy validation accuracy. The paper chose 32, 0.0005, 256 and 0.99."
    return Table(header, rows, caption, labels=len(names))
