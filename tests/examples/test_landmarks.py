"""The landmark studies, each at a tiny size."""

import runpy
from dataclasses import replace
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest
import torch

from hrg_agents import Batch, Receiver, Sender, Step, play
from hrg_env import deal
from hrg_training.loop import launch

STUDIES = Path(__file__).parents[2] / "examples" / "studies"


@pytest.fixture(autouse=True)
def in_this_process(monkeypatch, tmp_path):
    """A sweep would start a worker, which takes longer than a tiny study."""
    train_all = launch.train_all
    monkeypatch.setattr(
        launch, "train_all", lambda *args, **named: train_all(*args, **named | {"isolate": False})
    )
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    monkeypatch.chdir(tmp_path)
    yield
    plt.close("all")


def load(name):
    """The names that a study's functions see."""
    return runpy.run_path(str(STUDIES / f"{name}.py"))["main"].__globals__


def run_study(name, rounds_per_object=None, seeds=(100,), **sizes):
    """The study's runs, once its figure is on disk."""
    study = load(name)
    if rounds_per_object:
        study["GAME"] = replace(study["GAME"], samples_per_level=rounds_per_object)
    runs = study["main"](seeds=seeds, **sizes)
    assert not runs.failures
    assert plt.imread(f"{name}.png").std() > 0
    return runs


def lines():
    """The y values of each labelled line in the figure's first panel."""
    handles, labels = plt.gcf().axes[0].get_legend_handles_labels()
    return {label: line.get_ydata() for line, label in zip(handles, labels, strict=True)}


def test_messages_carry_more_where_the_receiver_knows_less():
    runs = run_study("entropy_minimisation", steps=250, hidden=(1, 4))
    assert all(run.results["accuracy"]["validation"] > 0.5 for run in runs[2:])
    for_one_bit, for_four = lines()["first temperature 1.5"]
    assert 0.9 < for_one_bit < for_four < 5
    colder = lines()["first temperature 0.5"]
    assert 0.9 < colder[0] < for_one_bit
    assert colder[0] < colder[1] < for_four


def test_a_language_is_learned_sooner_for_the_task_that_it_fits():
    runs = run_study("learnability", epochs=3, tasks=("plain", "rotated"))
    for row in runs.table:
        if row["language"] == row["task"]:
            assert row["test_accuracy"] > 0.9
        else:
            assert row["test_accuracy"] < 0.2
    rotated = runs[-1]
    a, b = rotated.data.train.objects.astype(int).T
    assert (rotated.messages == np.stack([a + b, a - b], 1) % 31).all()
    assert len(runs) == 4


def test_ease_of_teaching():
    run_study("ease_of_teaching", 40, receivers=2, lifetime=1, lesson=2)
    kept, renewed = lines().values()
    assert (kept[:2] == renewed[:2]).all()  # the regimes are the same until the first replacement
    assert kept[2] != renewed[2]


def test_lazy_and_impatient():
    runs = run_study("lazy_impatient", 20, steps=3)
    *spoken, optimal = lines().values()
    assert list(lines())[:4] == ["standard", "lazy", "impatient", "lazy and impatient"]
    assert optimal.tolist() == [0, *[1] * 9, *[2] * 15]
    for run, lengths in zip(runs, spoken, strict=True):
        weighted = np.average(lengths, weights=1 / np.arange(1, 26))
        assert run.results["brevity"]["weighted_length"] == pytest.approx(weighted)


def test_colour_names_lie_nearer_to_the_frontier_than_chance():
    study = load("colour_naming")
    assert study["CHIPS"].shape == (330, 3)
    red = np.array([53.24, 80.09, 67.2])  # a screen's, in CIELAB
    assert study["linear_rgb"](red) == pytest.approx([1, 0, 0], abs=0.001)
    study["CHIPS"] = study["make_chips"](hues=6, lightnesses=3)
    runs = study["main"](seeds=[100], steps=100, percentiles=(25, 0))
    assert runs[0].game.min_distance > runs[1].game.min_distance == 0
    *spoken, dealt, _ = lines().values()
    assert np.ravel(spoken) == pytest.approx([run.efficiency().accuracy for run in runs])
    assert (np.ravel(spoken) > dealt).all()


