"""From a receiver that gives its answer one entry at a time to one that gives it whole."""

import numpy as np
from numpy.random import Generator

from hrg_env.core.actions import action_counts, as_actions
from hrg_env.core.answers import check_actions
from hrg_env.core.config import GameConfig, check_config, script_of
from hrg_env.core.rounds import Floats, Ints
from hrg_env.core.spec import spec_of
from hrg_env.play.policy import Policy


class WholeAnswers:
    """Lets a receiver `policy` that learned with `answer_in_turns=True` play everywhere else."""

    role = "receiver"

    def __init__(self, config: GameConfig, policy: Policy) -> None:
        check_config(config)
        self.config, self._policy = config, policy

    def __call__(self, observations: Floats, rng: Generator) -> Ints:
        form, size = spec_of(self.config).answer, len(observations)
        script, choices = script_of(self.config), max(action_counts(self.config))
        if not form.shape and not script.replies:  # such an action takes one turn anyway
            return np.asarray(self._policy(observations, rng))
        so_far = np.zeros((size, len(form.counts), max(form.counts)), np.float32)
        given = []
        for entry, count in enumerate(form.counts):
            actions = self._policy(np.hstack([so_far.reshape(size, -1), observations]), rng)
            given.append(check_actions("The receiver's actions", actions, (size,), choices))
            so_far[np.arange(size), entry, np.minimum(given[-1], count - 1)] = 1
        answers: Ints = so_far.argmax(axis=2)
        if not script.replies:
            return answers
        # Where it is to reply, its first action was the symbol, and the answer goes unused.
        return as_actions(self.config, answers, np.minimum(given[0], script.reply_symbols - 1))
