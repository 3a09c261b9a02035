"""The examples that use the trainer, each at a small size."""

import runpy
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize(("name", "steps"), [("own_network.py", 150), ("reinforce.py", 300)])
def test_the_pair_learns_to_communicate(name, steps, capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    played = runpy.run_path(str(EXAMPLES / name))["main"](steps=steps)
    assert played.accuracy > played.shuffled_accuracy + 0.4
    assert f"with shuffled messages {played.shuffled_accuracy:.3f}" in capsys.readouterr().out
