"""`hrg sweep`, and the report by a study's variable."""

import csv
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from hrg_env import GameConfig, make_dataset
from hrg_env.policies import scripted_pair
from hrg_training import assess, load_runs, sweep
from hrg_training.cli import main
from hrg_training.cli.sweep import _values
from hrg_training.display.page import write_figures
from hrg_training.report import figures
from hrg_training.report.score_tables import language_tables, sweep_table
from hrg_training.report.variables import variable_sections
from hrg_training.runs.conditions import conditions_of

TINY = "--attributes 2 --values 3 --distractors 3 --samples-per-level 4 --epochs 1 --hidden-size 8"


def point(seed, name="scripted", noise=0.0, **variables):
    game = GameConfig(attributes=2, values=3, distractors=3, noise=noise)
    history = [{"cost": seed + noise}]
    run = assess(*scripted_pair(game), make_dataset(game, seed=seed), name=name, history=history)
    return replace(run, config={**run.config, "variables": {"noise": noise, **variables}})


def charts(runs):
    blocks = [b for section in variable_sections(conditions_of(runs)) for b in section.blocks]
    return {b.figure.get_label(): b.figure for b in blocks if not isinstance(b, str)}


def test_the_command_trains_a_grid_and_goes_on(tmp_path, capsys):
    varied = "--vary vocab-size 4 6 --vary fixed_length true false --stack --workers 1"
    command = ["sweep", *varied.split(), *TINY.split(), "--out", str(tmp_path)]
    assert main(command) == 0
    table = (tmp_path / "sweep.csv").read_text()
    rows = [(row["vocab_size"], row["fixed_length"]) for row in csv.DictReader(table.splitlines())]
    assert rows == [("4", "True"), ("4", "False"), ("6", "True"), ("6", "False")]
    assert main(command) == 0
    assert "Keeping 4 finished runs of 4" in capsys.readouterr().err
    assert (tmp_path / "sweep.csv").read_text() == table
    drawn = charts(load_runs([tmp_path]))["Topsim by vocab_size"]
    labels = drawn.axes[0].get_legend_handles_labels()[1]
    assert {"fixed_length true", "fixed_length false"} < set(labels)
    for kind, start in {"pdf": b"%PDF", "svg": b"<?xml"}.items():
        paths = write_figures({"Topsim: a/b": drawn, "Topsim a b": drawn}, tmp_path / "f", kind)
        assert [path.name for path in paths] == [f"topsim-a-b.{kind}", f"topsim-a-b-2.{kind}"]
        assert paths[0].read_bytes().startswith(start)
        assert b"/Type3" not in paths[0].read_bytes()


def test_values_are_read_as_their_flags_read_them():
    assert _values("levels", ["1,2", "3"]) == [[1, 2], 3]
    assert _values("max_length", ["none", "4"]) == [None, 4]
    assert _values("pairs", ["0:0,1:1"]) == [[(0, 0), (1, 1)]]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--vary vocab 3", "did you mean vocab_size"),
        ("--vary noise high", "invalid float value"),
        ("--vary cell gpt", "invalid choice"),
        ("--vary noise 0,1", "apart by spaces"),
        ("--vary context 3", "true or false"),
        ("--vary noise 0 --vary noise 1", "varied twice"),
        ("--vary game concept --game concept", "both varied and fixed"),
        ("--vary objects nowhere.csv", "nowhere.csv"),
    ],
)
def test_bad_flags_get_one_line(flags, message, tmp_path, capsys):
    assert main(["sweep", *flags.split(), "--out", str(tmp_path / "out")]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_a_chart_shows_the_seeds_their_mean_and_its_interval():
    runs = [point(seed, noise=noise) for noise in (0.5, 0.0) for seed in range(3)]
    drawn = charts(runs)
    [axes] = drawn["Validation accuracy by noise"].axes
    noisy = [run.results["accuracy"]["validation"] for run in runs[:3]]
    assert list(axes.lines[0].get_ydata()) == [1, 1, 1, *noisy]
    means, _, (bars,) = axes.containers[0]
    assert means.get_xydata().tolist() == [[0, 1], [0.5, pytest.approx(np.mean(noisy))]]
    interval = stats.ttest_1samp(noisy, 0).confidence_interval()
    assert bars.get_segments()[1][:, 1] == pytest.approx(interval)
    assert list(drawn["Last cost by noise"].axes[0].containers[0][0].get_ydata()) == [1, 1.5]


def test_two_studies_get_a_line_each_and_hidden_changes_are_named():
    runs = [point(0, name, noise) for name in ("mine", "yours") for noise in (0.0, 0.5)]
    labels = charts(runs)["Topsim by noise"].axes[0].get_legend_handles_labels()[1]
    assert labels[:2] == ["mine", "yours"]
    runs = [
        replace(run, config={**run.config, "variables": {"x": i}}) for i, run in enumerate(runs)
    ]
    [section] = variable_sections(conditions_of(runs[:2]))
    assert "These settings change along with x: noise." in section.blocks


@pytest.mark.usefixtures("no_workers")
def test_a_population_is_scored_by_the_mean_over_its_senders():
    def setup(size):
        return {"senders": size, "receivers": size}

    game = GameConfig(attributes=2, values=3, distractors=3, samples_per_level=4)
    options = {"steps": 5, "hidden_size": 8, "workers": 1, "progress": False}
    runs = sweep(game, {"size": [1, 2]}, setup=setup, seeds=[0], **options)
    each = [language["nmi"] for language in runs[1].results["population"]["languages"]]
    assert each[0] != each[1]
    assert runs.table[1]["nmi"] == pytest.approx(np.mean(each))
    assert runs.table[1]["language_of"].startswith("mean of 2 senders")
    [axes] = charts(runs)["NMI by size"].axes
    assert axes.containers[0][0].get_ydata()[1] == pytest.approx(np.mean(each))
    assert axes.get_ylabel() == "NMI, mean over senders"
    assert "mean over its senders" in sweep_table(runs, ["size"]).caption
    conditions = conditions_of(runs)
    assert [c.label for c in conditions] == ["D(2,3), size 1", "D(2,3), size 2"]
    assert "Symbol occurrences: D(2,3), size 2, sender 0" in figures(runs)
    [summary] = language_tables(conditions[1], ["nmi"])
    assert summary.rows[0][1] == f"{np.mean(each):.3f}" != f"{each[0]:.3f}"
    assert "mean over its senders" in summary.caption
    languages = runs[1].results["population"]["languages"]
    by_level = np.mean([language["by_level"]["nmi"] for language in languages], axis=0)
    assert conditions[1].language("by_level", "nmi") == [pytest.approx(by_level)]


def test_a_wide_interval_does_not_stretch_the_axis_past_what_is_possible():
    runs = [point(seed, noise=noise) for noise in (0.0, 0.5) for seed in range(2)]
    for run, score in zip(runs, [0.2, 0.9] * 2, strict=True):
        run.results["language"]["topsim_distinct"] = run.results["accuracy"]["validation"] = score
    drawn = charts(runs)
    assert drawn["Topsim by noise"].axes[0].get_ylim() == pytest.approx((-1, 1), abs=0.05)
    limits = drawn["Validation accuracy by noise"].axes[0].get_ylim()
    assert limits == pytest.approx((0, 1), abs=0.05)
    assert drawn["Last cost by noise"].axes[0].get_ylim()[1] > 7
