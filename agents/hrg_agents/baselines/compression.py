"""A compressor with k nearest neighbours (Jiang et al. 2023)."""

import numpy as np
from scipy.sparse import csr_array

from hrg_agents.baselines.distance import CompressionDistance
from hrg_agents.baselines.overheard import Matrix, Overheard, tokenize
from hrg_agents.baselines.receiver import CountingReceiver
from hrg_env import InputError
from hrg_env.core.rounds import Ints
from hrg_env.errors import check_choice, check_integer
from hrg_env.evaluation.language.counting import count

_MOST_ANSWERS = 100_000  # remembered at a time, so that a long exploration keeps memory flat


class CompressionReceiver(CountingReceiver):
    """The k overheard rounds with the nearest messages vote for the values of their targets.

    Rounds that tie for the last places share those votes equally. That is the mean over all ways
    to break the tie, and it depends neither on the right answer nor on the order of the rounds.

    Args:
        neighbours: k. If fewer rounds were overheard, all of them vote.
        positions: tag each symbol with its position.
        distance: gzip on codes of eight bytes, unless given.
    """

    def __init__(
        self,
        overheard: Overheard,
        *,
        neighbours: int = 2,
        positions: bool = True,
        distance: CompressionDistance | None = None,
    ) -> None:
        super().__init__(overheard)
        check_choice("positions", positions, (False, True))
        if not isinstance(distance, CompressionDistance | None):
            raise InputError(
                f"distance must be a CompressionDistance(compressor), not {distance!r}."
            )
        self._neighbours = min(check_integer("neighbours", neighbours, 1), len(overheard))
        self._positions, self._distance = bool(positions), distance or CompressionDistance()
        messages, self._rounds, self._values = overheard._tally
        self._tokens = tokenize(self.config, messages, self._positions)
        self._answers: dict[bytes, Matrix] = {}

    def _weights(self, messages: Ints) -> Matrix:
        if len(self._answers) > _MOST_ANSWERS:
            self._answers.clear()
        keys = [message.tobytes() for message in messages]
        if new := [row for row, key in enumerate(keys) if key not in self._answers]:
            tokens = tokenize(self.config, messages[new], self._positions)
            votes = np.vstack([self._vote(d) for d in self._distance._blocks(tokens, self._tokens)])
            self._answers.update(zip((keys[row] for row in new), votes, strict=True))
        return np.array([self._answers[key] for key in keys])

    def _vote(self, distances: Matrix) -> Matrix:
        """[X, F] each value's share of the votes, from `distances` [X, M] to the heard messages."""
        # Each message has a round at least, so the k nearest rounds are among these messages.
        last = min(self._neighbours, distances.shape[1]) - 1
        bound = np.partition(distances, last, axis=1)[:, [last]]
        near = np.flatnonzero(distances <= bound)
        rows, columns = np.divmod(near, distances.shape[1])
        levels, ranks = np.unique(distances.take(near), return_inverse=True)
        ties = rows * len(levels) + ranks
        tied = count(ties, self._rounds[columns], len(distances) * len(levels))
        nearer = tied.reshape(len(distances), -1).cumsum(axis=1).ravel() - tied
        shares = np.clip((self._neighbours - nearer[ties]) / tied[ties], 0, 1)
        votes: Matrix = csr_array((shares, (rows, columns)), distances.shape) @ self._values
        return votes / self._neighbours
