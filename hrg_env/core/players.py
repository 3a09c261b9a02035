"""The players: how many senders and receivers there are, and who plays whom."""

from collections.abc import Iterable, Sequence
from itertools import product

from hrg_env.errors import InputError, check_integer

Pair = tuple[int, int]
"""The index of a sender, and that of a receiver."""

MAX_AGENTS = 100  # in each role


def checked_pairs(
    senders: int, receivers: int, pairs: Iterable[Sequence[int]] | None
) -> tuple[Pair, ...]:
    """The pairs that play: all of them, or the given ones if they leave nobody alone."""
    counts = {"sender": senders, "receiver": receivers}
    for role, count in counts.items():
        check_integer(f"{role}s", count, 1, MAX_AGENTS)
    if pairs is None:
        return tuple(product(range(senders), range(receivers)))
    try:
        given = [(sender, receiver) for sender, receiver in pairs]
    except (TypeError, ValueError):
        raise InputError(
            f"pairs must list (sender, receiver) numbers, such as [(0, 0), (1, 1)], not {pairs!r}."
        ) from None
    for side, (role, count) in enumerate(counts.items()):
        playing = {check_integer(f"A {role} in pairs", pair[side], 0, count - 1) for pair in given}
        if alone := set(range(count)) - playing:
            raise InputError(f"pairs leaves {role} {min(alone)} without a partner.")
    return tuple(sorted({(int(sender), int(receiver)) for sender, receiver in given}))
