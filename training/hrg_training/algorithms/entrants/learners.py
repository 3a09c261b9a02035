"""A task's networks and the optimiser that trains them, which all entrants share."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from hrg_agents import (
    FeedforwardReceiver,
    FeedforwardSender,
    ReceiverPolicy,
    SenderPolicy,
    Step,
)
from hrg_env import GameConfig, Policy
from hrg_env.core.spec import spec_of
from hrg_training.algorithms.tasks import Task
from hrg_training.loop.optimizer import LeanAdamW

Networks = Callable[[GameConfig], tuple[nn.Module, nn.Module]]
"""Makes a new sender and a new receiver for a game."""


def feedforward(*, hidden_size: int, layer_norm: bool, attention: str) -> Networks:
    """The feed-forward networks.

    The `attention` is `"none"`, `"gate"`, `"softmax"` or `"mask"`. A sender that sees no relevance
    goes without it.
    """

    def make(game: GameConfig) -> tuple[nn.Module, nn.Module]:
        sender = FeedforwardSender(
            game,
            hidden_size=hidden_size,
            layer_norm=layer_norm,
            attention=attention if spec_of(game).sender_sees_concept else "none",
        )
        return sender, FeedforwardReceiver(game, hidden_size=hidden_size)

    return make


class Learners:
    """As many senders and receivers as the task has, trained by AdamW.

    Args:
        seed: for torch's global generator, which draws the first weights and all noise.
        anneal: the rate rises over the first twentieth of the budget, and then falls to 0.
    """

    def __init__(
        self,
        task: Task,
        seed: int,
        networks: Networks,
        *,
        learning_rate: float,
        weight_decay: float,
        anneal: bool,
    ) -> None:
        torch.default_generator.manual_seed(seed)
        self._task, self._learning_rate, self._anneal = task, learning_rate, anneal
        made = [networks(task.config) for _ in range(max(task.senders, task.receivers))]
        self._senders = [sender for sender, _ in made[: task.senders]]
        self._receivers = [receiver for _, receiver in made[: task.receivers]]
        weights = list(nn.ModuleList(self._senders + self._receivers).parameters())
        self._optimiser = LeanAdamW([{"params": weights}], learning_rate, weight_decay=weight_decay)
        task.watch(*self.policies())

    @property
    def playing(self) -> tuple[Any, Any]:
        """The sender and the receiver whom the task chose for the last batch."""
        sender, receiver = self._task.pair
        return self._senders[sender], self._receivers[receiver]

    @property
    def step(self) -> Step:
        """Where training stands, as an objective takes it."""
        return Step(0, self._task.rounds_played / self._task.budget, torch.default_generator)

    def learn(self, loss: Tensor) -> None:
        """Take one step on the mean of `loss` [B]. Those who did not play stay as they are."""
        if self._anneal:
            progress = self.step.progress
            share = min(20 * progress, 1 - progress)
            self._optimiser.param_groups[0]["lr"] = share * self._learning_rate
        self._optimiser.zero_grad()
        torch.autograd.backward(loss.mean())
        self._optimiser.step()

    def policies(self) -> tuple[list[Policy], list[Policy]]:
        """The senders and the receivers as greedy policies, which follow the weights."""
        game = self._task.config
        return (
            [SenderPolicy(sender, game) for sender in self._senders],
            [ReceiverPolicy(receiver, game) for receiver in self._receivers],
        )
