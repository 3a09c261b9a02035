"""The partner: the policy that plays the other agent in the Gymnasium forms."""

from typing import Any

import numpy as np
from gymnasium.utils import seeding

from hrg_env.core.config import GameConfig
from hrg_env.core.spec import Role
from hrg_env.envs.base import Base
from hrg_env.envs.players import refuse_population
from hrg_env.errors import InputError
from hrg_env.play.policy import Policy, check_policy
from hrg_env.policies import ScriptedReceiver, ScriptedSender


class WithPartner:
    """The partner and its generator, in the single and the vector environment of one role."""

    config: GameConfig
    _game: Base
    _partner_role: Role
    _np_random: np.random.Generator | None
    _np_random_seed: int | None

    def _refuse_what_does_not_apply(self, arguments: dict[str, Any]) -> None:
        """Remove the arguments that this form has no use for, and refuse any that were set."""
        if self._partner_role == "receiver" and arguments.pop("answer_in_turns", False):
            raise InputError("The partner gives whole answers, so answer_in_turns is refused.")
        refuse_population(arguments)

    def _scripted_partner(self) -> Policy:
        is_sender = self._partner_role == "sender"
        return ScriptedSender(self.config) if is_sender else ScriptedReceiver(self.config)

    @property
    def partner(self) -> Policy:
        """The other agent. It may be replaced between rounds."""
        return self._partner

    @partner.setter
    def partner(self, policy: Policy) -> None:
        check_policy(self._partner_role, policy, self.config)
        self._partner = policy

    @property
    def np_random(self) -> np.random.Generator:
        """The partner's generator. Assigning one also seeds the rounds, from the next `reset`."""
        if self._np_random is None:
            self._np_random, self._np_random_seed = seeding.np_random()
        return self._np_random

    @np_random.setter
    def np_random(self, rng: np.random.Generator) -> None:
        self._game.np_random = rng
        self._seed_partner(rng)

    def _seed_partner(self, rng: np.random.Generator) -> None:
        self._np_random, self._np_random_seed = rng, -1  # Gymnasium's mark for an unknown seed
