"""The report's tables of scores and settings, and the CSV file with a row for each run."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from hrg_env.evaluation.catalogue import PUBLISHED, SCORES
from hrg_env.files import write_atomically
from hrg_env.game.config import GAME_SETTINGS
from hrg_env.game.protocol import game_of
from hrg_training.display.numbers import show, spread
from hrg_training.display.page import Block, Section, Table
from hrg_training.display.text import csv_text
from hrg_training.runs.conditions import Condition, leading
from hrg_training.runs.labels import measure_name, split_name
from hrg_training.runs.run import Run
from hrg_training.settings.config import TrainConfig

_ACCURACY = "Greedy accuracy, and the same with the messages shuffled among the rounds."
_LANGUAGE = "Language scores as the paper measured them: sampled symbols on the training rounds."


def summary(conditions: list[Condition]) -> Section:
    """The main figures of each condition, beside the published ones."""
    runs = [run for condition in conditions for run in condition.runs]
    presets = " and ".join(sorted({run.settings.preset for run in runs}))
    text = f"Trained with the {presets} preset{'s' * (' ' in presets)}"
    text += "; the agents of fast are ours, not a paper's. " if "fast" in presets else ". "
    if len(runs) > len(conditions):
        text += (
            "Runs are averaged only where all settings but the seeds agree; ± and error bars are "
            "one standard deviation over them. "
        )
    text += (
        "Figure numbers and published figures are those of Ohmer, Duda and Bruni (2022), whose "
        "conditions have five runs each."
    )
    full = TrainConfig().epochs or 0
    epochs = [run.results["epochs"] for run in runs if run.settings.preset == "paper"]
    if short := [count for count in epochs if count < full]:
        text += (
            f" Of the runs with the paper preset, {len(short)} stopped short of the published "
            f"runs' {full} epochs, the earliest after {min(short)}."
        )
    blocks: list[Block] = [text]
    if any(run.settings.attention == "mask" for run in runs):
        blocks.append(
            "A masked sender is never shown irrelevant values. It is handed the abstraction that "
            "the paper's sender has to learn, so it is a different agent."
        )
    languages = [run.results[block] for run in runs for block in ("language", "language_paper")]
    if sizes := [size for language in languages for size in language["sampled"].values()]:
        blocks.append(
            "Some languages have too many distinct rows for an exact topsim: theirs is estimated "
            f"on at least {min(sizes):,} rounds."
        )
    main = leading(conditions)
    blocks += _scores(conditions[0]) if len(conditions) == 1 else _overview(main)
    if others := [condition for condition in conditions if condition not in main]:
        blocks.append(Section("Other vocabularies and distractors", _overview(others), folded=True))
    return Section("Summary", blocks)


def details(conditions: list[Condition]) -> Section:
    """Each condition's runs and settings."""
    parts = []
    for condition in conditions:
        unused = set(GAME_SETTINGS) - set(game_of(condition.game).settings)
        chosen = condition.runs[0].condition.items()
        settings = [[name, str(value)] for name, value in chosen if name not in unused]
        blocks = [
            *(_scores(condition) if len(conditions) > 1 else []),
            _runs(condition),
            Table(["Setting", "Value"], settings, "The settings.", labels=2),
        ]
        parts.append(Section(condition.label, blocks, folded=True))
    return Section("Runs and settings", parts)


def write_csv(runs: Iterable[Run], path: Path) -> None:
    """Write a row for each run: its seeds, settings and scores. An undefined one is empty."""
    rows = []
    for run in runs:
        results = run.results
        row = {"folder": run.folder, "seed": run.seed, "data_seed": run.data_seed, **run.condition}
        for split in results["accuracy"]:
            row |= {
                f"{split}_{kind}": results[kind][split]
                for kind in ("accuracy", "shuffled_accuracy")
            }
            for name, measure in results.get("measures", {}).items():
                row[f"{split}_{name}"] = measure["value"][split]
                row[f"{split}_shuffled_{name}"] = measure["shuffled"][split]
        for block, prefix in (("language", ""), ("language_paper", "paper_")):
            row |= {prefix + name: results[block].get(name) for name in SCORES}
        row |= {f"trained_{name}": results[name] for name in ("epochs", "steps")}
        row["train_seconds"] = results["train_seconds"]
        rows.append(row)
    header = dict.fromkeys(name for row in rows for name in row)
    write_atomically(path, csv_text([header, *(map(row.get, header) for row in rows)]).encode())


