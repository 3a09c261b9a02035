import itertools
import json
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from hrg_agents import GumbelSoftmax
from hrg_env import InputError, make_dataset
from hrg_training import load_run
from hrg_training.settings import presets

KILLED = """
import os, pathlib, signal, sys
from hrg_training.cli import main
from hrg_training.loop import trainer

trainer._SAVE_EVERY = 0
replace, checkpoints = pathlib.Path.replace, []

def die_at_the_third_checkpoint(partial, path):
    checkpoints.append(path.name == "checkpoint.safetensors")
    if sum(checkpoints) == 3:
        os.kill(os.getpid(), signal.SIGKILL)
    replace(partial, path)

pathlib.Path.replace = die_at_the_third_checkpoint
main(sys.argv[1:])
"""


@pytest.fixture(scope="module")
def unbroken(train, contents, tmp_path_factory):
    return contents(train(out=tmp_path_factory.mktemp("unbroken")).folder)


def fail_in_epoch_two(epoch):
    if epoch.number == 2:
        raise ZeroDivisionError


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_kill_9_while_a_checkpoint_is_written(hrg_train, tiny_flags, contents, unbroken):
    command = [sys.executable, "-c", KILLED, "train", *tiny_flags, "--out=a"]
    assert subprocess.run(command, capture_output=True).returncode == -signal.SIGKILL
    with open("a/seed-0/metrics.jsonl", "a") as metrics:
        metrics.write('{"epoch": 3, "ste')
    assert hrg_train("--out=a", "--resume")[0] == 0
    assert contents("a") == unbroken


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
@pytest.mark.parametrize(
    "flags",
    [
        "--game=reconstruction --epochs=4",
        "--game=concept --noise=0.1 --senders=2 --receivers=3 --epochs=4",
        "--exchanges=2 --first-speaker=receiver --erasure=0.3 --epochs=4",
        # The last checkpoint is that of the first generation's end, just before the replacement.
        "--pixels --generations=3 --new-learner=both --imitation-steps=2 --epochs=1",
    ],
)
def test_kill_9_in_other_games_and_with_other_players(hrg_train, contents, flags):
    flags = [*flags.split(), "--attributes=2", "--samples-per-level=3", "--device=cpu"]
    command = [sys.executable, "-c", KILLED, "train", *flags, "--out=a"]
    assert subprocess.run(command, capture_output=True).returncode == -signal.SIGKILL
    assert hrg_train("--out=a", "--resume")[0] == hrg_train(*flags, "--out=b")[0] == 0
    assert contents("a") == contents("b")


def test_ctrl_c_at_every_write(hrg_train, tiny_flags, contents, unbroken, monkeypatch):
    monkeypatch.setattr("hrg_training.loop.trainer._SAVE_EVERY", 0)

    def interrupt_write(number):
        writes, replace = itertools.count(), Path.replace

        def interrupting(partial, path):
            if next(writes) == number:
                raise KeyboardInterrupt
            replace(partial, path)

        return interrupting

    for number in itertools.count():
        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", interrupt_write(number))
            code, _, error = hrg_train(*tiny_flags, f"--out={number}")
        if code == 0:
            break
        assert code == 130
        assert error.endswith("hrg train: interrupted. Go on with --resume.\n")
        assert hrg_train(*tiny_flags, f"--out={number}", "--resume")[0] == 0
        assert contents(str(number)) == unbroken
    assert number >= 9  # six files, and the checkpoint three more times


@pytest.mark.parametrize(
    "settings",
    [
        {"preset": "fast", "steps": 7, "batch_size": 16, "analyze_every": 2},
        {"algorithm": "reinforce", "reward_only": True, "cell": "lstm"},
    ],
)
def test_a_callback_that_raises(train, contents, tmp_path, settings):
    with pytest.raises(ZeroDivisionError):
        train(out=tmp_path / "a", callback=fail_in_epoch_two, **settings)
    with pytest.warns(UserWarning, match="callback from fail_in_epoch_two to None"):
        train(out=tmp_path / "a", resume=True, **settings)
    train(out=tmp_path / "b", **settings)
    assert contents(tmp_path / "a") == contents(tmp_path / "b")


def test_two_epochs_and_two_more_are_four(train, contents, tmp_path):
    train(epochs=2, out=tmp_path / "a")
    train(epochs=4, out=tmp_path / "a", resume=True)
    train(epochs=4, out=tmp_path / "b")
    assert contents(tmp_path / "a") == contents(tmp_path / "b")


def test_changed_settings_are_refused_by_name(train, game, tmp_path):
    train(out=tmp_path)
    before = snapshot(tmp_path)
    for change, named in [
        ({"learning_rate": 0.1}, "learning_rate from 0.0005 to 0.1"),
        ({"epochs": 2}, "epochs from 3 to 2"),
        ({"epochs": 4, "batch_size": 5}, "batch_size from 32 to 5"),
        ({"steps": 9}, "steps from None to 9"),
        ({"preset": "fast"}, "preset from 'paper' to 'fast'"),
        ({"game": replace(game, values=4)}, "values from 3 to 4"),
        ({"objective": GumbelSoftmax()}, r"objective from None to GumbelSoftmax\(\)"),
        ({"tests": {"more": make_dataset(game).test}}, "tests from None"),
        ({"seed": 1, "cell": "rnn"}, "cell from 'gru' to 'rnn'"),
    ]:
        with pytest.raises(InputError, match=named):
            train(out=tmp_path, resume=True, **change)
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize(
    "schedule", [{"anneal": True}, {"temperature_decay": None}, {"objective": GumbelSoftmax()}]
)
def test_more_epochs_are_refused_under_a_schedule(train, tmp_path, schedule):
    train(epochs=1, out=tmp_path, **schedule)
    with pytest.raises(InputError, match="epochs from 1 to 2, since its schedule"):
        train(epochs=2, out=tmp_path, resume=True, **schedule)


