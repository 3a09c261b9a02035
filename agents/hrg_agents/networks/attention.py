"""Attention: modules that choose which values of a view reach the sender, as a vector [B, F]."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from hrg_agents.batch import SenderView
from hrg_agents.networks.encoders import group_sizes
from hrg_agents.networks.layers import normal_weights
from hrg_agents.transcripts import Speech, latest_reply
from hrg_env import GameConfig, InputError
from hrg_env.core.config import script_of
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


class Asked(nn.Module):
    """Learned attention in a dialogue: the attributes also compete, steered by the latest reply.

    Each reply starts with a random preference. If all began alike, the receiver would have no
    reason to vary them, and the pair would settle on a one-way code.
    """

    def __init__(self, config: GameConfig, gate: Gate) -> None:
        super().__init__()
        self.config, self.gate = config, gate
        script = script_of(config)
        deviation = 0.4 / script.reply_length**0.5
        self.weight = normal_weights(
            deviation, script.reply_length * script.reply_symbols, config.attributes
        )

    def forward(self, view: Any) -> Tensor:
        drive = 4 * latest_reply(self.config, view.transcript, view.stage) @ self.weight
        openings = self.config.attributes * drive.softmax(-1)
        passed: Tensor = self.gate(view)
        return passed * openings.index_select(-1, self.gate.attribute)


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
    if isinstance(attention, Gate) and script_of(config).replies:
        return Asked(config, attention)
    return attention
