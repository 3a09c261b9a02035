"""Runs in format 2, as they were first written. Every later release must open them as they are.

- `concept`: the concept game with noise, two senders and two receivers.
- `table`: a table of objects, seen through features.
- `assessed`: scripted players, scored by `assess`.
"""

import shutil
from pathlib import Path

import numpy as np
import pytest

from hrg_env import evaluate
from hrg_env.policies import scripted_pair
from hrg_training import load_run
from hrg_training.cli import main

FOLDER = Path(__file__).parent / "data" / "format_2"


def test_the_population_still_says_and_scores_what_is_stored():
    run = load_run(FOLDER / "concept")
    assert np.array_equal(evaluate(*run.policies(), run.data.train).messages, run.messages)
    assert 0 < (run.heard != run.messages).mean() < 0.3
    # The two senders take turns at the rounds, each with its receiver.
    halves = np.array_split(np.arange(len(run.data.train)), 2)
    earned = [
        evaluate(*run.policies(sender=i, receiver=i), run.data.train[rows]).clean_accuracy
        for i, rows in enumerate(halves)
    ]
    mean = np.average(earned, weights=list(map(len, halves)))
    assert mean == pytest.approx(run.results["clean_accuracy"]["train"])
    assert mean > 0.8


def test_the_table_keeps_its_words_and_its_features():
    run = load_run(FOLDER / "table")
    played = evaluate(*run.policies(), run.data.train)
    assert np.array_equal(played.messages, run.messages)
    assert played.accuracy == run.results["accuracy"]["train"] > 0.8
    assert run.say("scales sea") == [3, 3]  # the rows "2,2" of its language.csv
    assert run.pick([3, 3], ["fur air", "scales sea"]) == 1


def test_the_assessed_run_answers_from_its_files():
    run = load_run(FOLDER / "assessed")
    played = evaluate(*scripted_pair(run.game), run.data.validation)
    assert played.accuracy == run.results["accuracy"]["validation"] == 1
    first = [symbol for symbol in played.messages[0] if symbol]
    assert (run.name, run.say(run.data.validation.concepts[0])) == ("scripted", first)
    assert run.metrics == [{"epoch": 1, "steps": 10, "validation_accuracy": 0.5}]


@pytest.mark.parametrize("name", ["concept", "table"])
def test_the_run_goes_on(name, hrg_train):
    before = load_run(shutil.copytree(FOLDER / name, "copy"))
    epochs = before.settings.epochs + 1
    assert hrg_train("--resume", "--out=copy", f"--epochs={epochs}")[0] == 0
    after = load_run("copy")
    assert after.condition == before.condition | {"epochs": epochs}
    assert after.metrics[:-1] == before.metrics
    assert after.results["accuracy"]["train"] > 0.75


@pytest.mark.usefixtures("blank_charts")
def test_the_report_has_the_stored_scores(tmp_path):
    assert main(["report", str(FOLDER), f"--out={tmp_path / 'report.html'}"]) == 0
    page = (tmp_path / "report.html").read_text("utf-8")
    for name in ("concept", "table", "assessed"):
        assert f"{load_run(FOLDER / name).results['accuracy']['validation']:.3f}" in page
    for text in ("Wholly right by context", "Pairs that never met", "scales", "that of sender 0"):
        assert text in page
