"""Playing a batch with two networks: the pieces that objectives are made of."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from hrg_agents.batch import Batch
from hrg_agents.objectives.answers import answers_earn, best_answers, cross_entropy
from hrg_agents.objectives.channel import transmit
from hrg_env import GameConfig, InputError
from hrg_env.core.channel import END
from hrg_env.core.spec import spec_of

Sampler = Callable[[Tensor, int], Tensor]
"""From logits [B, V] and their position to the symbols [B, V], one-hot or relaxed."""


def gumbel_noise(batch: Batch, generator: torch.Generator) -> Tensor:
    """[B, L, V] standard Gumbel noise for a batch's messages."""
    return gumbel((len(batch), batch.config.num_positions, batch.config.num_symbols), generator)


def gumbel(shape: tuple[int, ...], generator: torch.Generator) -> Tensor:
    """Standard Gumbel noise, always finite."""
    uniform = torch.rand(shape, generator=generator, device=generator.device)
    return uniform.clamp_min_(1e-20).log_().neg_().log_().neg_()


def greedy(logits: Tensor, position: int = 0) -> Tensor:
    """The sampler that says the likeliest symbol."""
    symbols = torch.arange(logits.shape[-1], device=logits.device)
    return (logits.argmax(-1, keepdim=True) == symbols).to(logits.dtype)


def categorical(noise: Tensor) -> Sampler:
    """A sampler of one-hot symbols, which pass no gradient, from Gumbel `noise` [B, L, V]."""
    return lambda logits, position: greedy(logits + noise[:, position])


def relaxed(
    noise: Tensor, temperature: float | Tensor, *, straight_through: bool = False
) -> Sampler:
    """A Gumbel-softmax sampler. Straight-through symbols are one-hot, with the soft gradient."""

    def sample(logits: Tensor, position: int) -> Tensor:
        soft = ((logits + noise[:, position]) / temperature).softmax(-1)
        return greedy(soft) + (soft - soft.detach()) if straight_through else soft

    return sample


@dataclass(frozen=True)
class Record:
    """All that happened in a batch. With relaxed symbols, the masks and lengths are expectations.

    The sender always unrolls L steps. The receiver reads T = L + 1 positions, the last a certain
    end symbol, or T = L where the length is fixed.

    Attributes:
        logits: [B, L, V] the sender's.
        sent: [B, L, V] the sampled symbols, also those after the end.
        heard: [B, T, V] what the receiver read.
        scores: [B, T, A] the receiver's, after each prefix; one for each candidate, if it picks.
        ends: [B, T] 1 at the position where the receiver stops reading and answers.
    """

    batch: Batch
    logits: Tensor
    sent: Tensor
    heard: Tensor
    scores: Tensor
    ends: Tensor

    @property
    def spoken(self) -> Tensor:
        """[B, L] 1 for the symbols up to and including the sender's end symbol."""
        return reached(self.batch.config, self.sent)[:, :-1]

    @property
    def lengths(self) -> Tensor:
        """[B] the number of symbols sent before the end symbol."""
        return reached(self.batch.config, self.sent)[:, 1:].sum(1)

    @property
    def losses(self) -> Tensor:
        """[B, T] the receiver's cross-entropy after each prefix."""
        return cross_entropy(spec_of(self.batch.config).answer, self.scores, self.batch.targets)

    @property
    def hits(self) -> Tensor:
        """[B] the reward of the likeliest answer at the message's end: 1 if it is wholly right."""
        answers = best_answers(spec_of(self.batch.config).answer, self.scores)
        return (self.ends.detach() * answers_earn(self.batch, answers)).sum(1)

    @property
    def entropies(self) -> Tensor:
        """[B, L] the entropy of each symbol's distribution."""
        log_probabilities = self.logits.log_softmax(-1)
        return -(log_probabilities.exp() * log_probabilities).sum(-1)

    @property
    def log_probabilities(self) -> Tensor:
        """[B] the log-probability of each one-hot message, up to its end."""
        return ((self.logits.log_softmax(-1) * self.sent).sum(-1) * self.spoken).sum(1)

    def at_end(self, values: Tensor) -> Tensor:
        """[B, ...] the `values` [B, T, ...] at the position where the receiver answers."""
        return (self.ends.reshape(self.ends.shape + (1,) * (values.ndim - 2)) * values).sum(1)


