from collections import Counter
from dataclasses import replace

import pytest

from hrg_env import InputError
from hrg_training import load_run
from hrg_training.backends.settings import Backend
from hrg_training.backends.worker import Failure
from hrg_training.cli import main
from hrg_training.loop import launch
from hrg_training.loop.launch import groups_of
from hrg_training.loop.trainer import Trainer
from hrg_training.planning.claiming import claim
from hrg_training.planning.requests import plan
from hrg_training.reproduce import estimate
from hrg_training.reproduce.comparison import Result, comparison
from hrg_training.reproduce.estimate import seconds
from hrg_training.reproduce.experiments import PARTS, plan_experiments
from hrg_training.runs.published import published


@pytest.fixture
def in_process(monkeypatch):
    """The backends have tests of their own, and a worker takes seconds to import torch."""

    def map_tasks(function, tasks, backend, **options):
        yield from enumerate(map(function, tasks))

    monkeypatch.setattr(launch, "map_tasks", map_tasks)


def tiny(out, seeds=(0,), **game):
    settings = {"preset": "paper", "hidden_size": 8, "embedding_size": 4, "epochs": 1}
    return plan({"samples_per_level": 1, **game}, settings, seeds, out)


def test_the_paper_is_130_runs_in_six_stacks(tmp_path):
    jobs = [job for _, job in plan_experiments(["main", "appendix-a"], tmp_path, stack=True)]
    assert len({job.folder for job in jobs}) == len(jobs) == 130
    assert all(published(job.game) and job.settings.epochs == 300 for job in jobs)
    assert sorted(map(len, groups_of(jobs))) == [10, 10, 10, 10, 10, 80]
    assert not any(tmp_path.iterdir())


def test_the_grid_has_24_settings_in_three_worlds(tmp_path):
    jobs = [job for _, job in plan_experiments(["appendix-b"], tmp_path)]
    assert len({job.folder for job in jobs}) == 72
    assert len({job.settings for job in jobs}) == 24
    assert {job.settings.epochs for job in jobs} == {60}


@pytest.mark.parametrize(
    ("parts", "options", "cause"),
    [
        (["appendix-c"], {}, "no part of the paper"),
        (["appendix-a"], {"worlds": ["3,4"]}, "no run in these worlds"),
        (["appendix-b"], {"preset": "fast"}, "preset 'paper'"),
        (["main"], {"epochs": 0}, "epochs"),
    ],
)
def test_bad_choices(tmp_path, parts, options, cause):
    with pytest.raises(InputError, match=cause):
        plan_experiments(parts, tmp_path, **options)


def test_the_command_estimates_skips_extends_and_reports(tmp_path, capsys, in_process, monkeypatch):
    monkeypatch.setattr("hrg_training.report.write_report", lambda runs, path, **_: path.touch())
    choice = ["reproduce", "main", "--worlds", "3,4", "--holdouts", "objects", "--seeds", "0"]
    command = [*choice, "--out", str(tmp_path), "--device", "cpu", "--epochs"]
    assert main([*command, "1"]) == 0
    shown = capsys.readouterr()
    assert "1 of 1 runs are left to train: about 0:00:" in shown.err
    assert "1 of 300 epochs" in shown.out
    assert "0.951 ± 0.075" in (tmp_path / "paper" / "tables.md").read_text("utf-8")

    assert main([*command, "1"]) == 0
    assert "0 of 1 runs" in capsys.readouterr().err
    monkeypatch.setattr("hrg_training.reproduce.estimate.seconds", lambda jobs, workers: 61)
    assert main([*command, "2", "--estimate"]) == 0
    assert "1 of 1 runs are left to train: about 0:01:01" in capsys.readouterr().out
    assert load_run(tmp_path / "paper").results["epochs"] == 1
    assert main([*command, "2"]) == 0
    assert load_run(tmp_path / "paper").results["epochs"] == 2


def test_the_estimate_counts_the_epochs_left_of_each_group(tmp_path, monkeypatch):
    monkeypatch.setattr("hrg_training.reproduce.estimate._time_epoch", lambda group: (2.0, 36))
    jobs = plan({}, {"preset": "paper", "epochs": 10}, range(3), tmp_path)
    assert [seconds(jobs, workers) for workers in (1, 2, 8)] == [60, 30, 20]
    assert seconds([replace(job, stack=True) for job in jobs], 1) == 20


