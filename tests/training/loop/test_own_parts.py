"""A study's own data, loss, networks and schedule."""

import copy
import json
import runpy
import subprocess
import sys
import warnings
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pytest
import torch
from torch import nn

from hrg_agents import GumbelSoftmax, Receiver, Reinforce, Sender
from hrg_env import Dataset, GameConfig, InputError, deal, evaluate, make_dataset
from hrg_env.policies import ScriptedReceiver, ScriptedSender, scripted_pair
from hrg_training import load_run
from hrg_training.settings.naming import describe

IN_MAIN = """
import json, multiprocessing, os, sys
from torch import nn
from hrg_env import GameConfig
from hrg_training import train_seeds

class Bag(nn.Module):
    def __init__(self, game):
        super().__init__()
        self.words = nn.Linear(game.num_symbols, game.num_features)

    def forward(self, message, candidates):
        return self.words(message).cumsum(1) @ candidates.transpose(1, 2)

def where(epoch):
    epoch.log(process=os.getpid(), forked="mark" in sys.modules)

def study(workers):
    game = GameConfig(attributes=2, values=3, samples_per_level=4)
    options = dict(receiver=Bag, callback=where, epochs=2, device="cpu", workers=workers)
    runs = train_seeds(game, seeds=[0, 1], **options)
    return [{**run.metrics[-1], "weights": run.receiver.words.weight.tolist()} for run in runs]

if __name__ == "__main__":
    multiprocessing.set_start_method("spawn")
    sys.modules["mark"] = sys
    print(json.dumps([os.getpid(), study(workers=2)]))
"""


class Bag(nn.Module):
    """A receiver with dropout and running statistics, which a resumed run must get right too."""

    def __init__(self, game):
        super().__init__()
        self.words = nn.Linear(game.num_symbols, game.num_features)
        self.noise = nn.Sequential(nn.BatchNorm1d(game.num_positions + 1), nn.Dropout(0.3))

    def forward(self, message, candidates):
        return self.noise(self.words(message)).cumsum(1) @ candidates.transpose(1, 2)


@pytest.fixture(scope="module")
def trained(train):
    return train()


def test_any_data_set_with_further_test_sets(train, game):
    data = make_dataset(game, holdout=lambda rounds: rounds.objects[:, 0] == 2, levels=[2])
    fair = deal(replace(game, distractor_sampling="symmetric"), 50, np.random.default_rng(0))
    run = train(data, tests={"fair": fair})
    for name, rounds in {"test": data.test, "fair": fair}.items():
        played = evaluate(*run.policies(), rounds)
        assert run.results["accuracy"][name] == played.accuracy
        assert run.results["shuffled_accuracy"][name] == played.shuffled_accuracy


def test_without_a_holdout_there_is_no_test_score(train, tmp_path):
    train(holdout=None, out=tmp_path)
    assert list(load_run(tmp_path).results["accuracy"]) == ["train", "validation"]


def test_the_built_in_objectives_are_ones_that_a_user_can_give(train, trained, same_weights):
    def mine(sender, receiver, batch, step):
        return GumbelSoftmax()(sender, receiver, batch, step)

    own = train(objective=mine)
    assert same_weights(own, trained)
    assert own.results["language_paper"] == trained.results["language_paper"]
    reinforce = {"entropy_bonus": 0.1, "anneal": False}
    own = train(objective=partial(Reinforce(**reinforce)))
    assert same_weights(own, train(algorithm="reinforce", **reinforce))


def test_a_network_adds_a_loss_of_its_own(train):
    class Drawn(Bag):
        def extra_loss(self, batch):
            return 100 * (self.words.bias - 1).square().sum().expand(len(batch))

    bias = train(receiver=Drawn, learning_rate=0.05, epochs=30).receiver.words.bias
    assert (bias - 1).abs().max() < 0.1


def test_own_networks_resume_and_load(train, contents, tmp_path, same_weights):
    train(receiver=Bag, epochs=2, out=tmp_path / "a")
    with pytest.raises(InputError, match="your own receiver, Bag: hand it in"):
        train(epochs=4, out=tmp_path / "a", resume=True)
    train(receiver=Bag, epochs=4, out=tmp_path / "a", resume=True)
    run = train(receiver=Bag, epochs=4, out=tmp_path / "b")
    assert contents(tmp_path / "a") == contents(tmp_path / "b")

    loaded = load_run(tmp_path / "a", receiver=Bag)
    assert same_weights(loaded, run)
    assert evaluate(*loaded.policies(), run.data.test).accuracy == run.results["accuracy"]["test"]
    with pytest.raises(InputError, match=r"your own Bag.*receiver=\.\.\."):
        load_run(tmp_path / "a").policies()
    with pytest.raises(InputError, match="weights do not fit this receiver"):
        load_run(tmp_path / "a", receiver=Receiver).policies()


