"""A benchmark's folder has one writer, keeps the user's files, and opens whatever it holds."""

import json

import pytest

from hrg_env import InputError
from hrg_env.policies import scripted_pair
from hrg_training.benchmark import formats, run_benchmark
from hrg_training.benchmark.formats import write_files
from hrg_training.benchmark.results import load_results


@pytest.fixture
def suite(suite):
    return suite | {"seeds": [0], "tasks": suite["tasks"][:1]}


def test_a_drop_during_a_benchmark_is_refused(suite, jobs, tmp_path):
    def meddler(task, seed):
        with pytest.raises(InputError, match="in use by another command"):
            run_benchmark(out=tmp_path, drop=["meddler"])
        return scripted_pair(task.config)

    assert not run_benchmark([meddler], suite, out=tmp_path).failed
    assert len(load_results(tmp_path).entries["meddler"].fits) == 1
    run_benchmark(out=tmp_path, drop=["meddler"])
    assert "meddler" not in load_results(tmp_path).entries


@pytest.mark.parametrize("name", ["report.html", "scores.csv", "marl-eval-fixed-sender.json"])
def test_a_users_own_file_is_replaced_only_on_request(toy, suite, jobs, tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match=f"{name} is not a benchmark's"):
        run_benchmark([toy("oddly_named")], suite, out=tmp_path)
    assert not jobs
    assert not run_benchmark([toy("oddly_named")], suite, out=tmp_path, overwrite=True).failed


def test_an_error_with_a_lone_surrogate_reaches_every_file(suite, jobs, tmp_path, monkeypatch):
    def garbled(task, seed):
        raise ValueError("caf\udce9")

    monkeypatch.setattr(formats, "write_files", write_files)
    assert run_benchmark([garbled], suite, out=tmp_path).failed
    assert "caf\\udce9" in (tmp_path / "scores.csv").read_text("utf-8")


def test_results_stored_before_a_score_existed_are_reported(
    toy, suite, jobs, tmp_path, monkeypatch
):
    run_benchmark([toy("oddly_named")], suite, out=tmp_path)
    lines = list(map(json.loads, (tmp_path / "results.jsonl").read_text().splitlines()))
    assert [line["scores"].pop("posdis") for line in lines if "scores" in line]
    (tmp_path / "results.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    monkeypatch.setattr(formats, "write_files", write_files)
    [row, *_] = run_benchmark(out=tmp_path).to_dict()["pairs"]["rows"]
    assert (row["scores"].get("posdis"), row["scores"]["test_accuracy"]) == (None, 1)
    assert (tmp_path / "report.html").exists()
