"""Networks as policies."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from hrg_agents.batch import receiver_view
from hrg_agents.objectives.answers import by_entry
from hrg_agents.objectives.record import scores_at_end
from hrg_agents.objectives.speaking import check_shape, speaker_of
from hrg_agents.transcripts import transcript_in, turn_in, view_in
from hrg_env import GameConfig, InputError, split_observation
from hrg_env.core.actions import as_actions
from hrg_env.core.channel import END
from hrg_env.core.config import script_of
from hrg_env.core.observations import width
from hrg_env.core.rounds import Bools, Floats, Ints
from hrg_env.core.spec import Role, spec_of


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
        self._check(observations)
        with evaluating(self.network) as device:
            tensor = torch.tensor(np.asarray(observations), dtype=torch.float32, device=device)
            return self._logits(split_observation(self.config, tensor, self.role)).cpu()

    def _check(self, observations: Floats) -> None:
        shape, expected = np.shape(observations), width(self.config, self.role)
        if shape[1:] != (expected,):
            raise InputError(
                f"This {self.config.world} {self.role} takes observations of shape "
                f"(B, {expected}), not {shape}."
            )

    def _logits(self, parts: dict[str, Tensor]) -> Tensor:
        raise NotImplementedError


class SenderPolicy(_NetworkPolicy):
    """A sender network as a policy: greedy, or drawing from its softmax if `sample`.

    `probabilities(observations)` gives the whole distribution.
    """

    role = "sender"

    def _logits(self, parts: dict[str, Tensor]) -> Tensor:
        return symbol_logits(self.network, self.config, "sender", parts)


class ReceiverPolicy(_NetworkPolicy):
    """A receiver network as a policy: greedy, or drawing from its softmax if `sample`.

    Where it replies, an action is a row of the reply's symbol and the answer. The part that is not
    due is 0.

    `probabilities(observations)` gives the whole distribution.
    """

    role = "receiver"

    def __call__(self, observations: Floats, rng: Generator) -> Ints:
        if not script_of(self.config).replies:
            return super().__call__(observations, rng)
        self._check(observations)
        observations = np.asarray(observations)
        answering: Bools = _is_answering(split_observation(self.config, observations, self.role))
        symbols = np.zeros(len(observations), np.int64)
        answers = np.zeros((len(observations), *spec_of(self.config).answer.shape), np.int64)
        for actions, rows in (symbols, ~answering), (answers, answering):
            if rows.any():
                actions[rows] = super().__call__(observations[rows], rng)
        return as_actions(self.config, answers, symbols)

    def _logits(self, parts: dict[str, Tensor]) -> Tensor:
        if not script_of(self.config).replies or _is_answering(parts).all():
            return answer_logits(self.network, self.config, parts)
        if _is_answering(parts).any():
            raise InputError(
                "Some of these receivers are to reply and some to answer: ask for the "
                "probabilities of each kind apart."
            )
        return symbol_logits(speaker_of(self.network), self.config, "receiver", parts)


def symbol_logits(speaker: Any, config: GameConfig, role: Role, parts: dict[str, Tensor]) -> Tensor:
    """[B, V] the logits of a speaker's next symbol, for the `parts` of B observations."""
    # A policy keeps no state, so the turn so far is replayed.
    turn = turn_in(config, role, parts)
    said = turn.sum((1, 2)).long().clamp(max=turn.shape[1] - 1)
    state = speaker.start(view_in(config, role, parts))
    previous = chosen = torch.zeros_like(turn[:, 0])
    for position in range(1 + max(said.tolist(), default=0)):
        logits, state = speaker.step(state, previous)
        check_shape(f"The {role}'s logits", logits, previous.shape)
        chosen = torch.where((said == position)[:, None], logits, chosen)
        previous = turn[:, position]
    return chosen


def answer_logits(receiver: nn.Module, config: GameConfig, parts: dict[str, Tensor]) -> Tensor:
    """[B, ..., K] the logits of each entry of the answer, for the `parts` of B observations."""
    symbols = symbols_heard(config, parts)
    scores = scores_at_end(receiver, config, symbols, receiver_view(config, parts, symbols))
    return by_entry(spec_of(config).answer, scores)


def symbols_heard(config: GameConfig, parts: dict[str, Tensor]) -> Tensor:
    """[B, L, V] the message in the `parts` of B receivers' observations, or their transcript."""
    if script_of(config).is_dialogue:
        return transcript_in(config, parts)
    symbols = parts["message"].clone()
    # An observation is blank after the message's end, and where a symbol was lost.
    if not config.erasure:
        symbols[..., END] += 1 - symbols.sum(-1)
    elif not config.fixed_length:
        symbols[..., END] = symbols[..., END].cumsum(1).clamp(max=1)
    return symbols


def _is_answering(parts: dict[str, Any]) -> Any:
    """[B] True where a dialogue is in its last stage."""
    return parts["stage"][:, -1] == 1
