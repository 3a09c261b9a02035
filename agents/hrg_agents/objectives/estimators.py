"""Objectives: each plays a batch, and returns a loss [B] and values to log."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from hrg_agents.batch import Batch
from hrg_agents.objectives.answers import answers_earn, sample_answers
from hrg_agents.objectives.record import categorical, check_shape, gumbel_noise, play, relaxed
from hrg_env.errors import InputError, check_number
from hrg_env.game.shapes import shapes_of


@dataclass(frozen=True)
class Step:
    """Where a run stands.

    Attributes:
        epochs_done: whole epochs trained so far.
        progress: the share of the run's steps that are done, from 0 to 1.
        generator: the run's own; draw all noise from it, and the run repeats and resumes exactly.
    """

    epochs_done: int
    progress: float
    generator: torch.Generator


Outcome = tuple[Tensor, Mapping[str, Tensor | float]]
Objective = Callable[[nn.Module, nn.Module, Batch, Step], Outcome]
"""`objective(sender, receiver, batch, step)` gives a loss [B] and values, each [B] or a number."""


@dataclass(frozen=True, kw_only=True)
class GumbelSoftmax:
    """The receiver's cross-entropy, as an expectation over where the relaxed message ends.

    The defaults are the paper's.

    Attributes:
        temperature_decay: the factor after each epoch, down to `min_temperature`. With `None`
            the temperature falls in a straight line over the run.
        length_cost: added for each position that the receiver reads.
        entropy_bonus: the weight of the sender's entropy; it falls to 0 over the run if `anneal`.
    """

    temperature: float = 1.5
    temperature_decay: float | None = 0.99
    min_temperature: float = 0.5
    straight_through: bool = False
    length_cost: float = 0.0
    entropy_bonus: float = 0.0
    anneal: bool = False

    def __post_init__(self) -> None:
        check_number("temperature", self.temperature, positive=True)
        check_number("min_temperature", self.min_temperature, positive=True)
        check_number("length_cost", self.length_cost)
        check_number("entropy_bonus", self.entropy_bonus)
        decay = 1 if self.temperature_decay is None else self.temperature_decay
        if check_number("temperature_decay", decay, positive=True) > 1:
            raise InputError(f"temperature_decay must be at most 1, not {decay}.")

    def __call__(self, sender: nn.Module, receiver: nn.Module, batch: Batch, step: Step) -> Outcome:
        noise = gumbel_noise(batch, step.generator)
        return self.loss(sender, receiver, batch, noise, *self.schedule(step))

    def schedule(self, step: Step) -> tuple[float, float]:
        """The temperature and the entropy's weight at this step."""
        floor = min(self.min_temperature, self.temperature)
        if self.temperature_decay is None:
            temperature = self.temperature + (floor - self.temperature) * step.progress
        else:
            temperature = max(floor, self.temperature * self.temperature_decay**step.epochs_done)
        return temperature, self.entropy_bonus * (1 - self.anneal * step.progress)

    def loss(
        self,
        sender: nn.Module,
        receiver: nn.Module,
        batch: Batch,
        noise: Tensor,
        temperature: float | Tensor,
        entropy_weight: float | Tensor,
    ) -> Outcome:
        """The part that draws nothing, given Gumbel `noise` [B, L, V]."""
        sampler = relaxed(noise, temperature, straight_through=self.straight_through)
        record = play(sender, receiver, batch, sampler)
        loss = record.at_end(record.losses)
        if self.length_cost:
            positions = torch.arange(1, record.ends.shape[1] + 1, device=loss.device)
            loss = loss + self.length_cost * (record.ends * positions).sum(1)
        if self.entropy_bonus:
            loss = loss - entropy_weight * (record.entropies * record.spoken.detach()).mean(1)
        return loss, {"train_accuracy": record.hits, "temperature": temperature}


@dataclass(frozen=True, kw_only=True)
class Reinforce:
    """Policy gradient (Williams 1992) on one-hot symbols; those after the end earn none.

    The receiver learns by cross-entropy, and the sender's reward is minus that loss.
    The baseline is the batch's mean reward, and advantages are scaled to unit deviation.

    Attributes:
        reward_only: the receiver samples its answer, and both learn from the game's reward alone.
        length_cost: taken from the sender's reward for each symbol before the end.
        entropy_bonus: the weight of the entropy; it falls to 0 over the run if `anneal`.
    """

    reward_only: bool = False
    length_cost: float = 0.0
    entropy_bonus: float = 0.1
    anneal: bool = True

    def __post_init__(self) -> None:
        check_number("length_cost", self.length_cost)
        check_number("entropy_bonus", self.entropy_bonus)

    def __call__(self, sender: nn.Module, receiver: nn.Module, batch: Batch, step: Step) -> Outcome:
        record = play(sender, receiver, batch, categorical(gumbel_noise(batch, step.generator)))
        weight = self.entropy_bonus * (1 - self.anneal * step.progress)
        if self.reward_only:
            form, scores = shapes_of(batch.config).answer, record.at_end(record.scores)
            answers, log_probabilities, entropy = sample_answers(form, scores, step.generator)
            reward = answers_earn(batch, answers[:, None])[:, 0].float()
            loss = policy_gradient(log_probabilities, reward) - weight * entropy
        else:
            loss = record.at_end(record.losses)
            reward = -loss.detach()
        reward = reward - self.length_cost * record.lengths
        loss = loss + policy_gradient(record.log_probabilities, reward)
        loss = loss - weight * (record.entropies * record.spoken).mean(1)
        return loss, {"train_accuracy": record.hits, "reward": reward}


def policy_gradient(log_probabilities: Tensor, rewards: Tensor) -> Tensor:
    """[B] a loss whose gradient is REINFORCE's, with `rewards` [B] standardised in the batch."""
    rewards = check_shape("The rewards", rewards, log_probabilities.shape).detach().float()
    advantages = (rewards - rewards.mean()) / (rewards.std(correction=0) + 1e-6)
    return -advantages * log_probabilities
