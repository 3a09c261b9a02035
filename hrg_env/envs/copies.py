"""Many copies of the game, each in a round of its own: the core of the vector environments."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from hrg_env.core.config import GameConfig
from hrg_env.core.dealing.fresh import MAX_BYTES
from hrg_env.core.observations import width
from hrg_env.core.protocol import rewards_of
from hrg_env.core.rounds import Ints, Rewards, Rounds
from hrg_env.core.spec import spec_of
from hrg_env.envs.base import Base, seed_from
from hrg_env.envs.streams import Streams
from hrg_env.errors import check_integer


class Copies(Base):
    """Deals and judges the rounds of `count` copies. A method's `rows` [B] say which it means.

    Attributes:
        over: [count] True where the round has been answered.
    """

    def __init__(self, count: int, config: GameConfig | None = None, **arguments: Any) -> None:
        super().__init__(config, **arguments)
        seen_bytes = np.float32().itemsize * width(self.config, "state")
        most = MAX_BYTES // (Streams.bytes_per_copy(self._dealer) + seen_bytes)
        self.count = count = check_integer("num_envs", count, 1, max(1, most))
        self.over = np.zeros(count, bool)
        self._streams = Streams(self._dealer, count)
        self._answers = np.zeros((count, *spec_of(self.config).answer.shape), np.int64)
        self._assigned_seeds: dict[int, int] = {}  # for those copies' next rounds

    @property
    def noise_rng(self) -> np.random.Generator:
        """All copies share one stream of noise, which follows the first copy's seed."""
        return self._dealer.noise_rng

    def rounds(self, rows: Ints) -> Rounds:
        return self._streams.current(rows)

    def assign_generator(self, row: int, rng: np.random.Generator) -> None:
        """Seed a copy's next round from `rng`, as assigning `np_random` does in a single game."""
        self._assigned_seeds[row] = seed_from(rng)

    def announce(self, rows: Ints, seeds: Mapping[int, int]) -> None:
        """Tell `on_rounds`, which may refuse the rounds. Then seed the copies in `seeds`."""
        assigned = self._assigned_seeds.keys() & rows.tolist() if self._assigned_seeds else ()
        seeds = {row: self._assigned_seeds[row] for row in assigned} | dict(seeds)
        first = self._begin(len(rows), seeds.get(0))
        for row in assigned:
            del self._assigned_seeds[row]
        if first is not None and 0 not in seeds:  # from a generator assigned to `np_random`
            seeds = {row: first + row for row in range(self.count)} | seeds
        for row, seed in seeds.items():
            self._streams.seed(row, seed)
        if not self._dealer._seeded:
            self._dealer.seed(None)

    def deal(self, rows: Ints) -> Rounds:
        """Begin the rounds that were announced."""
        self.over[rows] = False
        return self._streams.deal(rows)

    def finish(self, rows: Ints, answers: Ints) -> Rewards:
        """End the rounds with `answers` [B, ...]. Returns what each earns, before any cost."""
        self._answers[rows], self.over[rows] = answers, True
        return rewards_of(self.rounds(rows), answers)

    def render(self, row: int, message: Sequence[int]) -> Any:
        """A copy's round so far, as `render_mode` asks."""
        answer = self._answers[row, None] if self.over[row] else None
        return self._renderer(self.rounds(np.array([row])), message, answer)
