"""Which of an object's values reach the sender. Each module maps a view to a vector [B, F]."""

import torch
from torch import Tensor, nn

from hrg_agents.batch import SenderView
from hrg_env import GameConfig


class Whole(nn.Module):
    """All values, as in the paper."""

    def __init__(self, config: GameConfig) -> None:
        super().__init__()

    def forward(self, view: SenderView) -> Tensor:
        return view.object


class Mask(nn.Module):
    """The relevant values alone. This is the answer that a sender should have to learn."""

    attribute: Tensor  # [F] the attribute of each feature

    def __init__(self, config: GameConfig) -> None:
        super().__init__()
        attribute = torch.repeat_interleave(torch.tensor(config.value_counts))
        self.register_buffer("attribute", attribute, persistent=False)

    def forward(self, view: SenderView) -> Tensor:
        return view.object * self.openings(view.relevance).index_select(-1, self.attribute)

    def openings(self, relevance: Tensor) -> Tensor:
        """[B, n] how much of each attribute passes."""
        return relevance


class Gate(Mask):
    """A learned mask. At first it knows neither which bit belongs to which attribute, nor
    whether 1 means relevant."""

    def __init__(self, config: GameConfig) -> None:
        super().__init__(config)
        self.gate = nn.Linear(config.attributes, config.attributes)

    def openings(self, relevance: Tensor) -> Tensor:
        return torch.sigmoid(4 * self.gate(2 * relevance - 1))


ATTENTION = {"none": Whole, "gate": Gate, "mask": Mask}
