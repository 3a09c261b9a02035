"""The game as a PettingZoo AEC environment."""

import operator
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from hrg_env.envs.dealer import Dealer
from hrg_env.envs.text import describe
from hrg_env.errors import InputError, check_choice
from hrg_env.game.config import GameConfig
from hrg_env.game.messages import END
from hrg_env.game.observations import RECEIVER_TURN, View, layout, observe, width
from hrg_env.game.rounds import Floats, Rounds

SENDER, RECEIVER = "sender_0", "receiver_0"

_BLOCK = 1 << 18  # observation entries prepared at a time


class HierarchicalReferenceEnv(AECEnv[str, Any, Any]):
    """One round of the hierarchical reference game per episode.

    `sender_0` takes one turn per symbol, until it says the end symbol 0 or has said L symbols;
    `receiver_0` then picks a candidate. Both get 1.0 for the target and 0.0 otherwise, and both
    terminate.

    | Agent | Observation: flat one-hot float32 | Action |
    | --- | --- | --- |
    | `sender_0` | object (F), relevance (n), message so far (L x V), turn (2) | `Discrete(V)` |
    | `receiver_0` | message (L x V), candidates (C x F), turn (2) | `Discrete(C)` |

    Args:
        config: the game. Keyword `settings` change its fields.
        rounds: deal only these, in a seeded shuffle that is drawn anew on each pass.
        render_mode: `"ansi"` returns the round as text, and `"human"` prints it.
    """

    metadata = {  # noqa: RUF012
        "name": "hrg_v0",
        "render_modes": ["ansi", "human"],
        "is_parallelizable": False,  # the receiver would pick before it has heard anything
    }

    def __init__(
        self,
        config: GameConfig | None = None,
        *,
        rounds: Rounds | None = None,
        render_mode: str | None = None,
        **settings: Any,
    ) -> None:
        check_choice("render_mode", render_mode, [None, "ansi", "human"])
        self._dealer = Dealer(config, rounds, settings)
        self.config = config = self._dealer.config
        self.render_mode = render_mode
        self.possible_agents = [SENDER, RECEIVER]
        self.agents = []
        self.observation_spaces = {SENDER: self._box("sender"), RECEIVER: self._box("receiver")}
        self.action_spaces = {
            SENDER: spaces.Discrete(config.num_symbols),
            RECEIVER: spaces.Discrete(config.num_candidates),
        }
        self.state_space = self._box("state")
        self._message_start = layout(config, "sender")["message"][0].start
        self._row = self._rows = 0

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deal the next round. A seed starts the stream anew."""
        self._row += 1
        if seed is not None:
            self._dealer.seed(seed)
        if seed is not None or self._row >= self._rows:
            self._row, self._rows = 0, max(1, _BLOCK // width(self.config, "state"))
            self._block = self._dealer.deal(self._rows)
            self._views = observe(self._block, "sender"), observe(self._block, "receiver")
        self._seen = {SENDER: self._views[0][self._row], RECEIVER: self._views[1][self._row]}
        self._message: list[int] = []
        self._choice: int | None = None
        self.agents = [SENDER, RECEIVER]
        self.agent_selection = SENDER
        self.rewards = {SENDER: 0.0, RECEIVER: 0.0}
        self._cumulative_rewards = {SENDER: 0.0, RECEIVER: 0.0}
        self.terminations = {SENDER: False, RECEIVER: False}
        self.truncations = {SENDER: False, RECEIVER: False}
        self.infos = {SENDER: {}, RECEIVER: {}}

    def observe(self, agent: str) -> Floats:
        self._require_reset("observe")
        return self._seen[agent].copy()

    def state(self) -> Floats:
        """Object, relevance, message, candidates and turn: for critics only."""
        self._require_reset("state")
        return np.concatenate([self._seen[SENDER][: self._message_start], self._seen[RECEIVER]])

    def step(self, action: Any) -> None:
        if not self.agents:
            self._require_reset("step")
            raise RuntimeError("step() was called after the round's end: call reset() first.")
        if self._choice is not None:
            if action is not None:
                raise InputError(f"The round is over, so the only action is None, not {action!r}.")
            self._was_dead_step(None)
        elif self.agent_selection == SENDER:
            self._say(self._checked(action, self.config.num_symbols))
        else:
            self._pick(self._checked(action, self.config.num_candidates))

    def render(self) -> str | None:
        if self.render_mode is None:
            return None
        self._require_reset("render")
        text = describe(self._block[self._row], self._message, self._choice)
        if self.render_mode == "ansi":
            return text
        print(text, end="\n\n")
        return None

    def close(self) -> None:
        """There is nothing to release."""

    def _say(self, symbol: int) -> None:
        config, place = self.config, len(self._message) * self.config.num_symbols + symbol
        self._seen[SENDER][self._message_start + place] = self._seen[RECEIVER][place] = 1
        self._message.append(symbol)
        if len(self._message) == config.num_positions or (
            symbol == END and not config.fixed_length
        ):
            self._seen[SENDER][-2:] = self._seen[RECEIVER][-2:] = RECEIVER_TURN
            self.agent_selection = RECEIVER

    def _pick(self, choice: int) -> None:
        self._choice = choice
        reward = float(choice == self._block.targets[self._row])
        self.rewards = {SENDER: reward, RECEIVER: reward}
        self._cumulative_rewards = {SENDER: reward, RECEIVER: reward}
        self.terminations = {SENDER: True, RECEIVER: True}
        self.agent_selection = SENDER
        if self.render_mode == "human":
            self.render()

    def _checked(self, action: Any, choices: int) -> int:
        try:
            if 0 <= (index := operator.index(action)) < choices:
                return index
        except TypeError:
            pass
        raise InputError(
            f"The action of {self.agent_selection} must be an integer from 0 to {choices - 1}, "
            f"not {action!r}."
        )

    def _require_reset(self, call: str) -> None:
        if not self._rows:
            raise RuntimeError(f"{call}() was called before reset().")

    def _box(self, view: View) -> spaces.Space[Any]:
        return spaces.Box(0, 1, (width(self.config, view),), np.float32)


env = HierarchicalReferenceEnv
