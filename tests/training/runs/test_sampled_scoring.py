"""A split with many rounds of features is played on a stated sample, and its language is whole."""

import numpy as np
import pytest

from hrg_env import GameConfig, evaluate
from hrg_training import train
from hrg_training.report.closing import closing_blocks
from hrg_training.runs.results import accuracies

FEATURES = np.random.default_rng(0).normal(size=(60, 8))


def lower_the_limits(monkeypatch):
    monkeypatch.setattr(accuracies, "MOST_PLAYED_ROUNDS", 200)
    monkeypatch.setattr(accuracies, "SAMPLED_ROUNDS", 150)


@pytest.mark.parametrize("rules", [{}, {"context": True, "noise": 0.2}, {"exchanges": 2}])
def test_only_the_accuracies_of_a_large_split_are_sampled(monkeypatch, rules):
    game = GameConfig(features=FEATURES, distractors=2, max_length=2, **rules)
    whole = train(game, steps=20, progress=False)
    lower_the_limits(monkeypatch)
    run = train(game, steps=20, progress=False)

    assert "accuracy_sample" not in whole.results
    assert run.results["accuracy_sample"] == {"train": 150}
    assert "150 random rounds each: train" in closing_blocks([run])[2].caption
    sample = accuracies.scored_rounds(run.data.train)
    assert run.results["accuracy"]["train"] == evaluate(*run.policies(), sample).accuracy
    assert run.results["accuracy"]["test"] == whole.results["accuracy"]["test"]
    np.testing.assert_array_equal(run.messages, whole.messages)
    np.testing.assert_array_equal(run.heard, whole.heard)
    for block in ("language", "language_paper", "lexicon"):
        assert run.results[block] == whole.results[block]


def test_one_hot_rounds_are_never_sampled(monkeypatch):
    lower_the_limits(monkeypatch)
    assert "accuracy_sample" not in train(GameConfig(), steps=1, progress=False).results