def play(
    sender: nn.Module,
    receiver: nn.Module,
    batch: Batch,
    sampler: Sampler,
    channel: Callable[[Tensor], Tensor] | None = None,
) -> Record:
    """Play a batch, through the game's channel.

    A further `channel`, from the symbols sent [B, L, V] to those heard, acts before the game's. It
    is not used in scoring, as one given to `GameConfig` is.
    """
    logits, sent = unroll(sender, batch, sampler)
    heard = (
        sent if channel is None else check_shape("The channel's symbols", channel(sent), sent.shape)
    )
    heard = transmit(batch.config, heard)
    record = Record(batch, logits, sent, *listen(receiver, batch.config, heard, batch.candidates))
    if batch._records is not None:
        batch._records.append(record)
    return record


def unroll(sender: Any, batch: Batch, sampler: Sampler) -> tuple[Tensor, Tensor]:
    """The sender's logits and sampled symbols, both [B, L, V]."""
    state = sender.start(batch.view)
    symbol = batch.candidates.new_zeros(len(batch), batch.config.num_symbols)
    all_logits, symbols = [], []
    for position in range(batch.config.num_positions):
        logits, state = sender.step(state, symbol)
        symbol = sampler(check_shape("The sender's logits", logits, symbol.shape), position)
        all_logits.append(logits)
        symbols.append(symbol)
    return torch.stack(all_logits, 1), torch.stack(symbols, 1)


def listen(
    receiver: nn.Module, config: GameConfig, symbols: Tensor, candidates: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """A record's `heard`, `scores` and `ends`, for `symbols` [B, L, V]."""
    chances = reached(config, symbols)
    if config.fixed_length:
        heard, positions = symbols, torch.arange(symbols.shape[1], device=symbols.device)
        ends = chances[:, 1:] * (positions == symbols.shape[1] - 1)
    else:
        end = torch.arange(config.num_symbols, device=symbols.device) == END
        heard = torch.cat([symbols, end.to(symbols.dtype).expand(symbols.shape[0], 1, -1)], 1)
        ends = chances * heard[..., END]
    shape = (*heard.shape[:2], _answer_width(config, candidates))
    return heard, check_shape("The receiver's scores", receiver(heard, candidates), shape), ends


def scores_at_end(
    receiver: nn.Module, config: GameConfig, symbols: Tensor, candidates: Tensor
) -> Tensor:
    """[B, A] the receiver's scores where it answers: at the end of `symbols` [B, L, V]."""
    _, scores, ends = listen(receiver, config, symbols, candidates)
    return (ends[..., None] * scores).sum(1)


def _answer_width(config: GameConfig, candidates: Tensor) -> int:
    """A receiver that scores candidates may be shown any number of them."""
    spec = spec_of(config)
    return candidates.shape[1] if spec.answers_about_candidates else spec.answer.width


def check_shape(name: str, value: object, shape: tuple[int, ...]) -> Tensor:
    """Return the tensor if it has exactly this shape: broadcasting would hide the mistake."""
    if not isinstance(value, Tensor):
        raise InputError(f"{name} must be a tensor, not {type(value).__name__}.")
    if value.shape != shape:
        raise InputError(f"{name} must have shape {tuple(shape)}, not {tuple(value.shape)}.")
    return value


def reached(config: GameConfig, symbols: Tensor) -> Tensor:
    """[B, L + 1] the chance that no end symbol came before each position."""
    if config.fixed_length:
        return symbols.new_ones(symbols.shape[0], symbols.shape[1] + 1)
    # A loop, since the gradient of `cumprod` waits on the device.
    goes_on = (1 - symbols[..., END]).unbind(1)
    chances = [torch.ones_like(goes_on[0]), goes_on[0]]
    for chance in goes_on[1:]:
        chances.append(chances[-1] * chance)
    return torch.stack(chances, 1)
