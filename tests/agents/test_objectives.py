"""Records and objectives, on agents whose every output is known."""

import math
from dataclasses import replace

import pytest
import torch
from torch import nn
from torch.nn.functional import one_hot

from hrg_agents import (
    Batch,
    GumbelSoftmax,
    Reinforce,
    Step,
    categorical,
    greedy,
    gumbel_noise,
    play,
    policy_gradient,
    relaxed,
)
from hrg_env import GameConfig, InputError, make_dataset

GAME = GameConfig(vocab_size=6)
SPOKEN = [[1, 2, 3], [1, 2, 0], [0, 5, 5]]


class TableSender(nn.Module):
    """Its logits [B, L, V] are its weights."""

    def __init__(self, logits):
        super().__init__()
        self.logits = nn.Parameter(logits)

    def start(self, view):
        return 0

    def step(self, position, previous):
        return self.logits[:, position], position + 1


class TableReceiver(nn.Module):
    """Its scores [B, T, C] are its weights."""

    def __init__(self, scores):
        super().__init__()
        self.scores = nn.Parameter(scores)

    def forward(self, message, candidates):
        return self.scores[:, : message.shape[1]]


def batch_of(size, game=GAME):
    return Batch.of(make_dataset(game).train[:size])


def step(epochs_done=0, progress=0.0):
    return Step(epochs_done, progress, torch.Generator().manual_seed(0))


def agents(certainty=30.0):
    scores = torch.randn(3, 4, 11, generator=torch.Generator().manual_seed(0))
    return TableSender(certainty * one_hot(torch.tensor(SPOKEN), 6)), TableReceiver(scores)


def test_the_loss_is_an_expectation_over_the_end():
    sender = TableSender(torch.zeros(1, 2, 2))
    batch = batch_of(1, GameConfig(vocab_size=2, max_length=2))
    record = play(sender, TableReceiver(torch.zeros(1, 3, 11)), batch, relaxed(sender.logits, 1))
    assert record.heard[0, :, 0].tolist() == [0.5, 0.5, 1]
    assert record.at_end(torch.tensor([[1.0, 2, 4]])).item() == 2


@pytest.mark.parametrize("kind", ["greedy", "categorical", "straight-through"])
def test_lengths_and_ends(kind):
    noise = gumbel_noise(batch := batch_of(3), step().generator)
    sampler = {
        "greedy": greedy,
        "categorical": categorical(noise),
        "straight-through": relaxed(noise, 1.0, straight_through=True),
    }[kind]
    record = play(*agents(), batch, sampler)
    assert record.sent.argmax(-1).tolist() == SPOKEN
    assert record.lengths.tolist() == [3, 2, 0]
    assert record.ends.tolist() == [[0, 0, 0, 1], [0, 0, 1, 0], [1, 0, 0, 0]]
    assert record.spoken.tolist() == [[1, 1, 1], [1, 1, 1], [1, 0, 0]]


def test_with_a_fixed_length_0_is_an_ordinary_symbol():
    record = play(*agents(), batch_of(3, replace(GAME, fixed_length=True)), greedy)
    assert record.lengths.tolist() == [3, 3, 3]
    assert record.ends.tolist() == [[0, 0, 1]] * 3


def test_a_limit_of_one_leaves_one_usable_symbol():
    record = play(*agents(), batch_of(3, replace(GAME, max_length=1)), greedy)
    assert record.lengths.tolist() == [1, 1, 0]
    assert record.heard.argmax(-1).tolist() == [[1, 0], [1, 0], [0, 0]]


def test_a_channel_changes_what_is_heard_and_not_what_was_sent():
    record = play(*agents(), batch_of(3), greedy, channel=lambda sent: sent.flip(0))
    assert record.sent.argmax(-1).tolist() == SPOKEN
    assert record.heard.argmax(-1)[:, :3].tolist() == SPOKEN[::-1]
    assert record.ends.argmax(1).tolist() == [0, 2, 3]


