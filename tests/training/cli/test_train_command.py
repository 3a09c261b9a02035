import json
import re
import statistics
import sys
from dataclasses import fields
from pathlib import Path

import pytest
import torch

from hrg_env import GameConfig
from hrg_training import load_run, load_runs


def test_several_seeds_end_in_a_table(hrg_train, tiny_flags):
    code, out, error = hrg_train(*tiny_flags, "--seeds", 0, 1, "--out=a")
    scores = [run.results["accuracy"]["test"] for run in load_runs(["a"])]
    (row,) = (line for line in out.splitlines() if "Novel objects" in line)
    assert code == 0
    assert f"{statistics.mean(scores):.3f} ± {statistics.stdev(scores):.3f}" in row
    assert "Shuffled" in out
    assert "Published" not in out
    assert error.count("100%") == 2  # progress stays off standard output


def test_the_default_folder_is_named_after_the_settings(hrg_train):
    flags = ["--attributes=2", "--values=3", "--steps=1"]
    first = hrg_train(*flags)
    written = Path("runs/D2-3_steps-1/seed-0/results.json").stat().st_mtime_ns
    code, out, error = hrg_train(*flags)
    assert (code, out) == first[:2]
    assert "Keeping runs/D2-3_steps-1/seed-0" in error
    assert Path("runs/D2-3_steps-1/seed-0/results.json").stat().st_mtime_ns == written

    assert "Saved in runs/D2-3_cell-rnn_steps-1\n" in hrg_train(*flags, "--cell=rnn")[1]
    assert "Saved in runs/D2-3_cell-rnn_steps-1\n" in hrg_train("--resume")[1]
    assert "Saved in runs/D2-3_steps-1\n" in hrg_train(*flags, "--resume")[1]
    assert "cell from 'rnn' to 'lstm'" in hrg_train("--resume", "--cell=lstm")[2]


def test_flags_reach_the_settings(hrg_train, tiny_flags):
    flags = ["--values", 2, 4, "--fixed-length", "--temperature-decay=none", "--holdout=none"]
    assert hrg_train(*tiny_flags, *flags, "--data-seed=9")[0] == 0
    run = load_run("runs")
    assert (run.game.values, run.game.fixed_length, run.data_seed) == ((2, 4), True, 9)
    assert (run.settings.temperature_decay, len(run.data.test)) == (None, 0)


def test_a_config_repeats_a_run_and_flags_go_over_it(hrg_train, tiny_flags, contents):
    hrg_train(*tiny_flags, "--seeds=3", "--out=a")
    hrg_train("--config=a/seed-3", "--out=b", "--device=cpu")
    assert contents("b/seed-3") == contents("a/seed-3")
    hrg_train("--config=a/seed-3/config.json", "--out=c", "--steps=1", "--seeds=4")
    changed = {"epochs": None, "steps": 1}
    assert load_run("c").condition == load_run("a").condition | changed
    assert load_run("c").data_seed == 4
    assert "no preset can go with it" in hrg_train("--config=a/seed-3", "--preset=fast")[2]

    edited = json.loads(Path("a/seed-3/config.json").read_text()) | {"data_seed": 8}
    Path("edited.json").write_text(json.dumps(edited))
    assert "data_seed at the top" in hrg_train("--config=edited.json")[2]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_config_may_give_only_some_settings(hrg_train, encoding):
    config = {"game": {"attributes": 2, "values": 3}, "training": {"steps": 1}, "seed": 2}
    Path("mine.json").write_text(json.dumps(config, indent=2), encoding, newline="\r\n")
    assert hrg_train("--config=mine.json")[0] == 0
    run = load_run("runs/D2-3_steps-1/seed-2")
    assert (run.game.world, run.results["steps"], run.settings.preset) == ("D(2,3)", 1, "fast")


