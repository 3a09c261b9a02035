"""Tables with as many attributes as feature norms have."""

import numpy as np
import pytest

from hrg_env import GameConfig, InputError
from hrg_training import load_run, train
from hrg_training.cli import main


def norms(objects, attributes):
    """Yes/no attributes, some rare and some common."""
    rng = np.random.default_rng(0)
    has = rng.random((objects, attributes)) < rng.uniform(0.1, 0.6, attributes)
    has[0] = ~has[1]
    return {f"f{i}": np.where(column, "yes", "no") for i, column in enumerate(has.T)}


def test_85_attributes_are_learned_with_the_flags_of_the_manual(tmp_path, capsys):
    table, out = norms(50, 85), str(tmp_path / "run")
    lines = [",".join(row) for row in [table, *zip(*table.values(), strict=True)]]
    (tmp_path / "norms.csv").write_text("\n".join(lines))
    flags = [
        "--levels",
        "85",
        "--max-length",
        "4",
        "--vocab-size",
        "16",
        "--holdout",
        "unseen",
        "--steps",
        "300",
    ]
    assert main(["train", "--objects", str(tmp_path / "norms.csv"), *flags, "--out", out]) == 0
    results = load_run(out).results
    assert results["accuracy"]["validation"] >= 0.9
    assert results["shuffled_accuracy"]["validation"] < 0.25
    assert len(capsys.readouterr().out.splitlines()) < 50  # a concept's 85 values are cut short


def test_defaults_that_fit_in_memory_but_would_be_scored_for_hours_are_refused():
    with pytest.raises(InputError, match=r"too long to score.*--levels 300 --max-length 4"):
        train(GameConfig(objects=norms(12, 300), samples_per_level=1), steps=1)


@pytest.mark.parametrize("game", ["hierarchical", "reconstruction", "concept"])
def test_defaults_that_cannot_serve_a_table_are_refused_with_the_flags_that_can(game):
    with pytest.raises(InputError, match="--levels 900 --max-length 4"):
        train(GameConfig(game=game, objects=norms(200, 900)))


def test_more_attributes_than_the_limit_are_refused():
    with pytest.raises(InputError, match="attributes must be at most 1,000, not 1001"):
        GameConfig(objects=norms(5, 1001))
