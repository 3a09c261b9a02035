"""A policy that is not asked again what it has answered already."""

from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from hrg_env import GameConfig, Policy
from hrg_env.core.rounds import Floats
from hrg_env.core.spec import spec_of
from hrg_env.core.world.items import look_of

_CONFIRMED = 256  # repeated questions that a policy must answer alike, before it is trusted
_CONFIRMED_AT_ONCE = 64  # so that they come from several calls, also with shuffled messages
_MOST_BYTES = 100_000_000  # of remembered questions


def asked_once(policy: Policy, game: GameConfig) -> Policy:
    """The policy with its actions remembered, where that saves time.

    It saves none for a policy with `probabilities`, which the causal checks ask only once anyway,
    or where observations hold floats, which are wide and hardly repeat.
    """
    saves_time = not (
        hasattr(policy, "probabilities") or look_of(game) or spec_of(game).has_vectors
    )
    is_usable = callable(policy) and not isinstance(policy, type)  # or the usual checks refuse it
    may_repeat = getattr(policy, "deterministic", True)
    return _AskedOnce(policy) if saves_time and is_usable and may_repeat else policy


class _AskedOnce:
    """Remembers actions, until the policy draws from its generator or contradicts itself.

    A policy may have a generator of its own. So it is asked a few questions twice, unless it has
    the attribute `deterministic = True`.
    """

    def __init__(self, policy: Policy) -> None:
        self._policy, self._is_random = policy, False
        self._actions: dict[bytes, Any] = {}
        self._to_confirm = 0 if getattr(policy, "deterministic", False) else _CONFIRMED

    def __getattr__(self, name: str) -> Any:
        return getattr(self._policy, name)  # such as `role` and `config`, which are checked

    def __call__(self, observations: Floats, rng: Generator) -> ArrayLike:
        if not self._is_random:
            state = rng.bit_generator.state
            actions = self._remembered(observations, rng)
            if actions is not None and rng.bit_generator.state == state:
                return actions
            self._is_random, rng.bit_generator.state = True, state
        return self._policy(observations, rng)

    def _remembered(self, observations: Floats, rng: Generator) -> ArrayLike | None:
        """The actions; `None` if the policy is to be asked in the plain way."""
        packed = np.packbits(observations > 0, axis=1)
        keys = packed.view(f"V{packed.shape[1]}").ravel().tolist()
        if len(self._actions) * (packed.shape[1] + 200) > _MOST_BYTES:
            self._actions.clear()
        rows = {key: row for row, key in enumerate(keys)}
        if new := {key: row for key, row in rows.items() if key not in self._actions}:
            actions = self._ask(observations[list(new.values())], rng)
            if actions is None:
                return None
            self._actions.update(zip(new, actions, strict=True))
        if again := list(rows)[: min(self._to_confirm, _CONFIRMED_AT_ONCE)]:
            self._to_confirm -= len(again)
            actions = self._ask(observations[[rows[key] for key in again]], rng)
            if actions != [self._actions[key] for key in again]:
                return None
        return [self._actions[key] for key in keys]

    def _ask(self, observations: Floats, rng: Generator) -> list[Any] | None:
        returned = self._policy(observations, rng)
        try:
            actions = np.asarray(returned)
        except (ValueError, TypeError, RuntimeError):  # the plain way names the fault
            return None
        fits = actions.shape[:1] == (len(observations),) and actions.dtype.kind in "biu"
        return actions.tolist() if fits else None
