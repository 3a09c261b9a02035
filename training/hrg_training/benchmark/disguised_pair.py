"""A pair that was trained on a disguised task, and how it is scored."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hrg_env import Played, Rounds, evaluate
from hrg_env.core.rounds import Ints, concatenate
from hrg_env.play.policy import check_policy
from hrg_env.play.policy_turns import speak
from hrg_training.benchmark.disguise.apart import apart
from hrg_training.benchmark.disguise.world import Disguiser
from hrg_training.benchmark.stranger import play_with_strangers
from hrg_training.benchmark.suite import TaskSpec
from hrg_training.benchmark.teams import Team, language_scores


@dataclass(frozen=True)
class DisguisedPair(Team):
    """It takes true rounds, and shows them to its agents in the disguise that they were trained in.

    Attributes:
        learned: the true rounds that it was trained on, of which a stranger hears some.
    """

    disguiser: Disguiser
    learned: Rounds

    def play(self, task: TaskSpec, rounds: Rounds, seed: int) -> list[Played]:
        """The receiver is forked before the sender speaks, so only the symbols can reach it."""
        [sender], [receiver] = self.senders, self.receivers
        rng = np.random.default_rng([*b"receiver", seed])
        if task.lessons:
            messages = self._messages(concatenate([self.learned, rounds]), seed)
            return [play_with_strangers(self.learned, task.lessons, rounds, messages, rng)]
        shown = self.disguiser(rounds)
        check_policy("receiver", receiver, shown.config)
        with apart(receiver, rng) as distant:
            played = evaluate(sender, distant, shown, seed)
        return [replace(played, rounds=rounds)]  # the gap's interval counts the true concepts

    def language(self, rounds: Rounds, seed: int) -> dict[str, Any]:
        """The language scores, against the true attributes."""
        return language_scores(rounds, self._messages(rounds, seed))

    def _messages(self, rounds: Rounds, seed: int) -> Ints:
        [sender], [receiver], shown = self.senders, self.receivers, self.disguiser(rounds)
        check_policy("sender", sender, shown.config)
        return speak(sender, shown, np.random.default_rng(seed), receiver)
