"""The game on many rounds at once, in NumPy."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hrg_env.core.answers import check_actions, check_answers
from hrg_env.core.config import GameConfig
from hrg_env.core.dealing.fresh import MAX_BYTES
from hrg_env.core.observations import width
from hrg_env.core.protocol import rewards_of
from hrg_env.core.rounds import Bools, Floats, Ints, Rounds
from hrg_env.core.spec import spec_of
from hrg_env.envs.base import METADATA, Base
from hrg_env.envs.players import SENDER, refuse_population
from hrg_env.errors import InputError, check_choice, check_integer
from hrg_env.play.conversation import Conversation


class BatchedEnv(Base):
    """Plays `size` rounds in step, with the arguments of `hrg_env.env`.

        env.reset()
        while env.speaking.any():
            env.say(sender(env.observe("sender_0"), rng))
        rewards = env.pick(receiver(env.observe("receiver_0"), rng))

    The spaces are those of one round. Observations are flat in every world, as policies take them.
    """

    metadata = METADATA

    def __init__(self, size: int, config: GameConfig | None = None, **arguments: Any) -> None:
        if arguments.pop("answer_in_turns", False):
            raise InputError("The batched form takes whole answers, so answer_in_turns is refused.")
        refuse_population(arguments)
        super().__init__(config, **arguments)
        most = MAX_BYTES // (np.float32().itemsize * width(self.config, "state"))
        self.size = check_integer("size", size, 1, most)

    @property
    def rounds(self) -> Rounds:
        """The current rounds, for analysis: they hold the right answers."""
        self._require_reset("rounds")
        return self._conversation.rounds

    @property
    def messages(self) -> Ints:
        """[B, L] the symbols said so far, padded with 0."""
        self._require_reset("messages")
        return self._conversation.said.copy()

    @property
    def speaking(self) -> Bools:
        """[B] True where the sender still has the turn."""
        self._require_reset("speaking")
        return self._conversation.speaking.copy()

    def reset(self, seed: int | None = None) -> None:
        """Deal the next rounds. A seed starts the stream anew."""
        self._begin(self.size, seed)
        rounds = self._dealer.deal(self.size)
        self._conversation = Conversation(rounds, self._dealer.noise_rng, ["sender"])
        self._choices: Ints | None = None

    def observe(self, agent: str) -> Floats:
        """[B, d] an agent's observations, whether or not it has the turn."""
        check_choice("agent", agent, self.possible_agents)
        self._require_reset("observe()")
        return self._conversation.observe("sender" if agent == SENDER else "receiver")

    def state(self) -> Floats:
        """[B, d] all that either agent sees: for critics only."""
        self._require_reset("state()")
        return self._conversation.observe("state")

    def say(self, symbols: ArrayLike) -> None:
        """Add `symbols` [B] to the messages. Those for messages that have ended are ignored."""
        self._require_reset("say()")
        rows = np.flatnonzero(self._conversation.speaking)
        if len(rows) == 0:
            raise InputError("say() was called after the end of all messages.")
        said = check_actions("The symbols", symbols, (self.size,), self.config.num_symbols)
        self._conversation.say(rows, said[rows])

    def pick(self, choices: ArrayLike) -> Floats:
        """Give the answers `choices` [B, ...], and return the rewards [B] that both agents get."""
        self._require_reset("pick()")
        if self._conversation.speaking.any():
            raise InputError("pick() was called while senders still have the turn.")
        if self._choices is not None:
            raise InputError("pick() was called after the rounds' end: call reset() first.")
        form = spec_of(self.config).answer
        self._choices = check_answers("The choices", choices, (self.size,), form).copy()
        if self.render_mode == "human":
            self.render()
        rewards = rewards_of(self._conversation.rounds, self._choices)
        if self.config.symbol_cost:
            rewards = rewards - self._conversation.costs(np.arange(self.size))
        return rewards.astype(np.float32)

    def render(self, index: int = 0) -> Any:
        """One of the rounds so far, as `render_mode` asks."""
        self._require_reset("render()")
        index = check_integer("index", index, 0, self.size - 1)
        answer = None if self._choices is None else self._choices[index, None]
        return self._renderer(self.rounds[index], self._conversation.message(index), answer)


batched_env = BatchedEnv
