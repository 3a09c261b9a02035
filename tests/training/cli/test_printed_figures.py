"""The tables that commands print, against the stored runs that they are about."""

import numpy as np
import pytest

from hrg_env import evaluate
from hrg_training import load_run, load_runs
from hrg_training.cli import main


def test_the_gaps_interval_spans_those_of_all_seeds(hrg_train, tiny_flags, tmp_path):
    _, printed, _ = hrg_train(*tiny_flags, "--seeds", 0, 1, 2, "--out", tmp_path / "runs")
    played = [evaluate(*run.policies(), run.data.train) for run in load_runs([tmp_path / "runs"])]
    lows, highs = np.round([each.gap_interval for each in played], 2).T
    assert min(lows) < max(lows)
    assert min(highs) < max(highs)
    [row] = [line for line in printed.splitlines() if line.split()[:1] == ["Training"]]
    assert f"{min(lows):.2f} to {max(highs):.2f}" in row


@pytest.mark.usefixtures("no_workers")
def test_a_sweep_prints_the_test_accuracy_over_the_seeds(tiny_flags, tmp_path, capsys):
    learning = ["--preset=fast", "--hidden-size=32", "--epochs=30"]  # so that the messages matter
    command = ["sweep", *tiny_flags, *learning, "--vary", "batch-size", "16", "--seeds", "0", "1"]
    assert main([*command, f"--out={tmp_path}"]) == 0
    printed, runs = " ".join(capsys.readouterr().out.split()), load_runs([tmp_path])

    def cell(kind, split):
        scores = [run.results[kind][split] for run in runs]
        return f"{np.mean(scores):.3f} ± {np.std(scores, ddof=1):.3f}"

    accuracy, shuffled = cell("accuracy", "test"), cell("shuffled_accuracy", "test")
    assert len({accuracy, shuffled, cell("accuracy", "validation")}) == 3
    assert "Runs Accuracy Shuffled" in printed
    assert f"16 2 {accuracy} {shuffled}" in printed


@pytest.mark.usefixtures("no_workers")
def test_reproduce_puts_the_papers_convention_beside_the_papers_scores(tmp_path, monkeypatch):
    monkeypatch.setattr("hrg_training.report.write_report", lambda *_, **__: None)  # slow to draw
    command = ["reproduce", "main", "--worlds=3,4", "--holdouts=objects", "--seeds=0", "--epochs=1"]
    assert main([*command, "--preset=fast", "--device=cpu", f"--out={tmp_path}"]) == 0
    results = load_run(next(tmp_path.rglob("results.json")).parent).results
    section = (tmp_path / "fast" / "tables.md").read_text().split("### Language beside")[1]
    rows = [line.strip("| ").split(" | ") for line in section.splitlines() if line.startswith("|")]
    ours = dict(zip(rows[0], rows[2], strict=True))
    for title in ("NMI", "Effectiveness", "Consistency", "Posdis", "Bosdis"):
        assert ours[title] == f"{results['language_paper'][title.lower()]:.3f}"
    assert results["language"]["nmi"] != results["language_paper"]["nmi"]
