"""A sender and a receiver without recurrence, which learn far sooner than the paper's."""

from itertools import accumulate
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


class FeedforwardSender(nn.Module):
    """Gives the logits of all positions from one hidden layer, so it never hears itself.

    It is still free to end its message at any position. Of a set of objects it sees what they all
    have, and their mean. The arguments are `Sender`'s.
    """

    def __init__(
        self,
        config: GameConfig,
        *,
        hidden_size: int = 128,
        layer_norm: bool = True,
        attention: str = "gate",
        role: Role = "sender",
        encoder: str = "deep",
    ) -> None:
        super().__init__()
        self.config = config
        self._speech = speech = Speech.of(config, role)
        self.attention = make_attention(attention, speech)
        self.encoder = make_encoder(config, encoder)
        self.hidden = nn.Linear(pooled_width(speech), hidden_size)
        self.norm = nn.LayerNorm(hidden_size) if layer_norm else nn.Identity()
        self.logits = nn.Linear(hidden_size, speech.length * speech.symbols)

    def start(self, view: Any) -> tuple[Tensor, ...]:
        """The state is the logits [B, V] of the positions to come."""
        hidden = self.hidden(pooled_view(self._speech, self.encoder, self.attention, view)).relu()
        logits: Tensor = self.logits(self.norm(hidden))
        return logits.chunk(self._speech.length, -1)

    def step(
        self, state: tuple[Tensor, ...], previous: Tensor
    ) -> tuple[Tensor, tuple[Tensor, ...]]:
        """The next symbol's logits [B, V]."""
        return state[0], state[1:]


class FeedforwardReceiver(nn.Module):
    """Adds up the symbols heard into one hidden layer, which gives the scores of the answer.

    Where there are candidates, it scores each value, and a candidate gets the sum over its values.
    A symbol's embedding has a part that all positions share and a smaller one for each, so its
    meaning may depend on where it stands.
    """

    def __init__(
        self, config: GameConfig, *, hidden_size: int = 128, encoder: str = "deep"
    ) -> None:
        super().__init__()
        self.config = config
        positions, symbols = transcript_shape(config)
        self.shared = normal_weights(0.5, symbols, hidden_size)
        self.by_position = normal_weights(0.1, positions + 1, symbols, hidden_size)
        self._has_candidates = spec_of(config).answers_about_candidates
        if self._has_candidates:
            self.encoder = make_encoder(config, encoder)
            last = self.values = nn.Linear(hidden_size, sum(group_sizes(config)))
        else:
            self.head = DenseHead(config, hidden_size, encoder)
            last = self.head.scores
        # Large first scores punish every symbol, and a REINFORCE sender then falls silent.
        for weight in last.parameters():
            weight.data *= 0.1
        if script_of(config).replies:
            self.speaker = FeedforwardSender(
                config, hidden_size=hidden_size, role="receiver", encoder=encoder
            )

    def read(self, message: Tensor) -> Tensor:
        """The states [B, T, H] after each prefix of `message` [B, T, V]."""
        embeddings = self.shared + self.by_position[: message.shape[1]]
        sums = accumulate((message.transpose(0, 1) @ embeddings).unbind())  # faster than cumsum
        return torch.stack(list(sums), 1).relu()

    def forward(self, message: Tensor, candidates: Tensor) -> Tensor:
        """Scores [B, T, A] after each prefix of `message` [B, T, V]; see `Batch.candidates`."""
        states = self.read(message)
        if self._has_candidates:
            return cast(Tensor, self.values(states) @ self.encoder(candidates).mT)
        return cast(Tensor, self.head(states, candidates))
