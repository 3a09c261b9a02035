"""The players: what the environments call them, and the role that each has."""

from collections.abc import Iterable, Sequence
from typing import Any

from numpy.random import Generator

from hrg_env.core.players import checked_pairs
from hrg_env.core.spec import Role
from hrg_env.errors import InputError

SENDER, RECEIVER = "sender_0", "receiver_0"


class Players:
    """The agents of an environment, of whom one pair plays each round.

    Attributes:
        roles: each agent's role, by its name.
        only_pair: the names of the sender and the receiver, if no other pair can be drawn.
    """

    def __init__(
        self, senders: int = 1, receivers: int = 1, pairs: Iterable[Sequence[int]] | None = None
    ) -> None:
        chosen = checked_pairs(senders, receivers, pairs)
        self._pairs = [(f"sender_{sender}", f"receiver_{receiver}") for sender, receiver in chosen]
        self.only_pair = self._pairs[0] if len(self._pairs) == 1 else None
        self.roles: dict[str, Role] = {f"sender_{index}": "sender" for index in range(senders)}
        self.roles |= {f"receiver_{index}": "receiver" for index in range(receivers)}

    def draw(self, rng: Generator) -> tuple[str, str]:
        """The names of the next round's sender and receiver."""
        return self._pairs[rng.integers(len(self._pairs))]


def refuse_population(arguments: dict[str, Any]) -> None:
    """Remove the population arguments, and refuse any that were set, in a form with one pair."""
    for name, alone in {"senders": 1, "receivers": 1, "pairs": None}.items():
        if arguments.pop(name, alone) != alone:
            raise InputError(
                f"This form has one pair, so it takes no {name}: a population plays in env() and "
                "parallel_env()."
            )
