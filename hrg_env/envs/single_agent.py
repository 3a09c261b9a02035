"""Gymnasium views: the game for one agent, with a policy as its partner."""

from typing import Any

import gymnasium

from hrg_env.core.config import GameConfig
from hrg_env.core.rounds import Floats, Rounds
from hrg_env.core.transcript import Utterance
from hrg_env.envs.base import METADATA
from hrg_env.envs.partners import WithPartner
from hrg_env.envs.players import RECEIVER, SENDER
from hrg_env.envs.turns import Turns
from hrg_env.errors import InputError
from hrg_env.play.policy import Policy, act, next_symbols
from hrg_env.policies import ScriptedSender


class _View(WithPartner, gymnasium.Env[Floats, Any]):
    metadata = METADATA
    _game: Turns
    _agent: str

    def __init__(
        self, config: GameConfig | None = None, *, partner: Policy | None = None, **arguments: Any
    ) -> None:
        self.metadata = dict(self.metadata)  # vector environments write into it
        self._refuse_what_does_not_apply(arguments)
        self._game = game = Turns(config, **arguments)
        self.config, self.render_mode = game.config, game.render_mode
        self.observation_space = game.observation_space(self._agent)
        self.action_space = game.action_space(self._agent)
        self.partner = self._scripted_partner() if partner is None else partner

    @property
    def round(self) -> Rounds:
        """The current round, for analysis: it holds the right answer."""
        return self._game.round

    @property
    def message(self) -> list[int]:
        """The symbols that the sender has said so far."""
        return self._game.message

    @property
    def transcript(self) -> list[Utterance]:
        """The turns so far. Each has its `speaker`, and the symbols `said` and `heard`."""
        return self._game.transcript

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
        game, reward = self._game, 0.0
        while game._turn is not None and game._turn != self._agent:
            seen = game._seen[game._turn][None].copy()
            ask = next_symbols if game._conversation.is_replying(game._row) else act
            actions = ask(self._partner_role, self._partner, seen, self.config, self.np_random)
            reward += game._act(actions[0])
        return reward


class SenderEnv(_View):
    """`hrg/Sender-v0`: a step says one symbol. The partner makes any replies, and answers.

    The arguments are those of `hrg_env.env`, and `partner`: any receiver policy, by default the
    scripted one that understands the explicit language. The last info holds `is_success`.
    """

    _agent, _partner_role = SENDER, "receiver"


class ReceiverEnv(_View):
    """`hrg/Receiver-v0`: the partner has spoken by the first observation, and one step answers.

    In a dialogue, each symbol of a reply takes a step too.
    The arguments are those of `hrg_env.env`, and `partner`: any sender policy, by default the
    scripted one that speaks the explicit language. The last info holds `is_success`.
    """

    _agent, _partner_role = RECEIVER, "sender"
    _script: tuple[Rounds, Policy, list[list[int]]] | None = None

    def _let_partner_act(self) -> float:
        game = self._game
        is_one_message = game._turn == SENDER and not game._script.is_dialogue
        if not is_one_message or type(self._partner) is not ScriptedSender:
            return super()._let_partner_act()
        for symbol in self._scripted_messages(self._partner)[game._row]:
            game._act(symbol)
            if game._turn != SENDER:
                break
        return 0.0

    def _scripted_messages(self, partner: ScriptedSender) -> list[list[int]]:
        """The messages of all prepared rounds, since a scripted sender neither learns nor draws."""
        block = self._game._conversation.rounds
        if self._script is None or self._script[0] is not block or self._script[1] is not partner:
            self._script = block, partner, partner._messages_in(block).tolist()
        return self._script[2]


sender_env, receiver_env = SenderEnv, ReceiverEnv

for _name in ("Sender", "Receiver"):
    gymnasium.register(
        f"hrg/{_name}-v0",
        f"{__name__}:{_name}Env",
        vector_entry_point=f"hrg_env.envs.vector_roles:{_name}VectorEnv",
    )
