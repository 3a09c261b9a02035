"""Sizes are judged before any work, and what is allowed finishes."""

import subprocess
import sys

import numpy as np
import pytest
import torch

from hrg_agents import Sender
from hrg_env import GameConfig, InputError
from hrg_env.evaluation import analyze, counting
from hrg_training.backends.settings import Backend
from hrg_training.loop import launch
from hrg_training.loop.trainer import Trainer
from hrg_training.planning import limits
from hrg_training.planning.jobs import plan
from hrg_training.report import write_report

CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (4 * 10**9,) * 2)
from hrg_training.cli import main
print(main(["train", *sys.argv[1:]]), "torch" in sys.modules)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="others do not enforce the cap")
@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--hidden-size 8192 --cell gru --max-length 100", "the limit is 500 million"),
        ("--vocab-size 1000000", "the limit is 500 million"),
        ("--hidden-size 4096 --cell gru --max-length 100", "this process may use 4.0 GB"),
        ("--hidden-size 2048 --cell gru --memory-limit 1", "memory_limit is 1.0 GB"),
    ],
)
def test_oversized_settings_are_refused_before_torch_loads(tmp_path, flags, cause):
    command = [sys.executable, "-c", CAPPED, *flags.split()]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.split() == ["2", "False"]
    [refusal] = done.stderr.splitlines()
    assert cause in refusal
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("game", ["hierarchical", "reconstruction"])
@pytest.mark.parametrize("cell", ["none", "gru", "lstm", "rnn"])
def test_the_weights_are_counted_as_torch_counts_them(game, cell):
    [job] = plan({"game": game, "vocab_size": 300}, {"cell": cell, "hidden_size": 200}, [0], None)
    weights = sum(weight.numel() for weight in Trainer(job).agents.parameters())
    assert limits.weights_of(job) == pytest.approx(weights, rel=0.03)


def test_a_small_machine_refuses_new_runs_and_still_opens_finished_ones(
    train, tmp_path, monkeypatch
):
    run = train(out=tmp_path)
    monkeypatch.setattr(limits, "available_memory", lambda: 10**8)
    with pytest.raises(InputError, match=r"need about 0\.4 GB"):
        train(out=tmp_path, overwrite=True)
    assert train(out=tmp_path, resume=True).results == run.results
    limits.check_memory(plan({}, {}, [0], None), Backend(name="slurm"), resume=False)


def test_no_more_workers_start_than_the_memory_holds(monkeypatch):
    [job] = plan({}, {}, [0], None)
    monkeypatch.setattr(launch.joblib, "cpu_count", lambda: 64)
    monkeypatch.setattr(launch, "available_memory", lambda: 3.5 * limits.memory_of(job))
    assert launch.with_workers(Backend(), job).workers == 3
    assert launch.with_workers(Backend(workers=9), job).workers == 9


def test_auto_leaves_the_gpu_to_runs_that_are_not_small(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)

    def device(settings, given="auto", **options):
        [job] = plan({}, settings, [0], None, device=given, **options)
        return launch.device_for(job.device, Backend())

    assert device({}) == "cpu"
    assert device({}, "cuda") == device({"preset": "paper"}) == "cuda"
    assert device({}, own={"sender": Sender}) == "cuda"


@pytest.mark.parametrize("convention", ["default", "paper"])
def test_thousands_of_values_and_symbols_are_scored(convention):
    values = np.arange(5_000)
    concepts, messages = np.c_[values, values % 2], np.c_[values + 3, values % 2 + 1, values * 0]
    scores = analyze(concepts, messages, convention).to_dict()
    assert scores["nmi"] == pytest.approx(1)
    assert scores["bosdis"] > 0.8
    assert scores["symbol_redundancy"] > 0.49


def test_a_world_past_the_dictionarys_limit_is_trained_and_reported(train, tmp_path, monkeypatch):
    monkeypatch.setattr(counting, "MAX_TABLE", 50)
    run = train(
        GameConfig(attributes=1, values=60, distractors=1, vocab_size=20), preset="fast", steps=1
    )
    write_report(run, page := tmp_path / "report.html")
    assert "has no dictionary" in page.read_text("utf-8")
