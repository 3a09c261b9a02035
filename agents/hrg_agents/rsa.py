"""A sender that reasons about its receiver, after the Rational Speech Acts of Frank and Goodman."""

from dataclasses import replace

import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import ArrayLike
from torch.nn.functional import one_hot

from hrg_agents.frozen import FrozenReceiver
from hrg_agents.objectives.record import scores_at_end
from hrg_agents.policies import ReceiverPolicy, evaluating
from hrg_env import InputError, Policy, Rounds
from hrg_env.core.channel import lengths
from hrg_env.core.config import refuse_dialogue
from hrg_env.core.observations import split_batch, width
from hrg_env.core.protocol import game_of
from hrg_env.core.rounds import Floats, Ints
from hrg_env.core.spec import spec_of
from hrg_env.errors import check_number
from hrg_env.play.policy import check_policy
from hrg_env.play.policy_turns import speak

_BLOCK = 1 << 21  # observation entries that the receiver is asked about at a time


class RSASender:
    """Tries each message that a trained sender uses on the receiver, and says the most useful.

    It shows the receiver its own targets and distractors. A message's use is the receiver's mean
    score of the targets, minus that of the distractors, minus `cost` for each symbol before the
    end. The receiver is read where the message ends, as in the game.

    It needs to see the distractors, so play it on `with_context(rounds)`, or in an environment with
    `context=True`.

    Args:
        sender, receiver: any two policies, such as `run.policies()`.
        rounds: the sender speaks in these, usually `run.data.train`, to fill the lexicon.

    Attributes:
        lexicon: [K, L] the different messages among which it chooses.
    """

    role = "sender"

    def __init__(
        self, sender: Policy, receiver: Policy, rounds: Rounds, *, cost: float = 1.0
    ) -> None:
        if not isinstance(rounds, Rounds) or len(rounds) == 0:
            raise InputError(
                f"rounds must hold at least one round, such as data.train: {rounds!r}."
            )
        game = game_of(rounds.config)
        if "context" not in game.settings or not spec_of(rounds.config).answers_about_candidates:
            raise InputError(
                f"An RSA sender weighs targets against distractors, and the {game.name} game has "
                "none."
            )
        refuse_dialogue(rounds.config, "An RSA sender chooses among single messages")
        check_policy("sender", sender, rounds.config)
        check_policy("receiver", receiver, rounds.config)
        self.config = replace(rounds.config, context=True)
        self.lexicon = np.unique(speak(sender, rounds, np.random.default_rng(0)), axis=0)
        self._costs = check_number("cost", cost) * lengths(self.config, self.lexicon)
        if isinstance(receiver, ReceiverPolicy):
            self._receiver = receiver.network
        else:  # it has no scores, so its answers count as certain
            self._receiver = FrozenReceiver(receiver, self.config)

    @staticmethod
    def with_context(rounds: Rounds) -> Rounds:
        """Copy the rounds into a game with a sender that sees the distractors."""
        columns: dict[str, ArrayLike] = {**rounds.columns}
        return Rounds(replace(rounds.config, context=True), **columns)

    def __call__(self, observations: Floats, rng: Generator) -> Ints:
        seen = split_batch(self.config, observations, "sender")
        shown, said = seen["distractors"], seen["message"]
        targets = next(iter(seen.values())).reshape(len(shown), -1, *shown.shape[2:])
        objects = np.concatenate([targets, shown], axis=1)

        # A policy keeps no state, so at each turn it chooses again, among the messages that begin
        # with the symbols said so far. The best of all messages is the best of those too.
        is_said = said.max(axis=2) > 0
        agrees = (self.lexicon == said.argmax(axis=2)[:, None]) | ~is_said[:, None]
        rounds, messages = np.nonzero(agrees.all(axis=2))
        use = np.full((len(said), len(self.lexicon)), -np.inf)
        size = max(1, _BLOCK // width(self.config, "state"))
        for start in range(0, len(rounds), size):
            block = slice(start, start + size)
            some_rounds, some_messages = rounds[block], messages[block]
            scores = self._scores(self.lexicon[some_messages], objects[some_rounds])
            of_targets, of_distractors = np.split(scores, [targets.shape[1]], axis=1)
            margin = of_targets.mean(axis=1) - of_distractors.mean(axis=1)
            use[some_rounds, some_messages] = margin - self._costs[some_messages]
        positions = np.minimum(is_said.sum(axis=1), self.config.num_positions - 1)
        symbols: Ints = self.lexicon[use.argmax(axis=1), positions]
        return symbols

    def _scores(self, messages: Ints, objects: Floats) -> Floats:
        """[B, C] the receiver's score of `objects` [B, C, ...] at the end of `messages` [B, L]."""
        with evaluating(self._receiver) as device:
            symbols = one_hot(torch.tensor(messages, device=device), self.config.num_symbols)
            seen = torch.tensor(objects, device=device)
            return scores_at_end(self._receiver, self.config, symbols.float(), seen).cpu().numpy()
