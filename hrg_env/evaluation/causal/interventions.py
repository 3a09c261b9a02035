"""Causal checks: change the messages, and see what the receiver then answers."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from hrg_env.core.answers import check_actions
from hrg_env.core.channel import END, trim
from hrg_env.core.config import refuse_dialogue
from hrg_env.core.protocol import rewards_of
from hrg_env.core.rounds import Bools, Ints, Rounds
from hrg_env.errors import InputError, check_integer
from hrg_env.evaluation.language.rows import to_json
from hrg_env.play.policy import Policy, check_policy
from hrg_env.play.policy_turns import choose
from hrg_env.play.scoring import by_level


@dataclass(frozen=True)
class Effect:
    """The effect of a change to the messages on the receiver's accuracy.

    Attributes:
        before: the accuracy on all rounds, with the messages as they were.
        after: the same with the changed messages.
        change_by_level: after minus before, at each level that the rounds have.
        touched: the number of messages that changed.
        change_where_touched: after minus before on those rounds alone; `nan` without any.
    """

    before: float
    after: float
    change_by_level: dict[int, float]
    touched: int
    change_where_touched: float

    @property
    def change(self) -> float:
        """After minus before."""
        return self.after - self.before

    def to_dict(self) -> dict[str, Any]:
        """The effect as plain numbers, for JSON."""
        touched = to_json(self.change_where_touched)
        return vars(self) | {"change": self.change, "change_where_touched": touched}


def delete_symbol(
    receiver: Policy,
    rounds: Rounds,
    messages: ArrayLike,
    symbol: int,
    *,
    position: int | None = None,
    seed: int = 0,
) -> Effect:
    """Take `symbol` out of the `messages` [N, L], at one position or all; the rest moves up."""
    said, _ = checked_messages(receiver, rounds, messages, seed)
    if rounds.config.fixed_length:
        raise InputError("Messages of a fixed length cannot lose a symbol: replace it instead.")
    gone = _find(rounds, said, symbol, position)
    order = np.argsort(gone, axis=1, kind="stable")
    changed = np.take_along_axis(np.where(gone, END, said), order, axis=1)
    return _effect(receiver, rounds, said, changed, seed)


def replace_symbol(
    receiver: Policy,
    rounds: Rounds,
    messages: ArrayLike,
    symbol: int,
    replacement: int | None = None,
    *,
    position: int | None = None,
    seed: int = 0,
) -> Effect:
    """Put `replacement` in the place of `symbol`, at one position or all.

    Unless one is given, each is drawn from the other symbols, as often as the `messages` [N, L]
    use them: an unknown symbol would confuse a receiver whatever the first one means.
    """
    said, rng = checked_messages(receiver, rounds, messages, seed)
    found, changed = _find(rounds, said, symbol, position), said.copy()
    if replacement is None:
        others = said[_before_end(rounds, said) & (said != symbol)]
        if len(others) == 0:
            raise InputError(f"The messages have no symbol but {symbol}: name a replacement.")
        changed[found] = rng.choice(others, int(found.sum()))
    else:
        changed[found] = check_integer("replacement", replacement, 0, rounds.config.num_symbols - 1)
    return _effect(receiver, rounds, said, changed, seed)


def permute_symbols(
    receiver: Policy, rounds: Rounds, messages: ArrayLike, *, seed: int = 0
) -> Effect:
    """Put the symbols of each of the `messages` [N, L] in a random order; the end stays last."""
    said, rng = checked_messages(receiver, rounds, messages, seed)
    order = np.argsort(np.where(_before_end(rounds, said), rng.random(said.shape), 1), axis=1)
    return _effect(receiver, rounds, said, np.take_along_axis(said, order, axis=1), seed)


def checked_messages(
    receiver: Policy, rounds: Rounds, messages: ArrayLike, seed: int
) -> tuple[Ints, Generator]:
    """The checked messages, and a stream for changing them that is not the receiver's."""
    if not isinstance(rounds, Rounds) or len(rounds) == 0:
        raise InputError("rounds must be Rounds, such as data.validation, and not be empty.")
    config = rounds.config
    refuse_dialogue(config, "This check changes one finished message and asks no sender")
    check_policy("receiver", receiver, config)
    shape = len(rounds), config.num_positions
    said = trim(config, check_actions("The messages", messages, shape, config.num_symbols))
    return said, np.random.default_rng(check_integer("seed", seed, 0)).spawn(1)[0]


def _before_end(rounds: Rounds, said: Ints) -> Bools:
    return np.asarray((said != END) | rounds.config.fixed_length)


def _find(rounds: Rounds, said: Ints, symbol: int, position: int | None) -> Bools:
    config = rounds.config
    check_integer("symbol", symbol, 0 if config.fixed_length else 1, config.num_symbols - 1)
    found: Bools = said == symbol
    if position is not None:
        places = np.arange(config.num_positions)
        found &= places == check_integer("position", position, 0, config.num_positions - 1)
    return found


def _effect(receiver: Policy, rounds: Rounds, said: Ints, changed: Ints, seed: int) -> Effect:
    # Both plays get the same random numbers, so a sampling receiver adds little noise.
    first_rng, second_rng = np.random.default_rng(seed), np.random.default_rng(seed)
    before = rewards_of(rounds, choose(receiver, rounds, said, first_rng))
    after = rewards_of(rounds, choose(receiver, rounds, changed, second_rng))
    touched, change = np.any(said != changed, axis=1), after - before
    return Effect(
        before=float(before.mean()),
        after=float(after.mean()),
        change_by_level=by_level(rounds, change),
        touched=int(touched.sum()),
        change_where_touched=float(change[touched].mean()) if touched.any() else math.nan,
    )
