"""The report's tables of scores and settings, and the CSV file with a row for each run."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from hrg_env.core.config import GAME_SETTINGS
from hrg_env.core.protocol import game_of
from hrg_env.evaluation.catalogue import HEADLINE, PUBLISHED, SCORES
from hrg_env.files import write_atomically
from hrg_training.display.numbers import show
from hrg_training.display.page import Block, Section, Table
from hrg_training.report.condition_tables import (
    ACCURACY,
    AS_PAPER,
    accuracy_cells,
    accuracy_table,
    chance_cell,
    deaf_rows,
    deaf_tables,
    language_caption,
    language_tables,
    measure_cells,
    result_cell,
    score_cell,
    table,
    whose_language,
    whose_scores,
)
from hrg_training.report.methods import how_trained, rounds_sentence, rounds_tables
from hrg_training.report.players import population_tables
from hrg_training.runs.conditions import Condition, leading
from hrg_training.runs.labels import measure_name, split_name
from hrg_training.runs.rows import rows_as_csv, score_columns
from hrg_training.runs.run import Run
from hrg_training.settings.config import TrainConfig


def summary(conditions: list[Condition]) -> Section:
    """The main figures of each condition, beside the published ones."""
    runs = [run for condition in conditions for run in condition.runs]
    text = how_trained(conditions) + rounds_sentence(conditions)
    if len(runs) > len(conditions):
        text += (
            "Runs are averaged only where all settings but the seeds agree; ± and the error bars "
            "below are one standard deviation over them. "
        )
    text += "Figure numbers are those of Ohmer, Duda and Bruni (2022)."
    if credits := dict.fromkeys(c.credit for c in conditions if c.credit):
        text += f" Published figures are means of five runs, by {' and by '.join(credits)}."
    full = TrainConfig().epochs or 0
    epochs = [run.results["epochs"] for run in runs if run.condition.get("preset") == "paper"]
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
    languages = [language for run in runs for language in run._languages]
    languages += [
        block for c in conditions if c.beside_the_paper() for block in c.results("language_paper")
    ]
    if sizes := [size for language in languages for size in language["sampled"].values()]:
        blocks.append(
            "Some languages have too many distinct rows for an exact topsim: theirs is estimated "
            f"on at least {min(sizes):,} rows."
        )
    main = leading(conditions)
    blocks += _scores(conditions[0]) if len(conditions) == 1 else _overview(main)
    if others := [condition for condition in conditions if condition not in main]:
        blocks.append(Section("Other vocabularies and distractors", _overview(others), folded=True))
    return Section("Summary", [*blocks, *rounds_tables(conditions)])


def warning_sections(conditions: list[Condition]) -> list[Section]:
    """A section with the warnings of all runs, if there are any."""
    blocks = [
        f"{condition.label}, seed {run.seed}. {warning}"
        for condition in conditions
        for run in condition.runs
        for warning in run._warnings
    ]
    return [Section("Warnings", blocks)] if blocks else []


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
    rows = [
        {"folder": run.folder, "seed": run.seed, "data_seed": run.data_seed}
        | run.condition
        | score_columns(run)
        | {"train_seconds": run.results["train_seconds"]}
        for run in runs
    ]
    write_atomically(path, rows_as_csv(rows))


def _scores(condition: Condition) -> list[Table]:
    return [
        accuracy_table(condition),
        *deaf_tables(condition),
        *population_tables(condition),
        *language_tables(condition, SCORES),
    ]


def _overview(conditions: list[Condition]) -> list[Table]:
    accuracy, language, as_paper = [], [], []
    names = [*HEADLINE, "message_length"]
    for c in conditions:
        cells = [*accuracy_cells(c, "validation"), *accuracy_cells(c, "test")]
        accuracy.append([c.label, str(len(c.runs)), *cells])
        language.append([c.label, *(score_cell(c, name) for name in names)])
        language.append(["↳ chance", *(chance_cell(c, name) for name in names)])
        if paper := c.beside_the_paper():
            as_paper.append([c.label, *(score_cell(paper, name) for name in PUBLISHED)])
            as_paper.append(["↳ published", *(show(paper.published(name)) for name in PUBLISHED)])
    beside = ["Shuffled", "Published"]
    caption = ACCURACY + _about_the_test(conditions)
    tables = [
        table(["Condition", "Runs", "Validation", *beside, "Test", *beside], accuracy, caption),
        *_measures(conditions),
        *_floors(conditions),
        table(
            ["Condition", *(SCORES[name] for name in names)], language, language_caption(conditions)
        ),
    ]
    if as_paper:
        caption = AS_PAPER + whose_language(conditions)
        tables.append(table(["Condition", *(SCORES[n] for n in PUBLISHED)], as_paper, caption))
    return tables


def _about_the_test(conditions: list[Condition]) -> str:
    """A sentence on the holdouts that the labels leave out, being their games' usual ones."""
    usual = {
        game_of(c.game).name: split_name("test", c.holdout).lower()
        for c in conditions
        if c.holdout == game_of(c.game).holdouts[0] != "none"
    }
    kinds = list(dict.fromkeys(usual.values()))
    if len(kinds) > 1:
        kinds = [f"{kind} in the {game} game" for game, kind in usual.items()]
    if not kinds:
        return ""
    return (
        f" The test is on {' and '.join(kinds)}, unless the condition names a holdout or own data."
    )


def _measures(conditions: list[Condition]) -> Iterator[Table]:
    for name in dict.fromkeys(name for c in conditions for name in c.measures):
        rows = [
            [c.label, *measure_cells(c, name, "validation"), *measure_cells(c, name, "test")]
            for c in conditions
            if name in c.measures
        ]
        header = ["Condition", "Validation", "Shuffled", "Test", "Shuffled"]
        yield table(header, rows, f"{measure_name(name)}, as a share.")


def _floors(conditions: list[Condition]) -> Iterator[Table]:
    """The deaf receivers' accuracy, and the accuracy without noise, where they were scored."""
    splits, deaf, clean = ("validation", "test"), [], []
    for c in conditions:
        deaf += deaf_rows(c, f"{c.label}:")
        if "clean_accuracy" in c.runs[0].results:
            clean.append([c.label, *(result_cell(c, "clean_accuracy", split) for split in splits)])
    captions = "The accuracy of receivers that ignore the message.", "The accuracy without noise."
    for rows, caption in zip((deaf, clean), captions, strict=True):
        if rows:
            yield table(["Condition", "Validation", "Test"], rows, caption)


def _runs(condition: Condition) -> Table:
    rows = []
    for run in condition.runs:
        alone, results = Condition([run]), run.results
        rows.append(
            [
                *map(str, (run.seed, run.data_seed)),
                *(str(results[count] or "") for count in ("epochs", "steps")),
                *accuracy_cells(alone, "validation")[:2],
                *accuracy_cells(alone, "test")[:2],
                *(score_cell(alone, name) for name in ("nmi", "topsim_distinct")),
            ]
        )
    header = ["Seed", "Data seed", "Epochs", "Steps", "Validation", "Shuffled", "Test", "Shuffled"]
    return table([*header, "NMI", "Topsim"], rows, "Each run." + whose_scores([condition]))
