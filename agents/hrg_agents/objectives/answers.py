"""Turning a receiver's scores [..., A] into losses and answers, for each kind of answer.

A `Discrete` answer has a score for each choice. A `MultiDiscrete` one has the scores of its first
entry's choices, then those of the second, and so on. A `MultiBinary` one has a logit for each bit.
"""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, one_hot, pad

from hrg_agents.batch import Batch
from hrg_env import InputError
from hrg_env.core.answers import credit
from hrg_env.core.column_spec import ColumnSpec
from hrg_env.core.protocol import game_of, overrides, rewards_of
from hrg_env.core.spec import spec_of

NEVER = -1e4  # a logit of probability 0 that keeps entropies and gradients finite


def by_entry(form: ColumnSpec, scores: Tensor) -> Tensor:
    """The logits [..., K] of a single choice, or those [..., m, K] of each of m entries."""
    if form.kind == "choice":
        return scores
    if form.kind == "bits":
        return torch.stack([torch.zeros_like(scores), scores], -1)
    most = max(form.counts)
    if min(form.counts) == most:
        return scores.reshape(*scores.shape[:-1], len(form.counts), most)
    entries = scores.split_with_sizes(form.counts, -1)
    return torch.stack([pad(e, (0, most - e.shape[-1]), value=NEVER) for e in entries], -2)


def best_answers(form: ColumnSpec, scores: Tensor) -> Tensor:
    """[..., *shape] the likeliest answers."""
    return (scores > 0).long() if form.kind == "bits" else by_entry(form, scores).argmax(-1)


def cross_entropy(form: ColumnSpec, scores: Tensor, targets: Tensor) -> Tensor:
    """[B, T] for `scores` [B, T, A] and `targets` [B, ...]: summed over choices, a mean of bits."""
    targets = targets[:, None].expand(-1, scores.shape[1], *form.shape)
    if form.kind == "bits":
        return binary_cross_entropy_with_logits(scores, targets.to(scores), reduction="none").mean(
            -1
        )
    if form.kind == "choice":
        return -scores.log_softmax(-1).gather(-1, targets[..., None]).squeeze(-1)
    # A softmax over a few choices is several times faster on the first axis than on the last.
    log_probabilities = by_entry(form, scores).movedim(-1, 0).log_softmax(0)
    return -log_probabilities.gather(0, targets[None])[0].sum(-1)


def sample_answers(
    form: ColumnSpec, scores: Tensor, generator: torch.Generator
) -> tuple[Tensor, Tensor, Tensor]:
    """Answers [B, ...] drawn from `scores` [B, A], with log-probabilities and entropies [B]."""
    logs = by_entry(form, scores).log_softmax(-1)
    chances = logs.exp().nan_to_num(1).flatten(0, -2)
    answers = torch.multinomial(chances, 1, generator=generator).reshape(logs.shape[:-1])
    entropies = -(logs.exp() * logs).sum(-1)
    log_probabilities = logs.gather(-1, answers[..., None])[..., 0]
    if form.shape:
        return answers, log_probabilities.sum(-1), entropies.mean(-1)
    return answers, log_probabilities, entropies


def certain_scores(form: ColumnSpec, answers: Tensor) -> Tensor:
    """[B, A] scores that leave no doubt about the `answers` [B, ...]."""
    if form.kind == "bits":
        return NEVER * (1.0 - 2 * answers)
    entries = answers.reshape(len(answers), -1).unbind(1)
    chosen = [one_hot(entry, count) for entry, count in zip(entries, form.counts, strict=True)]
    return NEVER * (1.0 - torch.cat(chosen, 1))


def answers_earn(batch: Batch, answers: Tensor) -> Tensor:
    """[B, T] the game's reward for each of T `answers` [B, T, ...] to a round."""
    if not overrides(game_of(batch.config), "reward"):
        earned: Tensor = credit(spec_of(batch.config), answers, batch.targets[:, None])
        return earned
    if batch._rounds is None:
        raise InputError("This game computes its own reward, so make its batches with Batch.of.")
    paid = [rewards_of(batch._rounds, each.cpu().numpy()) for each in answers.unbind(1)]
    return torch.stack(list(map(torch.from_numpy, paid)), 1).to(answers.device, torch.float32)
