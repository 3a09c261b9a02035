"""Policies as networks without weights, so that one agent can learn with any partner."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import one_hot

from hrg_agents.objectives.answers import NEVER, certain_scores
from hrg_agents.transcripts import receivers_parts, sides_of
from hrg_env import GameConfig, Policy
from hrg_env.core.channel import END
from hrg_env.core.config import script_of
from hrg_env.core.observations import RECEIVER_TURN, SENDER_TURN, layout
from hrg_env.core.spec import Role, spec_of
from hrg_env.play.policy import act, check_policy, next_symbols


class _PolicyNetwork(nn.Module):
    """A policy behind a network's interface, certain of the action that it drew."""

    role: Role
    policy: Policy

    def __init__(self, policy: Policy, config: GameConfig) -> None:
        super().__init__()
        check_policy(self.role, policy, config)
        self.config, self._hrg_split = config, getattr(policy, "_hrg_split", None)
        vars(self)["policy"] = policy  # past nn.Module, which would register a policy's weights

    def _ask(self, question: Any, parts: Mapping[str, Tensor]) -> Tensor:
        """Join the `parts` to observations, and get `act` or `next_symbols` of the policy."""
        names = [name for name in layout(self.config, self.role) if name != "turn"]
        flat = [parts[name].flatten(1) for name in names]
        turn = flat[0].new_tensor(SENDER_TURN if self.role == "sender" else RECEIVER_TURN)
        observations = torch.cat([*flat, turn.expand(len(flat[0]), 2)], 1).detach().cpu().numpy()
        # Seeded from torch's stream, which the trainer isolates and seeds for each epoch.
        rng = np.random.default_rng(int(torch.randint(2**62, ())))
        return torch.tensor(question(self.role, self.policy, observations, self.config, rng))


class _FrozenSpeaker(_PolicyNetwork):
    """Its state is the view, and the symbols [B, V] of the turn so far."""

    def start(self, view: Any) -> tuple[Any, list[Tensor]]:
        return view, []

    def step(
        self, state: tuple[Any, list[Tensor]], previous: Tensor
    ) -> tuple[Tensor, tuple[Any, list[Tensor]]]:
        view, said = state[0], [*state[1], previous.detach().round()]
        turn = torch.stack(said, 1)[:, 1:]  # the first `previous` is no symbol
        logits = torch.full_like(previous, NEVER)
        logits[:, END] = 0
        never_ends = self.config.fixed_length or self.role == "receiver"
        speaking = (turn[..., END].sum(1) == 0) | never_ends
        if speaking.any():
            parts = {name: part[speaking] for name, part in self._parts(view, turn).items()}
            symbols = one_hot(self._ask(next_symbols, parts), previous.shape[1])
            logits[speaking] = NEVER * (1 - symbols).to(logits)
        return logits, (view, said)

    def _parts(self, view: Any, turn: Tensor) -> dict[str, Tensor]:
        """The parts of the speaker's observation, after the symbols [B, n, V] of its `turn`."""
        config, script = self.config, script_of(self.config)
        parts = dict(zip(spec_of(config).shown(self.role), view, strict=False))
        if script.is_dialogue:
            *_, transcript, parts["stage"] = view
            parts["message"], parts["reply"] = sides_of(config, transcript.detach().round())
            first = int(script.first_slots[int(parts["stage"][0].argmax())])
        else:
            parts["message"] = turn.new_zeros(len(turn), config.num_positions, config.num_symbols)
            first = 0
        if self.role == "sender":
            parts["message"][:, first : first + turn.shape[1]] = turn
        else:
            first -= script.message_slots
            parts["reply"][:, first : first + turn.shape[1]] = turn
        return parts


class FrozenSender(_FrozenSpeaker):
    """Any sender policy, as a network without weights."""

    role = "sender"


class _FrozenReplies(_FrozenSpeaker):
    role = "receiver"


class FrozenReceiver(_PolicyNetwork):
    """Any receiver policy, as a network without weights. It answers once, when all is said."""

    role = "receiver"

    def __init__(self, policy: Policy, config: GameConfig) -> None:
        super().__init__(policy, config)
        if script_of(config).replies:
            self.speaker = _FrozenReplies(policy, config)

    def forward(self, message: Tensor, candidates: Tensor) -> Tensor:
        config, script = self.config, script_of(self.config)
        seen = receivers_parts(config, candidates)
        parts = dict(zip(spec_of(config).shown("receiver"), seen, strict=True))
        if script.is_dialogue:
            parts["message"], parts["reply"] = sides_of(config, message)
            parts["stage"] = message.new_zeros(len(message), len(script.turns) + 1)
            parts["stage"][:, -1] = 1
        else:
            symbols = message[:, : config.num_positions]
            ends = symbols[..., END] * (not config.fixed_length)
            parts["message"] = symbols * (ends.cumsum(1) == ends)[..., None]
        scores = certain_scores(spec_of(config).answer, self._ask(act, parts)).to(message)
        return scores[:, None].expand(-1, message.shape[1], -1)
