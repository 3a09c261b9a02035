"""Asking a sender about a vector, which need be none of its world's."""

from contextlib import suppress
from typing import Any

import numpy as np
from numpy.random import Generator

from hrg_env import GameConfig, InputError, Policy, Rounds
from hrg_env.core.column_spec import ColumnSpec
from hrg_env.core.observations import layout
from hrg_env.core.rounds import Floats, Ints
from hrg_env.core.spec import spec_of
from hrg_env.play.policy_turns import speak

_ROUNDS = 200  # which supply whatever else the sender sees


def as_vector(game: GameConfig, concept: Any) -> Floats | None:
    """The `concept` as a vector for the sender's eyes; None if it is meant as words or values.

    Whole numbers, one for each attribute, are an object's values if the sender sees objects.
    """
    parts, array = _vector_parts(game), np.array(None)
    with suppress(ValueError, TypeError):  # ragged lists are no vectors
        array = np.asarray(concept)
    if not parts or array.ndim == 0 or array.dtype.kind not in "iuf":
        return None
    sees_objects = "objects" in spec_of(game).sender.values()
    if sees_objects and array.dtype.kind != "f" and array.shape == (game.attributes,):
        return None
    if len(parts) > 1:
        raise InputError(
            f"This sender sees {' and '.join(parts)}, so one vector does not say what it sees: "
            "make rounds of your own, and play them with run.policies()."
        )
    [(name, form)] = parts.items()
    # An image may lack the axis of its one channel, and any shape may be given flat.
    if array.shape != (form.width,) and form.seen_shape not in (array.shape, (*array.shape, 1)):
        raise InputError(
            f"The sender sees its {name} as numbers of the shape {form.seen_shape}, and these "
            f"have the shape {array.shape}."
        )
    with np.errstate(over="ignore"):
        vector = array.astype(np.float32).ravel()
    if not np.isfinite(vector).all():
        raise InputError("The vector has a NaN or an infinity.")
    if form.kind == "floats" and ((vector < form.low) | (vector > form.high)).any():
        raise InputError(f"The vector lies outside the bounds of the Box of {name}.")
    return vector


def messages_for(sender: Policy, rounds: Rounds, vector: Floats) -> Ints:
    """[N, L] the messages in some of the most concrete `rounds`, if the sender sees `vector`."""
    [name] = _vector_parts(rounds.config)
    place, _ = layout(rounds.config, "sender")[name]

    def seeing(observations: Floats, rng: Generator) -> Any:
        changed = observations.copy()
        changed[:, place] = vector
        return sender(changed, rng)

    concrete = rounds[rounds.levels == rounds.levels.max()]
    return speak(seeing, concrete[:_ROUNDS], np.random.default_rng(0))


def _vector_parts(game: GameConfig) -> dict[str, ColumnSpec]:
    """The parts of the sender's view that are features or a `Box`."""
    parts = spec_of(game).parts("sender")
    return {name: form for name, form in parts.items() if form.kind in ("items", "floats")}
