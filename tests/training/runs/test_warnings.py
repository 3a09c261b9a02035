"""A run says when its scores are not what they seem."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from torch import nn

from hrg_agents import categorical, gumbel_noise, play
from hrg_env import Dataset, GameConfig, deal, make_dataset, split_observation
from hrg_env.policies import DeafReceiver, RandomSender, ScriptedSender, scripted_pair
from hrg_training import TrainConfig, assess, load_run, train
from hrg_training.cli import main
from hrg_training.runs.results.diagnosis import diagnose

GAME = GameConfig(attributes=2, values=4, distractor_sampling="symmetric", samples_per_level=30)
FAST = {"preset": "fast", "hidden_size": 32, "steps": 150, "holdout": None}


def test_a_healthy_run_has_no_warning(train):
    assert train(GAME, **FAST).results["warnings"] == []


def test_a_silent_sender_is_named_everywhere_and_scores_nothing(hrg_train):
    code, table, error = hrg_train(
        *("--vocab-size=16", "--max-length=4", "--distractor-sampling=symmetric"),
        *("--holdout=concepts", "--length-cost=0.1", "--steps=300", "--out=a"),
    )
    results = load_run("a").results
    (warning,) = results["warnings"]
    assert "the sender is silent in every training round" in warning
    assert "length cost of 0.1" in warning
    assert (code, warning in error) == (0, True)
    assert results["language_paper"]["nmi"] > 0.1  # of symbols that nobody hears
    assert [line.split()[1:] for line in table.splitlines() if "NMI" in line] == [
        ["0.000", "0.000"]
    ]
    assert main(["report", "a"]) == 0
    assert warning in Path("report.html").read_text("utf-8")


def test_a_constant_sender(train):
    run = train(GAME, sender_policy=lambda seen, rng: np.full(len(seen), 2), steps=1)
    assert "the sender is constant" in run.results["warnings"][0]


def test_messages_that_tell_nothing(train):
    (warning,) = train(GAME, sender_policy=RandomSender(GAME), **FAST).results["warnings"]
    assert warning.startswith("Communication failed: accuracy on the validation rounds")


def test_a_receiver_that_needs_no_message(train):
    game = GameConfig(samples_per_level=3)
    run = train(game, receiver_policy=DeafReceiver(game), algorithm="reinforce", steps=1)
    assert run.results["accuracy"]["validation"] > 0.7
    assert "try distractor_sampling='symmetric'" in run.results["warnings"][0]


def assessed(game, holdout):
    return assess(*scripted_pair(game), make_dataset(game, holdout)).results


def test_a_tiny_world_can_show_a_language_but_not_that_it_carries_over():
    game = GameConfig(game="reconstruction", attributes=1, values=3, samples_per_level=200)
    results = assessed(game, None)
    assert results["gap_interval"]["validation"][0] < 0
    assert results["warnings"] == []
    (warning,) = assessed(replace(game, values=10), "objects")["warnings"]
    assert warning.startswith("Communication is not shown: accuracy on the test rounds (1.000)")
    assert warning.endswith("(rounds: 400, concepts: 2, objects: 2).")


class Peeking(nn.Module):
    """Answers at every position from the whole message, also from what follows its end."""

    def __init__(self, game):
        super().__init__()
        self.values = nn.Linear((game.num_positions + 1) * game.num_symbols, game.num_features)

    def forward(self, message, candidates):
        scores = self.values(message.flatten(1))[:, None] @ candidates.mT
        return scores.expand(-1, message.shape[1], -1)


def test_a_receiver_that_peeks(train):
    game = GameConfig(attributes=2, values=4, max_length=3, samples_per_level=30)
    run = train(game, receiver=Peeking, length_cost=0.3, **FAST | {"steps": 300})
    assert run.metrics[-1]["train_accuracy"] > run.results["accuracy"]["train"] + 0.3
    assert "a receiver that peeks at later symbols" in run.results["warnings"][-1]


@pytest.mark.parametrize(
    "channel",
    [
        lambda sent: sent.roll(1, dims=1),
        lambda sent: torch.where(torch.rand(len(sent), 1, 1) < 0.5, sent, sent.roll(1, dims=0)),
    ],
    ids=["reordering", "noisy"],
)
def test_an_own_channel_that_the_scores_do_not_see(train, channel):
    def objective(sender, receiver, batch, step):
        sampler = categorical(gumbel_noise(batch, step.generator))
        record = play(sender, receiver, batch, sampler, channel)
        return record.at_end(record.losses), {}  # it logs no accuracy itself

    run = train(GAME, sender_policy=ScriptedSender(GAME), objective=objective, **FAST)
    assert "a channel or a population of its own" in run.results["warnings"][-1]


def warnings_of(game, *, played=0.9, shuffled=0.1, logged=None, rounds=1000, **further):
    """The warnings of a made-up run, in which each of the `rounds` has a message of its own."""
    training = further.pop("training", {})
    config = {"training": vars(TrainConfig(**training)), "own": {}}
    results = {
        "accuracy": {"train": played, "validation": played},
        "shuffled_accuracy": {"train": shuffled, "validation": shuffled},
        **further,
    }
    messages = np.arange(1, rounds + 1)[:, None]
    rounds = deal(game, 1, np.random.default_rng(0))
    data = Dataset(rounds, rounds, rounds[:0])
    return diagnose(data, config, results, [{"train_accuracy": logged}], messages)


@pytest.mark.parametrize(
    ("game", "training", "cause"),
    [
        ({"symbol_cost": 0.2}, {}, "lower symbol_cost"),
        ({"symbol_cost": 0.01}, {"length_cost": 0.2}, "lower length_cost"),
        ({"symbol_cost": 0.2, "fixed_length": True}, {}, "too short a run"),
        ({}, {"preset": "concise"}, "too short a run"),
        ({"noise": 0.9}, {}, "the noise of 0.9"),
    ],
)
def test_the_likely_cause_fits_the_settings(game, training, cause):
    (warning,) = warnings_of(GameConfig(**game), played=0.1, training=training)
    assert cause in warning


def test_no_advice_is_given_that_the_world_would_refuse():
    sparse = GameConfig(objects={"a": [*"xxy"], "b": [*"uvu"]})
    (warning,) = warnings_of(sparse, played=0.8, shuffled=0.8)
    assert warning.endswith("without the message.")


def test_the_luck_of_a_noisy_channel_in_few_rounds_is_no_warning():
    noisy, scores = GameConfig(noise=0.2), {"played": 0.5, "logged": 0.7}
    assert warnings_of(noisy, rounds=40, **scores) == []
    assert "peeks" in warnings_of(noisy, rounds=1000, **scores)[0]
    assert "peeks" in warnings_of(GameConfig(), rounds=40, **scores)[0]


def test_a_member_that_the_mean_hides():
    def warned(pairs):
        return warnings_of(
            GAME,
            played=0.7,
            training={"senders": 2, "receivers": 2, "pairs": pairs},
            cross_play=[[1, 1], [0.12, 1]],
            population={"shuffled_cross_play": [[0.1, 0.1], [0.1, 0.1]]},
        )

    assert "1 of the 4 pairs that trained together: sender 1 and receiver 0" in warned(None)[0]
    assert warned([(0, 0), (1, 1)]) == []


@pytest.mark.parametrize(
    ("settings", "holdout", "is_biased"),
    [
        ({"levels": [3]}, "objects", True),
        ({"levels": [3]}, "concepts", True),
        ({"levels": [3], "game": "concept"}, "concepts", True),
        ({"features": np.eye(40)}, "objects", True),
        ({"levels": [3]}, "unseen", False),
        ({"levels": [2, 3]}, "objects", False),
        ({"levels": [3], "game": "reconstruction"}, "objects", False),
    ],
)
def test_a_test_whose_objects_are_only_ever_wrong_is_called_biased(settings, holdout, is_biased):
    run = train(GameConfig(**settings), holdout=holdout, steps=2, progress=False)
    assert any("--holdout unseen" in each for each in run.results["warnings"]) == is_biased


def test_a_biased_test_is_not_held_against_the_language():
    game = GameConfig(levels=[3])
    data, (sender, receiver) = make_dataset(game), scripted_pair(game)
    known = set(map(tuple, data.train.objects.tolist()))

    def rejecting(observations, rng):
        picks = receiver(observations, rng)
        candidates = split_observation(game, observations)["candidates"]
        picked = candidates[np.arange(len(picks)), picks].reshape(-1, 3, 4).argmax(axis=2)
        return (picks + [tuple(each) not in known for each in picked.tolist()]) % 11

    results = assess(sender, rejecting, data).results
    assert results["accuracy"]["test"] == 0
    assert [warning.partition(":")[0] for warning in results["warnings"]] == ["The test is biased"]


@pytest.mark.parametrize(
    ("accuracy", "verdict"),
    [(0.646, "not shown to be better"), (0.45, "not shown to be better"), (0.396, "no better")],
)
def test_a_higher_accuracy_is_never_called_no_better(accuracy, verdict):
    data = make_dataset(GAME)
    results = {
        "accuracy": {"test": accuracy},
        "shuffled_accuracy": {"test": 0.396},
        "gap_interval": {"test": [-0.001, 0.429]},
        "gap_sample": {"test": {"rounds": 48}},
    }
    (warning,) = diagnose(data, {}, results, [], data.train.objects + 1)
    assert f"({accuracy:.3f}) is {verdict} than with shuffled messages (0.396)" in warning
