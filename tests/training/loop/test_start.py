"""Going on from a run's agents."""

import copy
import pickle
import shutil
import warnings
from dataclasses import asdict, replace
from itertools import product

import numpy as np
import pytest
import torch

import hrg_training
from hrg_agents import Receiver
from hrg_env import GameConfig, InputError, make_dataset
from hrg_env.policies import ScriptedSender, scripted_pair
from hrg_training import assess, load_run, load_runs, sweep
from hrg_training.cli import main
from hrg_training.loop.trainer import Trainer
from hrg_training.runs.conditions import conditions_of

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
STILL = {"learning_rate": 1e-30, "steps": 1}  # the weights stay as they begin


def go_on(game=None, **options):
    return hrg_training.train(game, progress=False, **options)


def objects_of(rounds):
    return set(map(tuple, rounds.objects.tolist()))


@pytest.fixture(scope="module")
def origins(train, tmp_path_factory):
    return train(seeds=[3, 4], epochs=1, learning_rate=0.002, out=tmp_path_factory.mktemp("first"))


@pytest.fixture(scope="module")
def origin(origins):
    return origins[0]


def test_a_trained_gru_pair_keeps_its_accuracy_and_opens_by_itself(tmp_path, capsys):
    game = GameConfig(game="reconstruction", attributes=2)
    first = go_on(game, cell="gru", steps=250)
    before = first.results["accuracy"]["validation"]
    assert before > 0.8
    calls = {
        "start": {"start": first},
        "networks": {"game": first.data, "sender": first.sender, "receiver": first.receiver},
    }
    for name, call in calls.items():
        run = go_on(**call, steps=30, out=tmp_path / name)
        assert run.metrics[0] == {
            "epoch": 0,
            "steps": 0,
            "validation_accuracy": pytest.approx(before),
        }
        assert run.results["accuracy"]["validation"] > before - 0.03
        assert (run.settings.cell, run.settings.learning_rate) == ("gru", 0.005)
        assert main(["talk", str(tmp_path / name), "--concept", "red"]) == 0
        assert capsys.readouterr().out.startswith("red → ")


def test_the_origin_gives_its_weights_settings_and_split(origin, same_weights):
    run = go_on(replace(origin.game, noise=0.1), start=origin.folder, seed=9, **STILL)
    assert same_weights(run, origin)
    changed = {**STILL, "epochs": None, "data_seed": 3}
    assert asdict(run.settings) == asdict(origin.settings) | changed
    assert np.array_equal(run.data.test.candidates, origin.data.test.candidates)
    assert run.config["start"]["sender"]["folder"] == str(origin.folder)
    assert go_on(start=origin).settings.learning_rate == 0.002


def test_one_agent_may_be_new_or_frozen(origin, same_weights):
    run = go_on(start=origin, new_agent="receiver", **STILL)
    assert same_weights(run.sender, origin.sender)
    assert not same_weights(run.receiver, origin.receiver)
    assert conditions_of(run)[0].label.endswith(f"sender from {origin.folder.parent.name}")
    run = go_on(start=origin, freeze="receiver")
    assert same_weights(run.receiver, origin.receiver)
    assert not same_weights(run.sender, origin.sender)
    other = GameConfig(game="reconstruction", attributes=2, values=3, samples_per_level=4)
    assert same_weights(
        go_on(other, start=origin, new_agent="receiver", **STILL).sender, origin.sender
    )


def test_a_population_takes_the_origins_members_in_turns(train, same_weights):
    first = train(senders=2, epochs=1, pairs=[(0, 0), (1, 0)])
    run = go_on(start=first, senders=3, receivers=2, **STILL)
    for role, index, source in [("sender", 1, 1), ("sender", 2, 0), ("receiver", 1, 0)]:
        assert same_weights(run._network(role, index), first._network(role, source))


def test_each_seed_goes_on_from_its_own_origin(origins, hrg_train, same_weights):
    flags = "--noise=0.1", "--learning-rate=1e-30", "--workers=1"
    assert hrg_train("--start", origins[0].folder.parent, *flags)[0] == 0
    runs = load_runs(["runs"])
    assert [(run.seed, run.data_seed, run.game.noise) for run in runs] == [(3, 3, 0.1), (4, 4, 0.1)]
    assert all(map(same_weights, runs, origins))
    assert len(conditions_of(runs)) == 1
    assert "Keeping" in hrg_train("--start", origins[0].folder.parent, *flags)[2]


