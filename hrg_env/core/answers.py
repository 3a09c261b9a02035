"""Checking, judging and guessing answers. One is a number, or a row of m numbers."""

from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

from hrg_env.core.column_spec import ColumnSpec
from hrg_env.core.rounds import Ints, as_array
from hrg_env.core.spec import GameSpec
from hrg_env.errors import InputError


def credit(spec: GameSpec, answers: Any, solutions: Any) -> Any:
    """The credit that answers earn against the right ones, be they numbers, arrays or tensors.

    This is the one place that compares the two, for the environments and the objectives alike.
    """
    right = answers == solutions
    if not spec.answer.shape:
        return right
    if spec.partial_credit:
        return right.sum(-1) / spec.answer.shape[0]
    return right.all(-1)


def check_answers(name: str, answers: ArrayLike, batch: tuple[int, ...], form: ColumnSpec) -> Ints:
    """Return the answers as an array [*batch, ...], if they have the game's form."""
    if form.kind == "bits":  # RL libraries give them as booleans or floats
        answers = as_array(name, answers)
        if answers.dtype.kind in "bf" and np.isin(answers, (0, 1)).all():
            answers = answers.astype(np.int64)
    array = check_actions(name, answers, (*batch, *form.shape), max(form.counts))
    if min(form.counts) < max(form.counts) and (beyond := array >= form.counts).any():
        entry = np.argwhere(beyond)[0, -1]
        raise InputError(
            f"{name} must be from 0 to {form.counts[entry] - 1} in entry {entry}, "
            f"not {array[beyond][0]}."
        )
    return array


def random_answers(form: ColumnSpec, size: int, rng: Generator) -> Ints:
    """[size, ...] uniform answers."""
    if not form.shape:
        return rng.integers(form.counts[0], size=size)
    return rng.integers(form.counts, size=(size, *form.shape))


def check_actions(name: str, actions: ArrayLike, shape: tuple[int, ...], choices: int) -> Ints:
    """Return the actions as an array, if they are integers of this shape below `choices`."""
    array = as_array(name, actions)
    if array.dtype.kind not in "iu":
        kind = type(actions).__name__ if array.dtype == object else array.dtype
        raise InputError(f"{name} must be integers, not {kind}.")
    if array.shape != shape:
        raise InputError(f"{name} must have shape {shape}, not {array.shape}.")
    if array.size:
        lowest, highest = array.item(array.argmin()), array.item(array.argmax())  # quicker than min
        if lowest < 0 or highest >= choices:
            wrong = lowest if lowest < 0 else highest
            raise InputError(f"{name} must be from 0 to {choices - 1}, not {wrong}.")
    return array.astype(np.int64, copy=False)


def pick_best(scores: NDArray[Any], rng: Generator) -> Ints:
    """[B] a uniform choice among each row's highest `scores` [B, C], rounding errors aside."""
    best = scores >= scores.max(axis=1, keepdims=True) - 1e-9
    choices: Ints = np.argmax(best * (1 + rng.random(scores.shape)), axis=1)
    return choices
