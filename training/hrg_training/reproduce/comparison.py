"""Our runs beside the published means and deviations."""

import statistics
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from hrg_agents import RSASender
from hrg_env import evaluate, make_dataset
from hrg_env.core.config import Sampling
from hrg_env.evaluation.catalogue import PUBLISHED, SCORES
from hrg_training.display.numbers import grouped, show, spread
from hrg_training.display.page import Section, Table
from hrg_training.reproduce.experiments import (
    PARTS,
    SAMPLINGS,
    AnyExperiment,
    ConceptExperiment,
    Experiment,
)
from hrg_training.runs.published import (
    CONCEPT_CREDIT,
    published,
    published_concepts,
    published_series,
)
from hrg_training.runs.run import Run

_RSA_ROUNDS = 500  # of the test: each tries the whole lexicon
_EPOCHS = (10, 20, 30, 50, 100, 200, 300)
_PUBLISHED = "Published figures are those of five runs of 300 epochs (Ohmer, Duda and Bruni 2022)."


@dataclass(frozen=True)
class Result:
    """An experiment's finished runs, under all of its holdouts."""

    experiment: AnyExperiment
    runs: Sequence[Run]

    def under(self, holdout: str) -> list[Run]:
        return [run for run in self.runs if run.settings.holdout == holdout]

    @property
    def game_label(self) -> str:
        if isinstance(self.experiment, ConceptExperiment):
            return f"{self.experiment.game.world} {self.experiment.condition}"
        return self.experiment.label

    @property
    def label(self) -> str:
        """Who played, and how much of the paper's budget they had."""
        first, count = self.runs[0], min(Counter(r.settings.holdout for r in self.runs).values())
        epochs, full = first.settings.epochs, self.experiment.epochs
        short = f", {epochs} of {full} epochs" if epochs not in (None, full) else ""
        return f"our {first.settings.preset}, {count} {'run' if count == 1 else 'runs'}{short}"


def comparison(results: Sequence[Result]) -> list[Section]:
    """A section for each table that these results can fill."""
    grid = [result for result in results if result.experiment in PARTS["appendix-b"]]
    others = [r for r in results if isinstance(r.experiment, Experiment) and r not in grid]
    # In the hierarchical game, all but novel abstractions are read from `objects` runs.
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
    studies = [(e.study, r) for r in results if isinstance(e := r.experiment, ConceptExperiment)]
    for study in grouped(studies, lambda pair: pair[0]):
        tables[f"The concept game: {study[0][0]}"] = _study([result for _, result in study])
    return [Section(title, [table]) for title, table in tables.items() if table.rows]


def _cell(values: Iterable[float | None]) -> str:
    numbers = list(values)
    return show(spread(numbers)) if numbers else ""


def _pair(result: Result, ours: Iterable[str], theirs: Iterable[str]) -> Iterator[list[str]]:
    yield [result.game_label, result.label, *ours]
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
        [r.game_label, r.label]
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
    header = [*names, *(f"{r.game_label}: {r.label}" for r in worlds.values())]
    rows = [[*key, *(row.get(world, "") for world in worlds)] for key, row in cells.items()]
    caption = "Greedy validation accuracy. The paper chose 32, 0.0005, 256 and 0.99."
    return Table(header, rows, caption, labels=len(names))


def _rsa_accuracy(run: Run) -> float:
    sender, receiver = run.policies()
    rsa = RSASender(sender, receiver, run.data.train)
    return evaluate(rsa, receiver, rsa.with_context(run.data.test[:_RSA_ROUNDS])).accuracy


def _deaf(run: Run) -> float:
    return float(max(row["accuracy"]["test"] for row in run.results["deaf"].values()))


# For each column: the published figure's name, and how a run gives ours.
_STUDY_COLUMNS: dict[str, tuple[str, Callable[[Run], float | None]]] = {
    "Validation": ("validation", lambda run: run.results["accuracy"]["validation"]),
    "Test": ("test", lambda run: run.results["accuracy"]["test"]),
    "Shuffled": ("", lambda run: run.results["shuffled_accuracy"]["test"]),
    "Deaf": ("", _deaf),
    "Wholly right": ("", lambda run: run.results["measures"]["wholly_right"]["value"]["test"]),
    "Test with RSA": ("test_rsa", _rsa_accuracy),
    "NMI": ("nmi", lambda run: run.results["language_paper"]["nmi"]),
    "Effectiveness": ("effectiveness", lambda run: run.results["language_paper"]["effectiveness"]),
    "Consistency": ("consistency", lambda run: run.results["language_paper"]["consistency"]),
    "Reuse rate": ("reuse_rate", lambda run: run.results["lexicon"]["reuse_rate"]),
    "Length, with the end": (
        "length_with_end",
        lambda run: run.results["language_paper"]["message_length"] + 1,
    ),
}
_STUDY_CAPTION = (
    "Mean ± deviation. Shuffled, Deaf and Wholly right are on the test rounds; the deaf receiver "
    "compares the candidates. Language scores are of sampled symbols on the training rounds. "
    f"Published figures are those of five runs, by {CONCEPT_CREDIT}; their deviation divides by "
    "the number of runs, and ours by one less."
)
# Where our figure is not measured quite as the published one was.
_STUDY_NOTES = {
    "Test with RSA": (
        f"Our RSA sender chooses among the greedy training messages, in {_RSA_ROUNDS} test rounds "
        "at most; the published one chose among sampled messages, and read past their ends."
    ),
    "Reuse rate": (
        "Our reuse rate is of greedy messages in all test rounds; the published one had one test "
        "round for each concept."
    ),
}


def _study(results: Sequence[Result]) -> Table:
    """The table of one of the concept game's studies."""
    figures = [published_concepts(r.experiment.game, r.experiment.holdouts[0]) for r in results]
    columns = {title: c for title, c in _STUDY_COLUMNS.items() if c[0] in ("", *figures[0])}
    rows: list[list[str]] = []
    for result, theirs in zip(results, figures, strict=True):
        ours = (_cell(map(measure, result.runs)) for _, measure in columns.values())
        rows += _pair(result, ours, (show(theirs.get(name)) for name, _ in columns.values()))
    notes = [_STUDY_NOTES[title] for title in columns if title in _STUDY_NOTES]
    return Table(["Game", "Agents", *columns], rows, " ".join([_STUDY_CAPTION, *notes]), labels=2)