def one_sentence(outcome, named):
    code, out, error = outcome
    assert (code, out, error.count("\n")) == (2, "", 1)
    assert error.startswith("hrg")
    assert named in error


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        ("--values 1", "values must be at least 2"),
        ("--attributes 0", "attributes must be at least 1"),
        ("--values 3 4", "values lists 2 counts"),
        ("--epochs -1", "epochs must be at least 1"),
        ("--epochs many", "--epochs: invalid int value"),
        ("--epochs 1 --steps 1", "either epochs or steps"),
        ("--learning-rate nan", "learning_rate must be a finite number"),
        ("--attributes 1 --holdout abstractions", "'abstractions' leaves no test rounds"),
        ("--attributes 10 --values 10", "limit of"),
        ("--device cuda", "device is 'cuda'"),
        ("--seeds -1", "seed must be at least 0"),
        ("--threads 0", "threads must be at least 1"),
        ("--workers 0", "workers must be at least 1"),
        ("--algorithm reinforce --temperature 2", "temperature applies"),
        ("--algorithm reinforce --batch-size 1", "batch_size must be 2 or more"),
        ("--resume --overwrite", "not allowed with"),
        ("--config missing.json", "missing.json does not exist"),
        ("--epoch 3", "--epoch"),
    ],
)
def test_an_impossible_setting_gets_one_sentence(hrg_train, monkeypatch, flags, named):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    one_sentence(hrg_train(*flags.split()), named)
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("", "cannot be read"),
        ('{"game": {"values": 3,}}', "line 1"),
        ("[]", "must hold a JSON object"),
        ('{"game": []}', "'game' must be a JSON object"),
        ('{"epochs": 3}', "'epochs' at its top"),
        ('{"data_seed": 3}', "'data_seed' at its top"),
        ('{"game": {"Values": 3}}', "did you mean values?"),
        ('{"training": {"values": 3}}', "belongs to the game"),
        ('{"training": {"epochs": "3"}}', "epochs must be a whole number"),
        ('{"training": {"epochs": 3, "epochs": 4}}', "'epochs' is given twice"),
        ('{"training": {"reward_only": true}}', "reward_only applies only"),
        ('{"seed": [0, 1]}', "seed must be a whole number"),
        ('{"format_version": 3}', "upgrade hrg-env"),
    ],
)
def test_a_faulty_config_gets_one_sentence(hrg_train, text, named):
    Path("mine.json").write_text(text)
    one_sentence(hrg_train("--config=mine.json"), named)


def test_a_folder_that_cannot_be_used_gets_one_sentence(hrg_train, tiny_flags, train):
    Path("file").touch()
    one_sentence(hrg_train(*tiny_flags, "--out=file"), "file")
    train(out="a", tests={"again": train().data.test})
    one_sentence(hrg_train(*tiny_flags, "--out=a"), "already holds a run")
    one_sentence(hrg_train("--resume", "--out=a/seed-0"), "the one above it, a.")
    one_sentence(hrg_train("--config=a/seed-0"), "train it from Python")
    one_sentence(hrg_train("--resume", "--out=a"), "from Python")


def test_a_missing_extra_gives_the_install_command(hrg_train, tiny_flags, monkeypatch):
    monkeypatch.setitem(sys.modules, "tensorboard", None)
    one_sentence(hrg_train(*tiny_flags, "--tensorboard"), "pip install")


def test_divergence_ends_with_a_message(hrg_train, tiny_flags):
    code, _, error = hrg_train(*tiny_flags, "--learning-rate=1e38", "--out=a")
    assert code == 1
    assert "stopped being finite" in error.splitlines()[-1]


def test_the_manual_names_every_training_flag(hrg_train):
    manual = (Path(__file__).parents[3] / "docs/training.md").read_text("utf-8")
    flags = set(re.findall(r"(?<![\w-])--(?!no-|help)([a-z-]+[a-z])\b", hrg_train("--help")[1]))
    undocumented = {flag.replace("-", "_") for flag in flags if f"`--{flag}" not in manual}
    assert len(flags) > 30
    assert undocumented <= {field.name for field in fields(GameConfig)}
