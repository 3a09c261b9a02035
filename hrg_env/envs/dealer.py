"""The stream of rounds that an environment plays."""

from dataclasses import fields, replace
from typing import Any

import numpy as np

from hrg_env.errors import InputError, check_choice, check_integer
from hrg_env.game.config import GameConfig, check_same_world
from hrg_env.game.rounds import Rounds
from hrg_env.game.sampling import deal


class Dealer:
    """Deals fresh rounds, or given ones in a shuffle that is drawn anew on each pass."""

    def __init__(
        self, config: GameConfig | None, rounds: Rounds | None, settings: dict[str, Any]
    ) -> None:
        for name in settings:
            check_choice("A setting", name, [field.name for field in fields(GameConfig)])
        if rounds is not None and (not isinstance(rounds, Rounds) or len(rounds) == 0):
            raise InputError(f"rounds must hold at least one round, such as data.test: {rounds!r}.")
        self.config = replace(config or (rounds.config if rounds else GameConfig()), **settings)
        if rounds is not None:
            check_same_world("Each given round", rounds.config, self.config)
            for name in ("distractors", "distractor_sampling"):
                theirs, ours = getattr(rounds.config, name), getattr(self.config, name)
                if theirs != ours:
                    raise InputError(f"The given rounds have {name} {theirs!r}, not {ours!r}.")
        self._rounds = rounds
        self.seed(None)

    def seed(self, seed: int | None) -> None:
        """Start a stream."""
        self._rng = np.random.default_rng(None if seed is None else check_integer("seed", seed, 0))
        self._pending = np.zeros(0, np.int64)

    def deal(self, size: int) -> Rounds:
        """The next `size` rounds."""
        if self._rounds is None:
            return deal(self.config, size, self._rng)
        if len(self._pending) < size:
            passes = -((len(self._pending) - size) // len(self._rounds))
            orders = [self._rng.permutation(len(self._rounds)) for _ in range(passes)]
            self._pending = np.concatenate([self._pending, *orders])
        chosen, self._pending = self._pending[:size], self._pending[size:]
        return self._rounds[chosen]
