"""The parts of a run that its user hands in, in place of the built-in ones."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from hrg_env import Dataset, GameConfig, Policy
from hrg_env.core.config import OwnChannel
from hrg_env.core.game_choice import is_built_in
from hrg_env.core.protocol import Game, game_of

if TYPE_CHECKING:
    from hrg_agents import Objective
    from hrg_agents.networks import Network


@dataclass(frozen=True, kw_only=True)
class UserParts:
    """The user's code and data, each under its argument's name; `None` stands for the built-in.

    A run's files cannot hold them: `config.json` has only their descriptions, under `own`.

    Attributes:
        learn: a sweep's function that trains both agents in place of our trainer.
    """

    sender: Network | None = None
    receiver: Network | None = None
    sender_policy: Policy | None = None
    receiver_policy: Policy | None = None
    objective: Objective | None = None
    learn: Callable[[Dataset, int], Any] | None = None
    data: Dataset | None = None
    game: Game | None = None
    channel: OwnChannel | None = None

    def with_game(self, config: GameConfig) -> UserParts:
        """These parts, together with the user's game and channel if `config` has them."""
        game = game_of(config)
        return replace(self, game=None if is_built_in(game) else game, channel=config.channel)

    def by_name(self) -> dict[str, Any]:
        """The parts that were handed in."""
        return {name: part for name, part in vars(self).items() if part is not None}

    def network(self, role: str) -> Network | None:
        return self.sender if role == "sender" else self.receiver

    def policy(self, role: str) -> Policy | None:
        return self.sender_policy if role == "sender" else self.receiver_policy

    def replaces(self, role: str) -> bool:
        """Whether the agent in this role is the user's, and so no built-in network."""
        return any(part is not None for part in (self.network(role), self.policy(role), self.learn))

    @property
    def code(self) -> list[str]:
        """The names of the parts that are code, which is all but the data."""
        return [name for name in self.by_name() if name != "data"]

    @property
    def are_needed_to_play(self) -> bool:
        """Whether the run's files are not enough to play its agents again."""
        return self.replaces("sender") or self.replaces("receiver") or self.game is not None
