"""Pieces that several networks share: their first weights, and a receiver's dense last layer."""

import torch
from torch import Tensor, nn

from hrg_agents.networks.encoders import encoded_width, make_encoder
from hrg_env import GameConfig
from hrg_env.core.spec import spec_of


class DenseHead(nn.Module):
    """Maps the receiver's states, and whatever else it sees, to the scores of the game's answer."""

    def __init__(self, config: GameConfig, hidden_size: int, encoder: str) -> None:
        super().__init__()
        spec = spec_of(config)
        self._forms = list(spec.parts("receiver").values())
        self._has_items = any(form.kind == "items" for form in self._forms)
        self.encoder = make_encoder(config, encoder) if self._has_items else nn.Identity()
        width = sum(encoded_width(config, form) for form in self._forms)
        self.seen = nn.Linear(width, hidden_size) if width else None
        self.scores = nn.Linear(hidden_size, spec.answer.width)

    def forward(self, states: Tensor, seen: Tensor) -> Tensor:
        """Scores [B, T, A] from `states` [B, T, H] and what is `seen` [B, ...]."""
        if self.seen is not None:
            states = (states + self.seen(self._encoded(seen.flatten(1)))[:, None]).relu()
        scores: Tensor = self.scores(states)
        return scores

    def _encoded(self, seen: Tensor) -> Tensor:
        if not self._has_items:
            return seen
        parts = list(seen.split_with_sizes([form.width for form in self._forms], 1))
        for i, form in enumerate(self._forms):
            if form.kind == "items":
                parts[i] = self.encoder(parts[i].reshape(-1, *form.seen_shape)).flatten(1)
        return torch.cat(parts, 1)


def normal_weights(deviation: float, *shape: int) -> nn.Parameter:
    """Normal weights around 0.

    On the `meta` device, where weights are only counted, a draw would load torch's compiler.
    """
    weights = torch.empty(shape)
    return nn.Parameter(weights if weights.is_meta else deviation * torch.randn(shape))
