"""The game's channel, for symbols [B, L, V] that may be relaxed and carry a gradient.

It draws from torch's global generator, which the trainer seeds for each epoch.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import one_hot

from hrg_env import GameConfig, InputError
from hrg_env.core.channel import first_ordinary, through_own_channel, trim


def transmit(config: GameConfig, sent: Tensor) -> Tensor:
    """[B, L, V] the symbols that are heard. One-hot ones arrive as in the environments."""
    heard = sent if config.channel is None else _through_users_channel(config, config.channel, sent)
    heard = _noisy(config, heard) if config.noise else heard
    return _erased(config, heard) if config.erasure else heard


def _erased(config: GameConfig, sent: Tensor) -> Tensor:
    """Lose symbols, which leaves zeros. The end symbol always arrives."""
    is_lost = torch.rand(*sent.shape[:2], 1, device=sent.device) < config.erasure
    is_ordinary = torch.arange(sent.shape[-1], device=sent.device) >= first_ordinary(config)
    return sent * ~(is_lost & is_ordinary)


def _noisy(config: GameConfig, sent: Tensor) -> Tensor:
    """Add noise: a symbol that is hit moves on by a uniform step, among the ordinary symbols."""
    first, (size, length, _) = first_ordinary(config), sent.shape
    ordinary = config.num_symbols - first
    hit = torch.rand(size, length, 1, device=sent.device) < config.noise
    shifts = hit * torch.randint(1, ordinary, hit.shape, device=sent.device)
    sources = (torch.arange(ordinary, device=sent.device) - shifts) % ordinary + first
    return torch.cat([sent[..., :first], sent.gather(-1, sources)], -1)


def _through_users_channel(config: GameConfig, channel: Any, sent: Tensor) -> Tensor:
    """Apply a user's channel. A changed symbol has a gradient only if it has `relaxed`."""
    if hasattr(channel, "relaxed") and sent.requires_grad:
        relaxed = channel.relaxed(sent)
        if not isinstance(relaxed, Tensor) or relaxed.shape != sent.shape:
            raise InputError(
                f"The channel's relaxed must return a tensor of shape {tuple(sent.shape)}."
            )
        return relaxed
    said = sent.argmax(-1)
    rng = np.random.default_rng(int(torch.randint(2**62, ())))
    heard = said.new_tensor(through_own_channel(config, trim(config, said.cpu().numpy()), rng))
    return torch.where(
        (heard == said)[..., None], sent, one_hot(heard, config.num_symbols).to(sent)
    )
