"""From a receiver that gives its answer one entry at a time to one that gives it whole."""

import numpy as np
from numpy.random import Generator

from hrg_env.core.answers import check_actions
from hrg_env.core.config import GameConfig, check_config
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
        if not form.shape:  # such an answer takes one turn anyway
            return np.asarray(self._policy(observations, rng))
        so_far = np.zeros((size, len(form.counts), max(form.counts)), np.float32)
        for entry, count in enumerate(form.counts):
            actions = self._policy(np.hstack([so_far.reshape(size, -1), observations]), rng)
            values = check_actions("The receiver's actions", actions, (size,), max(form.counts))
            so_far[np.arange(size), entry, np.minimum(values, count - 1)] = 1
        answers: Ints = so_far.argmax(axis=2)
        return answers
