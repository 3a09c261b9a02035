"""Gymnasium views: the game for one agent, with a policy as its partner."""

from typing import Any

import gymnasium
import numpy as np

from hrg_env.envs.base import METADATA
from hrg_env.envs.players import RECEIVER, ROLES, SENDER, refuse_population
from hrg_env.envs.turns import Turns
from hrg_env.errors import InputError
from hrg_env.game.config import GameConfig
from hrg_env.game.rounds import Floats, Rounds
from hrg_env.play import Policy, act, check_policy
from hrg_env.policies import ScriptedReceiver, ScriptedSender


class _View(gymnasium.Env[Floats, Any]):
    metadata = METADATA
    _agent: str

    def __init__(
        self, config: GameConfig | None = None, *, partner: Policy | None = None, **arguments: Any
    ) -> None:
        self.metadata = dict(self.metadata)  # vector environments write into it
        if self._agent == SENDER and arguments.pop("answer_in_turns", False):
            raise InputError("The partner gives whole answers, so answer_in_turns is refused.")
        refuse_population(arguments)
        self._game = game = Turns(config, **arguments)
        self.config, self.render_mode = game.config, game.render_mode
        self.observation_space = game.observation_space(self._agent)
        self.action_space = game.action_space(self._agent)
        scripted = ScriptedReceiver if self._agent == SENDER else ScriptedSender
        self._partner_role = ROLES[RECEIVER if self._agent == SENDER else SENDER]
        self.partner = scripted(self.config) if partner is None else partner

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
        return super().np_random

    @np_random.setter
    def np_random(self, rng: np.random.Generator) -> None:
        self._game.np_random = rng
        self._seed_partner(rng)

    def _seed_partner(self, rng: np.random.Generator) -> None:
        self._np_random, self._np_random_seed = rng, -1  # Gymnasium's mark for an unknown seed

    @property
    def round(self) -> Rounds:
        """The current round, for analysis: it holds the right answer."""
        return self._game.round

    @property
    def message(self) -> list[int]:
        """The symbols said so far."""
        return self._game.message

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        """Deal the next round. A seed starts the stream, and the partner's, anew."""
        self._game._deal(seed)
        super().reset(seed=None if seed is None else int(seed))
        self._let_partner_act()
        return self._game.observe(self._agent), {}

    def step(self, action: Any) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        if self._game._require_turn() != self._agent:
            raise InputError("step() was called after the partner failed: call reset() first.")
        reward = self._game._act(action) + self._let_partner_act()
        over = self._game._turn is None
        info = {"is_success": self._game._earned == 1} if over else {}
        return self._game.observe(self._agent), reward, over, False, info

    def render(self) -> Any:
        return self._game.render()

    def close(self) -> None:
        self._game.close()

    def _let_partner_act(self) -> float:
        game, config, reward = self._game, self.config, 0.0
        while game._turn not in (self._agent, None):
            seen = game._seen[game._require_turn()][None].copy()
            actions = act(self._partner_role, self._partner, seen, config, self.np_random)
            reward += game._act(actions[0])
        return reward


class SenderEnv(_View):
    """`hrg/Sender-v0`: a step says one symbol, and after the last the partner answers.

    The arguments are those of `hrg_env.env`, and `partner`: any receiver policy, by default the
    scripted one that understands the explicit language. The last info holds `is_success`.
    """

    _agent = SENDER


class ReceiverEnv(_View):
    """`hrg/Receiver-v0`: the partner has spoken by the first observation, and one step answers.

    The arguments are those of `hrg_env.env`, and `partner`: any sender policy, by default the
    scripted one that speaks the explicit language. The last info holds `is_success`.
    """

    _agent = RECEIVER


sender_env, receiver_env = SenderEnv, ReceiverEnv

gymnasium.register("hrg/Sender-v0", f"{__name__}:SenderEnv")
gymnasium.register("hrg/Receiver-v0", f"{__name__}:ReceiverEnv")
