"""The game as a PettingZoo Parallel environment."""

from collections.abc import Mapping
from typing import Any

from pettingzoo import ParallelEnv

from hrg_env.envs.base import METADATA, register
from hrg_env.envs.turns import Turns
from hrg_env.errors import InputError

ByAgent = dict[str, Any]

_MAPPINGS = dict, Mapping  # the test for a dict is far quicker


class HierarchicalReferenceParallelEnv(Turns, ParallelEnv[str, Any, Any]):
    """The game of `hrg_env.env`, with its arguments, in which both agents act on each step.

    The action of the agent that does not have the turn is ignored, and may be left out. The last
    two entries of an observation tell whose turn it is.
    """

    metadata = METADATA

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[ByAgent, ByAgent]:
        """Deal the next round. A seed starts the stream anew."""
        self._deal(seed)
        self.agents = [self._sender, self._receiver]
        return self._observations(), {self._sender: {}, self._receiver: {}}

    def step(self, actions: ByAgent) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        agent = self._require_turn()
        if not isinstance(actions, _MAPPINGS) or agent not in actions:
            raise InputError(f"actions must be a dict with an action for {agent}, not {actions!r}.")
        reward = self._act(actions[agent])
        if over := self._turn is None:
            self.agents = []
        return (
            self._observations(),
            {self._sender: reward, self._receiver: reward},
            {self._sender: over, self._receiver: over},
            {self._sender: False, self._receiver: False},
            {self._sender: {}, self._receiver: {}},
        )

    def _observations(self) -> ByAgent:
        return {
            self._sender: self.observe(self._sender),
            self._receiver: self.observe(self._receiver),
        }


parallel_env = HierarchicalReferenceParallelEnv

register("parallel", parallel_env)
