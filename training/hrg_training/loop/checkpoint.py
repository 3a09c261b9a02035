"""A trainer's state as named tensors, and back.

The names: `sender.*` and `receiver.*` as in the networks' `state_dict`, and `sender_1.*` and so on
in a population; `optimizer.<weight>.step`, `.exp_avg` and `.exp_avg_sq`; `generator`; and the
counters.
"""

from collections.abc import Mapping
from typing import Any, Protocol

import torch
from torch import Tensor, nn

from hrg_training.loop.population import Population
from hrg_training.settings.agents import load_weights

_COUNTERS = {
    "epoch": torch.int64,
    "steps": torch.int64,
    "train_seconds": torch.float64,
    "stopped": torch.bool,
}


class Training(Protocol):
    """The attributes of a trainer that a checkpoint holds, besides the counters."""

    agents: Population
    weights: dict[str, nn.Parameter]
    optimizer: Any
    generator: torch.Generator


def capture(trainer: Training) -> dict[str, Tensor]:
    """Copy the trainer's state to the CPU. No two tensors share memory, as safetensors needs."""
    tensors = trainer.agents.state_dict()
    for name, weight in trainer.weights.items():
        for part, value in trainer.optimizer.state.get(weight, {}).items():
            tensors[f"optimizer.{name}.{part}"] = value
    for name, dtype in _COUNTERS.items():
        tensors[name] = torch.tensor(getattr(trainer, name), dtype=dtype)
    tensors["generator"] = trainer.generator.get_state()
    return {name: tensor.to("cpu", copy=True).contiguous() for name, tensor in tensors.items()}


def restore(trainer: Training, tensors: Mapping[str, Tensor]) -> None:
    """Put the trainer where it was when the tensors were captured."""
    for role, network in trainer.agents.items():
        load_weights(role, network, tensors)
    for name, weight in trainer.weights.items():
        if f"optimizer.{name}.step" in tensors:
            state = {"step": tensors[f"optimizer.{name}.step"].to(weight.device, copy=True)}
            # Fused Adam pairs entries by their place in memory, so these need the weight's layout.
            for part in ("exp_avg", "exp_avg_sq"):
                state[part] = torch.empty_like(weight).copy_(tensors[f"optimizer.{name}.{part}"])
            trainer.optimizer.state[weight] = state
    for name in _COUNTERS:
        setattr(trainer, name, tensors[name].item())
    trainer.generator.set_state(tensors["generator"].clone())
