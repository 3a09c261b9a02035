"""The hidden states of the built-in networks, in a conversation that has been played."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from hrg_agents.objectives.record import with_end
from hrg_agents.policies import evaluating, symbol_logits, symbols_heard
from hrg_env import GameConfig, split_observation
from hrg_env.core.config import script_of
from hrg_env.core.rounds import Floats
from hrg_env.core.spec import Role
from hrg_env.play.conversation import Conversation
from hrg_env.play.policy_turns import blocks_of


def hidden_states(network: Any, role: Role, played: Conversation, exchange: int) -> Floats:
    """[N, H] a sender's state as it begins this exchange's message, or a receiver's after it."""
    config, states = played.rounds.config, []
    turns_over = played.script.stages_of("sender")[exchange] + (role == "receiver")
    then = _after(played, turns_over)
    with evaluating(network) as device:
        for block in blocks_of(played.rounds):
            observations = torch.tensor(then.observe(role, block), device=device)
            parts = split_observation(config, observations, role)
            if role == "sender":
                states.append(_before_speaking(network, config, parts))
            else:
                states.append(_after_hearing(network, config, parts, turns_over))
    return torch.cat(states).cpu().numpy()


def _after(played: Conversation, turns: int) -> Conversation:
    """The conversation as it stood after so many turns."""
    then, everyone = Conversation(played.rounds, None), np.arange(len(played.rounds))
    for turn in played.script.turns[:turns]:
        then.say_whole(everyone, played.said[:, turn.slots], played.heard[:, turn.slots])
    return then


def _before_speaking(sender: Any, config: GameConfig, parts: dict[str, Tensor]) -> Tensor:
    """[B, H] what the sender's last layer gets for the first symbol."""
    inputs: list[Tensor] = []
    with sender.logits.register_forward_pre_hook(lambda _, arguments: inputs.append(arguments[0])):
        symbol_logits(sender, config, "sender", parts)
    return inputs[0]


def _after_hearing(
    receiver: Any, config: GameConfig, parts: dict[str, Tensor], turns: int
) -> Tensor:
    """[B, H] the state from which the receiver would answer after so many turns."""
    heard, ends = with_end(config, symbols_heard(config, parts))
    states: Tensor = receiver.read(heard)
    if (script := script_of(config)).is_dialogue:
        return states[:, sum(turn.length for turn in script.turns[:turns]) - 1]
    return (ends[..., None] * states).sum(1)
