"""A network's first weights."""

import torch
from torch import nn


def normal_weights(deviation: float, *shape: int) -> nn.Parameter:
    """Normal weights around 0.

    On the `meta` device, where weights are only counted, a draw would load torch's compiler.
    """
    weights = torch.empty(shape)
    return nn.Parameter(weights if weights.is_meta else deviation * torch.randn(shape))
