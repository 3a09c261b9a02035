"""The benchmark's JSON in marl-eval's own loader, and its statistics against rliable's."""

import json
import os
import subprocess
import sysconfig
import venv
from pathlib import Path

import numpy as np
import pytest

from hrg_env.policies import RandomSender, ScriptedReceiver, scripted_pair
from hrg_training.benchmark import Algorithm, run_benchmark
from hrg_training.benchmark.statistics import (
    estimate,
    interquartile_mean,
    probability_of_improvement,
)

pytestmark = pytest.mark.external

LOAD = """
import json, sys
from marl_eval.utils.data_processing_utils import create_matrices_for_rliable, data_process_pipeline
from marl_eval.utils.diagnose_data_errors import DiagnoseData
from rliable.metrics import aggregate_iqm

raw = json.load(sys.stdin)
checks = DiagnoseData(raw).check_data()
processed = data_process_pipeline(raw, metrics_to_normalize=[])
matrices, _ = create_matrices_for_rliable(processed, "hrg", metrics_to_normalize=[])
tables = matrices["mean_test_accuracy"]
print(json.dumps([checks, {name: [t.shape, aggregate_iqm(t)] for name, t in tables.items()}]))
"""
ESTIMATE = """
import json, sys
import numpy as np
from rliable import library, metrics

first, second = (np.array(table).T for table in json.load(sys.stdin))
np.random.seed(0)
figures = []
for scores, statistic in [
    (first, metrics.aggregate_iqm), ((first, second), metrics.probability_of_improvement)
]:
    value, interval = library.get_interval_estimates({0: scores}, statistic, reps=1500)
    figures.append([float(value[0]), *interval[0].ravel()])
print(json.dumps(figures))
"""


@pytest.fixture(scope="module")
def ask(pytestconfig):
    """`ask(code, given)` runs code with both libraries, from JSON to JSON.

    They get a virtual environment in pytest's cache, on top of the one that runs the tests.
    """
    folder = pytestconfig.cache.mkdir("marl-eval")
    venv.create(folder, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": folder, "platbase": folder})
    python = Path(paths["scripts"], "python")
    Path(paths["purelib"], "project.pth").write_text(sysconfig.get_path("purelib"))
    # marl-eval pins a pandas that has no wheels for this Python, and its loader needs none.
    for packages in (["rliable", "colorama", "pandas<3"], ["--no-deps", "id-marl-eval"]):
        subprocess.run(
            [python, "-m", "pip", "install", "-q", "--no-compile", *packages], check=True
        )

    def run(code, given):
        printed = subprocess.check_output([python, "-c", code], input=json.dumps(given), text=True)
        return json.loads(printed.splitlines()[-1])

    return run


def test_the_loader_takes_both_files(ask, tmp_path):
    def babbler(task, seed):
        return RandomSender(task.config), ScriptedReceiver(task.config)

    algorithms = [
        Algorithm(name="=a_b & c|d, e", train=babbler),
        Algorithm(
            name="half", train=lambda task, seed: scripted_pair(task.config, unsaid=seed % 2)
        ),
        Algorithm(name="reader", given="overheard", train=lambda t, _: ScriptedReceiver(t.config)),
    ]
    tasks = [{"game": {"attributes": n}, "budget": 50 * n} for n in (2, 3)]
    tasks += [{**task, "sender": "explicit"} for task in tasks]
    suite = {"name": "small", "seeds": [0, 1, 2], "trials": 1, "tasks": tasks}
    figures = run_benchmark(algorithms, suite, out=tmp_path).to_dict()
    for table, name in {"pairs": "marl-eval", "fixed_sender": "marl-eval-fixed-sender"}.items():
        checks, theirs = ask(LOAD, json.loads((tmp_path / f"{name}.json").read_text()))
        assert set(checks["hrg"].values()) == {True}
        assert theirs == {
            row["algorithm"].replace(",", ";"): [
                [3, 2],
                pytest.approx(row["scores"]["test_accuracy"]),
            ]
            for row in figures[table]["rows"]
        }


def test_estimates_match_rliable(ask):
    rng = np.random.default_rng(0)
    first, second = (rng.random((2, 3, 5)) + np.arange(3)[:, None] / 4).round(1)
    ours = estimate(interquartile_mean, first), estimate(probability_of_improvement, first, second)
    theirs = ask(ESTIMATE, [first.tolist(), second.tolist()])
    print(ours, theirs)
    for mine, (value, low, high) in zip(ours, theirs, strict=True):
        assert mine.value == pytest.approx(value, abs=1e-12)
        assert mine[1:] == pytest.approx((low, high), abs=0.02)  # the resamples differ
