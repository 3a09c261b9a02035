"""Networks as policies, and policies as frozen networks."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn.functional import one_hot

from hrg_agents.batch import receiver_view, sender_view
from hrg_agents.objectives.answers import NEVER, by_entry, certain_scores
from hrg_agents.objectives.record import check_shape, scores_at_end
from hrg_env import GameConfig, InputError, Policy, split_observation
from hrg_env.core.channel import END
from hrg_env.core.observations import RECEIVER_TURN, SENDER_TURN, width
from hrg_env.core.rounds import Floats, Ints
from hrg_env.core.spec import Role, spec_of
from hrg_env.play.policy import act, check_policy


@contextmanager
def evaluating(network: nn.Module) -> Iterator[torch.device | None]:
    """Use a network without dropout or gradients for a while. It gives the network's device."""
    was_training = network.training
    network.eval()
    try:
        with torch.no_grad():
            yield next((weight.device for weight in network.parameters()), None)
    finally:
        network.train(was_training)


class _NetworkPolicy:
    """A network that plays in the environments: greedily, or with `sample` from its softmax."""

    role: Role

    def __init__(self, network: nn.Module, config: GameConfig, *, sample: bool = False) -> None:
        self.network, self.config, self.sample = network, config, sample
        self._hrg_split: str | None = getattr(network, "_hrg_split", None)

    def __call__(self, observations: Floats, rng: Generator) -> Ints:
        logits = self._evaluate(observations).numpy()
        noise = rng.gumbel(size=logits.shape) if self.sample else 0
        actions: Ints = (logits + noise).argmax(-1)
        return actions

    def probabilities(self, observations: Floats) -> Floats:
        """[B, actions] its distribution for `observations` [B, d]; [B, m, K] for m entries."""
        return self._evaluate(observations).softmax(-1).numpy()

    def _evaluate(self, observations: Floats) -> Tensor:
        shape, expected = np.shape(observations), width(self.config, self.role)
        if shape[1:] != (expected,):
            raise InputError(
                f"This {self.config.world} {self.role} takes observations of shape "
                f"(B, {expected}), not {shape}."
            )
        with evaluating(self.network) as device:
            tensor = torch.tensor(np.asarray(observations), dtype=torch.float32, device=device)
            return self._logits(split_observation(self.config, tensor, self.role)).cpu()

    def _logits(self, parts: dict[str, Tensor]) -> Tensor:
        raise NotImplementedError


class SenderPolicy(_NetworkPolicy):
    """A sender network as a policy: greedy, or drawing from its softmax if `sample`."""

    role = "sender"

    def _logits(self, parts: dict[str, Tensor]) -> Tensor:
        # A policy keeps no state, so the message so far is replayed.
        sender: Any = self.network
        message = parts["message"]
        said = message.sum((1, 2)).long().clamp(max=message.shape[1] - 1)
        state = sender.start(sender_view(self.config, parts))
        previous = chosen = torch.zeros_like(message[:, 0])
        for position in range(1 + max(said.tolist(), default=0)):
            logits, state = sender.step(state, previous)
            check_shape("The sender's logits", logits, previous.shape)
            chosen = torch.where((said == position)[:, None], logits, chosen)
            previous = message[:, position]
        return chosen


class ReceiverPolicy(_NetworkPolicy):
    """A receiver network as a policy: greedy, or drawing from its softmax if `sample`."""

    role = "receiver"

    def _logits(self, parts: dict[str, Tensor]) -> Tensor:
        return answer_logits(self.network, self.config, parts)


def answer_logits(receiver: nn.Module, config: GameConfig, parts: dict[str, Tensor]) -> Tensor:
    """[B, ..., K] the logits of each entry of the answer, for the `parts` of B observations."""
    symbols = parts["message"].clone()
    symbols[..., END] += 1 - symbols.sum(-1)  # an observation is blank after the message's end
    scores = scores_at_end(receiver, config, symbols, receiver_view(config, parts, symbols))
    return by_entry(spec_of(config).answer, scores)


class _PolicyNetwork(nn.Module):
    """A policy behind a network's interface, certain of the action that it drew."""

    role: Role
    policy: Policy

    def __init__(self, policy: Policy, config: GameConfig) -> None:
        super().__init__()
        check_policy(self.role, policy, config)
        self.config, self._hrg_split = config, getattr(policy, "_hrg_split", None)
        vars(self)["policy"] = policy  # past nn.Module, which would register a policy's weights

    def _actions(self, parts: list[Tensor], turn: tuple[int, int]) -> Tensor:
        flat = [part.flatten(1) for part in parts]
        turns = flat[0].new_tensor(turn).expand(len(flat[0]), 2)
        observations = torch.cat([*flat, turns], 1).detach().cpu().numpy()
        # Seeded from torch's stream, which the trainer isolates and seeds for each epoch.
        rng = np.random.default_rng(int(torch.randint(2**62, ())))
        return torch.tensor(act(self.role, self.policy, observations, self.config, rng))


class FrozenSender(_PolicyNetwork):
    """Any sender policy, as a network without weights."""

    role = "sender"

    def start(self, view: Any) -> tuple[Any, list[Tensor]]:
        return view, []

    def step(
        self, state: tuple[Any, list[Tensor]], previous: Tensor
    ) -> tuple[Tensor, tuple[Any, list[Tensor]]]:
        view, said = state[0], [*state[1], previous.detach().round()]
        message = previous.new_zeros(len(previous), self.config.num_positions, previous.shape[1])
        message[:, : len(said) - 1] = torch.stack(said, 1)[:, 1:]
        logits = torch.full_like(previous, NEVER)
        logits[:, END] = 0
        speaking = (message[..., END].sum(1) == 0) | self.config.fixed_length
        if speaking.any():
            parts = [part[speaking] for part in (*view, message)]
            symbols = one_hot(self._actions(parts, SENDER_TURN), self.config.num_symbols)
            logits[speaking] = NEVER * (1 - symbols).to(logits)
        return logits, (view, said)


class FrozenReceiver(_PolicyNetwork):
    """Any receiver policy, as a network without weights. It answers once, for the whole message."""

    role = "receiver"

    def forward(self, message: Tensor, candidates: Tensor) -> Tensor:
        symbols = message[:, : self.config.num_positions]
        ends = symbols[..., END] * (not self.config.fixed_length)
        said = symbols * (ends.cumsum(1) == ends)[..., None]
        answers = self._actions([said, candidates], RECEIVER_TURN)
        scores = certain_scores(spec_of(self.config).answer, answers).to(message)
        return scores[:, None].expand(-1, message.shape[1], -1)
