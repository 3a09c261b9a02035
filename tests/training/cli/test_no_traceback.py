"""Mishaps that end in one sentence, or do no harm at all."""

import importlib
import io
import json
import sys
from pathlib import Path

import pytest
import torch

from hrg_env.evaluation.catalogue import SCORES
from hrg_training import load_run
from hrg_training.cli import main
from hrg_training.report import write_report
from hrg_training.runs.rows import write_csv


@pytest.mark.parametrize("finished", [True, False])
@pytest.mark.parametrize("lines", [0, 2])
def test_metrics_that_lost_lines_are_named(hrg_train, tiny_flags, capsys, finished, lines):
    hrg_train(*tiny_flags, "--out=a")
    path = Path("a/seed-0/metrics.jsonl")
    path.write_text("".join(path.read_text().splitlines(True)[:lines]))
    if not finished:
        path.with_name("results.json").unlink()
    assert main(["report", "a"] if finished else ["train", "--resume", "--out=a"]) == 2
    error = capsys.readouterr().err
    assert error.endswith(f"metrics.jsonl cannot be read: it has {lines} lines for 3 epochs.\n")


@pytest.mark.parametrize("number", ["NaN", "Infinity"])
def test_a_number_that_is_not_finite_is_the_cause(hrg_train, number):
    Path("mine.json").write_text(f'{{"training": {{"learning_rate": {number}}}}}')
    code, _, error = hrg_train("--config=mine.json")
    assert code == 2
    assert "learning_rate must be a finite number" in error


@pytest.mark.parametrize("wrapped", [False, True])
def test_ctrl_c_while_the_command_loads(hrg_train, monkeypatch, wrapped):
    def interrupted(name):
        if wrapped:
            raise RuntimeError("Error calling __set_name__") from KeyboardInterrupt()
        raise KeyboardInterrupt

    monkeypatch.setattr(importlib, "import_module", interrupted)
    code, _, error = hrg_train()
    assert (code, error.count("\n"), "interrupted" in error) == (130, 1, True)


def test_running_out_of_memory_after_all(hrg_train, tiny_flags, monkeypatch):
    monkeypatch.setattr("hrg_training.loop.trainer.Trainer.run", lambda *_: torch.empty(2**58))
    code, _, error = hrg_train(*tiny_flags)
    assert code == 1
    assert error.splitlines()[-1].startswith("hrg train: The memory ran out.")


def test_a_terminal_in_cp1252(tiny_flags, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stdout", terminal := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    assert main(["train", *tiny_flags, "--out", str(tmp_path / "语")]) == 0
    terminal.seek(0)
    assert terminal.read().endswith("\\u8bed\n")


@pytest.mark.skipif(sys.platform != "linux", reason="others want names in Unicode")
def test_a_title_and_a_folder_whose_bytes_are_not_utf_8(train, tmp_path):
    run = train(out=tmp_path)
    object.__setattr__(run, "folder", Path("caf\udce9"))
    write_csv([run], tmp_path / "runs.csv")
    write_report(run, tmp_path / "report.html", title="caf\udce9")
    for name in ("runs.csv", "report.html"):
        assert "caf\\udce9" in (tmp_path / name).read_text("utf-8")


@pytest.mark.parametrize("name", ["nmi", "message_length"])
def test_a_run_stored_before_a_score_existed_gets_it(train, tmp_path, name):
    def without(block):
        if not isinstance(block, dict):
            return block
        return {key: without(value) for key, value in block.items() if key != name}

    run = train(out=tmp_path, analyze_every=1)
    language = without(run.results["language"])
    (run.folder / "results.json").write_text(json.dumps(run.results | {"language": language}))
    lines = "".join(json.dumps(without(line)) + "\n" for line in run.metrics)
    (run.folder / "metrics.jsonl").write_text(lines)
    write_report(older := load_run(tmp_path), tmp_path / "report.html")
    assert SCORES[name] in (tmp_path / "report.html").read_text("utf-8")
    assert older._language == run._language
