"""`sweep` from Python. Each sweep that trains starts a process, so the tests share few."""

import csv
import shutil
from dataclasses import replace

import pytest

from hrg_env import GameConfig, InputError, make_dataset
from hrg_training import load_runs, sweep, train
from hrg_training.studies.grid import points_of

GAME = GameConfig(attributes=2, values=3, distractors=3, samples_per_level=4)
TINY = {"hidden_size": 8, "epochs": 2, "workers": 1, "progress": False}
GRID = {"vocab_size": [4, 6]}


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    out = tmp_path_factory.mktemp("sweep")
    return out, sweep(GAME, GRID, seeds=[0, 1], out=out, **TINY)


@pytest.fixture
def copy(swept, tmp_path):
    return shutil.copytree(swept[0], tmp_path / "copy")


def written(out):
    return {path: path.stat().st_mtime_ns for path in out.glob("*/*/results.json")}


def test_each_run_is_the_one_that_train_gives(swept):
    out, runs = swept
    assert [(r["vocab_size"], r["seed"]) for r in runs.table] == [(4, 0), (4, 1), (6, 0), (6, 1)]
    alone = train(replace(GAME, vocab_size=6), seed=1, **TINY)
    assert runs.table[3]["test_accuracy"] == alone.results["accuracy"]["test"]
    assert (runs[3].messages == alone.messages).all()
    assert runs[3].variables == {"vocab_size": 6}
    assert runs[3].folder == out / "vocab-size-6" / "seed-1"
    with (out / "sweep.csv").open() as file:
        assert [float(row["nmi"]) for row in csv.DictReader(file)] == [r["nmi"] for r in runs.table]


@pytest.mark.usefixtures("no_workers")
def test_a_grown_grid_trains_only_what_is_missing(swept, copy):
    (copy / "vocab-size-4/seed-1/results.json").unlink()  # as if it had been killed
    before = written(copy)
    grown = sweep(GAME, {**GRID, "noise": [0, 0.5]}, seeds=[0, 1], out=copy, **TINY)
    assert before.items() < written(copy).items()
    assert len(written(copy)) == len(grown) == 8
    clean = [row for row in grown.table if row["noise"] == 0]
    assert all(old.items() <= new.items() for old, new in zip(swept[1].table, clean, strict=True))
    assert all(set(run.variables) == {"vocab_size", "noise"} for run in load_runs([copy]))
    assert sweep(GAME, GRID, seeds=[0, 1], out=copy, **TINY).table == swept[1].table


def test_other_fixed_settings_are_refused_even_if_left_out(copy):
    before = written(copy)
    with pytest.raises(InputError, match="hidden_size from 8 to 128"):
        sweep(GAME, GRID, out=copy, epochs=2)
    assert written(copy) == before


def test_own_variables_and_a_run_that_fails(tmp_path):
    def setup(bonus):
        def callback(epoch):
            epoch.log(mine=1 / bonus)

        return {"callback": callback}

    grid = {"bonus": {"none": 0, "half": 0.5, "a/b": 0.25}}
    with pytest.warns(UserWarning, match="1 of 3 runs failed.*ZeroDivisionError"):
        runs = sweep(GAME, grid, setup=setup, out=tmp_path, **TINY)
    assert [(row["bonus"], row["last_mine"]) for row in runs.table] == [
        ("none", None),
        ("half", 2),
        ("a/b", 4),
    ]
    assert runs.failures == runs.table[:1]
    assert "in callback" in (tmp_path / "bonus-none/seed-0/error.txt").read_text()
    assert runs[0].condition != runs[1].condition


@pytest.mark.parametrize(
    ("grid", "options", "message"),
    [
        ({}, {}, "must be a dict"),
        ({"vocab": [4]}, {}, "Did you mean vocab_size"),
        ({"noise": 0.1}, {}, "must be a list"),
        ({"noise": []}, {}, "at least one"),
        ({"noise": [0, 0.0]}, {}, "twice"),
        ({"noise": [0, 2]}, {}, "With noise 2: noise is a probability"),
        ({"seed": [0]}, {}, "no variable"),
        ({"epochs": [1]}, {"epochs": 2}, "both varied and fixed"),
        ({"x": [1]}, {"setup": lambda x: None}, "must return a dict"),
        ({"steps": range(1, 200), "batch_size": range(1, 200)}, {}, "limit is 10,000"),
        ({"game_size": [10]}, {}, "does not apply"),
    ],
)
def test_a_bad_sweep_is_refused_before_anything_is_written(grid, options, message, tmp_path):
    with pytest.raises(InputError, match=message):
        sweep(GAME, grid, out=tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_a_data_set_cannot_change_its_game():
    with pytest.raises(InputError, match="already drawn"):
        sweep(make_dataset(GAME), GRID)


def test_folders_differ_and_stay_inside():
    values = ["a b", "a-b", "A-b", "../x", "x" * 300, [1, 2], None, -1.5]
    names = [point.folder_name for point in points_of({"v": values}, 1)]
    assert len({name.lower() for name in names}) == len(values)
    assert all("/" not in name and len(name) < 100 for name in names)