def test_a_table_that_reads_otherwise_now_is_refused_with_a_way_on(hrg_train):
    table, flags = Path("table.csv"), ["--out=runs", "--steps=1", "--hidden-size=8"]
    table.write_text("size,tint\nbig,red\nbig,teal\nsmall,red\nsmall,teal\nsmall,plum\n")
    assert hrg_train(*flags, "--objects", table)[0] == 0
    table.write_text(table.read_text() + "big,plum\n")
    assert "leave objects out" in hrg_train(*flags, "--objects", table, "--resume")[2]
    assert hrg_train(*flags, "--resume")[0] == 0


def test_other_data_is_refused(train, game, tmp_path):
    train(make_dataset(game, seed=1), epochs=1, out=tmp_path)
    with pytest.raises(InputError, match="cannot change data"):
        train(make_dataset(game, seed=2), epochs=1, out=tmp_path, resume=True)
    assert len(train(make_dataset(game, seed=1), epochs=2, out=tmp_path, resume=True).metrics) == 2


def test_stored_settings_outlive_the_preset(hrg_train, tiny_flags, contents, monkeypatch):
    hrg_train(*tiny_flags, "--preset=fast", "--out=a")
    before = contents("a")
    # As a release would have written it that did not have this setting yet.
    path = Path("a/seed-0/config.json")
    config = json.loads(path.read_text())
    assert config["training"].pop("length_cost") == 0
    path.write_text(json.dumps(config))
    monkeypatch.setattr(
        presets, "_for_game", lambda *_, **__: {"length_cost": 0.5, "learning_rate": 0.5}
    )

    for name in ("results.json", "checkpoint.safetensors"):
        path.with_name(name).unlink()
    assert hrg_train("--resume", "--out=a")[0] == 0
    assert hrg_train("--config", path, "--out=b", "--device=cpu")[0] == 0
    assert contents("a") == contents("b") == before


def test_a_resumed_run_keeps_its_threads_and_device(train, tmp_path, pretend_gpu):
    threads = []

    def count(epoch):
        threads.append(torch.get_num_threads())

    train(epochs=1, threads=2, callback=count, out=tmp_path)
    run = train(epochs=2, device="auto", callback=count, out=tmp_path, resume=True)
    assert (threads, run.config["device"]) == ([2, 2], "cpu")


def test_an_added_seed_joins_the_others(hrg_train, tiny_flags):
    hrg_train(*tiny_flags, "--out=a")
    before = snapshot(Path("a/seed-0"))
    hrg_train("--resume", "--out=a", "--seeds=5")
    assert load_run("a/seed-5").condition == load_run("a/seed-0").condition
    assert "2 seeds" in hrg_train("--resume", "--out=a")[1]
    assert snapshot(Path("a/seed-0")) == before


def test_a_run_is_never_overwritten_unasked(train, tmp_path):
    train(seed=1, out=tmp_path)
    with pytest.raises(ZeroDivisionError):
        train(seed=2, out=tmp_path, callback=fail_in_epoch_two)
    (tmp_path / "seed-3").mkdir()
    (tmp_path / "seed-3/config.json").write_text('{"of": "another program"}')
    (tmp_path / "seed-1/notes.txt").write_text("mine")
    before = snapshot(tmp_path)
    for seed, refusal in [(1, "already holds"), (2, "already holds"), (3, "is not a run's")]:
        with pytest.raises(InputError, match=f"seed-{seed}.* {refusal}"):
            train(seeds=[0, seed], out=tmp_path)
    with pytest.raises(InputError, match="leaves no"):
        train(replace(load_run(tmp_path / "seed-1").game, attributes=1), seed=1, out=tmp_path,
              overwrite=True, holdout="abstractions")  # fmt: skip
    assert snapshot(tmp_path) == before

    train(seed=1, epochs=1, out=tmp_path, overwrite=True)
    assert len(load_run(tmp_path / "seed-1").metrics) == 1
    assert (tmp_path / "seed-1/notes.txt").read_text() == "mine"


def test_a_loss_that_stops_being_finite_keeps_the_last_good_checkpoint(train, tmp_path):
    def overflowing(sender, receiver, batch, step):
        loss, logs = GumbelSoftmax()(sender, receiver, batch, step)
        return loss / (step.epochs_done < 2), logs

    with pytest.raises(FloatingPointError, match="finite in epoch 3; the checkpoint of epoch 2"):
        train(epochs=5, objective=overflowing, out=tmp_path)
    tensors = load_file(tmp_path / "seed-0/checkpoint.safetensors")
    assert tensors["epoch"] == 2
    assert all(tensor.isfinite().all() for tensor in tensors.values())
    assert not (tmp_path / "seed-0/results.json").exists()