def test_several_seeds_with_a_class_in_main(tmp_path):
    (script := tmp_path / "study.py").write_text(IN_MAIN)
    parent, apart = json.loads(subprocess.check_output([sys.executable, script]))
    assert all(run["process"] != parent and not run["forked"] for run in apart)
    here = runpy.run_path(str(script))["study"](workers=1)
    assert [run["weights"] for run in apart] == [run["weights"] for run in here]


@pytest.mark.parametrize("algorithm", ["gumbel", "reinforce"])
@pytest.mark.parametrize(("frozen", "other"), [("sender", "receiver"), ("receiver", "sender")])
def test_a_frozen_agent_does_not_change(train, same_weights, game, algorithm, frozen, other):
    start = {"sender": Sender(game, hidden_size=8, embedding_size=4), "receiver": Bag(game)}
    before = copy.deepcopy(start)
    run = train(**start, freeze=frozen, algorithm=algorithm)
    assert same_weights(getattr(run, frozen), before[frozen])
    assert not same_weights(getattr(run, other), before[other])
    assert all(same_weights(start[role], before[role]) for role in start)  # they were copied


@pytest.mark.parametrize(("role", "algorithm"), [("sender", "gumbel"), ("receiver", "reinforce")])
def test_an_agent_learns_the_language_of_a_policy(train, tmp_path, role, algorithm):
    game = GameConfig(attributes=2, values=3, vocab_size=5, distractor_sampling="symmetric")
    policy = scripted_pair(game)[role == "receiver"]
    partner = {f"{role}_policy": policy}
    bonus = {"entropy_bonus": 0.2} if role == "receiver" else {}  # for a sender that learns
    train(game, steps=100, hidden_size=24, batch_size=105, learning_rate=0.02, holdout=None,
          algorithm=algorithm, out=tmp_path, **bonus, **partner)  # fmt: skip
    run = load_run(tmp_path, **partner)
    assert policy in run.policies()
    played = evaluate(*run.policies(), run.data.train)
    assert played.accuracy > played.shuffled_accuracy + 0.4


def test_agents_of_different_splits_warn(train, trained):
    other, same = train(seed=1), train(seed=1, data_seed=0)
    sender = trained.policies()[0]
    with pytest.warns(UserWarning, match="different splits"):
        evaluate(sender, other.policies()[1], trained.data.test)
    for start in ({"sender": trained.sender}, {"sender_policy": sender}):
        with pytest.warns(UserWarning, match="different splits"):
            train(seed=1, **start)
    with warnings.catch_warnings(action="error"):
        evaluate(sender, same.policies()[1], trained.data.test)
        train(seed=1, data_seed=0, sender=trained.sender)


def test_settings_and_weights_that_nothing_uses_warn(train, game):
    class Learned(nn.Linear):
        def forward(self, sender, receiver, batch, step):
            return GumbelSoftmax()(sender, receiver, batch, step)

    with pytest.warns(UserWarning, match="objective does not get length_cost"):
        train(objective=GumbelSoftmax(), length_cost=0.1)
    with pytest.warns(UserWarning, match="receiver does not get input_gain"):
        train(receiver=Bag, input_gain=2)
    with pytest.warns(UserWarning, match="objective's own weights do not learn"):
        train(objective=Learned(1, 1))


def reshaped(change):
    def objective(sender, receiver, batch, step):
        return change(GumbelSoftmax()(sender, receiver, batch, step)[0])

    return objective


class LastOnly(Bag):
    def forward(self, message, candidates):
        return super().forward(message, candidates)[:, -1]


