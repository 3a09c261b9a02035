"""Rounds as the tensors that networks take."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from hrg_env import GameConfig, Rounds


class SenderView(NamedTuple):
    """What a sender sees: its one-hot `object` [B, F], and `relevance` [B, n], 1 where relevant."""

    object: Tensor
    relevance: Tensor


@dataclass(frozen=True)
class Batch:
    """B rounds: the sender's `view`, one-hot `candidates` [B, C, F], and `targets` [B]."""

    config: GameConfig
    view: SenderView
    candidates: Tensor
    targets: Tensor

    @staticmethod
    def of(rounds: Rounds, device: torch.device | str = "cpu") -> "Batch":
        """All of the rounds as one batch."""
        return DeviceRounds(rounds, device)[:]

    def __len__(self) -> int:
        return self.targets.shape[0]


class DeviceRounds:
    """Rounds held on a device as small integers. Indexing gives a one-hot `Batch`."""

    def __init__(self, rounds: Rounds, device: torch.device | str) -> None:
        self.config, self.device = rounds.config, torch.device(device)
        self._objects, self._relevance, self._candidates, self._targets = (
            torch.as_tensor(np.ascontiguousarray(array), device=device)
            for array in (rounds.objects, rounds.relevance, rounds.candidates, rounds.targets)
        )
        self._offsets = torch.tensor(np.cumsum([0, *self.config.value_counts[:-1]]), device=device)

    def __len__(self) -> int:
        return len(self._targets)

    def __getitem__(self, rows: Tensor | slice) -> Batch:
        view = SenderView(
            self._one_hot(self._objects[rows]), self._relevance[rows].to(torch.get_default_dtype())
        )
        candidates = self._one_hot(self._candidates[rows])
        return Batch(self.config, view, candidates, self._targets[rows].long())

    def _one_hot(self, values: Tensor) -> Tensor:
        zeros = torch.zeros(*values.shape[:-1], self.config.num_features, device=values.device)
        return zeros.scatter_(-1, values + self._offsets, 1.0)
