import csv
import json
import shutil
import subprocess
import sys
from dataclasses import fields

import numpy as np
import pytest
from safetensors.numpy import load_file

from hrg_env import GameConfig, InputError, make_dataset
from hrg_env.evaluation import analyze
from hrg_training import TrainConfig, load_run, load_runs
from hrg_training.runs.locks import LOCK

FILES = [
    "checkpoint.safetensors",
    "config.json",
    "language.csv",
    "metrics.jsonl",
    "results.json",
    "rounds.npz",
]


@pytest.fixture(scope="module")
def run(train, tmp_path_factory):
    return train(seed=4, data_seed=7, out=tmp_path_factory.mktemp("runs"))


@pytest.fixture
def copy(run, tmp_path):
    return shutil.copytree(run.folder, tmp_path / run.folder.name)


def strict_json(text):
    return json.loads(text, parse_constant=pytest.fail)


def test_a_run_is_six_files_in_a_folder_named_after_its_seed(run):
    assert run.folder.name == "seed-4"
    assert sorted(path.name for path in run.folder.iterdir()) == [LOCK, *FILES]


def test_the_config_holds_every_setting(run):
    config = strict_json((run.folder / "config.json").read_text())
    # A table is stored with its columns' names, so `columns` is not needed again.
    assert set(config["game"]) == {field.name for field in fields(GameConfig)} - {"columns"}
    assert set(config["training"]) == {field.name for field in fields(TrainConfig)}
    assert (config["format_version"], config["seed"], config["data_seed"]) == (2, 4, 7)
    assert config["versions"]["numpy"] == np.__version__
    assert config["device"] == "cpu"


def test_the_rounds_are_those_of_the_data_seed(run, game):
    with np.load(run.folder / "rounds.npz", allow_pickle=False) as stored:
        for split, rounds in make_dataset(game, seed=7).splits.items():
            for name in ("objects", "relevance", "candidates", "targets"):
                assert np.array_equal(stored[f"{split}_{name}"], getattr(rounds, name))


def test_the_metrics_have_a_line_for_each_epoch(run):
    lines = list(map(strict_json, (run.folder / "metrics.jsonl").read_text().splitlines()))
    assert [(line["epoch"], line["steps"]) for line in lines] == [(1, 2), (2, 4), (3, 6)]
    assert {"loss", "train_accuracy", "validation_accuracy", "temperature"} <= set(lines[0])


def test_the_checkpoint_holds_weights_optimiser_generator_and_epoch(run):
    tensors = load_file(run.folder / "checkpoint.safetensors")
    assert {"sender", "receiver", "optimizer", "generator"} <= {k.split(".")[0] for k in tensors}
    assert tensors["epoch"] == 3


def test_the_results_analyse_the_language_file(run, game):
    with (run.folder / "language.csv").open(newline="") as file:
        header, *rows = csv.reader(file)
    concepts = [[int(value.replace("_", "-1")) for value in row[:2]] for row in rows]
    messages = [list(map(int, row[2].split())) for row in rows]
    assert header == ["attribute_1", "attribute_2", "message"]
    assert concepts == run.data.train.concepts.tolist()

    results = strict_json((run.folder / "results.json").read_text())
    analysis = analyze(concepts, messages, vocab_size=game.num_symbols).to_dict()
    assert results["language"] == {"split": "train", "decoding": "greedy", **analysis}
    paper = results["language_paper"]
    assert (paper["split"], paper["decoding"], paper["convention"]) == ("train", "sampled", "paper")
    assert list(results["accuracy"]) == ["train", "validation", "test"]
    assert results["steps"] == 6
    assert results["train_seconds"] > 0


def test_a_loaded_run_is_the_trained_one(run, same_weights):
    for loaded in (load_run(run.folder), load_run(str(run.folder.parent))):
        assert (loaded.config, loaded.metrics) == (run.config, run.metrics)
        assert loaded.results == run.results
        assert np.array_equal(loaded.messages, run.messages)
        assert same_weights(loaded, run)


def test_messages_of_one_symbol_load_as_a_column(train, tmp_path):
    run = train(GameConfig(attributes=2, values=(2, 3), max_length=1), epochs=1, out=tmp_path)
    assert load_run(tmp_path).messages.shape == (len(run.data.train), 1)
    assert load_run(tmp_path).game == run.game


def test_without_out_nothing_is_written(train, run, same_weights, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert same_weights(train(seed=4, data_seed=7), run)
    assert not list(tmp_path.iterdir())


def test_results_open_and_help_answers_without_torch(run):
    code = (
        "import sys, hrg_training.cli.train; "
        "print(hrg_training.load_run(sys.argv[1]).seed, 'torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code, run.folder]).split() == [
        b"4",
        b"False",
    ]


def test_runs_are_found_at_any_depth_in_the_order_of_their_seeds(train, tmp_path):
    train(seeds=[10, 2, 3], epochs=1, out=tmp_path / "a" / "b")
    with pytest.raises(InputError, match="holds 3 runs"):
        load_run(tmp_path)
    (tmp_path / "a/b/seed-3/results.json").unlink()
    with pytest.warns(UserWarning, match="1 of 3 runs as unfinished"):
        runs = load_runs([tmp_path, tmp_path / "a/b/seed-2"])
    assert [run.seed for run in runs] == [2, 10]
    assert runs[0].condition == runs[1].condition
    with pytest.raises(InputError, match="not finished"):
        load_run(tmp_path / "a/b/seed-3")
    with pytest.raises(InputError, match="does not exist"):
        load_run(tmp_path / "c")


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("content", [b"[1]\n", b"\xff\x00 junk\n"])
def test_a_damaged_file_is_named(copy, name, content):
    (copy / name).write_bytes(content)
    with pytest.raises(InputError, match=name):
        load_run(copy).policies()


def test_a_language_that_lost_rows_is_refused(copy):
    lines = (copy / "language.csv").read_text().splitlines()
    (copy / "language.csv").write_text("\n".join(lines[:-1]))
    with pytest.raises(InputError, match=r"language\.csv"):
        load_run(copy)


@pytest.mark.parametrize(
    ("change", "refusal"),
    [
        (
            {"format_version": 3},
            r"format version 3, and this release reads up to version 2: upgrade",
        ),
        ({"training": {"telepathy": 1}}, "'telepathy' is not a setting"),
    ],
)
def test_a_run_of_a_later_release_is_refused_and_left_alone(train, copy, change, refusal):
    path = copy / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InputError, match=refusal):
        load_run(copy)
    with pytest.raises(InputError, match=refusal):
        train(seed=4, out=copy.parent, resume=True)
    assert sorted(path.name for path in copy.iterdir()) == [LOCK, *FILES]


def test_tensorboard_shows_each_epoch_once_after_a_resume(train, tmp_path):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    train(epochs=2, out=tmp_path, tensorboard=True)
    run = train(epochs=3, out=tmp_path, tensorboard=True, resume=True)
    events = EventAccumulator(str(run.folder)).Reload().Scalars("loss")
    assert [event.step for event in events] == [1, 2, 3]
    assert [event.value for event in events] == pytest.approx([m["loss"] for m in run.metrics])
    train(out=tmp_path, overwrite=True)
    assert sorted(path.name for path in run.folder.iterdir()) == [LOCK, *FILES]


def test_results_that_lack_a_block_are_refused(train, tmp_path):
    (train(out=tmp_path, epochs=1).folder / "results.json").write_text("{}")
    with pytest.raises(InputError, match=r"results\.json cannot be read: it has no 'accuracy'"):
        load_run(tmp_path)
