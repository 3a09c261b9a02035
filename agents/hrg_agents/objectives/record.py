"""Playing a batch with two networks: the pieces that objectives are made of."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from hrg_agents.batch import Batch
from hrg_agents.objectives.answers import answers_earn, best_answers, cross_entropy
from hrg_agents.objectives.speaking import (
    Channel,
    Sampler,
    check_shape,
    converse,
    reached,
    spoken,
    through_channels,
    unroll,
)
from hrg_env import GameConfig
from hrg_env.core.channel import END
from hrg_env.core.config import script_of
from hrg_env.core.spec import spec_of


def gumbel_noise(batch: Batch, generator: torch.Generator) -> Tensor:
    """[B, L, V] standard Gumbel noise for a batch's messages; in a dialogue, for all its turns."""
    script = script_of(batch.config)
    symbols = max(script.message_symbols, script.reply_symbols)
    return gumbel((len(batch), script.slots, symbols), generator)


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
    return lambda logits, position: greedy(logits + noise[:, position, : logits.shape[-1]])


def relaxed(
    noise: Tensor, temperature: float | Tensor, *, straight_through: bool = False
) -> Sampler:
    """A Gumbel-softmax sampler. Straight-through symbols are one-hot, with the soft gradient."""

    def sample(logits: Tensor, position: int) -> Tensor:
        soft = ((logits + noise[:, position, : logits.shape[-1]]) / temperature).softmax(-1)
        return greedy(soft) + (soft - soft.detach()) if straight_through else soft

    return sample


@dataclass(frozen=True)
class Record:
    """All that happened in a batch. With relaxed symbols, the masks and lengths are expectations.

    The sender always unrolls L steps. The receiver reads T = L + 1 positions, the last a certain
    end symbol, or T = L where the length is fixed.

    In a dialogue, the sender's messages stand one after the other in `logits` and `sent`. The
    receiver reads the whole transcript (see `transcript_shape`), and answers at its last position.

    Attributes:
        logits: [B, L, V] the sender's.
        sent: [B, L, V] the sampled symbols, also those after the end.
        heard: [B, T, V] what the receiver read.
        scores: [B, T, A] the receiver's, after each prefix; one for each candidate, if it picks.
        ends: [B, T] 1 at the position where the receiver stops reading and answers.
        reply_logits, replies: [B, Q x R, W] the receiver's logits and sampled symbols in its Q
            replies; `None` if it makes none.
    """

    batch: Batch
    logits: Tensor
    sent: Tensor
    heard: Tensor
    scores: Tensor
    ends: Tensor
    reply_logits: Tensor | None = None
    replies: Tensor | None = None

    @property
    def spoken(self) -> Tensor:
        """[B, L] 1 for the symbols up to and including the sender's end symbol."""
        return spoken(self.batch.config, self.sent)

    @property
    def lengths(self) -> Tensor:
        """[B] the number of symbols sent before the end symbol."""
        config = self.batch.config
        messages = self.sent.reshape(-1, config.num_positions, self.sent.shape[-1])
        return reached(config, messages)[:, 1:].reshape(self.sent.shape[:2]).sum(1)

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
        return _entropies(self.logits)

    @property
    def log_probabilities(self) -> Tensor:
        """[B] the log-probability of each one-hot message, up to its end."""
        return ((self.logits.log_softmax(-1) * self.sent).sum(-1) * self.spoken).sum(1)

    @property
    def reply_entropy(self) -> Tensor:
        """[B] the mean entropy of a reply's symbol; 0 without replies."""
        if self.reply_logits is None:
            return self.sent.new_zeros(len(self.sent))
        return _entropies(self.reply_logits).mean(1)

    @property
    def reply_log_probabilities(self) -> Tensor:
        """[B] the log-probability of all of a round's one-hot replies; 0 without replies."""
        if self.reply_logits is None or self.replies is None:
            return self.sent.new_zeros(len(self.sent))
        return (self.reply_logits.log_softmax(-1) * self.replies).sum((1, 2))

    def at_end(self, values: Tensor) -> Tensor:
        """[B, ...] the `values` [B, T, ...] at the position where the receiver answers."""
        return (self.ends.reshape(self.ends.shape + (1,) * (values.ndim - 2)) * values).sum(1)


def _entropies(logits: Tensor) -> Tensor:
    log_probabilities = logits.log_softmax(-1)
    return -(log_probabilities.exp() * log_probabilities).sum(-1)


def play(
    sender: nn.Module,
    receiver: nn.Module,
    batch: Batch,
    sampler: Sampler,
    channel: Channel | None = None,
) -> Record:
    """Play a batch, through the game's channel.

    A further `channel`, from the symbols sent [B, L, V] to those heard, acts before the game's. It
    is not used in scoring, as one given to `GameConfig` is. In a dialogue, the `sampler` serves
    both agents, and `receiver.speaker` makes the replies.
    """
    config = batch.config
    if script_of(config).is_dialogue:
        talk = converse(sender, receiver, batch, sampler, channel)
        listened = listen(receiver, config, talk.transcript, batch.candidates)
        record = Record(batch, talk.logits, talk.sent, *listened, talk.reply_logits, talk.replies)
    else:
        logits, sent = unroll(sender, batch, sampler)
        heard = through_channels(config, sent, channel)
        record = Record(batch, logits, sent, *listen(receiver, config, heard, batch.candidates))
    if batch._records is not None:
        batch._records.append(record)
    return record


def listen(
    receiver: nn.Module, config: GameConfig, symbols: Tensor, candidates: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """A record's `heard`, `scores` and `ends`, for `symbols` [B, L, V] or a whole transcript."""
    heard, ends = with_end(config, symbols)
    shape = (*heard.shape[:2], _answer_width(config, candidates))
    return heard, check_shape("The receiver's scores", receiver(heard, candidates), shape), ends


def with_end(config: GameConfig, symbols: Tensor) -> tuple[Tensor, Tensor]:
    """What a receiver reads [B, T, V] for `symbols`, and 1 [B, T] where it then answers."""
    if config.fixed_length or script_of(config).is_dialogue:
        positions = torch.arange(symbols.shape[1], device=symbols.device)
        return symbols, symbols.new_ones(symbols.shape[:2]) * (positions == symbols.shape[1] - 1)
    end = torch.arange(config.num_symbols, device=symbols.device) == END
    heard = torch.cat([symbols, end.to(symbols.dtype).expand(symbols.shape[0], 1, -1)], 1)
    return heard, reached(config, symbols) * heard[..., END]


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
