"""A sender and a receiver that are causal Transformers: no position sees a later one."""

import math
from typing import Any, cast

import torch
from torch import Tensor, nn

from hrg_agents.networks.attention import make_attention
from hrg_agents.networks.encoders import group_sizes, make_encoder, pooled_view, pooled_width
from hrg_agents.networks.layers import DenseHead, normal_weights
from hrg_agents.transcripts import Speech, transcript_shape
from hrg_env import GameConfig
from hrg_env.core.config import script_of
from hrg_env.core.spec import Role, spec_of

_HEADS = 4  # or fewer, if the hidden size is no multiple


class _CausalLayer(nn.Module):
    """One Transformer layer over tokens [B, T, H], with a learned vector for each position."""

    def __init__(self, positions: int, size: int) -> None:
        super().__init__()
        self.positions = normal_weights(0.1, positions, size)
        self.layer = nn.TransformerEncoderLayer(
            size, math.gcd(size, _HEADS), 2 * size, dropout=0, batch_first=True, norm_first=True
        )
        self.norm = nn.LayerNorm(size)

    def forward(self, tokens: Tensor) -> Tensor:
        length = tokens.shape[1]
        later = tokens.new_ones(length, length, dtype=torch.bool).triu(1)
        states: Tensor = self.norm(
            self.layer(tokens + self.positions[:length], later, is_causal=True)
        )
        return states


class TransformerSender(nn.Module):
    """Reads its view and the symbols so far, and gives the next. See `Sender`'s arguments."""

    def __init__(
        self,
        config: GameConfig,
        *,
        hidden_size: int = 64,
        attention: str = "none",
        role: Role = "sender",
        encoder: str = "deep",
    ) -> None:
        super().__init__()
        self.config = config
        self._speech = speech = Speech.of(config, role)
        self.attention = make_attention(attention, speech)
        self.encoder = make_encoder(config, encoder)
        self.view = nn.Linear(pooled_width(speech), hidden_size)
        self.embedding = nn.Linear(speech.symbols, hidden_size)
        self.layer = _CausalLayer(speech.length, hidden_size)
        self.logits = nn.Linear(hidden_size, speech.symbols)

    def start(self, view: Any) -> tuple[Tensor, ...]:
        """The state is the view's vector [B, H], and then the tokens so far, each [B, H]."""
        return (self.view(pooled_view(self._speech, self.encoder, self.attention, view)),)

    def step(
        self, state: tuple[Tensor, ...], previous: Tensor
    ) -> tuple[Tensor, tuple[Tensor, ...]]:
        """The next symbol's logits [B, V], after the `previous` symbol [B, V] (zeros at first)."""
        state = (*state, state[0] + self.embedding(previous))
        return self.logits(self.layer(torch.stack(state[1:], 1))[:, -1]), state


class TransformerReceiver(nn.Module):
    """Reads a message, and scores the answer after each of its prefixes."""

    def __init__(self, config: GameConfig, *, hidden_size: int = 64, encoder: str = "deep") -> None:
        super().__init__()
        self.config = config
        positions, symbols = transcript_shape(config)
        self.embedding = normal_weights(0.5, symbols, hidden_size)
        self.layer = _CausalLayer(positions + 1, hidden_size)
        self._has_candidates = spec_of(config).answers_about_candidates
        if self._has_candidates:
            self.encoder = make_encoder(config, encoder)
            self.values = nn.Linear(hidden_size, sum(group_sizes(config)))
        else:
            self.head = DenseHead(config, hidden_size, encoder)
        if script_of(config).replies:
            self.speaker = TransformerSender(
                config, hidden_size=hidden_size, role="receiver", encoder=encoder
            )

    def read(self, message: Tensor) -> Tensor:
        """The states [B, T, H] after each prefix of `message` [B, T, V]."""
        return cast(Tensor, self.layer(message @ self.embedding))

    def forward(self, message: Tensor, candidates: Tensor) -> Tensor:
        """Scores [B, T, A] after each prefix of `message` [B, T, V]; see `Batch.candidates`."""
        states = self.read(message)
        if self._has_candidates:
            return cast(Tensor, self.values(states) @ self.encoder(candidates).mT)
        return cast(Tensor, self.head(states, candidates))
