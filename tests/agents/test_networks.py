"""The networks and the Gumbel-softmax loss, against the plain version and values worked by hand."""

import gc
import weakref

import pytest
import torch
from plain import PlainReceiver, PlainSender, plain_loss
from torch import nn

from hrg_agents import (
    Batch,
    FeedforwardReceiver,
    FeedforwardSender,
    GumbelSoftmax,
    Receiver,
    Sender,
    SenderView,
    gumbel_noise,
)
from hrg_agents.networks.attention import make_attention
from hrg_agents.networks.cells import SharedLinear
from hrg_agents.transcripts import Speech
from hrg_env import GameConfig, InputError, make_dataset

GAME = GameConfig()


@pytest.fixture
def batch():
    torch.manual_seed(0)
    return Batch.of(make_dataset(GAME).train[:32])


def test_the_papers_agents_have_740_496_parameters():
    agents = nn.ModuleList([Sender(GAME), Receiver(GAME)])
    assert sum(weight.numel() for weight in agents.parameters()) == 740_496


@pytest.mark.parametrize(
    ("options", "length_cost"),
    [
        ({}, 0.0),
        ({"hidden_size": 16}, 0.3),
        ({"hidden_size": 16, "cell": "lstm"}, 0.0),
        ({"hidden_size": 16, "cell": "rnn"}, 0.0),
    ],
)
def test_loss_and_gradients_match_the_plain_version(batch, options, length_cost):
    ours = nn.ModuleList([Sender(GAME, **options), Receiver(GAME, **options)])
    plain = nn.ModuleList([PlainSender(GAME, **options), PlainReceiver(GAME, **options)])
    plain.load_state_dict(ours.state_dict())
    noise = gumbel_noise(batch, torch.Generator().manual_seed(1))

    loss, _ = GumbelSoftmax(length_cost=length_cost).loss(*ours, batch, noise, 1.5, 0.0)
    expected = plain_loss(*plain, batch, noise, 1.5, length_cost)
    torch.testing.assert_close(loss, expected)
    loss.mean().backward()
    expected.mean().backward()
    for name, weight in plain.named_parameters():
        scale = weight.grad.abs().max().item()
        assert scale > 0, name
        gradient = ours.get_parameter(name).grad
        torch.testing.assert_close(gradient, weight.grad, atol=1e-4 * scale, rtol=0, msg=name)


@pytest.mark.parametrize("uses", [2, 3, 5], ids=["fewer than made", "as many", "more"])
def test_a_shared_layer_has_exact_first_and_second_derivatives(uses):
    torch.manual_seed(0)
    weight, bias, inputs = (
        nn.Parameter(torch.randn(shape, dtype=torch.float64)) for shape in ((3, 3), (3,), (2, 3))
    )

    def repeated(weight, bias, inputs):
        layer = SharedLinear(weight, bias, uses, rows=2)
        for _ in range(3):
            inputs = layer(inputs).tanh()
        return inputs

    assert torch.autograd.gradcheck(repeated, (weight, bias, inputs))
    assert torch.autograd.gradgradcheck(repeated, (weight, bias, inputs))


def test_a_shared_layer_is_freed_without_the_garbage_collector():
    layer = SharedLinear(nn.Parameter(torch.ones(2, 2)), nn.Parameter(torch.ones(2)), 2, 1)
    outputs = layer(layer(torch.ones(1, 2)))
    kept = weakref.ref(layer._inputs[1])
    gc.disable()
    try:
        del layer, outputs
        assert kept() is None
    finally:
        gc.enable()


@pytest.mark.parametrize("receiver", [Receiver, FeedforwardReceiver])
def test_a_score_depends_only_on_its_prefix_and_its_candidate(batch, receiver):
    receiver = receiver(GAME, hidden_size=16)
    message = torch.randn(32, 4, GAME.num_symbols).softmax(-1)
    scores = receiver(message, batch.candidates)
    torch.testing.assert_close(receiver(message[:, :2], batch.candidates), scores[:, :2])
    torch.testing.assert_close(receiver(message, batch.candidates[:, 3:5]), scores[..., 3:5])
    assert not torch.allclose(receiver(message.flip(1), batch.candidates)[:, -1], scores[:, -1])


@pytest.mark.parametrize("kind", ["gate", "softmax"])
def test_learned_attention_starts_out_knowing_nothing_of_relevance(batch, kind):
    passed = make_attention(kind, Speech.of(GAME, "sender"))(batch.view)
    torch.testing.assert_close(passed, batch.view.object * passed.max())
    assert passed.max() > 0


def test_the_mask_passes_the_relevant_values_alone():
    game = GameConfig(attributes=2, values=(2, 3))
    view = SenderView(torch.tensor([[0.0, 1, 0, 0, 1]]), torch.tensor([[0.0, 1]]))
    assert make_attention("mask", Speech.of(game, "sender"))(view).tolist() == [[0, 0, 0, 0, 1]]


@pytest.mark.parametrize("sender", [Sender, FeedforwardSender])
def test_an_unknown_attention_is_refused_by_name(sender):
    with pytest.raises(InputError, match="attention"):
        sender(GAME, attention="spotlight")
