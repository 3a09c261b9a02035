"""A dialogue as networks see it: one tensor [B, S, V + W] with a row for each symbol, as spoken.

The first V entries of a row are for a symbol of the sender's, and the other W for one of the
receiver's. A symbol that is not yet said, was lost, or comes after its message's end is all zeros.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from hrg_agents.batch import sender_view, view_type
from hrg_env import GameConfig
from hrg_env.core.column_spec import ColumnSpec
from hrg_env.core.config import check_config, script_of
from hrg_env.core.spec import Role, spec_of
from hrg_env.errors import InputError, check_choice


def transcript_shape(config: GameConfig) -> tuple[int, int]:
    """(S, V + W), the most symbols in a round, and the size of both vocabularies together.

    Networks see a dialogue as a transcript [B, S, V + W], with a row for each of its S symbols in
    the order spoken. The first V entries are for the sender's symbols, and the other W for the
    receiver's. With one message, the two sizes are (L, V).

    The sender's `start(view)` is called for each message, and the view also has `transcript` and
    `stage`. The receiver's `forward` gets the whole transcript as its message, and its last
    position's scores count. `play` holds the whole dialogue, and its `Record` has the replies too.
    """
    check_config(config)
    script = script_of(config)
    return script.slots, script.message_symbols + script.reply_symbols


@dataclass(frozen=True)
class Speech:
    """What a network that speaks has to know of its game.

    Attributes:
        forms: the parts of its view, in their order.
        length, symbols: the most symbols in one of its turns, and the size of its vocabulary.
        sees_concept: its view begins with an object and its relevance.
    """

    config: GameConfig
    role: Role
    forms: tuple[ColumnSpec, ...]
    length: int
    symbols: int
    sees_concept: bool

    @staticmethod
    def of(config: GameConfig, role: Role) -> "Speech":
        """The speech of the sender's messages, or of the receiver's replies."""
        check_choice("role", role, ("sender", "receiver"))
        spec, script = spec_of(config), script_of(config)
        if role == "receiver" and not script.replies:
            raise InputError(f"The receiver has nothing to say in a game of {script}.")
        forms = list(spec.parts(role).values())
        if role == "receiver" and spec.answers_about_candidates:
            forms = [replace(forms[0], unordered=True)]  # their order means nothing to the sender
        if script.is_dialogue:
            shapes = transcript_shape(config), (len(script.turns) + 1,)
            forms += [ColumnSpec("bits", shape, (2,)) for shape in shapes]
        length = script.message_length if role == "sender" else script.reply_length
        sees_concept = role == "sender" and spec.sender_sees_concept
        return Speech(config, role, tuple(forms), length, script.symbols_of(role), sees_concept)


def speaker_view(
    config: GameConfig, role: Role, parts: Sequence[Tensor], transcript: Tensor, stage: Tensor
) -> Any:
    """What a speaker starts a turn from: its `parts` of the round, `transcript` and `stage`."""
    names = (*spec_of(config).shown(role), "transcript", "stage")
    return view_type(names)(*parts, transcript, stage)


def receivers_parts(config: GameConfig, candidates: Tensor) -> list[Tensor]:
    """The parts that a batch's `candidates` are made of."""
    forms = list(spec_of(config).parts("receiver").values())
    if len(forms) == 1:
        return [candidates]
    flat = candidates.split_with_sizes([form.width for form in forms], 1) if forms else []
    return [part.reshape(-1, *form.seen_shape) for part, form in zip(flat, forms, strict=True)]


def as_rows(config: GameConfig, speaker: Role, symbols: Tensor) -> Tensor:
    """[B, n, V + W] the transcript's rows for one agent's `symbols`, [B, n, V] or [B, n, W]."""
    script = script_of(config)
    room = (0, script.reply_symbols) if speaker == "sender" else (script.message_symbols, 0)
    return pad(symbols, room)


def transcript_in(config: GameConfig, parts: Mapping[str, Tensor]) -> Tensor:
    """[B, S, V + W] the turns that are over, from the `parts` of B observations."""
    script, rows = script_of(config), as_rows(config, "sender", parts["message"])
    if script.replies:
        rows = torch.cat([rows, as_rows(config, "receiver", parts["reply"])], 1)
    stages = torch.as_tensor(script.stage_of_slot, device=rows.device)
    is_over = stages < parts["stage"].argmax(1, keepdim=True)
    return (rows * is_over[..., None])[:, _spoken_order(config)]


def view_in(config: GameConfig, role: Role, parts: Mapping[str, Tensor]) -> Any:
    """What a speaker started its turn from, given the `parts` of B observations."""
    if not script_of(config).is_dialogue:
        return sender_view(config, parts)
    shown = [parts[name] for name in spec_of(config).shown(role)]
    return speaker_view(config, role, shown, transcript_in(config, parts), parts["stage"])


def turn_in(config: GameConfig, role: Role, parts: Mapping[str, Tensor]) -> Tensor:
    """[B, n, V] a speaker's symbols in the turn that each of B observations is in."""
    script, own = script_of(config), parts["message" if role == "sender" else "reply"]
    if not script.is_dialogue:
        return own
    turns = own.reshape(len(own), len(script.stages_of(role)), -1, own.shape[-1])
    is_current = parts["stage"][:, script.stages_of(role)]
    return (turns * is_current[..., None, None]).sum(1)


def sides_of(config: GameConfig, transcript: Tensor) -> tuple[Tensor, Tensor]:
    """A transcript's messages [B, T x L, V] and its replies [B, Q x R, W]."""
    script = script_of(config)
    rows, border = transcript[:, np.argsort(_spoken_order(config))], script.message_slots
    return rows[:, :border, : config.num_symbols], rows[:, border:, config.num_symbols :]


def latest_reply(config: GameConfig, transcript: Tensor, stage: Tensor) -> Tensor:
    """[B, R x W] the reply just before each round's `stage` [B, stages]; all zeros if none is."""
    script = script_of(config)
    replies = sides_of(config, transcript)[1].reshape(len(transcript), script.replies, -1)
    is_latest = stage[:, [before + 1 for before in script.stages_of("receiver")]]
    return (replies * is_latest[..., None]).sum(1)


def _spoken_order(config: GameConfig) -> Any:
    """[S] the script's slots, in the order in which they are spoken."""
    return np.argsort(script_of(config).stage_of_slot, kind="stable")