def test_samples_follow_the_softmax():
    chances = torch.tensor([0.5, 0.3, 0.1, 0.05, 0.03, 0.02])
    noise = gumbel_noise(batch_of(1000), step().generator).reshape(3000, 1, 6)
    shares = categorical(noise)(chances.log(), 0).mean(0)
    torch.testing.assert_close(shares, chances, atol=0.025, rtol=0)


def test_straight_through_symbols_have_the_soft_gradient():
    logits, noise = torch.tensor([[0.3, -1.0]], requires_grad=True), torch.zeros(1, 1, 2)
    hard = relaxed(noise, 2.0, straight_through=True)(logits, 0)
    soft = 1 / (1 + math.exp(-1.3 / 2))
    assert hard.tolist() == [[1, 0]]
    assert torch.autograd.grad(hard[0, 0], logits)[0][0, 0] == pytest.approx(soft * (1 - soft) / 2)


def test_the_temperatures_schedules():
    assert GumbelSoftmax(temperature=2).schedule(step(10))[0] == pytest.approx(1.809, abs=1e-3)
    assert GumbelSoftmax().schedule(step(299))[0] == 0.5
    linear = GumbelSoftmax(temperature_decay=None, entropy_bonus=0.1, anneal=True)
    assert linear.schedule(step(progress=0.25)) == pytest.approx((1.25, 0.075))


@pytest.mark.parametrize("reward_only", [False, True])
def test_symbols_after_the_end_earn_no_gradient(reward_only):
    sender, receiver = agents(certainty=8.0)
    objective = Reinforce(reward_only=reward_only, length_cost=0.5)
    objective(sender, receiver, batch_of(3), step())[0].sum().backward()
    moved = sender.logits.grad.abs().sum(-1) > 0
    assert moved.tolist() == [[True] * 3, [True] * 3, [True, False, False]]
    assert (receiver.scores.grad.abs().sum(-1) > 0).float().argmax(1).tolist() == [3, 2, 0]


def test_the_senders_reward_is_the_log_likelihood_less_the_length_cost():
    sender, receiver = agents()
    batch = batch_of(3)
    _, logs = Reinforce(length_cost=0.5)(sender, receiver, batch, step())
    at_end = receiver.scores[[0, 1, 2], [3, 2, 0]].log_softmax(-1)[[0, 1, 2], batch.targets]
    torch.testing.assert_close(logs["reward"], at_end - torch.tensor([1.5, 1.0, 0.0]))


def test_from_reward_alone_misses_tell_nothing_about_the_target():
    sender, receiver = agents()
    receiver.scores.data[..., :2] = -50  # never picked
    gradients = []
    for target in (0, 1):
        batch = replace(batch_of(3), targets=torch.full((3,), target))
        loss, logs = Reinforce(reward_only=True)(sender, receiver, batch, step())
        assert logs["reward"].tolist() == [0, 0, 0]
        gradients.append(torch.autograd.grad(loss.sum(), receiver.scores)[0])
    assert torch.equal(*gradients)


def test_policy_gradient_by_hand():
    loss = policy_gradient(torch.tensor([-1.0, -2.0]), torch.tensor([5.0, 1.0]))
    assert loss.tolist() == pytest.approx([1, -2], abs=1e-5)


@pytest.mark.parametrize("shape", [(), (2, 1)])
def test_rewards_of_another_shape_are_refused(shape):
    with pytest.raises(InputError, match=r"shape \(2,\), not"):
        policy_gradient(torch.zeros(2), torch.zeros(shape))


@pytest.mark.parametrize(
    ("objective", "name", "value"),
    [
        (GumbelSoftmax, "temperature_decay", 5),
        (GumbelSoftmax, "length_cost", -1),
        (Reinforce, "entropy_bonus", "x"),
    ],
)
def test_an_impossible_setting_is_named(objective, name, value):
    with pytest.raises(InputError, match=name):
        objective(**{name: value})
