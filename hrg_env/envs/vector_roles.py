"""The two vector environments: what each role sees and does, and when its partner acts."""

from hrg_env.core.rounds import Floats, Ints, Rounds
from hrg_env.envs.vector import VectorView
from hrg_env.play.policy import Policy, act
from hrg_env.play.policy_turns import speak
from hrg_env.policies import ScriptedSender


class SenderVectorEnv(VectorView):
    """Copies of `hrg/Sender-v0`. The partner answers all messages that end in a step at once."""

    _partner_role = "receiver"

    def _play(self, rows: Ints, actions: Ints) -> tuple[Ints, Ints]:
        conversation = self._game.conversation
        ended = rows[conversation.say(rows, actions)]
        if len(ended) == 0:
            return ended, ended
        seen = conversation.observe("receiver", ended)
        return ended, self._ask_partners(ended, self._answers_of, seen)

    def _answers_of(self, partner: Policy, seen: Floats) -> Ints:
        return act("receiver", partner, seen, self.config, self.np_random)


class ReceiverVectorEnv(VectorView):
    """Copies of `hrg/Receiver-v0`. The partner says each position of all new messages at once."""

    _partner_role = "sender"

    def _begin(self, rows: Ints, rounds: Rounds) -> None:
        self._game.conversation.say_whole(rows, self._ask_partners(rows, self._messages_of, rounds))

    def _messages_of(self, partner: Policy, rounds: Rounds) -> Ints:
        if type(partner) is ScriptedSender:
            return partner._messages_in(rounds)
        return speak(partner, rounds, self.np_random)

    def _play(self, rows: Ints, actions: Ints) -> tuple[Ints, Ints]:
        if self._game.view == "receiver":
            return rows, actions
        conversation = self._game.conversation
        whole = rows[conversation.add_entry(rows, actions)]
        return whole, conversation.entries[whole]
