"""Senders and receivers as networks. They know nothing of how gradients cross the channel."""

from collections.abc import Callable

from torch import nn

from hrg_env import GameConfig

Network = nn.Module | Callable[[GameConfig], nn.Module]
"""A factory that makes a network for a game, or a network to start from, which is copied."""
