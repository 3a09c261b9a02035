"""The paper's sender and receiver."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from hrg_agents.networks.attention import make_attention
from hrg_agents.networks.cells import SharedLinear, advance, carry, fold, make_cell
from hrg_agents.networks.encoders import encode_view, encoded_width, group_sizes, make_encoder
from hrg_agents.networks.layers import DenseHead, normal_weights
from hrg_agents.transcripts import Speech, transcript_shape
from hrg_env import GameConfig
from hrg_env.core.config import script_of
from hrg_env.core.spec import Role, spec_of


class _State(NamedTuple):
    hidden: Tensor  # [B, H]
    memory: Tensor | None  # [B, H], for an LSTM
    product: SharedLinear
    table: Tensor  # [V, G] each symbol's input to the gates
    first: Tensor | None  # [G] the input before any symbol; None once it is used


class Sender(nn.Module):
    """Maps a view to the first state of a recurrent cell, which gives one symbol at a time.

    Each part of the view has a dense layer, and another combines them if there are several. The
    defaults are the paper's. In a dialogue, each turn starts anew, and the transcript so far is a
    part of the view.

    Args:
        layer_norm: normalise the state before the logits.
        attention: how the object's values reach the state. `"none"`: all of them. `"gate"`: each
            through a gate that learns, from the relevance, when to close. `"softmax"`: weighted
            by learned attention. `"mask"`: only the relevant ones, which hands the sender the
            abstraction that it is meant to learn.
        role: with `"receiver"`, the network makes a receiver's replies from that one's view, and
            goes without attention.
        encoder: what reads images. `"deep"` has three convolutions, and `"shallow"` has one.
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
        role: Role = "sender",
        encoder: str = "deep",
    ) -> None:
        super().__init__()
        self.config = config
        self._speech = speech = Speech.of(config, role)
        self.attention = make_attention(attention, speech)
        self.encoder = make_encoder(config, encoder)
        widths = [encoded_width(config, form) for form in speech.forms]
        layers = [nn.Linear(width, hidden_size) for width in widths]
        if speech.sees_concept:  # under the names that stored weights have
            self.objects, self.relevance = layers[:2]
        self.parts = nn.ModuleList(layers[2:] if speech.sees_concept else layers)
        self.combine = nn.Linear(len(layers) * hidden_size, hidden_size) if layers[1:] else None
        self.first = normal_weights(0.01, embedding_size)
        self.embedding = nn.Linear(speech.symbols, embedding_size)
        self.cell = make_cell(cell, embedding_size, hidden_size)
        self.norm = nn.LayerNorm(hidden_size) if layer_norm else nn.Identity()
        self.logits = nn.Linear(hidden_size, speech.symbols)

    def start(self, view: Any) -> _State:
        """The state before the first symbol."""
        view, parts = encode_view(self._speech, self.encoder, view), []
        if self._speech.sees_concept:
            parts = [self.objects(self.attention(view)), self.relevance(1 - view.relevance)]
        others = view[len(parts) :]
        parts += [layer(part.flatten(1)) for layer, part in zip(self.parts, others, strict=True)]
        hidden = torch.cat(parts, -1).relu()
        if self.combine is not None:
            hidden = self.combine(hidden).tanh()
        embeddings = torch.cat([self.first[None], self.embedding.weight.T + self.embedding.bias])
        inputs = fold(self.cell, embeddings) + self.cell.bias_ih
        first, table = inputs.split_with_sizes([1, len(inputs) - 1])
        product = carry(self.cell, self._speech.length, len(hidden))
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

    In a game without candidates, a dense layer gives the scores. The defaults are the paper's.

    Args:
        input_gain: multiplies the first weights of the symbols' embeddings. PyTorch scales them
            for dense inputs, so that one-hot symbols start out almost inaudible.
        encoder: as for `Sender`.
    """

    def __init__(
        self,
        config: GameConfig,
        *,
        hidden_size: int = 256,
        embedding_size: int = 128,
        cell: str = "gru",
        input_gain: float = 1.0,
        encoder: str = "deep",
    ) -> None:
        super().__init__()
        self.config = config
        self.embedding = nn.Linear(transcript_shape(config)[1], embedding_size)
        self.embedding.weight.data *= input_gain
        self.cell = make_cell(cell, embedding_size, hidden_size)
        self._has_candidates = spec_of(config).answers_about_candidates
        if self._has_candidates:
            self.encoder = make_encoder(config, encoder)
            self.candidates = nn.Linear(sum(group_sizes(config)), hidden_size)
        else:
            self.head = DenseHead(config, hidden_size, encoder)
        if script_of(config).replies:
            self.speaker = Sender(
                config,
                hidden_size=hidden_size,
                embedding_size=embedding_size,
                cell=cell,
                layer_norm=True,
                role="receiver",
                encoder=encoder,
            )

    def read(self, message: Tensor) -> Tensor:
        """The states [B, T, H] after each prefix of `message` [B, T, V]."""
        return torch.stack(self._states(message), 1)

    def _states(self, message: Tensor) -> list[Tensor]:
        table = fold(self.cell, self.embedding.weight.T)
        bias = linear(self.embedding.bias, self.cell.weight_ih, self.cell.bias_ih)
        product = carry(self.cell, message.shape[1] - 1, len(message))
        hidden, memory, states = None, None, []
        for inputs in linear(message.transpose(0, 1), table.T, bias).unbind():
            hidden, memory = advance(self.cell, product, inputs, hidden, memory)
            states.append(hidden)
        return states

    def forward(self, message: Tensor, candidates: Tensor) -> Tensor:
        """Scores [B, T, A] after each prefix of `message` [B, T, V]; see `Batch.candidates`."""
        states = self._states(message)
        if not self._has_candidates:
            scores: Tensor = self.head(torch.stack(states, 1), candidates)
            return scores
        embedded: Tensor = self.candidates(self.encoder(candidates)).tanh()
        if spec_of(self.config).answer.kind == "bits":  # the same, and faster for many candidates
            return (embedded @ torch.stack(states, 2)).mT
        return torch.stack(states, 1) @ embedded.mT
