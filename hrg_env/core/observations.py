"""The agents' observations: flat vectors, and how to split them into their parts.

The parts come from the game's declarations. What was said stands between the sender's parts and the
receiver's, and the last two entries tell whose turn it is.
"""

import math
from typing import Any, Literal, TypeVar, get_args

import numpy as np

from hrg_env.core.config import GameConfig, advice_for_many_attributes, script_of
from hrg_env.core.rounds import Floats, Rounds
from hrg_env.core.spec import spec_of
from hrg_env.core.world.items import items_of
from hrg_env.errors import InputError, check_choice

# `answering` is the receiver's view with its answer so far, where it gives one entry a turn.
View = Literal["sender", "receiver", "state", "answering"]
Layout = dict[str, tuple[slice, tuple[int, ...]]]
Array = TypeVar("Array", bound=Any)

SENDER_TURN, RECEIVER_TURN = (1, 0), (0, 1)
MAX_WIDTH = 10_000_000


def layout(config: GameConfig, view: View) -> Layout:
    """Each part's place in the flat vector, and its shape."""
    known: dict[View, Layout] = vars(config).setdefault("_layouts", {})  # asked for at each turn
    if view not in known:
        known[view] = _lay_out(config, view)
    return known[view]


def _lay_out(config: GameConfig, view: View) -> Layout:
    declared, script = spec_of(config), script_of(config)
    shapes: dict[str, tuple[int, ...]] = {}
    if view == "answering":
        shapes["answer"] = (len(declared.answer.counts), max(declared.answer.counts))
    if view in ("sender", "state"):
        shapes |= {name: form.seen_shape for name, form in declared.parts("sender").items()}
    shapes["message"] = (script.message_slots, config.num_symbols)
    if script.replies:
        shapes["reply"] = (script.reply_slots, script.reply_symbols)
    if view != "sender":
        shapes |= {name: form.seen_shape for name, form in declared.parts("receiver").items()}
    if script.is_dialogue:
        shapes["stage"] = (len(script.turns) + 1,)
    shapes["turn"] = (2,)

    parts, start = {}, 0
    for name, shape in shapes.items():
        stop = start + math.prod(shape)
        parts[name], start = (slice(start, stop), shape), stop
    if start > MAX_WIDTH:
        raise InputError(
            f"The {view}'s observation in {config.world} would have {start:,} entries, past the "
            f"limit of {MAX_WIDTH:,}: lower values, distractors, vocab_size or max_length."
            + advice_for_many_attributes(config)
        )
    return parts


def width(config: GameConfig, view: View) -> int:
    """The length of the flat vector."""
    return int(layout(config, view)["turn"][0].stop)


def split_observation(
    config: GameConfig, observation: Array, view: View | None = None
) -> dict[str, Array]:
    """Name the parts of an observation or state [..., d], be it an array or a tensor.

    The parts are views. Every game has `message` [..., L, V] and `turn` [..., 2]. The hierarchical
    one adds `object` [..., F], `relevance` [..., n] and `candidates` [..., C, F].

    In a dialogue, `message` [..., T x L, V] holds all T messages and `reply` [..., Q x R, W] the Q
    replies. The one-hot `stage` counts the messages and replies that are over. A symbol that is
    not yet said, or was lost, is all zeros.

    Args:
        view: `"sender"`, `"receiver"`, `"state"`, or `"answering"` for a receiver that answers in
            turns. The width tells which it is, so it is needed only where two are equally wide.
    """
    *batch, entries = observation.shape
    if view is None:
        view = _view_of_width(config, entries)
    else:
        check_choice("view", view, get_args(View))
        if entries != width(config, view):
            raise InputError(
                f"An observation of width {entries} is not the {view}'s in this {config.world} "
                f"({width(config, view)})."
            )
    return {
        name: observation[..., place].reshape((*batch, *shape))
        for name, (place, shape) in layout(config, view).items()
    }


def _view_of_width(config: GameConfig, entries: int) -> View:
    views: list[View] = ["sender", "receiver", "state"]
    if spec_of(config).answer.shape or script_of(config).replies:
        views.append("answering")
    fitting = [view for view in views if width(config, view) == entries]
    if not fitting:
        widths = ", ".join(f"{width(config, view)} for the {view}" for view in views[:3])
        raise InputError(
            f"An observation of width {entries} is not from this {config.world} ({widths})."
        )
    for other in fitting[1:]:
        if layout(config, other) != layout(config, fitting[0]):
            raise InputError(
                f"Two views of this game have {entries} entries: pass view={fitting[0]!r} or "
                f"view={other!r}."
            )
    return fitting[0]


def split_batch(config: GameConfig, observations: Floats, view: View) -> dict[str, Floats]:
    """`split_observation` for a policy, which takes its own `observations` [B, d], or states."""
    if observations.ndim != 2:
        raise InputError(
            f"A policy takes observations of shape (B, d), not {observations.shape}: for a "
            "single one, pass observation[None]."
        )
    size, entries = observations.shape
    parts = layout(config, view)
    if entries == parts["turn"][0].stop:  # the short way, since a partner splits at every turn
        return {
            name: observations[:, place].reshape(size, *shape)
            for name, (place, shape) in parts.items()
        }
    is_state = entries == width(config, "state")
    return split_observation(config, observations, "state" if is_state else view)


def observe(rounds: Rounds, view: View) -> Floats:
    """[B, d] the observations before the first symbol. A `Conversation` adds what is said."""
    config, spec = rounds.config, spec_of(rounds.config)
    observations = np.zeros((len(rounds), width(config, view)), np.float32)
    parts = layout(config, view)
    for part, column in spec.all_shown.items():
        if part not in parts:
            continue
        form, values, (place, _) = spec.columns[column], getattr(rounds, column), parts[part]
        if form.kind == "items":
            observations[:, place] = items_of(config).seen(values).reshape(-1, form.width)
        else:
            form.write(values, observations, place.start)
    script = script_of(config)
    if script.is_dialogue:
        observations[:, parts["stage"][0].start] = 1
    observations[:, -2 if script.sender_speaks[0] else -1] = 1
    return observations
