"""One round at a time, turn by turn: the core of the PettingZoo and Gymnasium forms."""

import operator
from typing import Any

import numpy as np

from hrg_env.envs.base import RECEIVER, SENDER, Base
from hrg_env.errors import InputError, check_choice
from hrg_env.game.messages import is_last
from hrg_env.game.observations import RECEIVER_TURN, layout, observe, width
from hrg_env.game.rounds import Floats, Rounds

_BLOCK = 1 << 18  # most observation entries prepared at a time


class Turns(Base):
    """Prepares the observations of many rounds at once, so that a turn only sets a few entries."""

    _row = _rows = 0
    _turn: str | None = None  # nobody's once the round is over

    @property
    def round(self) -> Rounds:
        """The current round, for analysis: it holds the target."""
        self._require_reset("round")
        return self._block[self._row]

    @property
    def message(self) -> list[int]:
        """The symbols said so far."""
        self._require_reset("message")
        return list(self._message)

    def observe(self, agent: str) -> Floats:
        """[d] what an agent sees, whether or not it has the turn."""
        self._require_reset("observe()")
        if agent not in self._seen:
            check_choice("agent", agent, self.possible_agents)
        return self._seen[agent].copy()

    def state(self) -> Floats:
        """[d] object, relevance, message, candidates and turn: for critics only."""
        self._require_reset("state()")
        return np.concatenate([self._seen[SENDER][: self._message_start], self._seen[RECEIVER]])

    def render(self) -> Any:
        """The round so far, as `render_mode` asks."""
        self._require_reset("render()")
        return self._renderer(self.round, self._message, self._choice)

    def _deal(self, seed: int | None) -> None:
        self._begin(1, seed)
        self._row += 1
        if seed is not None or self._row >= self._rows:
            largest = max(1, _BLOCK // width(self.config, "state"))
            self._row, self._rows = 0, min(2 * self._rows + 1 if seed is None else 1, largest)
            self._block = self._dealer.deal(self._rows)
            self._views = observe(self._block, "sender"), observe(self._block, "receiver")
            self._message_start = layout(self.config, "sender")["message"][0].start
        sender, receiver = self._views
        self._seen: dict[str, Floats] = {SENDER: sender[self._row], RECEIVER: receiver[self._row]}
        self._message: list[int] = []
        self._choice: int | None = None
        self._turn = SENDER

    def _require_turn(self) -> str:
        """The agent that is to act."""
        if self._turn is None:
            self._require_reset("step()")
            raise InputError("step() was called after the round's end: call reset() first.")
        return self._turn

    def _act(self, action: Any) -> float:
        """Play the action of whoever has the turn, and return the reward that both get."""
        config = self.config
        if self._require_turn() == SENDER:
            symbol, position = self._checked(action, config.num_symbols), len(self._message)
            place = position * config.num_symbols + symbol
            self._seen[SENDER][self._message_start + place] = self._seen[RECEIVER][place] = 1
            self._message.append(symbol)
            if is_last(config, position, symbol):
                self._seen[SENDER][-2:] = self._seen[RECEIVER][-2:] = RECEIVER_TURN
                self._turn = RECEIVER
            return 0.0
        self._choice, self._turn = self._checked(action, config.num_candidates), None
        if self.render_mode == "human":
            self.render()
        return float(self._choice == self._block.targets.item(self._row))

    def _checked(self, action: Any, choices: int) -> int:
        try:
            if 0 <= (index := operator.index(action)) < choices:
                return index
        except TypeError:
            pass
        raise InputError(
            f"The action of {self._turn} must be an integer from 0 to {choices - 1}, "
            f"not {action!r}."
        )
