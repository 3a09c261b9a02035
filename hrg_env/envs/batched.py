"""The game on many rounds at once, in NumPy."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hrg_env.core.actions import answers_in, replies_in
from hrg_env.core.answers import check_actions
from hrg_env.core.config import GameConfig
from hrg_env.core.dealing.fresh import MAX_BYTES
from hrg_env.core.observations import width
from hrg_env.core.protocol import rewards_of
from hrg_env.core.rounds import Bools, Floats, Ints, Rounds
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

    In a dialogue, rounds whose messages end early get ahead of the others:

        while env.speaking.any() or env.replying.any():
            if env.speaking.any():
                env.say(sender(env.observe("sender_0"), rng))
            if env.replying.any():
                env.reply(receiver(env.observe("receiver_0"), rng))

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
        """[B, T x L] the symbols that the sender has said so far, padded with 0."""
        self._require_reset("messages")
        return self._conversation.messages.copy()

    @property
    def speaking(self) -> Bools:
        """[B] True where the sender still has the turn."""
        self._require_reset("speaking")
        return self._conversation.speaking.copy()

    @property
    def replying(self) -> Bools:
        """[B] True where the receiver has the turn, and is to say a symbol of a reply."""
        self._require_reset("replying")
        return self._conversation.replying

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
        """Add `symbols` [B] to the messages. They count only where the sender is `speaking`."""
        self._require_reset("say()")
        rows = np.flatnonzero(self._conversation.speaking)
        if len(rows) == 0:
            if self.replying.any():
                raise InputError("say() was called while receivers have the turn: call reply().")
            raise InputError("say() was called after the end of all messages.")
        said = check_actions("The symbols", symbols, (self.size,), self.config.num_symbols)
        self._conversation.say(rows, said[rows])

    def reply(self, symbols: ArrayLike) -> None:
        """Add `symbols` [B], or those in the receiver's whole actions, where it is `replying`."""
        rows = np.flatnonzero(self.replying)
        if len(rows) == 0:
            raise InputError("reply() was called while no receiver is to reply.")
        said = replies_in("The symbols", symbols, (self.size,), self.config)
        self._conversation.say(rows, said[rows])

    def pick(self, choices: ArrayLike) -> Floats:
        """Give the answers `choices` [B, ...], and return the rewards [B] that both agents get."""
        self._require_reset("pick()")
        if self._conversation.speaking.any():
            raise InputError("pick() was called while senders still have the turn.")
        if self._conversation.script.replies and self.replying.any():
            raise InputError("pick() was called while receivers are still to reply: call reply().")
        if self._choices is not None:
            raise InputError("pick() was called after the rounds' end: call reset() first.")
        self._choices = answers_in("The choices", choices, (self.size,), self.config).copy()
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
        return self._renderer(self.rounds[index], self._conversation.transcript(index), answer)


batched_env = BatchedEnv
