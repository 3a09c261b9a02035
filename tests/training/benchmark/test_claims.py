"""The tables claim no more than was measured."""

import pytest

from hrg_env.policies import RandomSender, ScriptedReceiver, scripted_pair
from hrg_training.benchmark import algorithm, run_benchmark
from hrg_training.benchmark.fits import fit


@algorithm(given="labels")
def modest(task, seed):
    task.reserve(1)
    return scripted_pair(task.config)


@algorithm(given="labels")
def counted(task, seed):
    next(task.batches(1))
    return scripted_pair(task.config)


def fails_on_one_world(task, seed):
    if task.config.values == 5:
        return RandomSender(task.config), ScriptedReceiver(task.config)
    return scripted_pair(task.config)


def benchmark(algorithms, values, seeds=3):
    tasks = [{"game": {"attributes": 2, "values": k}, "budget": 10} for k in values]
    suite = {"name": "tiny", "seeds": list(range(seeds)), "trials": 1, "tasks": tasks}
    summary = run_benchmark(algorithms, suite, progress=False)
    return str(summary), {row["algorithm"]: row for row in summary.to_dict()["pairs"]["rows"]}


def test_a_budget_that_nothing_checked_is_marked(jobs):
    tables, rows = benchmark([modest, counted], [4])
    assert (rows["modest"]["self_reported"], rows["counted"]["self_reported"]) == (True, False)
    marked = [
        line.split("|")[1].strip()
        for line in tables.splitlines()
        if "self-reported" in line and "|" in line
    ]
    assert marked == ["modest", "modest"]


def test_a_range_is_not_called_an_interval(jobs):
    for seeds, is_range in [(3, True), (4, True), (5, False)]:
        tables, rows = benchmark([fails_on_one_world], [5], seeds)
        row = rows["fails_on_one_world"]
        found = sorted(fit(job)["test_accuracy"] for job in jobs[-seeds:])
        assert (row["test_interval"] == pytest.approx([found[0], found[-1]])) == is_range
        assert (row["test_interval_kind"] == "range") == is_range
        assert ("Test (lowest, highest seed)" in tables, "Test (95%)" in tables) == (
            is_range,
            not is_range,
        )


def test_the_task_that_an_interquartile_mean_drops_is_shown(jobs):
    tables, rows = benchmark([fails_on_one_world, counted], [3, 4, 5, 6])
    row = rows["fails_on_one_world"]
    assert row["scores"]["test_accuracy"] == 1
    assert row["worst_task"]["name"] == "D(2,5) objects"
    assert row["worst_task"]["test_accuracy"] < 0.2
    assert f"{row['worst_task']['test_accuracy']:.3f} on D(2,5) objects" in tables
