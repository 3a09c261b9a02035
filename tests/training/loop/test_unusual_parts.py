"""Networks and settings that are valid, but unlike the built-in ones."""

import json
from argparse import Namespace
from dataclasses import dataclass
from enum import Enum
from fractions import Fraction
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import torch
from torch import nn

from hrg_agents import FeedforwardSender, GumbelSoftmax
from hrg_env import InputError, evaluate
from hrg_training.algorithms.algorithm import as_algorithm, fingerprint
from hrg_training.runs.conditions import conditions_of
from hrg_training.settings.naming import describe


class Strided(FeedforwardSender):
    def __init__(self, game):
        super().__init__(game, hidden_size=8)
        self.hidden.weight = nn.Parameter(self.hidden.weight.data.T.contiguous().T)
        self.convolution = nn.Conv2d(2, 2, 2).to(memory_format=torch.channels_last)

    def extra_loss(self, batch):
        return (
            self.convolution(torch.arange(8.0).view(1, 2, 2, 2)).square().sum().expand(len(batch))
        )


def test_weights_that_are_not_contiguous_resume_exactly(train, tmp_path, same_weights):
    whole = train(sender=Strided, epochs=3)
    assert not whole.sender.hidden.weight.is_contiguous()
    train(sender=Strided, epochs=1, out=tmp_path)
    assert same_weights(whole, train(sender=Strided, epochs=3, out=tmp_path, resume=True))


class Splitting(FeedforwardSender):
    def __init__(self, game):
        super().__init__(game, hidden_size=8)
        self.split = [2, 3]

    def start(self, view):
        assert self.split == [2, 3]
        return super().start(view)


@pytest.mark.filterwarnings("error")
def test_a_networks_own_split_is_left_alone(train):
    run = train(sender=Splitting)
    assert evaluate(*run.policies(), run.data.test).accuracy == run.results["accuracy"]["test"]
    assert train(sender=run.sender).sender.split == [2, 3]


class Listener(nn.Module):
    """Notes the state of its layers whenever a gradient is to pass through them."""

    states = set()  # noqa: RUF012

    def __init__(self, game):
        super().__init__()
        self.gru = nn.GRU(game.num_symbols, game.num_features, 2, batch_first=True, dropout=0.5)
        self.dropout = nn.Dropout()

    def forward(self, message, candidates):
        if message.requires_grad:
            self.states.add((self.gru.training, self.gru.dropout, self.dropout.training))
        else:
            assert (self.gru.training, self.gru.dropout) == (False, 0.5)
        return self.dropout(self.gru(message)[0]) @ candidates.mT


def test_a_frozen_recurrent_layer_is_in_the_mode_that_cudnn_can_differentiate(train):
    train(
        receiver=Listener, freeze="receiver", device="cuda" if torch.cuda.is_available() else "cpu"
    )
    assert Listener.states == {(True, 0.0, False)}


Mode = Enum("Mode", ["SOFT", "HARD"])
KINDS = {
    "array": lambda n: np.array([0.5, n]),
    "large array": lambda n: np.eye(50) * n,
    "shape": lambda n: np.zeros((100 * n, 200 // n)),
    "objects": lambda n: np.array([None, f"a{n}"] * 50),
    "tensor": lambda n: torch.full((99,), float(n), dtype=torch.bfloat16, requires_grad=True),
    "path": lambda n: Path(f"<data>/{n}.npy"),
    "set": lambda n: {"a", n},
    "enum": Mode,
    "namespace": lambda n: Namespace(size=n),
    "range": range,
    "fraction": lambda n: Fraction(n, 3),
    "bytes": bytes,
    "dtype": lambda n: [None, torch.float16, torch.float32][n],
}


@pytest.mark.parametrize("make", KINDS.values(), ids=KINDS)
def test_settings_are_told_apart_by_their_values(make):
    def algorithm(task, seed, prior):
        raise NotImplementedError

    one, same, other = (partial(algorithm, prior=make(n)) for n in (1, 1, 2))
    assert describe(one) == describe(same) != describe(other)
    one, same, other = (fingerprint(as_algorithm(each)) for each in (one, same, other))
    assert one == same != other


@dataclass
class Weighted:
    weights: np.ndarray

    def __call__(self, *arguments):
        return GumbelSoftmax()(*arguments)


def test_runs_that_differ_in_an_array_are_neither_pooled_nor_resumed(train, tmp_path):
    zeros, ones = Weighted(np.zeros(2)), Weighted(np.ones(2))
    runs = [train(objective=zeros, out=tmp_path), train(objective=ones, seed=1)]
    assert len(conditions_of(runs)) == 2
    with pytest.raises(InputError, match="cannot change objective"):
        train(objective=ones, out=tmp_path, resume=True)

    config = runs[0].config | {"own": {"objective": "Weighted(weights=ndarray)"}}  # as released
    (runs[0].folder / "config.json").write_text(json.dumps(config))
    assert train(objective=zeros, out=tmp_path, resume=True).results == runs[0].results