class Wide(Sender):
    def step(self, state, previous):
        logits, state = super().step(state, previous)
        return logits[:, None], state


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"objective": reshaped(lambda loss: (loss.mean(), {}))}, r"\(32,\), not \(\)"),
        ({"objective": reshaped(lambda loss: (loss[:, None], {}))}, r"\(32,\), not \(32, 1\)"),
        ({"objective": reshaped(lambda loss: (loss, {"x": loss[:, None]}))}, r"'x'.*\(32, 1\)"),
        ({"objective": reshaped(lambda loss: (loss, {"x": "high"}))}, "'x'"),
        ({"objective": reshaped(lambda loss: loss)}, "a loss .* and a dict"),
        ({"objective": reshaped(lambda loss: (loss.detach(), {}))}, "no gradient"),
        ({"objective": lambda batch: 0}, r"function of \(sender, receiver, batch, step\)"),
        ({"objective": GumbelSoftmax}, "objective must be a function"),
        ({"receiver": LastOnly}, r"receiver's scores must have shape \(32, 3, 4\), not \(32, 4\)"),
        ({"sender": Wide}, r"sender's logits must have shape \(32, 13\), not \(32, 1, 13\)"),
        ({"sender": Bag}, r"needs the method start\(\)"),
        ({"sender": lambda game: None}, "must return an nn.Module"),
        ({"sender": Sender(GameConfig(), hidden_size=2)}, r"is for D\(3,4\)"),
        ({"sender": scripted_pair(GameConfig())[0]}, "goes in sender_policy"),
        ({"receiver_policy": lambda observations, rng: 0}, "algorithm='reinforce'"),
        ({"sender_policy": lambda observations, rng: 0, "freeze": "receiver"}, "Both agents"),
        ({"callback": [print]}, r"callback must be a function of \(epoch\)"),
        ({"seeds": 5}, r"such as range\(5\)"),
        ({"seeds": [1, 1]}, "different from each other"),
        ({"lerning_rate": 1}, "did you mean learning_rate"),
        ({"attributes": 2}, "belongs to the game"),
        ({"holdout": lambda rounds: rounds.levels == 1}, "goes to make_dataset"),
        ({"game": "D(3,4)"}, "GameConfig or a Dataset"),
        ({"resume": True}, "needs a folder"),
        ({"tensorboard": True}, "needs a folder"),
    ],
)
def test_a_mistake_is_named(train, options, named):
    with pytest.raises(InputError, match=named):
        train(**options)


def test_rounds_that_do_not_fit_are_refused_before_training(train, game, tmp_path):
    data = make_dataset(game)
    crowded = make_dataset(replace(game, distractors=5)).test
    fair = make_dataset(replace(game, distractor_sampling="symmetric")).test
    for options, named in [
        ({"tests": {"crowded": crowded}}, "'crowded' is for 5 distractors, but the game has 3"),
        ({"tests": {"other": make_dataset(GameConfig()).test}}, r"'other' is for D\(3,4\)"),
        ({"tests": {"test": data.test}}, "one that no split has"),
        ({"tests": {"none": data.test[:0]}}, "not empty"),
        ({"tests": data.test}, "dict of rounds by name"),
        ({"game": Dataset(data.train, data.validation, fair)}, "test split has symmetric"),
        ({"game": data, "holdout": "objects"}, "already split"),
    ]:
        with pytest.raises(InputError, match=named):
            train(out=tmp_path, **options)
    assert not list(tmp_path.iterdir())


def test_parts_are_named_alike_in_every_process():
    @dataclass
    class Noisy:
        noise: float
        inner: object = GumbelSoftmax()
        then: object = None
        running_mean: float = field(default=0, init=False)

    noisy = Noisy(np.float64(0.1), GumbelSoftmax(length_cost=0.5), [torch.ones(2), lambda: 0])
    noisy.running_mean = 3
    assert describe(noisy) == (
        "Noisy(inner=GumbelSoftmax(length_cost=0.5), noise=0.1, "
        "then=[Tensor<[1.0, 1.0]>, <lambda>])"
    )
    assert describe(Noisy(0.2)) == "Noisy(noise=0.2)"
    assert describe(partial(Sender, cell="lstm")) == "Sender(cell='lstm')"


def test_runs_that_differ_in_their_own_parts_are_of_different_conditions(train, game):
    variants = [
        {},
        {"callback": lambda epoch: None},
        {"objective": GumbelSoftmax(length_cost=0.1)},
        {"objective": GumbelSoftmax(length_cost=0.2)},
        {"game": make_dataset(game, "objects")},
        {"game": make_dataset(game, "concepts")},
    ]
    assert len({repr(train(epochs=1, **own).condition) for own in variants}) == len(variants)


def test_runs_with_other_partners_or_other_teachers_are_other_conditions(train, game):
    first, second = train(seeds=[0, 1], epochs=1, data_seed=0)
    partners = [
        *(ScriptedSender(game, "holistic", seed=seed) for seed in (0, 1)),
        *(ScriptedSender(game, unsaid=unsaid) for unsaid in (None, 0)),
        *(first.sender, second.sender, first.policies()[0], first.policies(sample=True)[0]),
    ]
    assert len(set(map(describe, partners))) == len(partners)
    assert describe(partners[0]) == "ScriptedSender('holistic', unsaid=None, seed=0)"
    assert describe(train(epochs=1).sender) == describe(first.sender)
    assert describe(Sender(game)) == "Sender"


def test_a_policy_pays_its_sender_one_or_nothing(train, game):
    run = train(receiver_policy=ScriptedReceiver(game), algorithm="reinforce")
    assert all(line["reward"] == line["train_accuracy"] > 0 for line in run.metrics)


def test_a_network_in_the_place_of_a_policy_is_named(trained):
    with pytest.raises(InputError, match=r"use run\.policies\(\)"):
        evaluate(trained.sender, trained.receiver, trained.data.test)
