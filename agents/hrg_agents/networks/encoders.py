"""From what an agent sees to vectors: encoders of objects, and pooling over sets of them."""

import math
from typing import Any

import torch
from torch import Tensor, nn

from hrg_env import GameConfig
from hrg_env.game.config import features_of
from hrg_env.game.forms import Form
from hrg_env.game.items import items_of, look_of
from hrg_env.game.shapes import shapes_of

_ENCODED = 60  # about this many numbers for an object that is seen through features
_GRID = 12  # the side of an image after the first convolution


class FeatureEncoder(nn.Module):
    """Maps an object's features [..., d] or image [..., H, W, channels] to a vector [..., E]."""

    def __init__(self, config: GameConfig) -> None:
        super().__init__()
        features = features_of(config) or items_of(config).features
        self._look, self._mean, self._deviation = (
            features.shape[1:],
            features.mean,
            features.deviation,
        )
        size = sum(group_sizes(config))
        self.layers = (
            _convolutions(self._look, size)
            if features.are_images
            else nn.Linear(self._look[0], size)
        )

    def forward(self, seen: Tensor) -> Tensor:
        flat = (seen.reshape(-1, *self._look) - self._mean).div_(self._deviation)
        encoded: Tensor = self.layers(flat.movedim(-1, 1))
        return encoded.reshape(*seen.shape[: -len(self._look)], encoded.shape[-1])


def _convolutions(look: tuple[int, ...], size: int) -> nn.Module:
    """Three small layers, and a pooling that forgets where in the image a thing is."""
    height, width, channels = look
    stride = max(1, min(height, width) // _GRID)
    return nn.Sequential(
        nn.Conv2d(channels, 16, stride + 2, stride, padding=1),
        nn.ReLU(),
        nn.Conv2d(16, 32, 3, 2, padding=1),
        nn.ReLU(),
        nn.Conv2d(32, 64, 3, 2, padding=1),
        nn.ReLU(),
        nn.AdaptiveAvgPool2d(1),
        nn.Flatten(),
        nn.LayerNorm(64),
        nn.Linear(64, size),
    )


def make_encoder(config: GameConfig) -> nn.Module:
    """The encoder of this world's objects. One-hot vectors need none."""
    return FeatureEncoder(config) if look_of(config) else nn.Identity()


def group_sizes(config: GameConfig) -> tuple[int, ...]:
    """An encoded object's entries, in a group for each attribute, which attention can gate."""
    if look_of(config) is None:
        return config.value_counts
    return (math.ceil(_ENCODED / config.attributes),) * config.attributes


def encoded_width(config: GameConfig, form: Form, *, pooled: bool = False) -> int:
    """The entries of a part once its objects are encoded, and if `pooled`, its sets pooled."""
    if form.kind not in ("objects", "items"):
        return form.width
    return sum(group_sizes(config)) * (2 if pooled and form.unordered else form.count or 1)


def encode_view(config: GameConfig, encoder: nn.Module, view: Any) -> Any:
    """The sender's view, with each object's features encoded."""
    if isinstance(encoder, nn.Identity):
        return view
    forms = shapes_of(config).parts("sender").values()
    parts = zip(view, forms, strict=True)
    return type(view)(*(encoder(part) if form.kind == "items" else part for part, form in parts))


def pooled_width(config: GameConfig) -> int:
    """The width of `pooled_view`."""
    return sum(
        encoded_width(config, form, pooled=True)
        for form in shapes_of(config).parts("sender").values()
    )


def pooled_view(config: GameConfig, encoder: nn.Module, attention: nn.Module, view: Any) -> Tensor:
    """[B, D] the sender's view as one vector, in which a set of objects has no order."""
    shapes, view = shapes_of(config), encode_view(config, encoder, view)
    parts = [attention(view), *view[1:]] if shapes.sender_sees_concept else view
    forms = shapes.parts("sender").values()
    return torch.cat(
        [
            _pool(part) if form.unordered else part.flatten(1)
            for part, form in zip(parts, forms, strict=True)
        ],
        -1,
    )


def _pool(objects: Tensor) -> Tensor:
    """[B, 2 E] what all of the `objects` [B, G, E] have, and what they have on average."""
    return torch.cat([objects.amin(1), objects.mean(1)], -1)
