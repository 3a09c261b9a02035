"""What all forms of the game have in common: their arguments, spaces and rendering."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np
import pettingzoo
from gymnasium.spaces import Box, Discrete, Space

from hrg_env.envs.dealer import Dealer
from hrg_env.envs.players import RECEIVER, SENDER
from hrg_env.errors import InputError, check_integer
from hrg_env.game.config import GameConfig
from hrg_env.game.observations import View, width
from hrg_env.game.rounds import Rounds
from hrg_env.game.shapes import shapes_of
from hrg_env.rendering.renderer import FPS, MODES, Renderer

METADATA: dict[str, Any] = {"name": "hrg_v0", "render_modes": MODES, "render_fps": FPS}


class Base:
    """Checks the arguments, which `hrg_env.env` describes, and sets the attributes."""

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
        self.state_space = box(config, "state")
        self.possible_agents = [SENDER, RECEIVER]
        self.agents: list[str] = []
        self.observation_spaces = {
            SENDER: box(config, "sender"),
            RECEIVER: box(config, "receiver"),
        }
        self.action_spaces: dict[str, Space[Any]] = {
            SENDER: Discrete(config.num_symbols),
            RECEIVER: shapes_of(config).answer.space(),
        }

    def observation_space(self, agent: str) -> Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        return self.action_spaces[agent]

    def close(self) -> None:
        """Close the window, if there is one."""
        self._renderer.close()

    def _begin(self, count: int, seed: int | None) -> None:
        """Announce the rounds before anything changes, since the listener may refuse them."""
        if seed is not None:
            check_integer("seed", seed, 0)
        if self._on_rounds is not None:
            self._on_rounds(count)
        if seed is not None:
            self._dealer.seed(seed)
        self._begun = True

    def _require_reset(self, call: str) -> None:
        if not self._begun:
            raise InputError(f"{call} was called before reset().")


def register(form: Literal["aec", "parallel"], make: Callable[..., Any]) -> None:
    """Enter a form in PettingZoo's registry, which exists from its version 1.27."""
    if hasattr(pettingzoo, "register"):
        pettingzoo.register(form, METADATA["name"], make)


def box(config: GameConfig, view: View) -> Space[Any]:
    """The space of a view's observations."""
    return Box(0, 1, (width(config, view),), np.float32)
