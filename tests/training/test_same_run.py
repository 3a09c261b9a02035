"""What is resumed or averaged is the run that was meant, on its own data."""

from pathlib import Path

import pytest

from hrg_env import InputError, make_dataset
from hrg_training import assess, load_run, sweep
from hrg_training.planning import jobs
from hrg_training.settings.naming import describe


@pytest.mark.parametrize(
    ("moved_to", "out", "advice"),
    [
        ("best", "best", "move it to DIR/seed-3"),
        ("a/best", "a", "move it to DIR/seed-3"),
        ("a/seed-0", "a", "move it to DIR/seed-3"),
        ("a/seed-3", ".", "give the folder a."),
    ],
)
def test_no_default_run_begins_in_place_of_a_moved_one(
    hrg_train, tiny_flags, tmp_path, moved_to, out, advice
):
    hrg_train(*tiny_flags, "--out=a", "--seeds=3")
    Path("a/seed-3").rename(moved_to)
    before = sorted(tmp_path.rglob("*"))
    code, _, said = hrg_train("--resume", "--out", out)
    assert code == 2
    assert advice in said
    assert sorted(tmp_path.rglob("*")) == before


def test_no_call_puts_a_run_into_a_renamed_one(train, game, tmp_path):
    run = train(out=tmp_path)
    best = run.folder.rename(tmp_path / "best")
    for call in (
        lambda: train(out=best, resume=True),
        lambda: train(out=best),
        lambda: sweep(game, {"steps": [1]}, out=best),
        lambda: assess(*run.policies(), run.data, name="mine", out=best),
    ):
        with pytest.raises(InputError, match="is the folder of one run"):
            call()


def test_a_run_draws_its_data_set_once(hrg_train, tiny_flags, monkeypatch):
    seeds = []

    def counted(game, holdout, seed):
        seeds.append(seed)
        return make_dataset(game, holdout, seed)

    monkeypatch.setattr(jobs, "make_dataset", counted)
    assert hrg_train(*tiny_flags, "--out=a", "--seeds", 0, 1)[0] == 0
    assert seeds == [0, 1]
    assert hrg_train(*tiny_flags, "--out=a", "--overwrite", "--data-seed=5")[0] == 0
    assert seeds == [0, 1, 5]
    run = load_run("a/seed-0")
    assert describe(run.data) == describe(make_dataset(run.game, "objects", 5))