@pytest.mark.usefixtures("no_workers")
def test_a_sweep_goes_on_from_runs_and_grows(origins, tmp_path, same_weights):
    options = {"start": origins, "out": tmp_path, "progress": False, **STILL}
    sweep(None, {"noise": [0, 0.1]}, seeds=[3], **options)
    runs = sweep(None, {"noise": [0, 0.1]}, seeds=[3, 4], **options)
    assert [run.data_seed for run in runs] == [3, 4, 3, 4]
    assert all(map(same_weights, runs, origins * 2))


@pytest.mark.parametrize("stopped_in", ["open", "finish"])
def test_a_run_resumes_without_its_origin(train, game, tmp_path, monkeypatch, contents, stopped_in):
    data = make_dataset(game, lambda rounds: rounds.objects[:, 0] == rounds.objects[:, 1])
    first = train(data, epochs=1, out=tmp_path / "first").folder
    noisy = replace(game, noise=0.2)
    whole = go_on(noisy, start=first, epochs=2, out=tmp_path / "whole")
    assert objects_of(whole.data.test) == objects_of(data.test)
    monkeypatch.setattr(Trainer, stopped_in, lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        go_on(noisy, start=first, epochs=2, out=tmp_path / "broken")
    monkeypatch.undo()
    shutil.rmtree(first)
    go_on(resume=True, out=tmp_path / "broken")
    assert contents(tmp_path / "broken") == contents(tmp_path / "whole")


@pytest.mark.parametrize("holdout", ["objects", "unseen"])
def test_a_table_with_other_rows_keeps_the_test_objects(train, holdout):
    rows = np.array(list(product("abcd", "efgh", "ij")))

    def table(chosen):
        return GameConfig(
            objects=dict(zip("xyz", chosen.T, strict=True)), distractors=2, samples_per_level=2
        )

    first = train(table(rows[5:]), epochs=1, holdout=holdout)
    second = go_on(table(rows[:-1]), start=first)
    third = go_on(start=second)
    before, after = objects_of(first.data.test), objects_of(second.data.test)
    assert before - after <= {(3, 3, 1)}
    assert len(after - before) == 1
    assert not after & objects_of(first.data.train)
    assert objects_of(third.data.test) == after
    shown = set(map(tuple, second.data.train.candidates.reshape(-1, 3).tolist()))
    assert bool(after & shown) == (holdout == "objects")


def test_a_test_of_objects_that_were_trained_on_warns_also_in_later_runs(origin):
    with pytest.warns(UserWarning, match="The test is not new"):
        second = go_on(start=origin, data_seed=4)
    known = len(objects_of(second.data.test) & objects_of(origin.data.train))
    sentence = f"trained on {known} of its 2 objects"
    assert known > 0
    assert sentence in " ".join(second.results["warnings"])
    with pytest.warns(UserWarning, match=sentence):
        go_on(start=second)
    with pytest.warns(UserWarning, match="of its .* concepts"):
        go_on(start=origin, holdout="generic")
    with pytest.warns(UserWarning, match="2 of its 2 objects"):  # they were candidates
        go_on(start=origin, holdout="unseen")


def test_bare_items_are_known_by_their_features(train):
    vectors = np.random.default_rng(0).normal(size=(30, 4))
    game = GameConfig(features=vectors[:15], distractors=2, samples_per_level=4)
    first = train(game, epochs=1, holdout="unseen")
    go_on(replace(game, features=vectors[15:]), start=first)
    with pytest.warns(UserWarning, match="The test is not new"):
        go_on(replace(game, features=vectors[14::-1]), start=first)


def test_the_users_own_parts_go_on_too(train, game, tmp_path, same_weights):
    def wide(game):
        return Receiver(game, hidden_size=5)

    first = train(receiver=wide, epochs=1, out=tmp_path)
    assert same_weights(go_on(start=first, **STILL), first)
    assert same_weights(go_on(start=tmp_path, receiver=wide, **STILL), first)
    with pytest.raises(InputError, match="hand it in"):
        go_on(start=tmp_path)
    pupil = train(sender_policy=ScriptedSender(game), epochs=1)
    assert np.array_equal(go_on(start=pupil).messages, pupil.messages)


def test_a_network_that_its_user_changed_stays_the_users_own(origin, same_weights):
    sender = copy.deepcopy(origin.sender)
    sender.logits.requires_grad_(False)
    run = go_on(origin.data, sender=sender, steps=2)
    assert "sender" in run.config["own"]
    assert run.settings.learning_rate == 0.002
    assert same_weights(run.sender.logits, origin.sender.logits)
    assert pickle.loads(pickle.dumps(sender))._hrg_run is None
    wider = go_on(origin.data, sender=origin.sender, hidden_size=6, steps=1)
    assert wider.receiver.cell.hidden_size == 6


def test_changed_weights_are_the_ones_that_go_on(origin, tmp_path):
    sender = copy.deepcopy(origin.sender)
    torch.nn.init.ones_(sender.logits.bias)
    go_on(origin.data, sender=sender, out=tmp_path, **STILL)
    assert (load_run(tmp_path).sender.logits.bias == 1).all()


def test_what_cannot_go_on_is_refused(origins, origin, game, train, tmp_path):
    go_on(start=origin, out=tmp_path)
    resumed = {"out": tmp_path, "resume": True}
    refusals = {
        "built with hidden_size=8": {"start": origin, "hidden_size": 9},
        "vocabulary of 13": {"start": origin, "game": replace(game, vocab_size=5)},
        "none for seed 0": {"start": origins},
        "several conditions": {"start": [origin, train(epochs=1)]},
        "start must be a run": {"start": 3},
        "are policies": {"start": assess(*scripted_pair(game), origin.data)},
        "needs a run to go on from": {"new_agent": "sender"},
        "Neither agent": {
            "start": origin,
            "new_agent": "receiver",
            "sender_policy": ScriptedSender(game),
        },
        "holds the run in start": {
            "start": origin,
            "seed": 3,
            "out": origin.folder.parent,
            "overwrite": True,
        },
        "began with other agents": {"start": origins[1], **resumed},
        "give the same start": {"seed": 1, **resumed},
        "began untrained": {
            "start": origin,
            "seed": 4,
            "out": origin.folder.parent,
            "resume": True,
        },
    }
    for cause, options in refusals.items():
        with pytest.raises(InputError, match=cause), warnings.catch_warnings(action="ignore"):
            go_on(**options)


def test_no_steps_score_the_origin_in_another_game(origin, game, same_weights, tmp_path):
    noisy = replace(game, noise=0.3)
    run = go_on(noisy, start=origin, steps=0, out=tmp_path)
    assert same_weights(load_run(tmp_path), origin)
    assert run.results["clean_accuracy"] == origin.results["accuracy"]
    assert go_on(start=run).results["steps"] > 0
    with pytest.raises(InputError, match="steps must be at least 1"):
        go_on(game, steps=0)


def test_a_dialogue_goes_on_with_its_replies_and_keeps_its_turns(train, game, same_weights):
    first = train(replace(game, exchanges=2), preset="fast", steps=4)
    run = go_on(replace(first.game, erasure=0.2), start=first, **STILL)
    assert same_weights(run, first)
    assert go_on(start=first, senders=2, receivers=2, steps=2).replies.shape == (42, 1)
    run = go_on(first.data, sender=first.sender, receiver=first.receiver, **STILL)
    assert np.array_equal(run.replies, first.replies)
    assert set(run.config["own"]) == {"data"}
    for other in game, replace(game, exchanges=3), replace(first.game, reply_length=2):
        with pytest.raises(InputError, match="2 exchanges"):
            go_on(other, start=first)
    fewer = replace(first.game, distractors=2)
    assert same_weights(go_on(fewer, start=first, **STILL), first)
    with pytest.raises(InputError, match="replies is for 3 distractors"):
        go_on(fewer, start=train(first.game, epochs=1))


@pytest.mark.usefixtures("no_workers")
def test_a_setup_may_draw_each_seeds_data_set(game, tmp_path):
    def setup(value, game, seed):
        return make_dataset(game, lambda rounds: rounds.objects[:, 0] == value, seed=seed)

    options = {"seeds": [0, 1], "setup": setup, "steps": 1, "out": tmp_path, "progress": False}
    for _ in range(2):  # the second call finds the runs
        runs = sweep(game, {"value": [0, 1]}, **options)
    for run in runs:
        expected = setup(run.variables["value"], game, run.seed)
        assert np.array_equal(run.data.train.candidates, expected.train.candidates)
    found = load_runs([tmp_path]).contrast("value", 0, 1)
    assert (found.seeds, found.paired) == ((2, 2), False)
