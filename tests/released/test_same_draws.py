"""The first release, taken from git and run beside this code, gives the same rounds and weights."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

from hrg_env.evaluation import topsim_distinct
from hrg_training import load_run
from hrg_training.cli import main

RELEASE = "96e25ad"
RUNS = {
    "paper": "--preset paper --hidden-size 16 --epochs 2",
    "fast": "--steps 30 --holdout abstractions",
    "reinforce": "--algorithm reinforce --steps 30 --distractor-sampling symmetric",
    "reward": "--algorithm reinforce --reward-only --steps 20 --cell lstm --fixed-length",
}
DEAL = """
import numpy as np
import hrg_env

seen = []
for sampling in ("unbalanced", "balanced", "symmetric"):
    config = hrg_env.GameConfig(values=(3, 5, 4), distractor_sampling=sampling)
    for rounds in (None, hrg_env.make_dataset(config, "concepts", 3).test):
        env = hrg_env.parallel_env(config, rounds=rounds)
        for i in range(100):
            env.reset(seed=None if i else 7)
            while env.agents:
                rewards = env.step({"sender_0": i % 3, "receiver_0": i % 11})[1]
                seen += [*env.state(), rewards["sender_0"]]
        batch = hrg_env.batched_env(5000, config, rounds=rounds)
        batch.reset(seed=7)
        seen += batch.state()[::50].ravel().tolist()
"""


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """A folder with the runs that the release trains, and what its environments deal."""
    folder = tmp_path_factory.mktemp("release")
    command = ["git", "archive", RELEASE, "hrg_env", "agents", "training"]
    archive = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True)
    if archive.returncode:
        pytest.skip(f"this checkout lacks the commit {RELEASE}")
    subprocess.run(["tar", "x"], input=archive.stdout, cwd=folder, check=True)
    script = f"""{DEAL}
np.save("dealt.npy", seen)
assert not hasattr(hrg_env, "games")
from hrg_training.cli import main
for name, flags in {RUNS}.items():
    assert main(["train", *flags.split(), "--device=cpu", "--out", name]) == 0
"""
    path = os.pathsep.join(str(folder / part) for part in (".", "agents", "training"))
    environment = {**os.environ, "PYTHONPATH": path}
    subprocess.run([sys.executable, "-c", script], cwd=folder, env=environment, check=True)
    return folder


def test_the_environments_deal_the_same_rounds(released):
    exec(DEAL, ours := {})
    assert np.array_equal(ours["seen"], np.load(released / "dealt.npy"))


@pytest.mark.parametrize("name", RUNS)
def test_the_same_settings_give_the_same_weights(released, tmp_path, name):
    theirs = load_run(released / name)
    assert (
        main(["train", "--config", str(theirs.folder), "--device=cpu", "--out", str(tmp_path)]) == 0
    )
    ours = load_run(tmp_path)
    before, now = (load_file(run.folder / "checkpoint.safetensors") for run in (theirs, ours))
    del before["train_seconds"]
    assert all(before[key].tobytes() == now[key].tobytes() for key in before)
    assert ours.metrics == theirs.metrics
    for block in ("accuracy", "shuffled_accuracy", "accuracy_by_level"):
        assert ours.results[block] == theirs.results[block]


@pytest.mark.usefixtures("blank_charts")
def test_its_runs_are_reported_with_the_scores_that_came_later(released, tmp_path):
    page, table = tmp_path / "report.html", tmp_path / "runs.csv"
    assert main(["report", str(released / "fast"), "--out", str(page), "--csv", str(table)]) == 0
    run = load_run(released / "fast")
    assert "topsim_distinct" not in run.results["language"]
    assert f"{topsim_distinct(run.data.train.concepts, run.messages):.3f}" in page.read_text(
        "utf-8"
    )
