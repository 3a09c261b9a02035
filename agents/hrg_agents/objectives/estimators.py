"""Objectives: each plays a batch, and returns a loss [B] and values to log."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from hrg_agents.batch import Batch
from hrg_agents.objectives.answers import answers_earn, sample_answers
from hrg_agents.objectives.record import categorical, gumbel_noise, play, relaxed
from hrg_agents.objectives.speaking import check_shape
from hrg_env.core.config import script_of
from hrg_env.core.spec import spec_of
from hrg_env.errors import InputError, check_number


@dataclass(frozen=True)
class Step:
    """A run's progress and random generator, as an objective gets them at each step.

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
        length_cost_power: that cost is multiplied by the batch's accuracy to this power, so that
            it sets in only once the pair understands each other.
        entropy_bonus: the weight of each speaker's entropy; it falls to 0 over the run if `anneal`.
        entropy_penalty: taken from that weight, more and more: all of it at the run's end.
    """

    temperature: float = 1.5
    temperature_decay: float | None = 0.99
    min_temperature: float = 0.5
    straight_through: bool = False
    length_cost: float = 0.0
    entropy_bonus: float = 0.0
    anneal: bool = False
    length_cost_power: float = 0.0
    entropy_penalty: float = 0.0

    def __post_init__(self) -> None:
        check_number("temperature", self.temperature, positive=True)
        check_number("min_temperature", self.min_temperature, positive=True)
        _check_costs(self)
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
        return temperature, _entropy_weight(self, step)

    def loss(
        self,
        sender: nn.Module,
        receiver: nn.Module,
        batch: Batch,
        noise: Tensor,
        temperature: float | Tensor,
        entropy_weight: float | Tensor,
    ) -> Outcome:
        """The loss and logs without any draw, given Gumbel `noise` [B, L, V]."""
        sampler = relaxed(noise, temperature, straight_through=self.straight_through)
        record = play(sender, receiver, batch, sampler)
        loss, hits = record.at_end(record.losses), record.hits
        if self.length_cost or batch.config.symbol_cost:
            positions = torch.arange(1, record.ends.shape[1] + 1, device=loss.device)
            is_dialogue = script_of(batch.config).is_dialogue  # whose replies cost nothing
            lengths = record.lengths if is_dialogue else (record.ends * positions).sum(1)
            loss = loss + _cost_of_a_symbol(self, batch, hits) * lengths
        if self.entropy_bonus or self.entropy_penalty:
            loss = loss - entropy_weight * (record.entropies * record.spoken.detach()).mean(1)
            if record.replies is not None:
                loss = loss - entropy_weight * record.reply_entropy
        return loss, {"train_accuracy": hits, "temperature": temperature}


@dataclass(frozen=True, kw_only=True)
class Reinforce:
    """Policy gradient (Williams 1992) on one-hot symbols; those after the end earn none.

    The receiver learns by cross-entropy, and the sender's reward is minus that loss.
    In a dialogue its replies earn that reward too.
    The baseline is the batch's mean reward, and advantages are scaled to unit deviation.

    Attributes:
        reward_only: the receiver samples its answer, and both learn from the game's reward alone.
        length_cost: taken from the sender's reward for each symbol before the end.
        entropy_bonus: the weight of the entropy; it falls to 0 over the run if `anneal`.
        length_cost_power, entropy_penalty: as in `GumbelSoftmax`.
    """

    reward_only: bool = False
    length_cost: float = 0.0
    entropy_bonus: float = 0.1
    anneal: bool = True
    length_cost_power: float = 0.0
    entropy_penalty: float = 0.0

    def __post_init__(self) -> None:
        _check_costs(self)

    def __call__(self, sender: nn.Module, receiver: nn.Module, batch: Batch, step: Step) -> Outcome:
        record = play(sender, receiver, batch, categorical(gumbel_noise(batch, step.generator)))
        weight = _entropy_weight(self, step)
        if self.reward_only:
            form, scores = spec_of(batch.config).answer, record.at_end(record.scores)
            answers, log_probabilities, entropy = sample_answers(form, scores, step.generator)
            reward = answers_earn(batch, answers[:, None])[:, 0].float()
            loss = policy_gradient(log_probabilities, reward) - weight * entropy
        else:
            loss = record.at_end(record.losses)
            reward = -loss.detach()
        hits = record.hits
        reward = reward - _cost_of_a_symbol(self, batch, hits) * record.lengths
        loss = loss + policy_gradient(record.log_probabilities, reward)
        loss = loss - weight * (record.entropies * record.spoken).mean(1)
        if record.replies is not None:
            loss = loss + policy_gradient(record.reply_log_probabilities, reward)
            loss = loss - weight * record.reply_entropy
        return loss, {"train_accuracy": hits, "reward": reward}


def policy_gradient(log_probabilities: Tensor, rewards: Tensor) -> Tensor:
    """[B] a loss whose gradient is REINFORCE's, with `rewards` [B] standardised in the batch."""
    rewards = check_shape("The rewards", rewards, log_probabilities.shape).detach().float()
    advantages = (rewards - rewards.mean()) / (rewards.std(correction=0) + 1e-6)
    return -advantages * log_probabilities


def _check_costs(objective: GumbelSoftmax | Reinforce) -> None:
    for name in ("length_cost", "length_cost_power", "entropy_bonus", "entropy_penalty"):
        check_number(name, getattr(objective, name))


def _entropy_weight(objective: GumbelSoftmax | Reinforce, step: Step) -> float:
    share_left = 1 - step.progress if objective.anneal else 1
    return objective.entropy_bonus * share_left - objective.entropy_penalty * step.progress


def _cost_of_a_symbol(
    objective: GumbelSoftmax | Reinforce, batch: Batch, hits: Tensor
) -> float | Tensor:
    """The objective's own cost and the game's, given what the batch's rounds earned, `hits` [B]."""
    if objective.length_cost_power:
        return (
            objective.length_cost * hits.mean() ** objective.length_cost_power
            + batch.config.symbol_cost
        )
    return objective.length_cost + batch.config.symbol_cost