def _accuracy(condition: Condition, split: str) -> list[str]:
    if not all(split in block for block in condition.results("accuracy")):
        return ["", "", ""]
    ours = (spread(condition.results(kind, split)) for kind in ("accuracy", "shuffled_accuracy"))
    return [*map(show, ours), "" if split == "train" else show(condition.published(split))]


def _measure(condition: Condition, name: str, split: str) -> list[str]:
    """One of a game's further scores, and the same with shuffled messages."""
    if name not in condition.measures or split not in condition.runs[0].results["accuracy"]:
        return ["", ""]
    kinds = ("value", "shuffled")
    return [show(spread(condition.results("measures", name, kind, split))) for kind in kinds]


def _score(condition: Condition, name: str, block: str = "language_paper") -> str:
    return show(spread(condition.results(block, name)))


def _scores(condition: Condition) -> list[Table]:
    splits = condition.runs[0].results["accuracy"]
    accuracy = [[split_name(s, condition.holdout), *_accuracy(condition, s)] for s in splits]
    header = ["Rounds", "Accuracy", "Shuffled", "Published"]
    for name in condition.measures:
        header += [measure_name(name), "Shuffled"]
        for row, split in zip(accuracy, splits, strict=True):
            row += _measure(condition, name, split)
    language = [
        [title, _score(condition, name), show(condition.published(name))]
        for name, title in SCORES.items()
    ]
    greedy = [[title, _score(condition, name, "language")] for name, title in SCORES.items()]
    return [
        _table(header, accuracy, _ACCURACY),
        _table(["Score", "Ours", "Published"], language, _LANGUAGE),
        _table(["Score", "Ours"], greedy, "Greedy messages, in the default convention."),
    ]


def _overview(conditions: list[Condition]) -> list[Table]:
    accuracy, language = [], []
    for c in conditions:
        accuracy.append(
            [c.label, str(len(c.runs)), *_accuracy(c, "validation"), *_accuracy(c, "test")]
        )
        language.append([c.label, *(_score(c, name) for name in PUBLISHED)])
        if c.published("nmi"):
            language.append(["↳ published", *(show(c.published(name)) for name in PUBLISHED)])
    beside = ["Shuffled", "Published"]
    test = " The test is on novel objects, unless the condition names a holdout or own data."
    return [
        _table(
            ["Condition", "Runs", "Validation", *beside, "Test", *beside],
            accuracy,
            _ACCURACY + test,
        ),
        *_measures(conditions),
        _table(["Condition", *(SCORES[name] for name in PUBLISHED)], language, _LANGUAGE),
    ]


def _measures(conditions: list[Condition]) -> Iterator[Table]:
    for name in dict.fromkeys(name for c in conditions for name in c.measures):
        rows = [
            [c.label, *_measure(c, name, "validation"), *_measure(c, name, "test")]
            for c in conditions
            if name in c.measures
        ]
        header = ["Condition", "Validation", "Shuffled", "Test", "Shuffled"]
        yield _table(header, rows, f"{measure_name(name)}, as a share.")


def _runs(condition: Condition) -> Table:
    rows = []
    for run in condition.runs:
        alone, results = Condition([run]), run.results
        rows.append(
            [
                *map(str, (run.seed, run.data_seed, results["epochs"], results["steps"])),
                *_accuracy(alone, "validation")[:2],
                *_accuracy(alone, "test")[:2],
                *(_score(alone, name) for name in ("nmi", "topsim")),
            ]
        )
    header = ["Seed", "Data seed", "Epochs", "Steps", "Validation", "Shuffled", "Test", "Shuffled"]
    return _table([*header, "NMI", "Topsim"], rows, "Each run.")


def _table(header: list[str], rows: list[list[str]], caption: str) -> Table:
    """Without the columns that are empty."""
    kept = [i for i in range(len(header)) if any(row[i] for row in rows)]
    return Table([header[i] for i in kept], [[row[i] for i in kept] for row in rows], caption)
