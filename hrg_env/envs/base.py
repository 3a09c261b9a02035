"""The base of all forms of the environment: their arguments, spaces and rendering."""

import warnings
from collections.abc import Callable
from typing import Any, Literal

import numpy as np
import pettingzoo
from gymnasium.spaces import Space

from hrg_env.core.config import GameConfig
from hrg_env.core.rounds import Rounds
from hrg_env.envs.dealer import Dealer
from hrg_env.envs.players import RECEIVER, SENDER
from hrg_env.envs.spaces import action_space, flat_space
from hrg_env.errors import InputError, check_integer
from hrg_env.rendering.renderer import FPS, MODES, Renderer

METADATA: dict[str, Any] = {"name": "hrg_v0", "render_modes": MODES, "render_fps": FPS}

_TWINS = (
    "This environment is a copy of one that was already seeded or reset, so all such copies deal "
    "identical rounds: give each its own seed, as in reset(seed=index), or copy before any reset."
)


class Base:
    """Checks the arguments, which `hrg_env.env` describes, and sets the attributes."""

    _np_random: np.random.Generator | None = None  # made when it is first asked for
    _last_seed: int | None = None
    _next_seed: int | None = None  # from a generator that was assigned to `np_random`
    _is_twin = False  # a copy that shares its stream with the original

    def __init__(
        self,
        config: GameConfig | None = None,
        *,
        rounds: Rounds | None = None,
        render_mode: str | None = None,
        on_rounds: Callable[[int], object] | None = None,
        **settings: Any,
    ) -> None:
        if on_rounds is not None and not callable(on_rounds):
            raise InputError(f"on_rounds must be a function on_rounds(count), not {on_rounds!r}.")
        self._dealer = Dealer(config, rounds, settings)
        self._renderer = Renderer(render_mode)
        self._on_rounds = on_rounds
        self._begun = False
        self.config = config = self._dealer.config
        self.render_mode = render_mode
        self.state_space = flat_space(config, "state")
        self.possible_agents = [SENDER, RECEIVER]
        self.agents: list[str] = []
        self.observation_spaces = {
            SENDER: flat_space(config, "sender"),
            RECEIVER: flat_space(config, "receiver"),
        }
        self.action_spaces: dict[str, Space[Any]] = {
            SENDER: action_space(config, "sender"),
            RECEIVER: action_space(config, "receiver"),
        }

    @property
    def np_random(self) -> np.random.Generator:
        """A generator for wrappers to draw on. Assigning one seeds the next `reset`."""
        if self._np_random is None:
            self._np_random = np.random.default_rng(self._last_seed)
        return self._np_random

    @np_random.setter
    def np_random(self, rng: np.random.Generator) -> None:
        self._np_random, self._next_seed = rng, seed_from(rng)
        self._is_twin = False

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._is_twin = self._dealer._seeded or self._next_seed is not None

    def observation_space(self, agent: str) -> Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        return self.action_spaces[agent]

    def close(self) -> None:
        """Close the window, if there is one."""
        self._renderer.close()

    def _begin(self, count: int, seed: int | None) -> int | None:
        """Announce the rounds before anything changes, since the listener may refuse them.

        Returns the seed that starts the stream anew, or `None` if the stream goes on.
        """
        if seed is not None:
            check_integer("seed", seed, 0)
        if self._on_rounds is not None:
            self._on_rounds(count)
        if seed is not None:
            self._np_random, self._last_seed = None, seed
        elif self._is_twin:
            warnings.warn(_TWINS, stacklevel=1)  # from one place, so that Python shows it once
        seed = self._next_seed if seed is None else seed
        if seed is not None:
            self._dealer.seed(seed)
        self._begun, self._is_twin, self._next_seed = True, False, None
        return seed

    def _require_reset(self, call: str) -> None:
        if not self._begun:
            raise InputError(f"{call} was called before reset().")


def seed_from(rng: np.random.Generator) -> int:
    """Draw the seed of the rounds from a generator that was assigned to `np_random`."""
    if not isinstance(rng, np.random.Generator):
        raise InputError(f"np_random must be such as np.random.default_rng(0), not {rng!r}.")
    return int(rng.integers(2**62))


def register(form: Literal["aec", "parallel"], make: Callable[..., Any]) -> None:
    """Enter a form in PettingZoo's registry, which exists from its version 1.27."""
    if hasattr(pettingzoo, "register"):
        pettingzoo.register(form, METADATA["name"], make)
