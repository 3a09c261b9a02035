"""The task that an algorithm is handed: training rounds under a budget."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, NoReturn, Self

import numpy as np

import hrg_env
from hrg_env import InputError, Policy, Rounds
from hrg_env.core.players import Pair, checked_pairs
from hrg_env.envs.dealer import Dealer
from hrg_env.errors import check_integer, check_number
from hrg_env.play.policy import check_policy

Policies = Policy | Sequence[Policy]
"""A role's policy, or in a population one for each member."""

_NO_LABELS = "The targets are only for algorithms that declare given='labels' or 'gradients'."


class BudgetSpent(Exception):
    """More rounds were asked for than the budget has left. Catch it, and return the policies."""


class Task:
    """Deals training rounds, counts them, and stops at the budget.

    A round counts when it is dealt, in whichever form. Each environment and each stream of batches
    goes through the training rounds in a shuffle of its own, which `seed` decides. A task counts in
    one process, so its environments cannot be sent to others.

    An algorithm that declares `"reward"` is refused `batches`, `all_rounds`, `reserve`, and an
    environment's `round` and `rounds`.

    On a task with a population, return a list of `senders` sender policies and a list of
    `receivers` receiver policies. The other tasks accept lists of one, so one function serves both.
    Members must not share weights: a list that holds one policy or network twice is refused. In
    `env()` and `parallel_env()` the agents' names say who plays, and the Gymnasium views are
    refused. The entrants' class `Learners` (in `algorithms/entrants/learners.py`) does this
    bookkeeping for PyTorch networks, and calls `watch`.

    Attributes:
        config: the game.
        budget: the rounds that may be played in all. Where replay is allowed, an algorithm with
            labels may go past it, with `batches(size, budgets)` or `all_rounds()`.
        senders, receivers: how many of each there are to train.
        pairs: who may play whom, as the index of a sender and that of a receiver.
        pair: who plays the batch that `batches`, or a batched environment's `reset`, dealt last.
            The task draws it from `pairs`.
    """

    def __init__(
        self,
        rounds: Rounds,
        budget: int,
        seed: int = 0,
        *,
        labels: bool = False,
        pairs: Sequence[Pair] = ((0, 0),),
        replay: bool = False,
    ) -> None:
        self.config = rounds.config
        self.budget = check_integer("budget", budget, 1)
        self._rounds, self._labels, self._played = rounds, labels, 0
        self._replay, self._self_reported = replay, False
        self._rng = np.random.default_rng([*b"task", check_integer("seed", seed, 0)])
        self.senders, self.receivers = count_players(pairs)
        self.pairs = checked_pairs(self.senders, self.receivers, pairs)
        self.pair = self.pairs[0]
        self._pair_rng = np.random.default_rng([*b"pairs", seed])
        self._watched: tuple[Policies, Policies] | None = None
        self._before_dealing: Callable[[], None] = lambda: None

    @property
    def rounds_played(self) -> int:
        return self._played

    @property
    def rounds_left(self) -> int:
        return self.budget - self._played

    def watch(self, sender: Policies, receiver: Policies) -> None:
        """Have these policies scored now and then, for a curve of accuracy against rounds played.

        They are called just before rounds are dealt, so give ones that follow your weights.
        The suite `frontier` scores them five times during training.
        """
        self._watched = sender, receiver

    def batches(self, size: int, budgets: float = 1) -> Iterator[Rounds]:
        """Batches with their targets, to the end of the budget. The last may be short.

        Where replay is allowed, the budget is first multiplied by `budgets`.
        """
        self._require_labels()
        size, dealer = check_integer("size", size, 1), Dealer(None, self._rounds, {})
        if check_number("budgets", budgets, positive=True) != 1:
            self._require_replay()
            self.budget = max(self._played, math.ceil(budgets * self.budget))
        dealer.seed(self._seed())
        while count := min(size, self.rounds_left):
            self._count_batch(count)
            yield dealer.deal(count)

    def all_rounds(self) -> Rounds:
        """All training rounds with their targets, to use at will. Replay must be allowed.

        Each counts once, on top of the budget.
        """
        self._require_labels()
        self._require_replay()
        self.budget += len(self._rounds)
        return self._reserve(len(self._rounds))

    def reserve(self, count: int) -> Rounds:
        """Return all training rounds with their targets, and charge `count` to the budget.

        Nothing checks how many you then play, so the tables mark the budget as self-reported.
        """
        self._require_labels()
        rounds = self._reserve(check_integer("count", count, 1))
        self._self_reported = not self._replay
        return rounds

    def batched_env(self, size: int) -> Any:
        """`hrg_env.batched_env` on the training rounds: each `reset` counts `size`."""
        return self._make(hrg_env.batched_env, size, on_rounds=self._count_batch)

    def env(self) -> Any:
        """`hrg_env.env` on the training rounds: each `reset` counts one."""
        return self._make(hrg_env.env, **self._players())

    def parallel_env(self) -> Any:
        """`hrg_env.parallel_env` on the training rounds."""
        return self._make(hrg_env.parallel_env, **self._players())

    def sender_env(self, partner: Policy) -> Any:
        """`hrg_env.sender_env` on the training rounds, with your own receiver as the partner."""
        check_policy("receiver", partner, self.config)
        return self._make(hrg_env.sender_env, partner=partner, **self._players())

    def receiver_env(self, partner: Policy) -> Any:
        """`hrg_env.receiver_env` on the training rounds, with your own sender as the partner."""
        check_policy("sender", partner, self.config)
        return self._make(hrg_env.receiver_env, partner=partner, **self._players())

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self  # copies of an environment draw on the one budget

    def __reduce__(self) -> NoReturn:
        raise InputError("A task counts its rounds in one process, so it cannot be pickled.")

    def _reserve(self, count: int) -> Rounds:
        self._count(count)
        return self._rounds

    def _make(self, form: type, *arguments: Any, **options: Any) -> Any:
        form = form if self._labels else _without_targets(form)
        env = form(*arguments, rounds=self._rounds, **{"on_rounds": self._count, **options})
        # Seeded without reset(), which would deal rounds.
        getattr(env, "_game", env)._dealer.seed(self._seed())
        if "partner" in options:
            env._seed_partner(np.random.default_rng(self._seed()))
        return env

    def _players(self) -> dict[str, Any]:
        """A population as an environment's arguments. The forms with one pair refuse them."""
        if len(self.pairs) == 1:
            return {}
        return {"senders": self.senders, "receivers": self.receivers, "pairs": self.pairs}

    def _seed(self) -> int:
        return int(self._rng.integers(2**62))

    def _count(self, count: int) -> None:
        if count > self.rounds_left:
            raise BudgetSpent(
                f"The budget of {self.budget:,} rounds has {self.rounds_left:,} left, not "
                f"{count:,}: watch task.rounds_left, or catch BudgetSpent and return the policies."
            )
        self._before_dealing()
        self._played += count

    def _count_batch(self, count: int) -> None:
        self._count(count)
        self.pair = self.pairs[self._pair_rng.integers(len(self.pairs))]

    def _require_replay(self) -> None:
        if not self._replay:
            raise InputError("This task limits the rounds played, so it allows no replay.")

    def _require_labels(self) -> None:
        if not self._labels:
            raise InputError(f"{_NO_LABELS} For batches without them, use task.batched_env(size).")


def count_players(pairs: Sequence[Pair]) -> tuple[int, int]:
    """The numbers of senders and of receivers that the `pairs` name."""
    try:
        senders, receivers = zip(*pairs, strict=True)
        return len(set(senders)), len(set(receivers))
    except (TypeError, ValueError):
        raise InputError(
            f"pairs must list (sender, receiver) numbers, such as [[0, 0], [1, 0]], not {pairs!r}."
        ) from None


class _Withheld(InputError, AttributeError):
    """An AttributeError too, so that wrappers which list an environment's attributes still work."""


@cache
def _without_targets(form: type) -> type:
    def refuse(env: object) -> NoReturn:
        raise _Withheld(_NO_LABELS)

    hidden = {name: property(refuse) for name in ("round", "rounds") if hasattr(form, name)}
    return type(form.__name__, (form,), hidden)
