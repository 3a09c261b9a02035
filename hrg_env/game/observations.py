"""What the agents see: flat one-hot vectors, and the way back to their parts."""

import math
from functools import lru_cache
from typing import Any, Literal, TypeVar

import numpy as np

from hrg_env.errors import InputError
from hrg_env.game.config import GameConfig
from hrg_env.game.messages import spoken
from hrg_env.game.rounds import Floats, Ints, Rounds

View = Literal["sender", "receiver", "state"]
Array = TypeVar("Array", bound=Any)

SENDER_TURN, RECEIVER_TURN = (1, 0), (0, 1)

_PARTS: dict[View, tuple[str, ...]] = {
    "sender": ("object", "relevance", "message", "turn"),
    "receiver": ("message", "candidates", "turn"),
    "state": ("object", "relevance", "message", "candidates", "turn"),
}


@lru_cache(maxsize=256)
def layout(config: GameConfig, view: View) -> dict[str, tuple[slice, tuple[int, ...]]]:
    """Each part's place in the flat vector, and its shape."""
    shapes = {
        "object": (config.num_features,),
        "relevance": (config.attributes,),
        "message": (config.num_positions, config.num_symbols),
        "candidates": (config.num_candidates, config.num_features),
        "turn": (2,),
    }
    parts, start = {}, 0
    for name in _PARTS[view]:
        stop = start + math.prod(shapes[name])
        parts[name], start = (slice(start, stop), shapes[name]), stop
    return parts


def width(config: GameConfig, view: View) -> int:
    """The length of the flat vector."""
    return int(layout(config, view)["turn"][0].stop)


def split_observation(config: GameConfig, observation: Array) -> dict[str, Array]:
    """Name the parts of an observation or state [..., d], be it an array or a tensor.

    The parts are views, and the width tells which ones there are: `object` [..., F], `relevance`
    [..., n], `message` [..., L, V], `candidates` [..., C, F] and `turn` [..., 2].
    """
    *batch, given = observation.shape
    for view in _PARTS:
        if given == width(config, view):
            return {
                name: observation[..., place].reshape((*batch, *shape))
                for name, (place, shape) in layout(config, view).items()
            }
    widths = ", ".join(f"{width(config, view)} for the {view}" for view in _PARTS)
    raise InputError(f"An observation of width {given} is not from this {config.world} ({widths}).")


def observe(rounds: Rounds, view: View, messages: Ints | None = None) -> Floats:
    """[B, d] observations before the first symbol, or once the whole `messages` [B, L] are said."""
    config = rounds.config
    observations = np.zeros((len(rounds), width(config, view)), np.float32)
    parts = split_observation(config, observations)
    if "object" in parts:
        parts["object"][:] = encode_objects(config, rounds.objects)
        parts["relevance"][:] = rounds.relevance
    if "candidates" in parts:
        parts["candidates"][:] = encode_objects(config, rounds.candidates)
    if messages is not None:
        said = spoken(config, messages)
        np.put_along_axis(parts["message"], messages[..., None], said[..., None], axis=2)
    parts["turn"][:] = SENDER_TURN if messages is None else RECEIVER_TURN
    return observations


def encode_objects(config: GameConfig, objects: Ints) -> Floats:
    """[..., F] the one-hot form of objects [..., n]."""
    counts = config.value_counts
    values = np.concatenate([np.arange(count, dtype=objects.dtype) for count in counts])
    encoded: Floats = (np.repeat(objects, counts, axis=-1) == values).astype(np.float32)
    return encoded


def decode_objects(config: GameConfig, encoded: Floats) -> Ints:
    """[..., n] the values of one-hot objects [..., F]."""
    attributes = np.split(encoded, np.cumsum(config.value_counts)[:-1], axis=-1)
    return np.stack([attribute.argmax(axis=-1) for attribute in attributes], axis=-1)
