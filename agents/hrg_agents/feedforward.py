"""A sender and a receiver without recurrence, which learn far sooner than the paper's."""

from itertools import accumulate

import torch
from torch import Tensor, nn

from hrg_agents.attention import make_attention
from hrg_agents.batch import SenderView
from hrg_env import GameConfig


class FeedforwardSender(nn.Module):
    """Gives the logits of all positions from one hidden layer, so it never hears itself.

    It is still free to end its message at any position. The arguments are `Sender`'s.
    """

    def __init__(
        self,
        config: GameConfig,
        *,
        hidden_size: int = 128,
        layer_norm: bool = True,
        attention: str = "gate",
    ) -> None:
        super().__init__()
        self.config = config
        self.attention = make_attention(attention, config)
        self.hidden = nn.Linear(config.num_features + config.attributes, hidden_size)
        self.norm = nn.LayerNorm(hidden_size) if layer_norm else nn.Identity()
        self.logits = nn.Linear(hidden_size, config.num_positions * config.num_symbols)

    def start(self, view: SenderView) -> tuple[Tensor, ...]:
        """The state is the logits [B, V] of the positions to come."""
        hidden = self.hidden(torch.cat([self.attention(view), view.relevance], -1)).relu()
        logits: Tensor = self.logits(self.norm(hidden))
        return logits.chunk(self.config.num_positions, -1)

    def step(
        self, state: tuple[Tensor, ...], previous: Tensor
    ) -> tuple[Tensor, tuple[Tensor, ...]]:
        """The next symbol's logits [B, V]."""
        return state[0], state[1:]


class FeedforwardReceiver(nn.Module):
    """Adds up the symbols heard into one hidden layer, which gives a score to each value.

    A candidate's score is the sum over its values. A symbol's embedding has a part that all
    positions share and a smaller one for each, so its meaning may depend on where it stands.
    """

    def __init__(self, config: GameConfig, *, hidden_size: int = 128) -> None:
        super().__init__()
        self.config = config
        size = (config.num_symbols, hidden_size)
        self.shared = nn.Parameter(0.5 * torch.randn(size))
        self.by_position = nn.Parameter(0.1 * torch.randn(config.num_positions + 1, *size))
        self.values = nn.Linear(hidden_size, config.num_features)
        # Large first scores punish every symbol, and a REINFORCE sender then falls silent.
        for weight in self.values.parameters():
            weight.data *= 0.1

    def forward(self, message: Tensor, candidates: Tensor) -> Tensor:
        """Scores [B, T, C] of `candidates` [B, C, F] after each prefix of `message` [B, T, V]."""
        embeddings = self.shared + self.by_position[: message.shape[1]]
        sums = accumulate((message.transpose(0, 1) @ embeddings).unbind())  # faster than cumsum
        scores: Tensor = self.values(torch.stack(list(sums), 1).relu()) @ candidates.mT
        return scores
