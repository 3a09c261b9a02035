"""New runs on drawn pictures get the shallow encoder; stored runs and the benchmark keep theirs."""

import json

import pytest

from hrg_env import GameConfig
from hrg_training import load_run, train
from hrg_training.algorithms.parts import resolve

GAME = GameConfig(attributes=2, values=2, distractors=1, pixels=True)


def convolutions(network):
    return sum(weight.ndim == 4 for weight in network.parameters())


@pytest.mark.parametrize("cell", ["none", "gru", "transformer"])
def test_every_network_of_a_dialogue_takes_the_encoder(cell):
    game = GameConfig(attributes=2, values=2, distractors=1, pixels=True, exchanges=2)
    run = train(game, cell=cell, steps=1, holdout=None, progress=False)
    assert (convolutions(run.sender), convolutions(run.receiver)) == (1, 2)


def test_a_run_from_before_the_setting_keeps_the_deep_encoder(tmp_path):
    old = train(GAME, encoder="deep", steps=1, holdout=None, out=tmp_path, progress=False)
    config = json.loads((old.folder / "config.json").read_text())
    del config["training"]["encoder"]
    (old.folder / "config.json").write_text(json.dumps(config))
    assert convolutions(load_run(old.folder).sender) == 3
    assert convolutions(train(GAME, out=tmp_path, resume=True, progress=False).sender) == 3
    assert convolutions(train(GAME, start=old.folder, steps=1, progress=False).sender) == 3


def test_the_benchmarks_algorithms_keep_the_deep_encoder_and_its_settings():
    settings = resolve(GAME, {})
    assert (settings.encoder, settings.entropy_bonus, settings.weight_decay) == ("deep", 0.4, 0.1)
