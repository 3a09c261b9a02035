"""Runs that the first release wrote. Every later one must open and resume them as they are."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

from hrg_env import evaluate
from hrg_training import load_run

pytestmark = pytest.mark.parametrize("agents", ["recurrent", "feedforward"])
FOLDER = Path(__file__).parent / "data" / "format_1"


def test_the_pair_still_says_and_scores_what_is_stored(agents):
    run = load_run(FOLDER / agents)
    played = evaluate(*run.policies(), run.data.train)
    assert np.array_equal(played.messages, run.messages)
    assert played.accuracy == run.results["accuracy"]["train"] > 0.8


def test_the_run_goes_on(agents, hrg_train):
    before = load_run(shutil.copytree(FOLDER / agents, "copy"))
    assert hrg_train("--resume", "--out=copy", "--epochs=31")[0] == 0
    after = load_run("copy")
    assert after.condition == before.condition | {"epochs": 31}
    assert after.metrics[:-1] == before.metrics
    assert after.results["accuracy"]["train"] > 0.8
    tensors = load_file(after.folder / "checkpoint.safetensors")
    counts = {int(value) for name, value in tensors.items() if name.endswith(".step")}
    assert counts == {after.results["steps"]} == {before.results["steps"] // 30 * 31}
