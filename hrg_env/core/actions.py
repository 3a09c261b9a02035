"""The receiver's action in a dialogue, where one action space serves for replies and the answer.

An action is a row of numbers: a symbol for the reply, and then the answer's entries. Each turn uses
only the part that it needs, and that part alone is accepted too.
"""

import numpy as np
from numpy.typing import ArrayLike

from hrg_env.core.answers import check_actions, check_answers
from hrg_env.core.config import GameConfig, script_of
from hrg_env.core.rounds import Ints, as_array
from hrg_env.core.spec import spec_of
from hrg_env.errors import InputError


def action_counts(config: GameConfig) -> list[int]:
    """How many values each entry of the action can take."""
    return [script_of(config).reply_symbols, *spec_of(config).answer.counts]


def as_actions(config: GameConfig, answers: ArrayLike, symbols: ArrayLike = 0) -> Ints:
    """A receiver's actions for these `answers` [B, ...], and `symbols` [B] if it replies."""
    entries = np.asarray(answers)
    if not script_of(config).replies:
        return entries
    return np.column_stack([np.broadcast_to(symbols, len(entries)), entries]).astype(np.int64)


def replies_in(name: str, actions: ArrayLike, batch: tuple[int, ...], config: GameConfig) -> Ints:
    """The reply's symbols [*batch] among the receiver's `actions`, checked."""
    array, counts = as_array(name, actions), action_counts(config)
    try:
        symbols = array[..., 0] if array.shape == (*batch, len(counts)) else array
        return check_actions(name, symbols, batch, counts[0])
    except InputError as error:
        raise InputError(
            f"{error} It is the receiver's turn to reply: give a symbol, or a row of "
            f"{len(counts)} numbers, which are a symbol and then the answer."
        ) from None


def answers_in(name: str, actions: ArrayLike, batch: tuple[int, ...], config: GameConfig) -> Ints:
    """The answers [*batch, ...] among the receiver's `actions`, checked."""
    form = spec_of(config).answer
    if script_of(config).replies:
        actions = as_array(name, actions)
        if actions.shape == (*batch, 1 + len(form.counts)):
            actions = actions[..., 1:].reshape((*batch, *form.shape))
    return check_answers(name, actions, batch, form)