def test_the_estimate_leaves_out_the_slow_first_call(monkeypatch):
    now, costs = [0], iter([100, 1])

    def validate(*_):
        now[0] += next(costs)

    monkeypatch.setattr(estimate.time, "perf_counter", lambda: now[0])
    monkeypatch.setattr(estimate.scoring, "greedy_accuracy", validate)
    assert seconds(tiny(None), 1) == 1


def test_a_stack_can_be_timed(monkeypatch):
    monkeypatch.setattr("hrg_training.reproduce.estimate.groups_of", lambda *_: [[0, 1]])
    assert 0 < seconds(tiny(None, (0, 1)), 1) < 60


def test_runs_travel_whole_where_no_disk_is_shared(tmp_path, in_process):
    for name in ("local", "ray"):
        with claim(jobs := tiny(tmp_path / name), resume=False):
            assert list(launch.train_all(jobs, Backend(name=name), isolate=True)) == [(0, None)]
    here, there = load_run(tmp_path / "local"), load_run(tmp_path / "ray")
    assert there.metrics == here.metrics
    assert there.sender.first.equal(here.sender.first)


def test_a_failed_run_is_named_and_no_table_hides_it(tmp_path, capsys, monkeypatch):
    def map_tasks(function, tasks, backend, **options):
        yield 0, Failure("out of memory", "")

    monkeypatch.setattr(launch, "map_tasks", map_tasks)
    monkeypatch.setattr("hrg_training.reproduce.estimate.seconds", lambda jobs, workers: 1)
    assert main(["reproduce", "main", "--worlds", "3,4", "--out", str(tmp_path)]) == 1
    assert "seed-0: out of memory" in capsys.readouterr().err
    assert not (tmp_path / "paper" / "tables.md").exists()


def test_the_appendices_tables():
    (run,) = (Trainer(job).run() for job in tiny(None))
    results = [Result(e, [run]) for e in (*PARTS["appendix-a"][:2], *PARTS["appendix-b"][:2])]
    tables = {section.title: section.blocks[0] for section in comparison(results)}
    validation = f"{run.results['accuracy']['validation']:.3f}"
    assert tables["Cross-evaluation (Appendix A)"].rows[0][2] == validation
    assert tables["Grid search (Appendix B)"].rows == [
        ["32", "0.0005", "128", "0.97", validation],
        ["32", "0.0005", "128", "0.99", validation],
    ]


def test_the_concept_studies_stand_beside_their_published_figures(tmp_path, in_process, capsys):
    parts = ["context", "zero-shot", "pragmatics"]
    planned = plan_experiments(parts, tmp_path, worlds=["3,4"], seeds=[0])
    holdouts = Counter(job.settings.holdout for _, job in planned)
    assert holdouts == {"concepts": 4, "specific": 1, "generic": 1}
    paper = planned[0][1].settings
    assert (paper.hidden_size, paper.embedding_size, paper.learning_rate, paper.temperature) == (
        128,
        64,
        0.001,
        2,
    )
    command = ["reproduce", "zero-shot", "--holdouts=specific", "--worlds=3,4", "--seeds=0"]
    assert main([*command, "--epochs=1", f"--out={tmp_path}"]) == 0
    printed = " ".join(capsys.readouterr().out.split())
    assert "0.913 ± 0.017" in printed
    assert "Our reuse rate is of greedy messages" in printed
    assert "Our RSA sender" not in printed


def test_the_pragmatics_study_charges_the_batchs_mean_and_stops_on_a_plateau(train):
    from hrg_env import GameConfig
    from hrg_training.reproduce.pragmatics import StopOnPlateau, batch_mean_loss

    game = GameConfig(game="concept", attributes=2, values=2, samples_per_level=2)
    patient = StopOnPlateau(accuracy=0, patience=2, least_fall=1)
    run = train(game, objective=batch_mean_loss, callback=patient, epochs=9)
    assert run.results["epochs"] == 3
    assert run.metrics[0]["loss"] == pytest.approx(0.693, abs=0.05)  # log 2, as it knows nothing
    never_reached = StopOnPlateau(accuracy=2, patience=2, least_fall=1)
    assert train(game, callback=never_reached, epochs=5).results["epochs"] == 5
