"""The error that bad input gets, and the checks that most settings share."""

import math
import reprlib
from collections.abc import Collection, Hashable
from numbers import Integral, Real


class InputError(ValueError):
    """A setting, file or action that cannot be used. The message names the cause."""


def is_out_of_memory(error: BaseException) -> bool:
    """Whether memory ran out. PyTorch says so in a `RuntimeError`, on a CPU only by its text."""
    signs = ("DefaultCPUAllocator", "std::bad_alloc", "out of memory", "Cannot allocate memory")
    by_torch = isinstance(error, RuntimeError) and any(sign in str(error) for sign in signs)
    return by_torch or isinstance(error, MemoryError)


def check_integer(name: str, value: object, least: int, most: int | None = None) -> int:
    """Return `value` as a plain int, if it is a whole number in the range."""
    if not isinstance(value, Integral) or isinstance(value, bool):
        raise InputError(f"{name} must be a whole number, not {value!r}.")
    if int(value) < least:
        raise InputError(f"{name} must be at least {least}, not {value}.")
    if most is not None and int(value) > most:
        raise InputError(f"{name} must be at most {most:,}, not {value}.")
    return int(value)


def check_number(name: str, value: object, *, positive: bool = False) -> float:
    """Return `value` as a plain float, if it is finite and not negative (or `positive`)."""
    if not isinstance(value, Real) or isinstance(value, bool) or not math.isfinite(value):
        raise InputError(f"{name} must be a finite number, not {value!r}.")
    if value < 0 or (positive and value == 0):
        raise InputError(f"{name} must be {'above 0' if positive else '0 or more'}, not {value}.")
    return float(value)


def check_choice(name: str, value: object, choices: Collection[object]) -> None:
    """Refuse a `value` that is not among the choices."""
    if not isinstance(value, Hashable) or value not in tuple(choices):
        listed = ", ".join(map(repr, choices))
        raise InputError(f"{name} must be one of {listed}, not {reprlib.repr(value)}.")
