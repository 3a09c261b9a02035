"""The base class of the counting receivers, and the simplest of them."""

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from hrg_agents.baselines.overheard import (
    Matrix,
    Overheard,
    check_overheard,
    checked_messages,
    distinct,
)
from hrg_env import InputError, split_observation
from hrg_env.core.answers import pick_best
from hrg_env.core.observations import width
from hrg_env.core.rounds import Floats, Ints
from hrg_env.evaluation.language.counting import row_ids


class CountingReceiver:
    """Gives each value a weight for a message, and picks the candidate whose values weigh most.

    Ties are broken at random, so a message that tells nothing gets a uniform guess.
    """

    role = "receiver"

    def __init__(self, overheard: Overheard) -> None:
        check_overheard(overheard)
        self.config = overheard.config

    def weights(self, messages: ArrayLike) -> Matrix:
        """[N, F] how much each of `messages` [N, L] speaks for each value, in one-hot order."""
        different, ids = distinct(checked_messages(self.config, messages))
        return self._weights(different)[ids]

    def __call__(self, observations: Floats, rng: Generator) -> Ints:
        shape, expected = np.shape(observations), width(self.config, "receiver")
        if shape[1:] != (expected,):
            raise InputError(
                f"This {self.config.world} receiver takes observations of shape (B, {expected}), "
                f"not {shape}."
            )
        if shape[0] == 0:
            return np.zeros(0, np.int64)
        parts = split_observation(self.config, np.asarray(observations), "receiver")
        weights = self.weights(parts["message"].argmax(axis=2))
        return pick_best(np.einsum("bcf,bf->bc", parts["candidates"], weights), rng)

    def _weights(self, messages: Ints) -> Matrix:
        """[M, F] for distinct `messages` [M, L]."""
        raise NotImplementedError


class LookupReceiver(CountingReceiver):
    """Remembers which values went with each whole message, and guesses at an unheard one."""

    def __init__(self, overheard: Overheard) -> None:
        super().__init__(overheard)
        self._messages, rounds, values = overheard._tally
        self._shares = values / rounds[:, None]

    def _weights(self, messages: Ints) -> Matrix:
        heard, asked = np.split(row_ids(np.vstack([self._messages, messages])), [-len(messages)])
        shares = np.zeros((len(heard) + len(asked), self.config.num_features))
        shares[heard] = self._shares
        return shares[asked]
