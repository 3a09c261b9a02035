"""Attention: modules that choose which values of a view reach the sender, as a vector [B, F]."""

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from hrg_agents.batch import SenderView
from hrg_agents.networks.encoders import group_sizes
from hrg_agents.transcripts import Speech
from hrg_env import GameConfig, InputError
from hrg_env.core.world.items import look_of
from hrg_env.errors import check_choice


class Whole(nn.Module):
    """Passes all values, as in the paper."""

    def __init__(self, config: GameConfig) -> None:
        super().__init__()

    def forward(self, view: SenderView) -> Tensor:
        return view.object


class Mask(nn.Module):
    """Passes the relevant values alone, which is what a sender should have to learn."""

    attribute: Tensor  # [F] the attribute of each feature

    def __init__(self, config: GameConfig) -> None:
        super().__init__()
        attribute = torch.tensor(
            [i for i, size in enumerate(group_sizes(config)) for _ in range(size)]
        )
        self.register_buffer("attribute", attribute, persistent=False)

    def forward(self, view: SenderView) -> Tensor:
        return view.object * self.openings(view.relevance).index_select(-1, self.attribute)

    def openings(self, relevance: Tensor) -> Tensor:
        """[B, n] how much of each attribute passes."""
        return relevance


class Gate(Mask):
    """A learned mask, which can close fully.

    It starts half open whatever the relevance, so it knows neither which bit belongs to which
    attribute, nor whether 1 means relevant.
    """

    def __init__(self, config: GameConfig) -> None:
        super().__init__(config)
        self.weight = nn.Parameter(torch.zeros(config.attributes, config.attributes))
        self.bias = nn.Parameter(torch.zeros(config.attributes))

    def openings(self, relevance: Tensor) -> Tensor:
        return (0.5 + self.drive(relevance)).clamp(0, 1)

    def drive(self, relevance: Tensor) -> Tensor:
        """[B, n] a dense map of the relevance, coded as -1 and 1."""
        return 2 * linear(2 * relevance - 1, self.weight, self.bias)


class Softmax(Gate):
    """Learned attention, for which the attributes compete. It starts out even."""

    def openings(self, relevance: Tensor) -> Tensor:
        return relevance.shape[-1] * self.drive(relevance).softmax(-1)


_KINDS = {"none": Whole, "gate": Gate, "softmax": Softmax, "mask": Mask}


def make_attention(kind: str, speech: Speech) -> nn.Module:
    check_choice("attention", kind, _KINDS)
    config = speech.config
    if speech.role == "receiver":  # which sees no object with its relevance
        return nn.Identity()
    if kind != "none" and not speech.sees_concept:
        raise InputError(
            f"attention must be 'none' in this game: {kind!r} is for a sender that sees one object "
            "and its relevance."
        )
    if kind == "mask" and look_of(config):
        raise InputError("attention 'mask' needs one-hot objects: features have no values to hide.")
    attention: nn.Module = _KINDS[kind](config)
    return attention
