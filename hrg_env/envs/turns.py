"""One round at a time, turn by turn: the core of the PettingZoo and Gymnasium forms."""

import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from hrg_env.core.actions import action_counts, answers_in, replies_in
from hrg_env.core.answers import credit
from hrg_env.core.config import GameConfig, script_of
from hrg_env.core.observations import View, width
from hrg_env.core.protocol import game_of, overrides, rewards_of, solutions_of
from hrg_env.core.rounds import Floats, Rounds
from hrg_env.core.spec import spec_of
from hrg_env.core.transcript import Utterance
from hrg_env.envs.base import Base
from hrg_env.envs.players import Players
from hrg_env.envs.spaces import action_space, agent_space, in_space, receiver_view, shows_images
from hrg_env.errors import InputError, check_choice
from hrg_env.play.conversation import Conversation

_BLOCK = 1 << 18  # most observation entries prepared at a time


class Turns(Base):
    """Plays the rows of one `Conversation` in turn, so that many rounds are prepared at once."""

    _row = _rows = 0
    _turn: str | None = None  # nobody's once the round is over

    def __init__(
        self,
        config: GameConfig | None = None,
        *,
        rounds: Rounds | None = None,
        render_mode: str | None = None,
        on_rounds: Callable[[int], object] | None = None,
        answer_in_turns: bool = False,
        senders: int = 1,
        receivers: int = 1,
        pairs: Iterable[Sequence[int]] | None = None,
        **settings: Any,
    ) -> None:
        super().__init__(
            config, rounds=rounds, render_mode=render_mode, on_rounds=on_rounds, **settings
        )
        self._spec, self._script = spec_of(self.config), script_of(self.config)
        self._sender_begins = self._script.turns[0].speaker == "sender"
        self._most_choices = max(action_counts(self.config))  # of a receiver that answers in turns
        self._own_reward = overrides(game_of(self.config), "reward")
        self._receiver_view = receiver_view(self.config, answer_in_turns)

        self._players = Players(senders, receivers, pairs)
        self.possible_agents = list(self._players.roles)
        self.observation_spaces, self.action_spaces = {}, {}
        for agent, role in self._players.roles.items():
            view: View = "sender" if role == "sender" else self._receiver_view
            self.observation_spaces[agent] = agent_space(self.config, view)
            self.action_spaces[agent] = action_space(self.config, view)
        self._flat = not shows_images(self.config)
        self._seen: dict[str, Floats] = {}

    @property
    def round(self) -> Rounds:
        """The current round, for analysis: it holds the right answer."""
        self._require_reset("round")
        return self._conversation.rounds[self._row]

    @property
    def message(self) -> list[int]:
        """The symbols that the sender has said so far."""
        self._require_reset("message")
        return self._conversation.message(self._row)

    @property
    def transcript(self) -> list[Utterance]:
        """The turns so far. Each has its `speaker`, and the symbols `said` and `heard`."""
        self._require_reset("transcript")
        return self._conversation.transcript(self._row)

    def observe(self, agent: str) -> Any:
        """An agent's observation, with the turn or without: zeros, if it is not in this round."""
        seen = self._seen.get(agent)
        if seen is None:
            self._require_reset("observe()")
            check_choice("agent", agent, self.possible_agents)
            is_sender = self._players.roles[agent] == "sender"
            seen = np.zeros_like(self._seen[self._sender if is_sender else self._receiver])
        return seen.copy() if self._flat else in_space(self.observation_spaces[agent], seen)

    def state(self) -> Floats:
        """[d] all that either agent sees of the round and the message: for critics only."""
        self._require_reset("state()")
        senders = self._seen[self._sender][: self._spec.width("sender")]
        return np.concatenate(
            [senders, self._seen[self._receiver][-width(self.config, "receiver") :]]
        )

    def render(self) -> Any:
        """The round so far, as `render_mode` asks."""
        self._require_reset("render()")
        answer = None if self._answer is None else np.array([self._answer])
        return self._renderer(self.round, self.transcript, answer)

    def _deal(self, seed: int | None) -> None:
        seed = self._begin(1, seed)
        self._row += 1
        if seed is not None or self._row >= self._rows:
            largest = max(1, _BLOCK // width(self.config, "state"))
            self._row, self._rows = 0, min(2 * self._rows + 1 if seed is None else 1, largest)
            block = self._dealer.deal(self._rows)
            views: list[View] = ["sender", self._receiver_view]
            self._conversation = Conversation(block, self._dealer.noise_rng, views)
            self._solutions = solutions_of(block).tolist()
        pair = self._players.only_pair or self._players.draw(self._dealer.players_rng)
        self._sender, self._receiver = pair
        self._look_at_round()
        self._answer: Any = None
        self._earned = 0.0  # before the symbols' cost
        self._turn = self._sender if self._sender_begins else self._receiver

    def _look_at_round(self) -> None:
        """Each agent's observation is a view of the conversation's, so a turn changes both."""
        sender, receiver = self._conversation.seen.values()
        self._seen = {self._sender: sender[self._row], self._receiver: receiver[self._row]}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """In a copy, a round's observations must again be views of the conversation's."""
        super().__setstate__(state)
        if self._rows:
            self._look_at_round()

    def _require_turn(self) -> str:
        """The agent that is to act."""
        if self._turn is None:
            self._require_reset("step()")
            raise InputError("step() was called after the round's end: call reset() first.")
        return self._turn

    def _act(self, action: Any) -> float:
        """Play the action of whoever has the turn, and return the reward that both get."""
        if (self._turn or self._require_turn()) == self._sender:
            symbol = self._checked(action, self.config.num_symbols)
            if self._conversation.say_in_one(self._row, symbol):
                self._pass_turn()
            return 0.0
        if self._script.replies and self._conversation.is_replying(self._row):
            if self._conversation.say_in_one(self._row, self._reply_in(action)):
                self._pass_turn()
            return 0.0
        form = self._spec.answer
        if self._receiver_view == "answering":
            if self._conversation.add_entry(self._row, self._checked(action, self._most_choices)):
                return self._finish(
                    self._conversation.entries[self._row].reshape(form.shape).copy()
                )
            return 0.0
        if form.shape or self._script.replies:
            return self._finish(
                answers_in(f"The action of {self._turn}", action, (), self.config).copy()
            )
        return self._finish(self._checked(action, form.counts[0]))

    def _pass_turn(self) -> None:
        self._turn = self._sender if self._conversation.speaking.item(self._row) else self._receiver

    def _reply_in(self, action: Any) -> int:
        """The symbol in a receiver's action. In turns, too high an action is the last symbol."""
        if self._receiver_view == "answering":
            return min(self._checked(action, self._most_choices), self._script.reply_symbols - 1)
        return int(replies_in(f"The action of {self._turn}", action, (), self.config))

    def _finish(self, answer: Any) -> float:
        self._answer, self._turn = answer, None
        if self.render_mode == "human":
            self.render()
        if self._own_reward:
            self._earned = float(rewards_of(self.round, np.array([answer]))[0])
        else:
            self._earned = float(credit(self._spec, answer, self._solutions[self._row]))
        if self.config.symbol_cost:
            return self._earned - float(self._conversation.costs(self._row))
        return self._earned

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
