"""The loop: what it measures, and the faults that users of similar packages have reported."""

import gc
from dataclasses import replace

import numpy as np
import pytest
import torch

import hrg_env
from hrg_agents import GumbelSoftmax, Sender
from hrg_env import Dataset, GameConfig, InputError, make_dataset
from hrg_training import EarlyStopping, load_run


def accuracy_in_the_environment(policies, rounds):
    env, rng = hrg_env.env(rounds=rounds), np.random.default_rng(0)
    policies, hits = dict(zip(env.possible_agents, policies, strict=True)), 0
    for episode in range(len(rounds)):
        env.reset(seed=None if episode else 0)
        for agent in env.agent_iter():
            observation, reward, over, _, _ = env.last()
            hits += reward * (agent == "receiver_0")
            env.step(None if over else policies[agent](observation[None], rng)[0])
    return hits / len(rounds)


@pytest.mark.parametrize(
    ("rules", "settings"),
    [
        ({"max_length": 3}, {"length_cost": 0.07}),
        ({"fixed_length": True}, {"cell": "gru", "learning_rate": 0.02}),
    ],
)
def test_a_pair_scores_the_same_in_the_environment(train, game, tmp_path, rules, settings):
    game = replace(game, distractor_sampling="symmetric", **rules)
    train(game, preset="fast", steps=200, hidden_size=32, batch_size=21, out=tmp_path, **settings)
    run = load_run(tmp_path)
    accuracy = run.results["accuracy"]
    assert accuracy["train"] > run.results["shuffled_accuracy"]["train"] + 0.15  # they do talk
    assert accuracy["validation"] == run.metrics[-1]["validation_accuracy"]
    for split, rounds in run.data.splits.items():
        assert accuracy_in_the_environment(run.policies(), rounds) == accuracy[split]


def test_batches_count_by_their_size(train, game):
    def three_of_three_then_none_of_one(sender, receiver, batch, step):
        loss, _ = GumbelSoftmax()(sender, receiver, batch, step)
        hit = float(len(batch) == 3)
        return loss, {"each": torch.full_like(loss, hit), "mean": torch.tensor(hit), "plain": hit}

    data = make_dataset(game)
    four = Dataset(data.train[:4], data.validation, data.test)
    (line,) = train(four, objective=three_of_three_then_none_of_one, batch_size=3, epochs=1).metrics
    assert (line["each"], line["mean"], line["plain"]) == (0.75, 0.75, 0.75)


def test_the_sampler_really_uses_the_decayed_temperature(train):
    class Spy(Sender):
        """Says two symbols with a margin that is so wide that noise is lost in it."""

        def step(self, state, previous):
            logits, state = super().step(state, previous)
            if self.training and previous.any():
                temperatures.append(-20 / (previous[:, 2] / previous[:, 1]).log().mean().item())
            return 0 * logits + torch.eye(logits.shape[1])[1] * 20, state

    temperatures = []
    run = train(GameConfig(attributes=2, values=3, samples_per_level=200), temperature=2.0,
                sender=lambda game: Spy(game, hidden_size=2, embedding_size=2),
                temperature_decay=0.99, epochs=11, batch_size=10_000)  # fmt: skip
    assert run.metrics[10]["temperature"] == pytest.approx(1.809, abs=0.0005)
    assert [temperatures[0], temperatures[10]] == pytest.approx([2.0, 1.809], abs=0.012)


def test_memory_stays_flat(train, tmp_path):
    def count_tensors(epoch):
        if epoch.number in (3, 30):
            gc.collect()
            alive.append(sum(type(thing) is torch.Tensor for thing in gc.get_objects()))

    alive = []
    gc.freeze()  # so that the counts pass over all that the libraries hold
    try:
        run = train(epochs=30, callback=count_tensors, out=tmp_path)
    finally:
        gc.unfreeze()
    assert alive[1] == alive[0] > 0
    assert {type(value) for line in run.metrics for value in line.values()} == {int, float}


def test_the_budget_can_be_in_steps(train):
    run = train(steps=5)
    assert [line["steps"] for line in run.metrics] == [2, 4, 5]
    assert run.results["steps"] == 5


def test_a_run_depends_on_its_seed_alone(train, same_weights):
    state = torch.get_rng_state()
    first, second = train(seeds=[1, 2])
    assert torch.equal(state, torch.get_rng_state())
    torch.manual_seed(123)
    assert same_weights(train(seed=2), second)
    assert not same_weights(first, second)


def test_analysis_starts_at_epoch_0_and_leaves_the_weights_alone(train, same_weights):
    watched = train(epochs=4, analyze_every=2)
    assert same_weights(watched, train(epochs=4))
    assert [line["epoch"] for line in watched.metrics if "topsim" in line] == [0, 2, 4]
    assert watched.metrics[-1]["nmi"] == watched.results["language"]["nmi"]


def test_a_callback_sees_logs_and_stops(train, tmp_path, same_weights):
    def watch(epoch):
        played = hrg_env.evaluate(*epoch.policies(), epoch.data.validation)
        epoch.log(again=played.accuracy, before=len(epoch.history), undefined=float("nan"))
        epoch.log(of_seed=epoch.seed)
        if epoch.number == 2:
            epoch.stop()

    run = train(seed=3, epochs=9, callback=watch, out=tmp_path)
    assert [(m["before"], m["undefined"], m["of_seed"]) for m in load_run(tmp_path).metrics] == [
        (0, None, 3),
        (1, None, 3),
    ]
    assert all(line["again"] == line["validation_accuracy"] for line in run.metrics)
    assert same_weights(run, train(seed=3, epochs=2))


@pytest.mark.parametrize("values", [{"word": "high"}, {"row": torch.ones(2)}, {"epoch": 1}])
def test_what_cannot_be_logged_is_named(train, values):
    with pytest.raises(InputError, match=next(iter(values))):
        train(callback=lambda epoch: epoch.log(**values))


@pytest.mark.parametrize(
    ("scores", "options", "last"),
    [
        ([1, 3, 2, 3, 9, 9], {}, 4),  # a tie is no rise
        ([None, None, 1, 2, 3, 4], {}, 3 + 3),
        ([3, 2, 1, 2, 2, 0], {"minimize": True}, 5),
        ([1, ..., ..., 2, ..., ...], {}, 6),  # judged only when it is measured
    ],
)
def test_early_stopping(train, scores, options, last):
    def score_and_stop(epoch):
        if (score := scores[epoch.number - 1]) is not ...:
            epoch.log(score=score)
        EarlyStopping(2, "score", **options)(epoch)

    assert train(epochs=6, callback=score_and_stop).results["epochs"] == last


def test_patience_is_early_stopping_on_validation(train):
    assert train(epochs=9, patience=2, learning_rate=1e-12).results["epochs"] == 3
    with pytest.raises(InputError, match=r"'acc' is not logged.*validation_accuracy"):
        train(callback=EarlyStopping(2, "acc"))


@pytest.mark.parametrize("analyze_every", [None, 1, 4])
def test_analyzing_does_not_change_when_patience_ends(train, analyze_every):
    run = train(epochs=9, patience=2, learning_rate=1e-12, analyze_every=analyze_every)
    assert run.results["epochs"] == 3
