"""The examples that use the trainer, each at a small size."""

import ast
import importlib
import json
import runpy
from dataclasses import replace
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest
import torch

from hrg_agents import Batch, Receiver, Sender, Step, play
from hrg_env import deal

EXAMPLES = Path(__file__).parents[2] / "examples"
STUDIES = sorted((EXAMPLES / "studies").glob("*.*py*"))


@pytest.fixture(autouse=True)
def in_one_process(monkeypatch, tmp_path):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    monkeypatch.chdir(tmp_path)
    yield
    plt.close("all")


def load(name):
    return runpy.run_path(str(EXAMPLES / name))


def small(name):
    """A study's `main`, on a small data set."""
    main = load(name)["main"]
    main.__globals__["GAME"] = replace(main.__globals__["GAME"], samples_per_level=40)
    return main


def code_cells(path):
    cells = json.loads(path.read_bytes())["cells"]
    return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]


def drawn(figure):
    """The y values of each labelled line in the first panel, once the figure is on disk."""
    assert plt.imread(figure).std() > 0
    lines, labels = plt.gcf().axes[0].get_legend_handles_labels()
    return {label: line.get_ydata() for line, label in zip(lines, labels, strict=True)}


def small_pair(game):
    torch.manual_seed(0)
    batch = Batch.of(deal(game, 2000, np.random.default_rng(0)))
    agents = (network(game, hidden_size=4, embedding_size=4) for network in (Sender, Receiver))
    return *agents, batch, Step(0, 1.0, torch.Generator().manual_seed(0))


def spy_on_play(objective):
    records = []
    objective.__globals__["play"] = lambda *args: records.append(play(*args)) or records[-1]
    return records


@pytest.mark.parametrize(("name", "steps"), [("own_network.py", 150), ("reinforce.py", 300)])
def test_the_pair_learns_to_communicate(name, steps, capsys):
    played = load(name)["main"](steps=steps)
    assert played.accuracy > played.shuffled_accuracy + 0.4
    assert f"with shuffled messages {played.shuffled_accuracy:.3f}" in capsys.readouterr().out


@pytest.mark.parametrize("path", [EXAMPLES / "own_network.py", EXAMPLES / "reinforce.py", *STUDIES])
def test_only_public_names_are_used(path):
    source = "\n".join(code_cells(path)) if path.suffix == ".ipynb" else path.read_text("utf-8")
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("hrg_"):
            public = importlib.import_module(node.module).__all__
            assert {alias.name for alias in node.names} <= set(public)
        if isinstance(node, ast.Attribute):
            assert not node.attr.startswith("_") or node.attr == "__init__"


def test_lazy_and_impatient():
    small("studies/lazy_impatient.py")(seeds=[0], steps=3)
    lines = drawn("lazy_impatient.png")
    assert list(lines) == ["standard", "lazy and impatient"]
    assert all(len(lengths) == 25 and np.isfinite(lengths).all() for lengths in lines.values())


def test_the_impatient_receiver_is_scored_after_each_symbol_that_it_reads():
    study = load("studies/lazy_impatient.py")
    records = spy_on_play(study["objective"])
    study["objective"].__globals__["policy_gradient"] = lambda *_: 0
    loss, _ = study["objective"](*small_pair(study["GAME"]), lazy_and_impatient=True)
    (record,) = records
    for row in range(30):
        read = record.losses[row, : int(record.lengths[row]) + 1]
        assert loss[row].item() == pytest.approx(read.mean().item(), rel=1e-5)


def test_ease_of_teaching():
    small("studies/ease_of_teaching.py")(seeds=[0], epochs=2, lifetime=1)
    kept, renewed = drawn("ease_of_teaching.png").values()
    assert kept[0] == renewed[0]  # the regimes are the same until the first reset
    assert kept[1] != renewed[1]


def test_noisy_channel():
    small("studies/noisy_channel.py")(seeds=[0], steps=3, noises=(0, 0.5))
    lines = drawn("noisy_channel.png")
    assert list(lines) == ["topsim", "accuracy", "shuffled accuracy"]
    assert np.isfinite(list(lines.values())).all()


@pytest.mark.parametrize("noise", [0, 0.2, 1])
def test_the_channel_changes_that_share_of_the_symbols(noise):
    study = load("studies/noisy_channel.py")
    records = spy_on_play(study["objective"])
    study["objective"](*small_pair(study["GAME"]), noise=noise)
    changed = records[0].sent.argmax(2) != records[0].heard.argmax(2)
    assert changed.float().mean().item() == pytest.approx(noise, abs=0.02)


def test_the_generalisation_notebook():
    parameters, *cells = code_cells(EXAMPLES / "studies/generalisation.ipynb")
    names = {}
    for cell in [parameters, "seeds, steps, learned = range(3), 10, 0", *cells]:
        exec(cell, names)
    assert plt.imread("generalisation.png").std() > 0
    assert len(plt.gca().collections[0].get_offsets()) == 3
    assert -1 <= names["rho"] <= 1
