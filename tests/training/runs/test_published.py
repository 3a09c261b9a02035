import csv
import statistics
from collections import defaultdict
from dataclasses import replace
from importlib.resources import files

import pytest

from hrg_env import GameConfig, make_dataset
from hrg_training.display.numbers import show, spread
from hrg_training.report.closing import closing_blocks
from hrg_training.runs.published import published, published_series

CONDITION = ("attributes", "values", "distractor_sampling", "vocab_factor")


def table(*runs):
    """The closing accuracies without their gaps, and the scores beside the published ones."""
    accuracy, _, *as_paper = (block for block in closing_blocks(runs) if not isinstance(block, str))
    rows = {name: [ours, shuffled, *theirs] for name, ours, shuffled, _, *theirs in accuracy.rows}
    return rows | {name: cells for each in as_paper for name, *cells in each.rows}


def test_every_figure_is_the_summary_of_the_authors_runs(reference_data):
    theirs = defaultdict(list)
    for name, index in [("runs", None), ("curves", "epoch"), ("levels", "relevant_attributes")]:
        with (reference_data / f"published_{name}.csv").open() as file:
            for row in csv.DictReader(file):
                condition, at = tuple(map(row.pop, CONDITION)), row.pop(index, "")
                for figure, value in row.items():
                    if figure != "run" and value:
                        theirs[*condition, figure, at].append(float(value))
    _, *rows = csv.reader(
        (files("hrg_training") / "runs" / "published.csv").read_text().splitlines()
    )
    assert sorted(tuple(row[:6]) for row in rows) == sorted(theirs)
    for *key, mean, deviation in rows:
        values = theirs[tuple(key)]
        expected = [statistics.mean(values), statistics.stdev(values)]
        assert [float(mean), float(deviation)] == pytest.approx(expected, abs=1e-5)


def test_figures_belong_to_the_papers_games_however_they_are_spelled():
    figures = published(GameConfig())
    assert figures["validation_accuracy"] == pytest.approx((0.951, 0.075), abs=0.0005)
    assert published(GameConfig(values=(4, 4, 4), vocab_size=16, max_length=3)) == figures
    assert list(published_series(GameConfig(), "message_length")) == [1, 2, 3]
    for other in ({"distractors": 5}, {"max_length": 4}, {"distractor_sampling": "symmetric"}):
        assert published(GameConfig(**other)) == {}


def test_the_table_shows_only_what_was_measured_alike(train):
    run = train(GameConfig(), steps=1, tests={"[bold]nmi": make_dataset(GameConfig()).test})
    rows = table(run)
    assert rows["Novel objects"][2] == "0.738 ± 0.183"
    assert rows["Training"][2] == ""  # the paper's is of soft messages
    assert rows["NMI"][0] == f"{run.results['language_paper']['nmi']:.3f}"
    assert rows["'[bold]nmi'"] == [*rows["Novel objects"][:2], ""]

    def under(holdout, **rules):
        config = run.config | {"training": run.config["training"] | {"holdout": holdout}}
        return table(replace(run, config=config | {"game": config["game"] | rules}))

    rows = under("abstractions")
    assert (rows["Novel abstractions"][2], rows.get("NMI")) == ("0.592 ± 0.040", None)
    assert len(under("concepts")["Novel concepts"]) == len(under("none")["Test"]) == 2
    for control in ({"distractor_sampling": "balanced"}, {"vocab_factor": 1}):
        for holdout in ("objects", "abstractions"):
            assert under(holdout, attributes=4, values=8, **control)[f"Novel {holdout}"][2]


def test_an_undefined_score_is_never_averaged_away():
    assert show(spread([1, 2, 3])) == "2.000 ± 1.000"
    assert show(spread([0.5])) == "0.500"
    assert show(spread([0.5, None])) == "undefined"


def test_the_concept_games_figures_are_those_of_its_authors(reference_data):
    import csv

    from hrg_training.runs.published import CONDITIONS, game_of_study, published_concepts

    studies = {"context_2024": "context", "zero_shot_2025": "zero-shot", "pragmatics": "pragmatics"}
    with (reference_data / "concept_game_published.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["split"] == "validation"]
    assert len(rows) == 36
    for row in rows:
        key = studies[row["study"]], row["condition"].removeprefix("to_")
        game = game_of_study(*key, int(row["attributes"]), int(row["values"]))
        figure = published_concepts(game, CONDITIONS[key][1])["validation"]
        assert figure == (float(row["mean"]), float(row["sd"]))
