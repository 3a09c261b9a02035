"""What is resumed or averaged is the run that was meant, on its own data."""

import hashlib
import json
from pathlib import Path

import pytest
from gymnasium.spaces import Discrete

from hrg_env import Dataset, GameConfig, InputError, Rounds, make_dataset
from hrg_env.games import Game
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


class Labelled(Game):
    """The answer is a label, which no other column gives away."""

    def columns(self, config):
        return {"targets": Discrete(2), "extra": Discrete(2)}

    def draw(self, config, objects, relevance, rng):
        return {"extra": objects[:, 1] % 2, "targets": objects[:, 0] % 2}

    def answer_space(self, config):
        return Discrete(2)

    def solution(self, rounds):
        return rounds.targets


@pytest.fixture(scope="module")
def labelled():
    """Two data sets that differ in their labels alone."""
    data = make_dataset(GameConfig(game=Labelled(), attributes=2, values=3, samples_per_level=4))
    flipped = (
        Rounds(data.config, **rounds.columns | {"targets": 1 - rounds.targets})
        for rounds in data.splits.values()
    )
    return data, Dataset(*flipped)


def released_name(data):
    """The name under which earlier releases stored a data set."""
    columns = [item for rounds in data.splits.values() for item in rounds.columns.items()]
    content = b"".join(column.tobytes() for name, column in columns if name != "targets")
    return f"Dataset {hashlib.sha256(content).hexdigest()[:16]}"


def store_as_released(folder, data):
    config = json.loads((folder / "config.json").read_bytes())
    config["own"]["data"] = released_name(data)
    (folder / "config.json").write_text(json.dumps(config))


@pytest.mark.parametrize("name", ["hierarchical", "reconstruction", "concept"])
def test_a_built_in_games_data_set_keeps_its_name(name):
    data = make_dataset(GameConfig(game=name, samples_per_level=1))
    assert describe(data) == released_name(data)


@pytest.mark.parametrize("released", [False, True])
def test_runs_with_other_labels_are_neither_averaged_nor_resumed(
    train, labelled, tmp_path, released
):
    first, second = labelled
    for name, data in {"a": first, "b": second}.items():
        folder = train(data, out=tmp_path / name).folder
        if released:
            store_as_released(folder, data)
    a, b = (load_run(tmp_path / name / "seed-0").condition for name in "ab")
    assert a != b
    assert a == train(first, seed=1).condition
    with pytest.raises(InputError, match="cannot change data"):
        train(second, out=tmp_path / "a", resume=True, epochs=4)
    assert len(train(first, out=tmp_path / "a", resume=True, epochs=4).metrics) == 4


def test_a_released_run_that_had_not_begun_resumes(train, labelled, tmp_path):
    data, _ = labelled
    run = train(data, out=tmp_path)
    store_as_released(run.folder, data)
    for path in run.folder.iterdir():
        if path.name != "config.json":
            path.unlink()
    assert train(data, out=tmp_path, resume=True).metrics == run.metrics
