"""Training, storing and reporting games other than the default one."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from own_games import Asked, Odd, name_of
from torch.nn.functional import cross_entropy

from hrg_agents import Batch, FeedforwardReceiver, FeedforwardSender, greedy, play
from hrg_env import GameConfig, InputError, deal, evaluate
from hrg_env.policies import ScriptedReceiver, ScriptedSender
from hrg_training import load_run
from hrg_training.backends.settings import Backend
from hrg_training.baselines import compare_receivers
from hrg_training.benchmark import run_benchmark
from hrg_training.cli import main
from hrg_training.loop.stacking.groups import stacks, train_stack
from hrg_training.loop.trainer import Trainer
from hrg_training.planning.requests import plan

SMALL = {"attributes": 2, "values": (2, 3), "samples_per_level": 40}
RECONSTRUCTION = GameConfig(game="reconstruction", **SMALL)
METHODS = {
    "gumbel": {},
    "recurrent": {"cell": "gru", "learning_rate": 0.01},
    "reinforce": {"algorithm": "reinforce"},
    "reward only": {"algorithm": "reinforce", "reward_only": True},
}


@pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
@pytest.mark.parametrize("rules", ["reconstruction", Asked(), Odd()], ids=name_of)
def test_each_method_learns_to_communicate_in_each_game(train, rules, method):
    config = GameConfig(game=rules, **SMALL)
    run = train(config, preset="fast", hidden_size=32, steps=200, holdout=None, **method)
    assert run.results["accuracy"]["train"] > run.results["shuffled_accuracy"]["train"] + 0.1
    # The trainer's tensors and the environments' observations agree.
    assert run.metrics[-1]["validation_accuracy"] == pytest.approx(
        run.results["accuracy"]["validation"]
    )


def test_the_loss_is_the_sum_of_the_attributes_cross_entropies():
    rounds = deal(RECONSTRUCTION, 20, np.random.default_rng(0))
    agents = FeedforwardSender(RECONSTRUCTION), FeedforwardReceiver(RECONSTRUCTION)
    record = play(*agents, Batch.of(rounds), greedy)
    targets = torch.tensor(np.where(rounds.relevance, rounds.objects, [2, 3]))
    first, second = record.scores[:, 1].split([3, 4], dim=1)
    naive = cross_entropy(first, targets[:, 0]) + cross_entropy(second, targets[:, 1])
    assert record.losses[:, 1].mean().item() == pytest.approx(naive.item())


def test_a_network_learns_to_play_with_a_scripted_partner(train):
    fast = {"preset": "fast", "hidden_size": 32, "steps": 200, "holdout": None}
    listener = train(RECONSTRUCTION, sender_policy=ScriptedSender(RECONSTRUCTION), **fast)
    assert listener.results["accuracy"]["validation"] == 1
    partner = ScriptedReceiver(RECONSTRUCTION)
    speaker = train(RECONSTRUCTION, receiver_policy=partner, algorithm="reinforce", **fast)
    assert speaker.results["accuracy"]["validation"] > 0.6


def test_a_stack_of_reconstruction_runs_learns_as_each_does_alone():
    settings = {"steps": 1, "hidden_size": 8, "batch_size": 512}
    jobs = plan({"game": "reconstruction", **SMALL}, settings, [0, 1], None)
    other = plan(SMALL, settings, [0], None)
    assert stacks([*jobs, *other]) == [[0, 1], [2]]
    for stacked, job in zip(train_stack(jobs, [None, None]), jobs, strict=True):
        assert stacked.metrics[0] == pytest.approx(Trainer(job).run().metrics[0], abs=1e-5)


@pytest.mark.usefixtures("blank_charts")
def test_the_command_reports_attributes_beside_whole_answers(hrg_train, capsys):
    flags = "--game=reconstruction --attributes=2 --values=3 --levels 1 2 --steps=60 --out=a"
    code, table, _ = hrg_train(*flags.split())
    run = load_run("a")
    share = run.results["measures"]["attributes_right"]["value"]["validation"]
    assert share == evaluate(*run.policies(), run.data.validation).measures["attributes_right"]
    assert (code, "attributes right" in table, f"{share:.3f}" in table) == (0, True, True)
    assert main(["report", "a", "--csv", "runs.csv"]) == main(["analyze", "a", "--causal"]) == 0
    with open("report.html") as page, open("runs.csv") as rows:
        assert "attributes right" in page.read()
        assert "validation_attributes_right" in rows.readline()
    with pytest.raises(InputError, match="reconstruction game has no candidate"):
        compare_receivers(run)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--game reconstruction --distractors 10", "distractors does not apply"),
        ("--game reconstruction --distractor-sampling symmetric", "does not apply"),
        ("--levels 2 4", "at most 3"),
        ("--levels 3 --holdout specific", "leaves no train rounds"),
        ("--attributes 1 --holdout generic", "leaves no train rounds"),
    ],
)
def test_what_makes_no_sense_gets_one_sentence_and_no_file(hrg_train, tmp_path, flags, cause):
    code, _, error = hrg_train(*flags.split())
    assert (code, error.count("\n"), cause in error, list(tmp_path.iterdir())) == (2, 1, True, [])


def test_a_run_of_an_own_game_opens_and_reports_without_its_code(train, tmp_path):
    game = GameConfig(game=Asked(near=0.25), **SMALL)
    run = train(game, out=tmp_path / "runs" / "a")
    train(replace(game, game=Asked(near=0.5)), out=tmp_path / "runs" / "b")
    script = """
