import runpy
import sys
from pathlib import Path


def test_the_receiver_in_the_aec_loop_learns_to_listen(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["aec_loop.py"])
    script = Path(__file__).parents[2] / "examples" / "aec_loop.py"
    played = runpy.run_path(str(script))["played"]
    assert played.accuracy >= 0.9
    assert played.accuracy - played.shuffled_accuracy >= 0.6
    assert f"shuffled messages {played.shuffled_accuracy:.3f}" in capsys.readouterr().out
