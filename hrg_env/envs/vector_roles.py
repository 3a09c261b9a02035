"""The two vector environments: what each role sees and does, and when its partner acts."""

from typing import Any

import numpy as np

from hrg_env.core.channel import spoken, transmit
from hrg_env.core.observations import observe, width
from hrg_env.core.rounds import Floats, Ints, Rounds
from hrg_env.core.spec import spec_of
from hrg_env.envs.vector import VectorView
from hrg_env.play.conversation import Channel
from hrg_env.play.scoring import Policy, act, speak
from hrg_env.policies import ScriptedSender


class SenderVectorEnv(VectorView):
    """Copies of `hrg/Sender-v0`. The partner answers all messages that end in a step at once."""

    _partner_role = "receiver"

    def _begin(self, rows: Ints, rounds: Rounds) -> None:
        if len(rows) == self.num_envs:
            self._channel = Channel(rounds, ["sender"], self._game.noise_rng)
            self._seen, self._messages = self._channel.seen["sender"], self._channel.messages
            self._positions = np.zeros(self.num_envs, np.int64)
        else:
            self._channel.restart(rows, rounds, self._game.noise_rng)
            self._positions[rows] = 0

    def _play(self, rows: Ints, actions: Ints) -> tuple[Ints, Ints]:
        ended = rows[self._channel.say(rows, self._positions[rows], actions)]
        self._positions[rows] += 1
        if len(ended) == 0:
            return ended, ended
        self._channel.hand_over(ended)
        seen = observe(self._game.rounds(ended), "receiver", self._channel.heard[ended])
        return ended, self._ask_partners(ended, self._answers_of, seen)

    def _answers_of(self, partner: Policy, seen: Floats) -> Ints:
        return act("receiver", partner, seen, self.config, self.np_random)

    def _said(self, row: int) -> Ints:
        return self._messages[row, : self._positions[row]]


class ReceiverVectorEnv(VectorView):
    """Copies of `hrg/Receiver-v0`. The partner says each position of all new messages at once."""

    _partner_role = "sender"

    def __init__(self, *positional: Any, **arguments: Any) -> None:
        super().__init__(*positional, **arguments)
        self._seen = np.zeros((self.num_envs, width(self.config, self._view)), np.float32)
        self._messages = np.zeros((self.num_envs, self.config.num_positions), np.int64)
        # For answers in turns: each entry's number of values, the entries, and how many are given.
        self._counts = np.array(spec_of(self.config).answer.counts)
        self._entries = np.zeros((self.num_envs, len(self._counts)), np.int64)
        self._given = np.zeros(self.num_envs, np.int64)

    def _begin(self, rows: Ints, rounds: Rounds) -> None:
        messages = self._ask_partners(rows, self._messages_of, rounds)
        heard = transmit(self.config, messages, self._game.noise_rng)
        self._seen[rows] = observe(rounds, self._view, heard)
        self._messages[rows], self._given[rows] = messages, 0

    def _messages_of(self, partner: Policy, rounds: Rounds) -> Ints:
        if type(partner) is ScriptedSender:
            return partner._messages_in(rounds)
        return speak(partner, rounds, self.np_random)

    def _play(self, rows: Ints, actions: Ints) -> tuple[Ints, Ints]:
        if self._view == "receiver":
            return rows, actions
        # All entries share one action space, so one with fewer values takes its last for the rest.
        entries = self._given[rows]
        self._entries[rows, entries] = values = np.minimum(actions, self._counts[entries] - 1)
        self._seen[rows, entries * self._counts.max() + values] = 1
        self._given[rows] += 1
        whole = rows[entries + 1 == len(self._counts)]
        return whole, self._entries[whole]

    def _said(self, row: int) -> Ints:
        message = self._messages[row, None]
        return message[spoken(self.config, message)]
