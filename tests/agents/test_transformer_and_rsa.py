from dataclasses import replace

import numpy as np
import pytest
import torch

from hrg_agents import (
    Batch,
    FeedforwardSender,
    Receiver,
    ReceiverPolicy,
    RSASender,
    TransformerReceiver,
    TransformerSender,
)
from hrg_agents.networks.encoders import ImageEncoder
from hrg_env import GameConfig, InputError, deal, evaluate
from hrg_env.core.world.items import items_of
from hrg_env.policies import RandomSender, scripted_pair


def rounds_of(config, size=6):
    torch.manual_seed(0)
    return deal(config, size, np.random.default_rng(0))


@pytest.mark.parametrize("training", [True, False])
@pytest.mark.parametrize("game", ["hierarchical", "reconstruction", "concept"])
def test_neither_transformer_sees_a_later_symbol(game, training):
    config = GameConfig(game=game, max_length=4)
    batch = Batch.of(rounds_of(config))
    sender, receiver = (
        kind(config).train(training) for kind in (TransformerSender, TransformerReceiver)
    )

    def outputs(message):
        state, logits = sender.start(batch.view), []
        for previous in message.unbind(1):
            found, state = sender.step(state, previous)
            logits.append(found)
        return torch.stack(logits, 1), receiver(message, batch.candidates)

    message = torch.rand(6, 4, config.num_symbols)
    other = torch.cat([message[:, :2], torch.rand_like(message[:, :1]), message[:, 3:]], 1)
    with torch.set_grad_enabled(training):
        for first, second in zip(outputs(message), outputs(other), strict=True):
            assert torch.equal(first[:, :2], second[:, :2])
            assert not torch.allclose(first[:, 3], second[:, 3])  # it does see earlier ones


def test_the_fast_sender_sees_a_set_without_its_order():
    config = GameConfig(game="concept", context=True)
    view = Batch.of(rounds_of(config)).view
    sender = FeedforwardSender(config, attention="none")
    reversed_view = type(view)(*(part.flip(1) for part in view))
    assert torch.allclose(sender.start(view)[0], sender.start(reversed_view)[0], atol=1e-6)


def test_the_untrained_shallow_encoder_tells_forms_apart_better_than_poses():
    pictures = items_of(GameConfig(pixels=True)).features.array.reshape(64, 96, 36, 36, 3)
    red = torch.tensor(pictures[:16, ::12], dtype=torch.float32)
    torch.manual_seed(0)
    shares = {}
    for kind in ("deep", "shallow"):
        encoded = ImageEncoder((36, 36, 3), 60, kind)(red)
        shares[kind] = encoded.var(1).mean() / encoded.flatten(0, 1).var(0).mean()
    assert shares["shallow"] < 0.5 < shares["deep"]


@pytest.mark.parametrize("kind", ["deep", "shallow"])
@pytest.mark.parametrize("look", [(8, 8, 1), (2, 9, 4)])
def test_encoding_each_image_once_changes_nothing(kind, look):
    torch.manual_seed(0)
    encoder, images = ImageEncoder(look, 5, kind).eval(), torch.rand(4, *look)
    repeated = images[[2, 0, 2, 3, 1, 0]]
    one_by_one = torch.cat([encoder(image[None]) for image in repeated])
    assert torch.allclose(encoder(repeated), one_by_one, atol=1e-5)


@pytest.mark.parametrize("game", ["hierarchical", "concept"])
def test_the_rsa_sender_says_the_most_useful_message(game):
    config = GameConfig(game=game, vocab_size=3)
    rounds, network = rounds_of(config, 40), Receiver(config, hidden_size=16, input_gain=20)
    receiver = ReceiverPolicy(network, config)
    rsa = RSASender(RandomSender(config), receiver, rounds, cost=0.02)
    rounds = rsa.with_context(rounds[:8])
    view = Batch.of(rounds).view

    def use(i, message):
        heard = [*message[: (*message, 0).index(0)], 0]  # nothing after the end
        targets = view[0][i].reshape(-1, config.num_features)
        scores = network(
            torch.eye(3)[heard][None], torch.cat([targets, view.distractors[i]])[None]
        )[0, -1]
        return (
            scores[: len(targets)].mean() - scores[len(targets) :].mean() - 0.02 * (len(heard) - 1)
        )

    expected = [max(rsa.lexicon.tolist(), key=lambda message: use(i, message)) for i in range(8)]
    assert evaluate(rsa, receiver, rounds).messages.tolist() == expected
    assert len({tuple(message) for message in expected}) > 2


def test_with_a_scripted_pair_the_rsa_sender_says_no_more_than_the_context_needs():
    config = GameConfig(game="concept", granularity="coarse", attributes=2)
    rounds, (sender, receiver) = rounds_of(config, 300), scripted_pair(config, "implicit")
    rsa = RSASender(sender, receiver, rounds)
    played = evaluate(rsa, receiver, rsa.with_context(rounds[:40]))
    assert played.accuracy == 1
    assert ((played.messages != 0).sum(axis=1) == 1).all()
    with pytest.raises(InputError, match="context=True"):
        evaluate(rsa, receiver, rounds)
    other = replace(config, game="reconstruction", granularity="mixed")
    with pytest.raises(InputError, match="reconstruction game has none"):
        RSASender(*scripted_pair(other), rounds_of(other))
