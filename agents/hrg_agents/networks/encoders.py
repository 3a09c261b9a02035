"""Encoders that turn the objects which an agent sees into vectors, and pooling over sets."""

import math
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from hrg_agents.transcripts import Speech
from hrg_env import GameConfig
from hrg_env.core.column_spec import ColumnSpec
from hrg_env.core.config import features_of
from hrg_env.core.world.items import look_of
from hrg_env.errors import check_choice
from hrg_env.inputs.features import Features

_ENCODED = 60  # about this many numbers for an object that is seen through features
_COLOUR_COPIES = 6  # so that a few numbers for the colour count beside the many for the form
_DEEP_GRID, _SHALLOW_GRID = 12, 16  # about the side of an image after the first convolution


class VectorEncoder(nn.Module):
    """Maps an object's features [..., d] to a vector [..., E], with one dense layer."""

    def __init__(self, features: Features, size: int) -> None:
        super().__init__()
        self._mean, self._deviation = features.mean, features.deviation
        self.layer = nn.Linear(features.shape[1], size)

    def forward(self, seen: Tensor) -> Tensor:
        encoded: Tensor = self.layer((seen - self._mean).div_(self._deviation))
        return encoded


class ImageEncoder(nn.Module):
    """Maps an image [..., H, W, channels] to a vector [..., E], wherever in it the object is.

    The convolutions see each channel standardised, and its mean and deviation go around them.
    Colour would otherwise drown out form, and the agents would talk of nothing else.

    Args:
        kind: `"deep"` has three convolutions. `"shallow"` has one, on the image in grey and without
            padding. Even untrained, its output changes little when the object moves.
    """

    probes: Tensor  # [2, H x W x channels] random directions, which tell images apart

    def __init__(self, look: tuple[int, ...], size: int, kind: str = "deep") -> None:
        super().__init__()
        height, width, channels = self._look = look
        side, self._in_grey = min(height, width), kind == "shallow"
        self.convolutions = _shallow(side) if kind == "shallow" else _deep(side, channels)
        probes = torch.rand(2, math.prod(look), generator=torch.Generator().manual_seed(0))
        self.register_buffer("probes", probes.sub_(0.5), persistent=False)
        self.norm = nn.BatchNorm1d(48 + _COLOUR_COPIES * channels + 2, affine=False)
        self.layer = nn.Linear(48 + _COLOUR_COPIES * channels + 2, size)

    def forward(self, seen: Tensor) -> Tensor:
        different, places = self._different(seen.reshape(-1, math.prod(self._look)))
        images = different.reshape(-1, *self._look).movedim(-1, 1)
        mean = images.mean((2, 3), keepdim=True)
        centred = images - mean
        deviation = torch.linalg.vector_norm(centred, dim=(2, 3), keepdim=True) / math.sqrt(
            math.prod(self._look[:2])
        )
        standardised = centred.div_(deviation + 1e-6)
        if self._in_grey:
            standardised = standardised.mean(1, keepdim=True)
        forms = self.convolutions(standardised).mean((2, 3))
        contrast = deviation.flatten(1).sum(1, keepdim=True)
        hue = (deviation.flatten(1) / (contrast + 1e-6)).repeat(1, _COLOUR_COPIES)
        found = torch.cat([forms, hue, contrast, mean.flatten(1).sum(1, keepdim=True)], 1)
        self.norm.train(self.training and len(found) > 1)  # one image has no statistics
        encoded: Tensor = self.layer(self.norm(found)).index_select(0, places)
        return encoded.reshape(*seen.shape[:-3], encoded.shape[-1])

    def _different(self, images: Tensor) -> tuple[Tensor, Tensor]:
        """The different rows of `images` [N, D], and the place [N] of each image among them."""
        fingerprints = linear(images, self.probes).float().view(torch.int64)[:, 0]
        distinct, places = torch.unique(fingerprints, return_inverse=True)
        rows = torch.arange(len(images), device=images.device)
        first = rows.new_zeros(len(distinct)).scatter_reduce(
            0, places, rows, "amin", include_self=False
        )
        return images[first], places


def _deep(side: int, channels: int) -> nn.Module:
    stride = max(1, side // _DEEP_GRID)
    return nn.Sequential(
        nn.Conv2d(channels, 16, stride + 2, stride, padding=1),
        nn.ReLU(inplace=True),
        nn.Conv2d(16, 24, 3, 2, padding=1),
        nn.ReLU(inplace=True),
        nn.Conv2d(24, 48, 3, 2, padding=1),
        nn.ReLU(inplace=True),
    )


def _shallow(side: int) -> nn.Module:
    stride = max(1, side // _SHALLOW_GRID)
    return nn.Sequential(nn.Conv2d(1, 48, min(side, stride + 3), stride), nn.ReLU(inplace=True))


def make_encoder(config: GameConfig, kind: str) -> nn.Module:
    """The encoder of this world's objects, of this `kind` for images. One-hot vectors need none."""
    check_choice("encoder", kind, ("deep", "shallow"))
    look, features, size = look_of(config), features_of(config), sum(group_sizes(config))
    if look is None:
        return nn.Identity()
    if features and len(look) == 1:
        return VectorEncoder(features, size)
    return ImageEncoder(look, size, kind)


def group_sizes(config: GameConfig) -> tuple[int, ...]:
    """An encoded object's entries, in a group for each attribute, which attention can gate."""
    if look_of(config) is None:
        return config.value_counts
    return (math.ceil(_ENCODED / config.attributes),) * config.attributes


def encoded_width(config: GameConfig, form: ColumnSpec, *, pooled: bool = False) -> int:
    """The entries of a part once its objects are encoded, and if `pooled`, its sets pooled."""
    if form.kind not in ("objects", "items"):
        return form.width
    return sum(group_sizes(config)) * (2 if pooled and form.unordered else form.count or 1)


def encode_view(speech: Speech, encoder: nn.Module, view: Any) -> Any:
    """A speaker's view, with each object's features encoded."""
    if isinstance(encoder, nn.Identity):
        return view
    parts = zip(view, speech.forms, strict=True)
    return type(view)(*(encoder(part) if form.kind == "items" else part for part, form in parts))


def pooled_width(speech: Speech) -> int:
    """The width of `pooled_view`."""
    return sum(encoded_width(speech.config, form, pooled=True) for form in speech.forms)


def pooled_view(speech: Speech, encoder: nn.Module, attention: nn.Module, view: Any) -> Tensor:
    """[B, D] a speaker's view as one vector, in which a set of objects has no order."""
    view = encode_view(speech, encoder, view)
    parts = [attention(view), *view[1:]] if speech.sees_concept else view
    return torch.cat(
        [
            _pool(part) if form.unordered else part.flatten(1)
            for part, form in zip(parts, speech.forms, strict=True)
        ],
        -1,
    )


def _pool(objects: Tensor) -> Tensor:
    """[B, 2 E] the minimum and the mean of the `objects` [B, G, E]; the first is what all share."""
    return torch.cat([objects.amin(1), objects.mean(1)], -1)
