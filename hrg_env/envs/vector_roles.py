"""The two vector environments: what each role sees and does, and when its partner acts."""

import numpy as np

from hrg_env.core.config import script_of
from hrg_env.core.rounds import Floats, Ints, Rounds
from hrg_env.core.spec import spec_of
from hrg_env.envs.vector import VectorView
from hrg_env.play.policy import Policy, act, next_symbols
from hrg_env.play.policy_turns import speak
from hrg_env.policies import ScriptedSender


class _Talking(VectorView):
    def _let_partner_speak(self, rows: Ints) -> None:
        """The partner says its symbols in these copies, until its turn to speak is over in all."""
        conversation, role = self._game.conversation, self._partner_role
        while True:
            has_turn = conversation.speaking if role == "sender" else conversation.replying
            if len(rows := rows[has_turn[rows]]) == 0:
                return
            seen = conversation.observe(role, rows)
            conversation.say(rows, self._ask_partners(rows, self._symbols_of, seen))

    def _symbols_of(self, partner: Policy, seen: Floats) -> Ints:
        return next_symbols(self._partner_role, partner, seen, self.config, self.np_random)


class SenderVectorEnv(_Talking):
    """Copies of `hrg/Sender-v0`. The partner answers all messages that end in a step at once."""

    _partner_role = "receiver"

    def _begin(self, rows: Ints, rounds: Rounds) -> None:
        if script_of(self.config).replies:
            self._let_partner_speak(rows)

    def _play(self, rows: Ints, actions: Ints) -> tuple[Ints, Ints]:
        conversation = self._game.conversation
        ended = rows[conversation.say(rows, actions)]
        if conversation.script.is_dialogue:
            self._let_partner_speak(ended)
            ended = ended[conversation.answering[ended]]
        if len(ended) == 0:
            return ended, ended
        seen = conversation.observe("receiver", ended)
        return ended, self._ask_partners(ended, self._answers_of, seen)

    def _answers_of(self, partner: Policy, seen: Floats) -> Ints:
        return act("receiver", partner, seen, self.config, self.np_random)


class ReceiverVectorEnv(_Talking):
    """Copies of `hrg/Receiver-v0`. The partner says each position of all new messages at once."""

    _partner_role = "sender"

    def _begin(self, rows: Ints, rounds: Rounds) -> None:
        if script_of(self.config).is_dialogue:
            self._let_partner_speak(rows)
        else:
            messages = self._ask_partners(rows, self._messages_of, rounds)
            self._game.conversation.say_whole(rows, messages)

    def _messages_of(self, partner: Policy, rounds: Rounds) -> Ints:
        if type(partner) is ScriptedSender:
            return partner._messages_in(rounds)
        return speak(partner, rounds, self.np_random)

    def _play(self, rows: Ints, actions: Ints) -> tuple[Ints, Ints]:
        conversation, shape = self._game.conversation, spec_of(self.config).answer.shape
        in_turns, script = self._game.view == "answering", conversation.script
        if script.replies:
            replying = conversation.replying[rows]
            symbols = np.minimum(actions, script.reply_symbols - 1) if in_turns else actions[:, 0]
            conversation.say(rows[replying], symbols[replying])
            self._let_partner_speak(rows[replying])
            answers = actions if in_turns else actions[:, 1:].reshape(len(rows), *shape)
            rows, actions = rows[~replying], answers[~replying]
        if not in_turns:
            return rows, actions
        whole = rows[conversation.add_entry(rows, actions)]
        return whole, conversation.entries[whole].reshape(len(whole), *shape)
