"""Noise, the cost of symbols and a user's own channel act alike in every form."""

from dataclasses import replace

import numpy as np
import pytest
import torch

import hrg_env
from hrg_agents import Batch, FeedforwardReceiver, FeedforwardSender, GumbelSoftmax, Reinforce, Step
from hrg_env import GameConfig, InputError, deal, evaluate, split_observation
from hrg_env.policies import RandomSender, scripted_pair
from hrg_training import load_run

ROUNDS = 3_000


def in_aec(config):
    env, sender, rng = hrg_env.env(config), RandomSender(config), np.random.default_rng(0)
    said, heard = np.zeros((2, ROUNDS, 3), int)
    for i in range(ROUNDS):
        env.reset(seed=None if i else 0)
        while env.agent_selection == "sender_0":
            assert not split_observation(config, env.observe("receiver_0"))["message"].any()
            env.step(sender([0], rng)[0])
        said[i, : len(env.message)] = env.message
        heard[i] = split_observation(config, env.observe("receiver_0"))["message"].argmax(-1)
    return said, heard


def in_batches(config):
    env, sender, rng = (
        hrg_env.batched_env(ROUNDS, config),
        RandomSender(config),
        np.random.default_rng(0),
    )
    env.reset(seed=0)
    while env.speaking.any():
        assert not split_observation(config, env.observe("receiver_0"))["message"][
            env.speaking
        ].any()
        env.say(sender(env.observe("sender_0"), rng))
    return env.messages, split_observation(config, env.observe("receiver_0"))["message"].argmax(-1)


def in_evaluate(config):
    rounds = deal(config, ROUNDS, np.random.default_rng(0))
    played = evaluate(RandomSender(config), scripted_pair(config)[1], rounds)
    return played.messages, played.heard


def in_training(objective):
    def measure(config):
        torch.manual_seed(0)
        batch = replace(Batch.of(deal(config, ROUNDS, np.random.default_rng(0))), _records=[])
        agents = FeedforwardSender(config), FeedforwardReceiver(config)
        objective(*agents, batch, Step(0, 0, torch.Generator().manual_seed(0)))
        [record] = batch._records
        before_the_end = (record.sent.argmax(-1) != 0).cumprod(1) | config.fixed_length
        return [(x[:, :3].argmax(-1) * before_the_end).numpy() for x in (record.sent, record.heard)]

    return measure


FORMS = {
    "aec": in_aec,
    "batched": in_batches,
    "evaluate": in_evaluate,
    "gumbel": in_training(GumbelSoftmax()),
    "reinforce": in_training(Reinforce()),
}
forms = pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)


@forms
@pytest.mark.parametrize("fixed_length", [False, True])
def test_the_error_rate_is_the_noise_and_errors_are_uniform(form, fixed_length):
    said, heard = form(GameConfig(noise=0.2, vocab_size=6, fixed_length=fixed_length))
    ordinary = (said != 0) | fixed_length
    assert (heard != said)[ordinary].mean() == pytest.approx(0.2, abs=0.015)
    assert fixed_length or np.array_equal(heard == 0, said == 0)
    others = np.bincount(heard[(said == 1) & (heard != 1)], minlength=6)
    others = np.delete(others, [1] if fixed_length else [0, 1])
    assert others / others.sum() == pytest.approx(1 / len(others), abs=0.09)


def keep_the_first(messages, rng):
    messages[:, 1:] = 0
    return messages


@forms
def test_an_own_channel_acts_in_every_form(form):
    said, heard = form(GameConfig(channel=keep_the_first))
    assert said[:, 1:].any()
    assert np.array_equal(heard, said * [1, 0, 0])


def test_noise_changes_no_round():
    envs = [hrg_env.batched_env(50, noise=noise) for noise in (0, 0.5)]
    for seed in (0, None):
        for env in envs:
            env.reset(seed=seed)
            for _ in range(3):
                env.say(np.ones(50, int))
        assert np.array_equal(envs[0].rounds.candidates, envs[1].rounds.candidates)


def test_symbols_cost_rewards_and_never_accuracy():
    config = GameConfig(symbol_cost=0.125)
    aec, batched = hrg_env.env(config), hrg_env.batched_env(2, config)
    aec.reset(seed=0)
    for action in (5, 5, 0, aec.round.targets[0]):
        aec.step(action)
    assert aec.rewards == {"sender_0": 0.75, "receiver_0": 0.75}
    batched.reset(seed=0)
    for symbols in ([1, 0], [1, 3], [1, 3]):
        batched.say(symbols)
    assert batched.pick(batched.rounds.targets).tolist() == [0.625, 1]
    view = hrg_env.receiver_env(config)
    view.reset(seed=0)
    assert view.step(view.round.targets[0])[1:] == (0.625, True, False, {"is_success": True})
    assert evaluate(*scripted_pair(config), batched.rounds).accuracy == 1


@pytest.mark.parametrize("algorithm", ["gumbel", "reinforce"])
def test_the_trainer_adds_the_two_costs(train, game, same_weights, algorithm):
    both = train(replace(game, symbol_cost=0.25), length_cost=0.5, algorithm=algorithm)
    assert same_weights(both, train(length_cost=0.75, algorithm=algorithm))
    assert not same_weights(both, train(length_cost=0.5, algorithm=algorithm))


def test_a_run_keeps_what_was_said_and_what_was_heard(train, game, tmp_path):
    train(replace(game, noise=0.3), preset="fast", hidden_size=32, steps=150, out=tmp_path)
    run = load_run(tmp_path)
    played = evaluate(*run.policies(), run.data.train)
    assert np.array_equal(run.messages, played.messages)
    assert np.array_equal(run.heard, played.heard)
    clean = hrg_env.Rounds(game, **run.data.train.columns)
    assert run.results["clean_accuracy"]["train"] == evaluate(*run.policies(), clean).accuracy
    assert run.results["clean_accuracy"]["train"] > run.results["accuracy"]["train"]


class Swap:
    """Swaps the symbols 1 and 2, and passes the gradient."""

    def __call__(self, messages, rng):
        return np.where(np.isin(messages, (1, 2)), 3 - messages, messages)

    def relaxed(self, symbols):
        return symbols[..., [0, 2, 1, *range(3, symbols.shape[-1])]]


def test_a_differentiable_channel_is_trained_through_scored_and_asked_for_again(
    train, game, tmp_path
):
    config = replace(game, vocab_size=3, max_length=4, channel=Swap())
    run = train(config, preset="fast", hidden_size=32, steps=200, out=tmp_path)
    assert run.results["accuracy"]["train"] > run.results["clean_accuracy"]["train"] + 0.3
    stored = load_run(tmp_path)
    with pytest.raises(InputError, match="your own Swap"):
        evaluate(*stored.policies(), stored.data.train)
    stored = load_run(tmp_path, game=config)
    assert (
        evaluate(*stored.policies(), stored.data.train).accuracy == run.results["accuracy"]["train"]
    )


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"noise": 0.1, "vocab_size": 2}, "another symbol to hear"),
        ({"noise": 1.5}, "at most 1"),
        ({"symbol_cost": -1}, "0 or more"),
        ({"channel": "noisy"}, "must be a function"),
        ({"channel": lambda messages, rng: messages[:, :1]}, "channel's symbols must have shape"),
    ],
)
def test_a_faulty_channel_is_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        in_evaluate(GameConfig(**settings))
