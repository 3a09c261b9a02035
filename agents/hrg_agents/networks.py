"""The paper's sender and receiver. They know nothing of how gradients cross the channel."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from hrg_agents.attention import make_attention
from hrg_agents.batch import SenderView
from hrg_agents.cells import advance, carry, fold, make_cell
from hrg_agents.shared_linear import SharedLinear
from hrg_env import GameConfig


class _State(NamedTuple):
    hidden: Tensor  # [B, H]
    memory: Tensor | None  # [B, H], for an LSTM
    product: SharedLinear
    table: Tensor  # [V, G] each symbol's input to the gates
    first: Tensor | None  # [G] the input before any symbol; None once it is used


class Sender(nn.Module):
    """Maps a view to the first state of a recurrent cell, which gives one symbol at a time.

    The defaults are the paper's.

    Args:
        layer_norm: normalise the state before the logits.
        attention: how the object's values reach the state. `"none"`: all of them. `"gate"`: each
            through a gate that learns, from the relevance, when to close. `"softmax"`: weighted
            by learned attention. `"mask"`: only the relevant ones, which hands the sender the
            abstraction that it is meant to learn.
    """

    def __init__(
        self,
        config: GameConfig,
        *,
        hidden_size: int = 256,
        embedding_size: int = 128,
        cell: str = "gru",
        layer_norm: bool = False,
        attention: str = "none",
    ) -> None:
        super().__init__()
        self.config = config
        self.attention = make_attention(attention, config)
        self.objects = nn.Linear(config.num_features, hidden_size)
        self.relevance = nn.Linear(config.attributes, hidden_size)
        self.combine = nn.Linear(2 * hidden_size, hidden_size)
        self.first = nn.Parameter(0.01 * torch.randn(embedding_size))
        self.embedding = nn.Linear(config.num_symbols, embedding_size)
        self.cell = make_cell(cell, embedding_size, hidden_size)
        self.norm = nn.LayerNorm(hidden_size) if layer_norm else nn.Identity()
        self.logits = nn.Linear(hidden_size, config.num_symbols)

    def start(self, view: SenderView) -> _State:
        """The state before the first symbol."""
        parts = [self.objects(self.attention(view)), self.relevance(1 - view.relevance)]
        hidden = self.combine(torch.cat(parts, -1).relu()).tanh()
        embeddings = torch.cat([self.first[None], self.embedding.weight.T + self.embedding.bias])
        inputs = fold(self.cell, embeddings) + self.cell.bias_ih
        first, table = inputs.split_with_sizes([1, len(inputs) - 1])
        product = carry(self.cell, self.config.num_positions, len(hidden))
        return _State(hidden, None, product, table, first)

    def step(self, state: _State, previous: Tensor) -> tuple[Tensor, _State]:
        """The next symbol's logits [B, V], after the `previous` symbol [B, V] (zeros at first)."""
        inputs = previous @ state.table if state.first is None else state.first
        hidden, memory = advance(self.cell, state.product, inputs, state.hidden, state.memory)
        return self.logits(self.norm(hidden)), _State(
            hidden, memory, state.product, state.table, None
        )


class Receiver(nn.Module):
    """Reads a message with a recurrent cell, and scores each candidate by a dot product.

    The defaults are the paper's.

    Args:
        input_gain: multiplies the first weights of the symbols' embeddings. PyTorch scales them
            for dense inputs, so that one-hot symbols start out almost inaudible.
    """

    def __init__(
        self,
        config: GameConfig,
        *,
        hidden_size: int = 256,
        embedding_size: int = 128,
        cell: str = "gru",
        input_gain: float = 1.0,
    ) -> None:
        super().__init__()
        self.config = config
        self.embedding = nn.Linear(config.num_symbols, embedding_size)
        self.embedding.weight.data *= input_gain
        self.cell = make_cell(cell, embedding_size, hidden_size)
        self.candidates = nn.Linear(config.num_features, hidden_size)

    def forward(self, message: Tensor, candidates: Tensor) -> Tensor:
        """Scores [B, T, C] of `candidates` [B, C, F] after each prefix of `message` [B, T, V]."""
        table = fold(self.cell, self.embedding.weight.T)
        bias = linear(self.embedding.bias, self.cell.weight_ih, self.cell.bias_ih)
        product = carry(self.cell, message.shape[1] - 1, len(message))
        hidden, memory, states = None, None, []
        for inputs in linear(message.transpose(0, 1), table.T, bias).unbind():
            hidden, memory = advance(self.cell, product, inputs, hidden, memory)
            states.append(hidden)
        embedded: Tensor = self.candidates(candidates).tanh()
        return torch.stack(states, 1) @ embedded.mT
