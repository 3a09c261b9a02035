from dataclasses import replace

import pytest

from hrg_env import InputError
from hrg_env.policies import scripted_pair
from hrg_training.benchmark import Algorithm, run_benchmark, runner
from hrg_training.benchmark.fits import PlannedFit, fit
from hrg_training.benchmark.suite import load_suite
from hrg_training.benchmark.task_rounds import rounds_of


def rows_of(summary, table="pairs"):
    return {(row["algorithm"], row["tuned"]): row for row in summary.to_dict()[table]["rows"]}


def perfect(task, seed):
    return scripted_pair(task.config)


def test_the_table(toy, suite, jobs):
    summary = run_benchmark([toy("babbler"), toy("tunable"), toy("reader")], suite)
    rows = rows_of(summary)
    assert [name for name, _ in rows] == [
        *("tunable", "tunable", "babbler"),
        *("perfect pair", "one attribute unsaid", "deaf receiver", "random pair"),
    ]
    tuned, default = rows["tunable", True], rows["tunable", False]
    assert list(tuned["settings"].values()) == [{"unsaid": None}] * 2
    assert tuned["scores"]["test_accuracy"] == tuned["scores"]["nmi"] == pytest.approx(1)
    assert tuned["scores"]["shuffled_accuracy"] < 0.3
    unsaid = rows["one attribute unsaid", False]["scores"]
    assert default["scores"]["test_accuracy"] == unsaid["test_accuracy"] < 0.7
    assert unsaid["paper_concrete_accuracy"] < unsaid["concrete_accuracy"] - 0.1
    deaf = rows["deaf receiver", False]["scores"]
    assert deaf["concrete_accuracy"] == pytest.approx(1 / 11, abs=0.03)
    assert deaf["paper_concrete_accuracy"] > 0.9
    assert (tuned["given"], tuned["scores"]["rounds_played"]) == ("reward", 10)
    assert rows["babbler", False]["scores"]["rounds_played"] == 100
    assert summary.to_dict()["pairs"]["comparisons"] == [
        {"first": "tunable", "second": "babbler", "probability": 1, "interval": [1, 1]}
    ]
    reader = rows_of(summary, "fixed_sender")["reader", False]["scores"]
    assert (reader["test_accuracy"], reader["rounds_played"]) == (1, 100)
    assert not summary.failed


def test_no_fit_meets_a_test_round_and_tuning_halves_the_objects(suite, jobs):
    seen = []

    def spy(task, seed, a=0):
        seen.append((seed, set(map(tuple, task.reserve(1).objects.tolist()))))
        return scripted_pair(task.config)

    suite["tasks"] = suite["tasks"][:1]
    run_benchmark([Algorithm(train=spy, name="spy", given="labels", space={"a": range(9)})], suite)
    test = set(map(tuple, rounds_of(load_suite(suite).tasks[0]).test.objects.tolist()))
    assert not any(objects & test for _, objects in seen)
    assert [(seed, len(objects)) for seed, objects in seen] == [(0, 12), (1, 12)] + [(100, 6)] * 6


def test_a_second_call_does_only_what_is_missing(suite, jobs, tmp_path):
    broken = {1}

    def flaky(task, seed):
        assert seed not in broken, "bad seed"
        return scripted_pair(task.config)

    summary = run_benchmark([flaky, perfect], suite, out=tmp_path)
    row = rows_of(summary)["flaky", False]
    assert (summary.failed, row["problem"], row["scores"]) == (["flaky"], "failed (2 of 4)", None)
    assert summary.to_dict()["pairs"]["comparisons"] == []
    broken.clear()
    jobs.clear()
    assert not run_benchmark([flaky, perfect], out=tmp_path).failed
    assert [(job.algorithm.name, job.seed) for job in jobs] == [("flaky", 1)] * 2
    run_benchmark([flaky, perfect], out=tmp_path)
    assert len(jobs) == 2
    run_benchmark([Algorithm(train=perfect, name="perfect", version="2")], out=tmp_path)
    run_benchmark([flaky], out=tmp_path, overwrite=True)
    assert [job.algorithm.name for job in jobs[2:]] == ["perfect"] * 4 + ["flaky"] * 4
    assert ("flaky", False) not in rows_of(run_benchmark(out=tmp_path, drop=["flaky"]))
    assert ("flaky", False) not in rows_of(run_benchmark(out=tmp_path))


