"""Embeddings in their two uses: symbols against values, and symbols against their neighbours."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from hrg_agents.baselines.cooccurrence import bag, locate, with_neighbours, with_values
from hrg_agents.baselines.factors import FACTORISATIONS
from hrg_agents.baselines.overheard import Matrix, Overheard, checked_messages, tokenize
from hrg_agents.baselines.receiver import CountingReceiver
from hrg_agents.baselines.settings import Method, settings_for
from hrg_env import GameConfig, InputError
from hrg_env.core.rounds import Ints
from hrg_env.errors import check_integer


class EmbeddingReceiver(CountingReceiver):
    """Embeds symbols against the targets' values, and adds up what a message's symbols say.

    A symbol that was never heard, or was deleted as rare, says nothing.

    Args:
        method: `"ppmi"`, `"svd"`, `"sgns"` or `"glove"`.
        seed: for the first vectors of SGNS and GloVe.
        settings: `positions` (True), `subsampling`, `min_count` and `pseudocount`; and where the
            method has them `negatives`, `context_smoothing`, `eigenvalue_weight`, `dimensions`
            and `iterations`. Any other is refused by name.
    """

    def __init__(
        self, overheard: Overheard, method: Method = "ppmi", *, seed: int = 0, **settings: Any
    ) -> None:
        super().__init__(overheard)
        chosen, rng = settings_for(method, settings, neighbours=False), _generator(seed)
        self._positions = bool(chosen.positions)
        self._tokens, counts = with_values(overheard, chosen)
        self._association = np.zeros(counts.shape)
        if (seen := counts.any(axis=0)).any():
            fitted = FACTORISATIONS[method](counts[:, seen], chosen, rng).association
            # A value that no target had is as unlikely as the least likely of the others.
            self._association[:] = fitted.min(axis=1, keepdims=True)
            self._association[:, seen] = fitted

    def _weights(self, messages: Ints) -> Matrix:
        index, known = locate(self._tokens, tokenize(self.config, messages, self._positions))
        return np.asarray(bag(index, known, len(self._tokens)) @ self._association)


@dataclass(frozen=True, eq=False)
class SymbolVectors:
    """A vector for each symbol that has neighbours.

    Attributes:
        symbols: [T] in order.
        positions: [T] where each was said; None if the symbols were not tagged.
        vectors: [T, d].
    """

    symbols: Ints
    positions: Ints | None
    vectors: Matrix

    @property
    def similarity(self) -> Matrix:
        """[T, T] cosines. A vector of zeros has 0 with every other."""
        lengths = np.linalg.norm(self.vectors, axis=1, keepdims=True)
        directions = self.vectors / np.where(lengths > 1e-9, lengths, np.inf)
        cosines: Matrix = directions @ directions.T
        return cosines


def embed_symbols(
    config: GameConfig,
    messages: ArrayLike,
    method: Method = "ppmi",
    *,
    seed: int = 0,
    **settings: Any,
) -> SymbolVectors:
    """Embed the symbols of `messages` [N, L] by their neighbours, with no knowledge of meaning.

    The settings are those of `EmbeddingReceiver`, with `window`, `dynamic_window` and
    `add_contexts`. Here `positions` is False unless given.
    """
    chosen = settings_for(method, {"positions": False, **settings}, neighbours=True)
    tokens, counts = with_neighbours(config, checked_messages(config, messages), chosen)
    if not (paired := counts.any(axis=1)).any():
        raise InputError("No symbol has a neighbour in these messages, so none can be embedded.")
    factors = FACTORISATIONS[method](counts[paired][:, paired], chosen, _generator(seed))
    vectors = factors.symbols + factors.contexts if chosen.add_contexts else factors.symbols
    positions, symbols = np.divmod(tokens[paired], config.num_symbols)
    return SymbolVectors(symbols, positions if chosen.positions else None, vectors)


def _generator(seed: int) -> Generator:
    return np.random.default_rng(check_integer("seed", seed, 0))