import json, sys
from hrg_training import load_run
from hrg_training.cli import main
assert main(["report", "runs"]) == main(["analyze", "runs/a"]) == 0
assert main(["train", "--resume", "--out", "runs/a"]) == 2
run = load_run("runs/a")
print(json.dumps([run.results, run.data.test.question.tolist(), "own_games" in sys.modules]))
"""
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "your own game, Asked(near=0.25): hand it in again" in done.stderr
    stored = json.loads(done.stdout.splitlines()[-1])
    assert stored == [run.results, run.data.test.question.tolist(), False]
    assert "2 runs in 2 conditions" in (tmp_path / "report.html").read_text()


def test_an_own_game_plays_and_resumes_when_it_is_handed_in(train, contents, tmp_path):
    game = GameConfig(game=Asked(near=0.25), **SMALL)
    unbroken = train(game, epochs=2, out=tmp_path / "a")
    train(game, epochs=1, out=tmp_path / "b")
    with pytest.raises(InputError, match=r"from Asked\(near=0.25\) to Asked\(\)"):
        train(replace(game, game=Asked()), epochs=2, resume=True, out=tmp_path / "b")
    train(game, epochs=2, resume=True, out=tmp_path / "b")
    assert contents(tmp_path / "a") == contents(tmp_path / "b")

    run = load_run(tmp_path / "b")
    with pytest.raises(InputError, match=r"load_run\(folder, game=...\)"):
        evaluate(*run.policies(), run.data.test).accuracy  # noqa: B018
    with pytest.raises(InputError, match="other settings"):
        load_run(tmp_path / "b", game=Asked())
    run = load_run(tmp_path / "b", game=Asked(near=0.25))
    assert evaluate(*run.policies(), run.data.test).accuracy == unbroken.results["accuracy"]["test"]


def test_the_benchmark_takes_any_game(tmp_path):
    tasks = [
        {"game": {"game": "reconstruction", "values": 3}, "holdout": "specific", "budget": 256},
        {"game": {"game": Odd(), "attributes": 2}, "budget": 256},
    ]
    suite = {"name": "games", "seeds": [0], "trials": 2, "tasks": tasks}
    one_worker = Backend(workers=1)
    summary = run_benchmark(["gumbel"], suite, out=tmp_path, backend=one_worker, progress=False)
    assert not summary.failed
    assert list(summary.to_dict()["pairs"]["rows"][0]["settings"]) == [
        "D(3,3) reconstruction specific",
        "D(2,4) Odd objects",
    ]
    assert run_benchmark(out=tmp_path).to_dict() == summary.to_dict()
    assert run_benchmark(["gumbel"], suite, out=tmp_path).to_dict() == summary.to_dict()


def test_the_rows_of_a_breakdown_are_of_their_own_rounds(train):
    run = train(GameConfig(game="concept", attributes=2, game_size=2, noise=0.1), steps=2)
    played = evaluate(*run.policies(), run.data.validation)
    rounds, by_level = played.rounds, run.results["shuffled_accuracy_by_level"]["validation"]
    assert by_level[0] == played.shuffled_rewards[rounds.levels == 1].mean()
    row, fine = run.results["by_group"]["context"][-1], rounds.contexts == 1
    assert (row["level"], row["value"]) == (2, 1)
    assert row["accuracy"]["validation"] == played.rewards[fine].mean()
    assert row["measures"]["wholly_right"]["value"]["validation"] == played.hits[fine].mean()