def test_an_interrupted_benchmark_shows_as_incomplete_and_goes_on(toy, suite, jobs, tmp_path):
    whole = run_benchmark([toy("tunable")], suite, out=tmp_path)
    path = tmp_path / "results.jsonl"
    path.write_bytes(path.read_bytes()[:-20])
    assert rows_of(run_benchmark(out=tmp_path))["tunable", True]["problem"].startswith("incomplete")
    jobs.clear()
    run_benchmark([toy("tunable")], out=tmp_path)
    assert len(jobs) == 1
    again = run_benchmark(out=tmp_path)
    assert again.leagues[0].rows[0].estimate == whole.leagues[0].rows[0].estimate


def test_a_failed_trial_is_reported_and_not_chosen(suite, jobs):
    def fragile(task, seed, unsaid=0):
        return scripted_pair(task.config, unsaid=unsaid)

    some = Algorithm(train=fragile, name="some", space={"unsaid": [99, None]})
    every = Algorithm(train=lambda task, seed, a=0: None, name="every", space={"a": [1]})
    summary = run_benchmark([some, every], suite)
    assert summary.failed == ["some", "every"]
    assert rows_of(summary)["some", True]["scores"]["test_accuracy"] == 1
    assert rows_of(summary)["every", True]["problem"] == "failed (4 of 4)"
    assert "must return a sender and a receiver policy, not NoneType" in str(summary)


def test_merging_equals_running_together(toy, suite, jobs, tmp_path):
    a, b, both = (tmp_path / name for name in ("a", "b", "both"))
    first = rows_of(run_benchmark([toy("babbler")], suite, out=a))
    second = rows_of(run_benchmark([perfect], suite, out=b))
    jobs.clear()
    run_benchmark(out=both, merge=[a, b])
    assert rows_of(run_benchmark(out=both)) == first | second
    assert not jobs


def test_what_does_not_compare_is_not_merged(suite, jobs, tmp_path, monkeypatch):
    ours = tmp_path / "ours"
    run_benchmark([perfect], suite, out=ours)
    before = (ours / "results.jsonl").read_bytes()
    run_benchmark([perfect], suite | {"version": 2}, out=tmp_path / "version")
    run_benchmark([perfect], suite | {"seeds": [0]}, out=tmp_path / "seeds")
    other = Algorithm(train=perfect, name="perfect", given="labels")
    run_benchmark([other], suite, out=tmp_path / "code")
    monkeypatch.setattr(runner, "checksum", lambda suite: "other")
    with pytest.warns(UserWarning, match="not the published rounds"):
        run_benchmark([perfect], suite | {"checksum": "published"}, out=tmp_path / "numpy")
    causes = {
        "version": "on tiny, version 2",
        "seeds": "another suite of that name",
        "code": "another algorithm called 'perfect'",
        "numpy": "different rounds",
    }
    for folder, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            run_benchmark(out=ours, merge=[tmp_path / folder])
    with pytest.raises(InputError, match="different rounds"):
        run_benchmark([perfect], out=ours)
    assert (ours / "results.jsonl").read_bytes() == before


def test_a_node_with_other_rounds_does_not_score(suite):
    job = PlannedFit(
        Algorithm(train=perfect, name="x"), load_suite(suite).tasks[0], 0, None, "other"
    )
    with pytest.raises(InputError, match="draws other rounds"):
        fit(job)
    assert fit(replace(job, checksum=rounds_of(job.task).checksum))["test_accuracy"] == 1


@pytest.mark.parametrize(
    ("algorithms", "cause"),
    [
        ([], "at least one algorithm"),
        ("gumbel", "must be a list"),
        (["no_such_module:f"], "cannot be imported: ModuleNotFoundError"),
        (["missing.py:f"], "does not exist"),
        (["json:nothing"], "nothing called 'nothing'"),
        ([dict], "is a class"),
        ([perfect, Algorithm(train=perfect, name="Perfect")], "rename one"),
        ([Algorithm(train=perfect, name="random pair")], "rename one"),
        ([Algorithm(train=perfect, name="x", given="overheard")], "tasks with a fixed sender"),
    ],
)
def test_bad_algorithms_are_refused_before_a_file_is_written(suite, tmp_path, algorithms, cause):
    with pytest.raises(InputError, match=cause):
        run_benchmark(algorithms, suite | {"tasks": suite["tasks"][:1]}, out=tmp_path)
    assert not list(tmp_path.iterdir())