@pytest.mark.parametrize("agents", ["standard", "lazy", "impatient", "lazy and impatient"])
def test_each_condition_has_the_loss_and_the_cost_that_its_name_says(agents):
    study, records, rewards = load("lazy_impatient"), [], []
    study["play"] = lambda *args: records.append(play(*args)) or records[-1]
    study["policy_gradient"] = lambda _, reward: rewards.append(reward) or 0
    game = study["GAME"]
    torch.manual_seed(0)
    batch = Batch.of(deal(game, 60, np.random.default_rng(0)))
    sender, receiver = (
        agent(game, hidden_size=4, embedding_size=4) for agent in (Sender, Receiver)
    )

    def knowing(message, candidates):  # always right, so that a lazy sender pays in full
        return receiver(message, candidates) + 3 * torch.eye(26)[batch.targets]

    last_step = Step(0, 1.0, torch.Generator().manual_seed(0))
    losses, _ = study["AGENTS"][agents](sender, knowing, batch, last_step)
    for row, length in enumerate(records[0].lengths.int().tolist()):
        read = records[0].losses[row, : length + 1]
        loss = (read.mean() if "impatient" in agents else read[-1]).item()
        cost = length / 5 if "lazy" in agents else 0
        assert losses[row].item() == pytest.approx(loss, rel=1e-5)
        assert rewards[0][row].item() == pytest.approx(-loss - cost, rel=1e-5)


def test_iterated_learning():
    run_study("iterated_learning", 20, generations=2, lifetime=2)
    first, second = np.transpose(list(lines().values()))
    assert len(set(first)) == 1  # the regimes are the same until the first replacement
    assert len(set(second)) == 3


def test_generalisation():
    runs = run_study("generalisation", seeds=(100, 101, 102), steps=20, values=(5, 10), learned=0)
    assert len({len(run.data.train) for run in runs}) == 1
    drawn = np.concatenate([axes.collections[0].get_offsets() for axes in plt.gcf().axes])
    scores = [
        (r.results["language"]["topsim_distinct"], r.results["accuracy"]["test"]) for r in runs
    ]
    assert np.allclose(drawn, scores)


def test_populations():
    runs = run_study("populations", 10, steps=10)
    assert [run.results["steps"] for run in runs] == [10, 10, 10, 30, 30]
    topsims = [bar.get_height() for bar in plt.gcf().axes[0].patches]
    members = [each["topsim_distinct"] for each in runs[-1].results["population"]["languages"]]
    assert topsims[0] == pytest.approx(runs[0].results["language"]["topsim_distinct"])
    assert topsims[-1] == pytest.approx(sum(members) / 3)


def test_training_with_noise_helps_under_noise():
    run_study("noisy_channel", steps=250, tested=(0, 0.1))
    without, with_noise = lines().values()
    assert without[1] < without[0]
    assert without[1] < with_noise[1]


def test_task_and_talk_is_played_with_the_published_vocabularies():
    runs = run_study("task_and_talk", rounds_per_object=2, steps=2)
    symbols = [(run.game.reply_vocab_size, run.game.vocab_size) for run in runs]
    assert symbols == [(64, 64), (3, 12), (3, 4)]
    tests = [run.results["accuracy"]["test"] for run in runs]
    assert lines()["held-out objects"].tolist() == tests


def test_repair_draws_its_distractor_from_all_objects():
    one_way, two_way = run_study("repair", rounds=1000, steps=2)
    rounds = two_way.data.train
    assert np.array_equal(rounds.candidates, one_way.data.train.candidates)
    differences = (rounds.candidates[:, 0] != rounds.candidates[:, 1]).sum(1)
    assert differences.mean() == pytest.approx(3 * 256 / 255, abs=0.1)
    assert rounds.targets.mean() == pytest.approx(0.5, abs=0.05)
    accuracies = [run.results["accuracy"]["validation"] for run in (one_way, two_way)]
    assert lines()["mean of the seeds"][:2].tolist() == accuracies
