"""Letting networks speak, one symbol at a time: a single message, or all turns of a dialogue."""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from hrg_agents.batch import Batch
from hrg_agents.objectives.channel import transmit
from hrg_agents.transcripts import as_rows, receivers_parts, speaker_view
from hrg_env import GameConfig, InputError
from hrg_env.core.channel import END, is_clean
from hrg_env.core.config import refuse_dialogue, script_of
from hrg_env.core.spec import Role

Sampler = Callable[[Tensor, int], Tensor]
"""From logits [B, V] and their position to the symbols [B, V], one-hot or relaxed.

In a dialogue, the positions count through all messages, and then through the replies.
"""

Channel = Callable[[Tensor], Tensor]


class Dialogue(NamedTuple):
    """The logits and the sampled symbols of both agents, and the `transcript` as it was heard."""

    logits: Tensor  # [B, T x L, V]
    sent: Tensor
    reply_logits: Tensor | None  # [B, Q x R, W]
    replies: Tensor | None
    transcript: Tensor  # [B, S, V + W]


def unroll(sender: Any, batch: Batch, sampler: Sampler) -> tuple[Tensor, Tensor]:
    """The logits and the sampled symbols of the sender's one message, both [B, L, V]."""
    config = batch.config
    refuse_dialogue(config, "This algorithm asks the sender alone for its message")
    nothing = batch.candidates.new_zeros(len(batch), config.num_symbols)
    return _speak(sender, "sender", batch.view, nothing, range(config.num_positions), sampler)


def converse(
    sender: nn.Module, receiver: nn.Module, batch: Batch, sampler: Sampler, channel: Channel | None
) -> Dialogue:
    """Play all turns. Each starts anew from the speaker's view, which holds the transcript."""
    config, script = batch.config, script_of(batch.config)
    speakers = {"sender": sender, "receiver": speaker_of(receiver) if script.replies else None}
    parts = {"sender": list(batch.view), "receiver": receivers_parts(config, batch.candidates)}
    stages = torch.eye(len(script.turns) + 1).to(batch.candidates)
    empty = batch.candidates.new_zeros(len(batch), 0, script.message_symbols + script.reply_symbols)
    known: dict[Role, Tensor] = {"sender": empty, "receiver": empty}
    all_logits: dict[Role, list[Tensor]] = {"sender": [], "receiver": []}
    all_symbols: dict[Role, list[Tensor]] = {"sender": [], "receiver": []}
    for stage, (role, slots) in enumerate(script.turns):
        so_far = pad(known[role], (0, 0, 0, script.slots - known[role].shape[1]))
        view = speaker_view(config, role, parts[role], so_far, stages[stage].expand(len(batch), -1))
        nothing = empty.new_zeros(len(batch), script.symbols_of(role))
        positions = range(slots.start, slots.stop)
        logits, symbols = _speak(speakers[role], role, view, nothing, positions, sampler)
        all_logits[role].append(logits)
        all_symbols[role].append(symbols)

        said = heard = _up_to_the_end(config, symbols) if role == "sender" else symbols
        if role == "sender" and (channel or not is_clean(config)):
            heard = _up_to_the_end(config, through_channels(config, symbols, channel))
        for agent, transcript in known.items():
            rows = as_rows(config, role, said if agent == role else heard)
            known[agent] = torch.cat([transcript, rows], 1)

    def joined(turns: list[Tensor]) -> Any:
        return torch.cat(turns, 1) if turns else None

    return Dialogue(
        joined(all_logits["sender"]),
        joined(all_symbols["sender"]),
        joined(all_logits["receiver"]),
        joined(all_symbols["receiver"]),
        known["receiver"],
    )


def rehearse(sender: nn.Module, receiver: nn.Module, batch: Batch, sampler: Sampler) -> Dialogue:
    """Let the sender say all of its messages, in any game. A single one needs no listener."""
    if script_of(batch.config).is_dialogue:
        return converse(sender, receiver, batch, sampler, None)
    logits, sent = unroll(sender, batch, sampler)
    return Dialogue(logits, sent, None, None, sent)


def repeating(dialogue: Dialogue) -> Sampler:
    """The sampler that says what was said in this dialogue, whatever the logits are."""
    symbols = [*dialogue.sent.unbind(1)]
    if dialogue.replies is not None:
        symbols += dialogue.replies.unbind(1)
    return lambda logits, position: symbols[position]


def speaker_of(receiver: nn.Module) -> Any:
    """The network that makes a receiver's replies."""
    speaker = getattr(receiver, "speaker", None)
    if not (hasattr(speaker, "start") and hasattr(speaker, "step")):
        raise InputError(
            "A receiver that replies needs the attribute speaker: a network with start() and "
            "step(), such as FeedforwardSender(config, role='receiver')."
        )
    return speaker


def through_channels(config: GameConfig, sent: Tensor, channel: Channel | None) -> Tensor:
    """[B, L, V] what is heard of one message, after a further `channel` and then the game's."""
    if channel is not None:
        sent = check_shape("The channel's symbols", channel(sent), sent.shape)
    return transmit(config, sent)


def _speak(
    speaker: Any, role: Role, view: Any, symbol: Tensor, positions: range, sampler: Sampler
) -> tuple[Tensor, Tensor]:
    """One turn's logits and symbols. `symbol` is all zeros, and stands before the first."""
    state, name = speaker.start(view), f"The {role}'s logits"
    all_logits, symbols = [], []
    for position in positions:
        logits, state = speaker.step(state, symbol)
        symbol = sampler(check_shape(name, logits, symbol.shape), position)
        all_logits.append(logits)
        symbols.append(symbol)
    return torch.stack(all_logits, 1), torch.stack(symbols, 1)


def _up_to_the_end(config: GameConfig, symbols: Tensor) -> Tensor:
    """A message [B, L, V] that is blank after its end, as it is in an observation."""
    return symbols if config.fixed_length else symbols * spoken(config, symbols)[..., None]


def check_shape(name: str, value: object, shape: tuple[int, ...]) -> Tensor:
    """Return the tensor if it has exactly this shape: broadcasting would hide the mistake."""
    if not isinstance(value, Tensor):
        raise InputError(f"{name} must be a tensor, not {type(value).__name__}.")
    if value.shape != shape:
        raise InputError(f"{name} must have shape {tuple(shape)}, not {tuple(value.shape)}.")
    return value


def spoken(config: GameConfig, sent: Tensor) -> Tensor:
    """[B, T x L] 1 for the symbols of `sent` [B, T x L, V] up to and including each end symbol."""
    messages = sent.reshape(-1, config.num_positions, sent.shape[-1])
    return reached(config, messages)[:, :-1].reshape(sent.shape[:2])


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
