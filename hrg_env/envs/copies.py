"""Many copies of the game, each in a round of its own: the core of the vector environments."""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np

from hrg_env.core.config import GameConfig
from hrg_env.core.dealing.fresh import MAX_BYTES
from hrg_env.core.observations import View, width
from hrg_env.core.protocol import rewards_of
from hrg_env.core.rounds import Ints, Rewards, Rounds
from hrg_env.core.spec import Role, spec_of
from hrg_env.envs.base import Base, seed_from
from hrg_env.envs.dealer import FIRST_BLOCK, Dealer
from hrg_env.envs.spaces import receiver_view
from hrg_env.errors import check_integer
from hrg_env.play.conversation import Conversation


class Copies(Base):
    """Deals and judges the rounds of `count` copies. A method's `rows` [B] say which it means.

    Attributes:
        view: that of the agent in this `role`, whose observations are kept ready.
        conversation: has a row for each copy, from the first deal on.
        over: [count] True where the round has been answered.
    """

    conversation: Conversation

    def __init__(
        self, count: int, role: Role, config: GameConfig | None = None, **arguments: Any
    ) -> None:
        in_turns = arguments.pop("answer_in_turns", False)
        super().__init__(config, **arguments)
        self.view: View = "sender" if role == "sender" else receiver_view(self.config, in_turns)
        seen_bytes = np.float32().itemsize * width(self.config, "state")
        most = MAX_BYTES // (Streams.bytes_per_copy(self._dealer) + seen_bytes)
        self.count = count = check_integer("num_envs", count, 1, max(1, most))
        self.over = np.zeros(count, bool)
        self._streams = Streams(self._dealer, count)
        self._answers = np.zeros((count, *spec_of(self.config).answer.shape), np.int64)
        self._assigned_seeds: dict[int, int] = {}  # for those copies' next rounds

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
        """Begin the rounds that were announced, and return them."""
        # All copies share one stream of noise, which follows the first copy's seed.
        rounds, noise = self._streams.deal(rows), self._dealer.noise_rng
        if len(rows) == self.count:
            self.conversation = Conversation(rounds, noise, [self.view])
        else:
            self.conversation.restart(rows, rounds, noise)
        self.over[rows] = False
        return rounds

    def finish(self, rows: Ints, answers: Ints) -> Rewards:
        """End the rounds with `answers` [B, ...]. Returns what each earns, before any cost."""
        self._answers[rows], self.over[rows] = answers, True
        return rewards_of(self.conversation.rounds[rows], answers)

    def render(self, row: int) -> Any:
        """A copy's round so far, as `render_mode` asks."""
        answer = self._answers[row, None] if self.over[row] else None
        conversation = self.conversation
        return self._renderer(conversation.rounds[row], conversation.transcript(row), answer)


_STOCK = 256  # rounds that are kept ready for each copy


class Streams:
    """Each copy has a dealer of its own, so its rounds do not depend on the other copies.

    The dealers fill a stock, from which the rounds of many copies are taken in one call. Copy i has
    the places of the stock from `i * _STOCK`, and a refill always reaches to the last of them.
    """

    def __init__(self, dealer: Dealer, count: int) -> None:
        self._dealers = [copy.copy(dealer) for _ in range(count)]
        forms = spec_of(dealer.config).columns
        columns = {
            name: np.zeros((count * _STOCK, *form.shape), form.dtype)
            for name, form in forms.items()
        }
        self._stock = Rounds._unchecked(dealer.config, columns)
        self._ends = _STOCK * np.arange(1, count + 1)
        self._next = self._ends.copy()
        self._refills = [FIRST_BLOCK] * count  # they double, so that seeding often stays cheap

    @staticmethod
    def bytes_per_copy(dealer: Dealer) -> int:
        """The most memory that one stream takes."""
        return dealer.most_bytes + _STOCK * spec_of(dealer.config).round_bytes

    def seed(self, row: int, seed: int) -> None:
        """Start a copy's stream anew, from its next round."""
        self._dealers[row].seed(seed)
        self._next[row], self._refills[row] = self._ends[row], FIRST_BLOCK

    def deal(self, rows: Ints) -> Rounds:
        """The next round of each of these copies."""
        for row in rows[self._next[rows] == self._ends[rows]].tolist():
            self._refill(row)
        places = self._next[rows]
        self._next[rows] = places + 1
        return self._stock[places]

    def _refill(self, row: int) -> None:
        size, end = self._refills[row], self._ends[row]
        for name, column in self._dealers[row].deal(size).columns.items():
            getattr(self._stock, name)[end - size : end] = column
        self._next[row], self._refills[row] = end - size, min(2 * size, _STOCK)
