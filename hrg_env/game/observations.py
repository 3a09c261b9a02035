"""What the agents see: flat one-hot vectors, and the way back to their parts."""

import math
from functools import lru_cache
from typing import Any, Literal, TypeVar

import numpy as np

from hrg_env.errors import InputError
from hrg_env.game.config import GameConfig
from hrg_env.game.messages import spoken
from hrg_env.game.rounds import Bools, Floats, Ints, Rounds

View = Literal["sender", "receiver", "state"]
Array = TypeVar("Array", bound=Any)

SENDER_TURN, RECEIVER_TURN = (1, 0), (0, 1)
MAX_WIDTH = 10_000_000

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
    if start > MAX_WIDTH:
        raise InputError(
            f"The {view}'s observation in {config.world} would have {start:,} entries, past the "
            f"limit of {MAX_WIDTH:,}: lower values, distractors, vocab_size or max_length."
        )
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


def split_batch(config: GameConfig, observations: Floats) -> dict[str, Floats]:
    """`split_observation` for a policy, which takes `observations` [B, d]."""
    if observations.ndim != 2:
        raise InputError(
            f"A policy takes observations of shape (B, d), not {observations.shape}: for a "
            "single one, pass observation[None]."
        )
    return split_observation(config, observations)


def observe(
    rounds: Rounds, view: View, messages: Ints | None = None, speaking: Bools | bool = False
) -> Floats:
    """[B, d] observations before the first symbol, or once `messages` [B, T] are said.

    The turn has then passed to the receiver, except where `speaking` [B] is True.
    """
    config = rounds.config
    observations = np.zeros((len(rounds), width(config, view)), np.float32)
    parts = layout(config, view)
    if "object" in parts:
        _mark(observations, parts["object"][0].start + _offsets(config), rounds.objects)
        observations[:, parts["relevance"][0]] = rounds.relevance
    if "candidates" in parts:
        place = parts["candidates"][0]
        starts = np.add.outer(
            np.arange(place.start, place.stop, config.num_features), _offsets(config)
        )
        _mark(observations, starts.ravel(), rounds.candidates.reshape(len(rounds), starts.size))
    if messages is not None:
        starts = parts["message"][0].start + config.num_symbols * np.arange(messages.shape[1])
        _mark(observations, starts, messages, spoken(config, messages))
    observations[:, -2] = messages is None or speaking
    observations[:, -1] = 1 - observations[:, -2]
    return observations


def _mark(observations: Floats, starts: Ints, values: Ints, marks: Bools | int = 1) -> None:
    """Write `values` [B, m] as one-hot vectors that begin at the columns `starts` [m]."""
    places = starts + values
    places += np.arange(0, observations.size, observations.shape[1])[:, None]
    observations.reshape(-1)[places] = marks


def _offsets(config: GameConfig) -> Ints:
    """[n] where each attribute begins in a one-hot object."""
    return np.cumsum((0, *config.value_counts[:-1]))


def encode_objects(config: GameConfig, objects: Ints) -> Floats:
    """[..., F] the one-hot form of objects [..., n]."""
    counts = config.value_counts
    values = np.concatenate([np.arange(count, dtype=objects.dtype) for count in counts])
    encoded: Floats = (np.repeat(objects, counts, axis=-1) == values).astype(np.float32)
    return encoded


def decode_objects(config: GameConfig, encoded: Floats) -> Ints:
    """[..., n] the values of one-hot objects [..., F]."""
    if isinstance(config.values, int):  # one call, which counts when a partner plays one round
        shape = (*encoded.shape[:-1], config.attributes, config.values)
        objects: Ints = encoded.reshape(shape).argmax(axis=-1)
        return objects
    attributes = np.split(encoded, _offsets(config)[1:], axis=-1)
    return np.stack([attribute.argmax(axis=-1) for attribute in attributes], axis=-1)
