"""Calling an objective on one batch, and checking its loss and logs: it may be the user's."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

import torch
from torch import Tensor, nn

from hrg_agents import Batch, Objective, Record, Step
from hrg_agents.objectives.speaking import check_shape
from hrg_env import InputError
from hrg_training.planning.jobs import Job
from hrg_training.settings.agents import ROLES


def checked_loss(
    objective: Objective, job: Job, pair: tuple[nn.Module, nn.Module], batch: Batch, step: Step
) -> tuple[Tensor, Mapping[str, Any]]:
    """The loss [B], with the agents' own extra losses, and the values to log."""
    records: list[Record] = []
    if job.parts.objective is not None:
        batch = replace(batch, _records=records)
    outcome = objective(*pair, batch, step)
    if not (isinstance(outcome, tuple) and len(outcome) == 2 and isinstance(outcome[1], Mapping)):
        raise InputError("An objective must return a loss [B] and a dict of values to log.")
    loss = check_shape("The objective's loss", outcome[0], (len(batch),))
    for role, agent in zip(ROLES, pair, strict=True):
        if role in job.learners and (extra_loss := getattr(agent, "extra_loss", None)):
            loss = loss + check_shape(f"The {role}'s extra_loss", extra_loss(batch), loss.shape)
    if not loss.requires_grad:
        raise InputError("The objective's loss has no gradient for the agents that learn.")
    logs = dict(outcome[1])
    if records and "train_accuracy" not in logs:  # `diagnose` holds it against play
        hits = torch.cat([record.hits for record in records])
        logs["train_accuracy"] = hits.mean()
    records.clear()  # they point back to the batch, and would keep its graph alive
    return loss, logs


def batch_total(name: str, value: Any, size: int) -> Any:
    """The sum over a batch's rounds of a value [B], or of a number that stands for their mean."""
    if isinstance(value, Real):
        return float(value) * size
    if isinstance(value, Tensor) and value.ndim == 0:
        return value.detach() * size
    return check_shape(f"The logged value {name!r}", value, (size,)).detach().sum()
