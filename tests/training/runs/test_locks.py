"""One writer to a folder at a time, and no file of the user's is replaced unasked."""

import errno
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from hrg_env import InputError
from hrg_env.evaluation import write_xferbench
from hrg_training import load_run, load_runs
from hrg_training.cli import main
from hrg_training.planning.claiming import claim
from hrg_training.planning.requests import plan
from hrg_training.runs import locks
from hrg_training.runs.locks import locked

# Forks two commands at a time, so that torch is loaded only once. They differ in hidden_size.
RACES = """
import contextlib, io, json, os, random, sys, time
import scipy.special, hrg_training.loop.launch, hrg_training.report.closing
from hrg_training.cli import main

for race in range(int(sys.argv[1])):
    for size in (5, 6):
        if os.fork() == 0:
            time.sleep(random.Random(f"{race} {size}").uniform(0, 0.1) * (race % 2))
            with contextlib.redirect_stderr(error := io.StringIO()):
                code = main(["train", *sys.argv[2:], f"--hidden-size={size}", f"--out={race}"])
            with open(f"{race}-{size}.json", "w") as file:
                json.dump([code, error.getvalue()], file)
            os._exit(0)
    os.wait(), os.wait()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="forks with torch loaded")
def test_of_two_racing_writers_one_trains_and_one_is_refused(tiny_flags, tmp_path):
    races = int(os.environ.get("HRG_RACES", 4))
    command = [sys.executable, "-c", RACES, str(races), *tiny_flags]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    for race in range(races):
        ends = {size: json.loads((tmp_path / f"{race}-{size}.json").read_text()) for size in (5, 6)}
        winner, loser = sorted(ends, key=lambda size: ends[size][0])
        assert (ends[winner][0], ends[loser][0]) == (0, 2), ends
        [refusal] = ends[loser][1].splitlines()
        assert "in use by another command" in refusal or "already holds a run" in refusal
        run = load_run(tmp_path / str(race))
        assert run.settings.hidden_size == run.sender.logits.in_features == winner
        assert [line["epoch"] for line in run.metrics] == [1, 2, 3]


def test_a_second_writer_is_refused_and_another_seed_is_not(train, tmp_path):
    def intrude(epoch):
        for options in ({}, {"resume": True}, {"overwrite": True}):
            with pytest.raises(InputError, match="seed-0 is in use by another command"):
                train(epochs=1, out=tmp_path, callback=intrude, **options)
        train(seed=1, out=tmp_path)

    train(epochs=1, out=tmp_path, callback=intrude)
    assert [run.seed for run in load_runs([tmp_path])] == [0, 1]


def test_a_run_that_was_made_after_planning_is_kept(train, tmp_path):
    jobs = plan({}, {}, [1, 0], tmp_path)
    run = train(out=tmp_path)
    with pytest.raises(InputError, match="seed-0 was in use"), claim(jobs, resume=False):
        pass
    assert [stored.results for stored in load_runs([tmp_path])] == [run.results]


def test_a_killed_writer_leaves_no_lock(train, tmp_path):
    code = (
        "import sys, pathlib; from hrg_training.runs.locks import locked\n"
        "with locked([pathlib.Path(sys.argv[1])]): print(flush=True); input()"
    )
    command = [sys.executable, "-c", code, tmp_path / "seed-0"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        with pytest.raises(InputError, match="in use"):
            train(out=tmp_path)
        holder.kill()
    (left := tmp_path / "seed-0/.results.json.0.partial").touch()
    assert train(out=tmp_path).results["epochs"] == 3
    assert not left.exists()


@pytest.mark.skipif(sys.platform == "win32", reason="has no flock")
@pytest.mark.parametrize("number", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP, 524])
def test_without_flock_a_command_warns_once_and_goes_on(
    hrg_train, tiny_flags, tmp_path, monkeypatch, number
):
    def flock(file, operation):
        raise OSError(number, os.strerror(number))

    (tmp_path / "seed-0").mkdir()
    (tmp_path / "seed-0/.lock").touch()  # as in a folder that was copied to the cluster
    monkeypatch.setattr("fcntl.flock", flock)
    locks._warn_once_of_no_flock.cache_clear()
    code, _, error = hrg_train(*tiny_flags, "--epochs=1", "--seeds", 0, 1, "--out", tmp_path)
    assert (code, error.count("lock files"), "SoftFileLock" in error) == (0, 1, False)
    assert len(load_runs([tmp_path])) == 2


def test_the_other_commands_that_write_to_a_run_are_refused_too(
    train, tmp_path, capsys, monkeypatch
):
    monkeypatch.setattr("hrg_training.reproduce.estimate.seconds", lambda jobs, workers: 1)
    folders = [
        train(out=tmp_path / "a").folder,
        tmp_path / "paper/D3-4_unbalanced_f3_objects/seed-1",
    ]
    with locked(folders):
        assert main(["baselines", str(tmp_path / "a")]) == 2
        assert main(["reproduce", "main", "--worlds=3,4", f"--out={tmp_path}"]) == 2
    assert capsys.readouterr().err.count("is in use by another command") == 2


@pytest.mark.skipif(sys.platform == "win32", reason="has no such limit")
def test_more_folders_are_locked_than_a_process_may_at_first_open(tmp_path):
    code = (
        "import resource as r, pathlib; from hrg_training.runs.locks import locked\n"
        "r.setrlimit(r.RLIMIT_NOFILE, (32, r.getrlimit(r.RLIMIT_NOFILE)[1]))\n"
        "with locked(pathlib.Path(str(n)) for n in range(40)): pass"
    )
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)


@pytest.mark.parametrize("name", ["results.json", "metrics.jsonl", "language.csv", "rounds.npz"])
@pytest.mark.parametrize("resume", [False, True])
def test_a_users_own_file_is_replaced_only_on_request(train, tmp_path, name, resume):
    (mine := tmp_path / "seed-0" / name).parent.mkdir()
    mine.write_text("mine")
    with pytest.raises(InputError, match=f"{name} is not a run's"):
        train(out=tmp_path, resume=resume)
    assert mine.read_text() == "mine"
    assert train(out=tmp_path, epochs=1, overwrite=True).folder == mine.parent


def test_runs_are_found_under_any_name_and_among_other_configs(train, tmp_path):
    first, second = train(seeds=[0, 1], out=tmp_path)
    second.folder.rename(tmp_path / "best")
    shutil.copy(first.folder / "config.json", tmp_path)  # kept for --config
    for folder, content in {"notes": "{}", "seed-data": "[1]", "seed-7": "// not JSON"}.items():
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "config.json").write_text(content)
    assert sorted(run.seed for run in load_runs([tmp_path])) == [0, 1]
    assert train(out=tmp_path, resume=True).results == first.results


def test_files_are_on_the_disk_before_they_get_their_names(train, tmp_path, monkeypatch):
    synced, named, replace = set(), [], Path.replace

    def sync(descriptor):
        status = os.fstat(descriptor)
        synced.add((status.st_ino, status.st_size))

    def rename(path, target):
        for file in [path, *path.parent.glob("metrics.jsonl")]:
            assert (file.stat().st_ino, file.stat().st_size) in synced, target
        named.append(target.name)
        return replace(path, target)

    monkeypatch.setattr(os, "fsync", sync)
    monkeypatch.setattr(Path, "replace", rename)
    write_xferbench(train(out=tmp_path).messages, tmp_path / "corpus.jsonl", fixed_length=True)
    assert {"checkpoint.safetensors", "results.json", "corpus.jsonl"} <= set(named)


def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def fail(descriptor):
        raise OSError("No space left on device")

    (corpus := tmp_path / "corpus.jsonl").write_text("[7]\n")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError, match="No space"):
        write_xferbench([[1, 2]], corpus)
    assert (list(tmp_path.iterdir()), corpus.read_text()) == ([corpus], "[7]\n")
