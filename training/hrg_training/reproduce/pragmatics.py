"""Two ways in which the concept game's `pragmatics` study trains, which only it should use."""

from dataclasses import dataclass

import torch
from torch import nn

from hrg_agents import Batch, GumbelSoftmax, Step, greedy, gumbel_noise, play, relaxed
from hrg_agents.batch import DeviceRounds
from hrg_agents.objectives.estimators import Outcome
from hrg_agents.objectives.record import Record
from hrg_training.loop.callbacks import Epoch

_LENGTH_COST = 0.001
_SCHEDULE = GumbelSoftmax(temperature=2)


def batch_mean_loss(sender: nn.Module, receiver: nn.Module, batch: Batch, step: Step) -> Outcome:
    """Charges each round the batch's mean loss at the place where its own message ends.

    A sender thus never learns whether this very message could have ended sooner.
    """
    temperature, _ = _SCHEDULE.schedule(step)
    record = play(
        sender, receiver, batch, relaxed(gumbel_noise(batch, step.generator), temperature)
    )
    return _loss(record), {"train_accuracy": record.hits, "temperature": temperature}


def _loss(record: Record) -> torch.Tensor:
    """[B] with the cost of each position that the receiver reads."""
    positions = torch.arange(1, record.ends.shape[1] + 1, device=record.ends.device)
    return (record.ends * (record.losses.mean(0) + _LENGTH_COST * positions)).sum(1)


@dataclass(frozen=True)
class StopOnPlateau:
    """Once validation accuracy has reached .90, stop after ten epochs without a lower loss."""

    accuracy: float = 0.9
    patience: int = 10
    least_fall: float = 0.001

    def __call__(self, epoch: Epoch) -> None:
        rounds = DeviceRounds(epoch.data.validation, next(epoch.sender.parameters()).device)
        with torch.no_grad():
            batches = (rounds[start : start + 512] for start in range(0, len(rounds), 512))
            total = sum(
                _loss(play(epoch.sender, epoch.receiver, each, greedy)).sum() for each in batches
            )
        epoch.log(validation_loss=total / len(rounds))

        lowest, waited, reached = float("inf"), 0, False
        for line in [*epoch.history, epoch.metrics]:
            reached = reached or line["validation_accuracy"] >= self.accuracy
            if not reached:
                continue
            fell = line["validation_loss"] < lowest - self.least_fall
            lowest, waited = (line["validation_loss"], 0) if fell else (lowest, waited + 1)
        if waited >= self.patience:
            epoch.stop()
