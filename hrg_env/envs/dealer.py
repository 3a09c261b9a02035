"""The stream of rounds that an environment plays."""

from dataclasses import replace
from typing import Any

import numpy as np

from hrg_env.core.config import GameConfig, check_applies, check_config, levels_of, setting_fields
from hrg_env.core.dealing.fresh import deal
from hrg_env.core.protocol import game_of
from hrg_env.core.rounds import Rounds, concatenate, refuse_rounds
from hrg_env.core.spec import check_same_game, check_same_world, spec_of
from hrg_env.errors import InputError, check_choice, check_integer

FIRST_BLOCK = 16  # rounds; blocks then double, so that seeding every episode stays cheap
_BLOCK = 1 << 17  # entries of the widest column, in the largest block


class Dealer:
    """Deals fresh rounds, or given ones in a shuffle that is drawn anew on each pass.

    A seed's stream does not depend on how many rounds are taken at a time, so all forms share it.
    """

    def __init__(
        self, config: GameConfig | None, rounds: Rounds | None, settings: dict[str, Any]
    ) -> None:
        for name in settings:
            check_choice("A setting", name, setting_fields(GameConfig))
        if config is not None:
            check_config(config)
        if rounds is not None and (not isinstance(rounds, Rounds) or len(rounds) == 0):
            raise InputError(f"rounds must hold at least one round, such as data.test: {rounds!r}.")
        self.config = replace(config or (rounds.config if rounds else GameConfig()), **settings)
        check_applies(self.config, settings)
        if rounds is not None:
            _check_given(rounds, self.config)
            rounds = Rounds._unchecked(self.config, rounds.columns)
        self._rounds = rounds
        self._largest_block = max(1, _BLOCK // spec_of(self.config).widest_column)
        self._seeded = False  # not before the first deal, so that copies of a new dealer differ

    @property
    def most_bytes(self) -> int:
        """About the most memory that goes into rounds that are still to be dealt."""
        if self._rounds is None:
            return self._largest_block * spec_of(self.config).round_bytes
        return len(self._rounds) * np.int64().itemsize

    def seed(self, seed: int | None) -> None:
        """Start a stream, apart from `default_rng(seed)`, which a policy may be using."""
        seed = None if seed is None else check_integer("seed", seed, 0)
        # Noise and the choice of players have streams of their own, so they change no round.
        self._rng, self.noise_rng, self.players_rng = np.random.default_rng(seed).spawn(3)
        self._seeded, self._block = True, FIRST_BLOCK
        self._order = np.zeros(0, np.int64)
        self._drawn: list[Rounds] = []

    def deal(self, size: int) -> Rounds:
        """The next `size` rounds."""
        if not self._seeded:
            self.seed(None)
        return self._fresh(size) if self._rounds is None else self._given(self._rounds, size)

    def _fresh(self, size: int) -> Rounds:
        missing = size - sum(map(len, self._drawn))
        while missing > 0:
            block = min(self._block, self._largest_block)
            self._drawn.append(deal(self.config, block, self._rng))
            missing, self._block = missing - block, 2 * block
        drawn = self._drawn[0] if len(self._drawn) == 1 else concatenate(self._drawn)
        self._drawn = [drawn[size:]]
        return drawn[:size]

    def _given(self, rounds: Rounds, size: int) -> Rounds:
        if len(self._order) < size:
            passes = -((len(self._order) - size) // len(rounds))
            orders = [self._rng.permutation(len(rounds)) for _ in range(passes)]
            self._order = np.concatenate([self._order, *orders])
        chosen, self._order = self._order[:size], self._order[size:]
        return rounds[chosen]


def _check_given(rounds: Rounds, config: GameConfig) -> None:
    """Refuse rounds that the config would not have drawn."""
    check_same_world("Each given round", rounds.config, config)
    if game_of(rounds.config).name == game_of(config).name:
        for name in (*game_of(config).settings, "frequencies", "min_distance"):
            theirs, ours = getattr(rounds.config, name), getattr(config, name)
            if theirs != ours:
                raise InputError(f"The given rounds have {name} {theirs!r}, not {ours!r}.")
    check_same_game("Each given round", rounds.config, config)
    if config.levels not in (None, rounds.config.levels):
        other = ~np.isin(rounds.levels, levels_of(config))
        refuse_rounds(other, f"is not at one of the levels {list(levels_of(config))}")
