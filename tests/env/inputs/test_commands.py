"""`hrg train` and `hrg sweep` say how they read a table, and keep its `--columns`."""

import json
import shutil
from pathlib import Path

import pytest

from hrg_env import GameConfig
from hrg_training import load_run
from hrg_training.cli import main
from hrg_training.settings.games import game_to_json
from hrg_training.settings.naming import describe

DATA = Path(__file__).with_name("data")
NAMES = ["tree", "age", "soil"]
TREES = "Read 12 objects with 3 attributes: tree (3 values), age (2 values), soil (2 values)."
TINY = "--preset paper --hidden-size 8 --samples-per-level 1 --distractors 2 --workers 1"


@pytest.fixture
def hrg(capsys, tmp_path, monkeypatch):
    """Run a command that must succeed, in a folder with `trees.csv`, for its standard error."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(DATA / "no_header.csv", "trees.csv")

    def command(line):
        code, said = main(line.split()), capsys.readouterr().err
        assert code == 0, said
        return said

    return command


def test_columns_survive_a_resume_and_a_config_without_the_file(hrg):
    said = hrg(f"train --objects trees.csv --columns tree age soil --epochs 1 {TINY}")
    assert said.splitlines()[0] == f"{TREES} Nothing was left out."
    (out,) = Path("runs").iterdir()
    assert "columns" not in out.name
    hrg(f"train --objects trees.csv --columns tree age soil --out {out} --resume")
    right = GameConfig(objects="trees.csv", columns=NAMES).objects
    Path("trees.csv").unlink()
    assert TREES in hrg(f"train --resume --out {out}").splitlines()
    assert TREES in hrg(f"train --config {out}/seed-0 --out again").splitlines()
    assert load_run("again/seed-0").game.objects == right


@pytest.mark.usefixtures("no_workers")
def test_a_sweep_says_each_table_once(hrg):
    Path("fewer.csv").write_text(Path("trees.csv").read_text().replace("fir", "elm"))
    Path("names.json").write_text(json.dumps({"game": {"objects": "trees.csv", "columns": NAMES}}))
    line = f"sweep --vary objects trees.csv fewer.csv --seeds 0 1 --epochs 1 --out all {TINY}"
    said = hrg(f"{line} --columns tree age soil")
    assert said.count(TREES) == said.count("Read 8 objects") == 1
    assert said.count("Row 9 repeats the values of row 5") == 1
    assert "Keeping 4 finished runs" in hrg(f"{line} --config names.json")


def test_the_line_comes_before_a_refusal_and_spells_out_control_characters(capsys, tmp_path):
    (table := tmp_path / "t.csv").write_text("a\x1b[2J,b\nx,u\ny,v\n")
    assert main(["train", "--objects", str(table), "--levels", "3"]) == 2
    assert capsys.readouterr().err.startswith(r"Read 2 objects with 2 attributes: a\x1b[2J (2")


def test_columns_change_neither_a_stored_game_nor_its_name(tmp_path):
    (headed := tmp_path / "t.csv").write_text(
        "tree,age,soil\n" + (DATA / "no_header.csv").read_text()
    )
    named = GameConfig(objects=DATA / "no_header.csv", columns=NAMES)
    assert game_to_json(named) == game_to_json(GameConfig(objects=headed))
    assert describe(named) == describe(GameConfig(objects=headed))
    assert "columns" not in game_to_json(GameConfig())
