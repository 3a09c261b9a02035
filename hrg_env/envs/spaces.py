"""The agents' spaces. An observation is a flat vector, or named parts where there are images."""

import math
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Dict, Discrete, MultiDiscrete, Space

from hrg_env.core.actions import action_counts
from hrg_env.core.column_spec import ColumnSpec
from hrg_env.core.config import GameConfig, features_of, script_of
from hrg_env.core.observations import View, layout, width
from hrg_env.core.rounds import Floats
from hrg_env.core.spec import spec_of
from hrg_env.core.world.items import look_of
from hrg_env.errors import check_choice


def receiver_view(config: GameConfig, answer_in_turns: bool) -> View:
    """An action that is a single number anyway stays as it is, whatever `answer_in_turns` says."""
    check_choice("answer_in_turns", answer_in_turns, (False, True))
    has_entries = spec_of(config).answer.shape or script_of(config).replies
    return "answering" if answer_in_turns and has_entries else "receiver"


def action_space(config: GameConfig, view: View) -> Space[Any]:
    """The space of the actions that the agent with this view takes in one turn."""
    if view == "sender":
        return Discrete(config.num_symbols)
    if view == "answering":
        return Discrete(max(action_counts(config)))
    if script_of(config).replies:
        return MultiDiscrete(action_counts(config))
    return spec_of(config).answer.space()


def flat_space(config: GameConfig, view: View) -> Space[Any]:
    """The space of a view's observations as policies take them."""
    ranges = [(form.low, form.high) for form in _forms(config).values() if form.kind == "floats"]
    bounds = np.concatenate([(0, 1), _range_of_items(config), *map(np.ravel, ranges)])
    return Box(bounds.min(), bounds.max(), (width(config, view),), np.float32)


def shows_images(config: GameConfig) -> bool:
    return len(look_of(config) or ()) > 1


def agent_space(config: GameConfig, view: View) -> Space[Any]:
    """The space of an agent's observations. `gymnasium.spaces.flatten` gives their flat vector.

    With images, each part has a space of its own, and several images stand one below the other.
    """
    if not shows_images(config):
        return flat_space(config, view)
    forms, given = _forms(config), features_of(config)
    parts: list[tuple[str, Space[Any]]] = []
    for name, (_, shape) in layout(config, view).items():
        if name in forms and forms[name].kind == "items":
            dtype = np.uint8 if given is None or given.is_uint8 else np.float32
            parts.append(
                (name, Box(*_range_of_items(config), (math.prod(shape[:-2]), *shape[-2:]), dtype))
            )
        elif name in forms and forms[name].kind == "floats":
            bounds = min(0, *forms[name].low), max(1, *forms[name].high)
            parts.append((name, Box(*bounds, (math.prod(shape),), np.float32)))
        else:
            parts.append((name, Box(0, 1, (math.prod(shape),), np.float32)))
    return Dict(parts)


def in_space(space: Space[Any], flat: Floats) -> Any:
    """A copy of observations [..., d] in the form of their `agent_space`."""
    if not isinstance(space, Dict):
        return flat.copy()
    parts, start = {}, 0
    for name, part in space.items():
        shape = part.shape or ()
        values = flat[..., start : start + math.prod(shape)]
        parts[name] = values.reshape(*flat.shape[:-1], *shape).astype(part.dtype)
        start += math.prod(shape)
    return parts


def _forms(config: GameConfig) -> dict[str, ColumnSpec]:
    """The parts that either agent sees of a round."""
    return {**spec_of(config).parts("sender"), **spec_of(config).parts("receiver")}


def _range_of_items(config: GameConfig) -> tuple[float, float]:
    given = features_of(config)
    if config.pixels or (given and given.is_uint8):
        return 0, 255
    return (given.low, given.high) if given else (0, 1)
