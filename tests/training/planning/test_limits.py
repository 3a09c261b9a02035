"""Sizes are judged before any work, and what is allowed finishes."""

import subprocess
import sys

import numpy as np
import pytest
import torch

from hrg_agents import Sender
from hrg_env import GameConfig, InputError
from hrg_env.evaluation import analyze
from hrg_env.evaluation.language import counting
from hrg_training.backends.settings import Backend
from hrg_training.loop import launch
from hrg_training.loop.population import Population
from hrg_training.loop.trainer import Trainer
from hrg_training.planning import limits
from hrg_training.planning.requests import plan
from hrg_training.report import write_report
from hrg_training.settings.user_parts import UserParts

CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (4 * 10**9,) * 2)
from hrg_training.cli import main
for flags in sys.argv[1:]:
    print(main(["train", *flags.split()]))
print("sympy" in sys.modules)
"""
OVERSIZED = {
    "--hidden-size 8192 --cell gru --max-length 100": "the limit is 500 million",
    "--vocab-size 1000000": "the limit is 500 million",
    "--vocab-size 1000000 --cell transformer --hidden-size 512 --pixels": "limit is 500 million",
    "--hidden-size 4096 --cell gru --max-length 100": "this process may use 4.0 GB",
    "--max-length 1000 --cell transformer": "this process may use 4.0 GB",
    "--hidden-size 2048 --cell gru --memory-limit 1": "memory_limit is 1.0 GB",
}


def planned(game, settings):
    [job] = plan(game, settings, [0], None)
    return job


def images(side):
    pictures = np.random.default_rng(0).integers(256, size=(27, side, side, 3), dtype=np.uint8)
    table = {name: [str(i // 3**j % 3) for i in range(27)] for j, name in enumerate("abc")}
    return {"features": pictures, "objects": table}


@pytest.mark.skipif(sys.platform != "linux", reason="others do not enforce the cap")
def test_oversized_settings_are_refused_before_anything_is_allocated(tmp_path):
    command = [sys.executable, "-c", CAPPED, *OVERSIZED]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    # Torch loads SymPy, which takes seconds, for most arithmetic on the meta device.
    assert done.stdout.split() == ["2"] * len(OVERSIZED) + ["False"]
    for refusal, cause in zip(done.stderr.splitlines(), OVERSIZED.values(), strict=True):
        assert cause in refusal
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("game", ["hierarchical", "reconstruction", "concept"])
@pytest.mark.parametrize("cell", ["none", "gru", "lstm", "rnn", "transformer"])
@pytest.mark.parametrize("world", [{}, {"pixels": True}, images(16)], ids=["grid", "drawn", "own"])
def test_the_weights_are_counted_as_torch_counts_them(game, cell, world):
    job = planned({"game": game, "vocab_size": 30, **world}, {"cell": cell, "receivers": 2})
    assert limits.weights_of(job) == sum(w.numel() for w in Population(job).parameters())


def test_a_small_model_of_large_images_is_not_refused():
    game = {"game": "concept", "context": True, **images(224)}
    job = planned(game, {"hidden_size": 256, "batch_size": 16})
    assert limits.weights_of(job) < 200_000
    limits.check_limits([job], Backend(name="slurm", memory_limit=2), resume=False)


def test_the_estimate_holds_the_data_set():
    few, many = (planned({"samples_per_level": count}, {}) for count in (10, 500))
    data = many.dataset().splits.values()
    size = sum(column.nbytes for rounds in data for column in rounds.columns.values())
    assert size < limits.memory_of(many) - limits.memory_of(few) < 15 * size


@pytest.mark.parametrize("cell", ["none", "gru", "lstm", "transformer"])
def test_the_estimate_holds_what_a_step_keeps_for_its_gradient(cell):
    small, large = (
        planned({"max_length": 40}, {"cell": cell, "batch_size": size}) for size in (800, 900)
    )
    trainer, kept = Trainer(small), {}

    def keep(tensor):
        kept[tensor.untyped_storage().data_ptr()] = tensor.untyped_storage().nbytes()
        return tensor

    with torch.autograd.graph.saved_tensors_hooks(keep, lambda tensor: tensor):
        step = trainer.step(torch.Generator())
        trainer.objective(trainer.sender, trainer.receiver, trainer.rounds[:100], step)
    estimate = limits.memory_of(large) - limits.memory_of(small)
    assert 0.9 < estimate / sum(kept.values()) < 5  # the backward pass needs room too


def test_a_small_machine_refuses_new_runs_and_still_opens_finished_ones(
    train, tmp_path, monkeypatch
):
    run = train(out=tmp_path)
    monkeypatch.setattr(limits, "available_memory", lambda: 10**8)
    with pytest.raises(InputError, match=r"need about 0\.4 GB"):
        train(out=tmp_path, overwrite=True)
    assert train(out=tmp_path, resume=True).results == run.results
    limits.check_limits(plan({}, {}, [0], None), Backend(name="slurm"), resume=False)


def test_no_more_workers_start_than_the_memory_holds(monkeypatch):
    [job] = plan({}, {}, [0], None)
    monkeypatch.setattr(launch.joblib, "cpu_count", lambda: 64)
    monkeypatch.setattr(launch, "available_memory", lambda: 3.5 * limits.memory_of(job))
    assert launch.with_workers(Backend(), job).workers == 3
    assert launch.with_workers(Backend(workers=9), job).workers == 9


def test_auto_leaves_the_gpu_to_runs_that_are_not_small(pretend_gpu):
    def device(settings, given="auto", **options):
        [job] = plan({}, settings, [0], None, device=given, **options)
        return launch.device_for(job.device, Backend())

    assert device({}) == "cpu"
    assert device({}, "cuda") == device({"preset": "paper"}) == "cuda"
    assert device({}, parts=UserParts(sender=Sender)) == "cuda"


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
