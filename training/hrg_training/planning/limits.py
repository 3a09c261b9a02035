"""How large a run is, worked out from its settings so that one that cannot fit is never begun.

The user's own networks are of unknown size, and count as nothing.
"""

import math
import os
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from hrg_env import GameConfig, InputError
from hrg_env.game.config import levels_of
from hrg_env.game.dealing import most_rounds
from hrg_env.game.items import look_of
from hrg_env.game.shapes import Role, shapes_of
from hrg_env.game.world import count_listed
from hrg_training.backends.settings import Backend
from hrg_training.settings.config import TrainConfig

MAX_WEIGHTS = 500_000_000  # of a run's built-in networks together

# The matrices of H x H weights that a cell or a layer has.
_GATES = {"gru": 3, "lstm": 4, "rnn": 1, "transformer": 8}
_ENCODED = 64  # about the width of an object that is seen through features
_FLOAT = 4  # bytes
_PROCESS = 400_000_000  # bytes: Python and PyTorch
_COPIES_OF_A_WEIGHT = 12  # itself, its gradient, Adam's two moments, and checkpoints being written
_SCORED_AT_ONCE = 512  # rounds, as in `loop/scoring.py`
_SMALL_STEP = 20_000_000  # multiplications
_SMALLER = (
    "lower hidden_size, vocab_size, max_length or batch_size, or take a smaller world or population"
)


class Sized(Protocol):
    """As much of a `Job` as decides its size."""

    @property
    def game(self) -> GameConfig: ...
    @property
    def settings(self) -> TrainConfig: ...
    @property
    def own(self) -> Mapping[str, Any]: ...
    @property
    def finished(self) -> bool: ...


class _Network(NamedTuple):
    """A built-in network's size.

    Attributes:
        products: the multiplications that one round takes.
        states: the numbers that one round leaves in memory for the gradient.
    """

    weights: int
    products: int
    states: int


def weights_of(job: Sized) -> int:
    """About how many weights the built-in networks have."""
    counts = {"sender": job.settings.senders, "receiver": job.settings.receivers}
    return sum(counts[role] * network.weights for role, network in _networks(job).items())


def memory_of(job: Sized) -> int:
    """About how many bytes the run takes at its peak, on a CPU."""
    game, rounds = job.game, _rounds(job)
    shapes, symbols = shapes_of(game), game.num_positions * game.num_symbols
    seen = shapes.width("sender") + shapes.width("receiver")
    states = sum(network.states for network in _networks(job).values())
    training = min(job.settings.batch_size, rounds) * (seen + 12 * symbols + states)
    scoring = min(_SCORED_AT_ONCE, rounds) * (seen + 6 * symbols + states // 4)
    floats = _COPIES_OF_A_WEIGHT * weights_of(job) + max(training, scoring)
    # The rounds are held in several copies, and so are their messages while these are scored.
    data = rounds * (4 * shapes.round_bytes + 100 * game.num_positions)
    return _PROCESS + _FLOAT * floats + data


def is_small(job: Sized) -> bool:
    """Whether a step is so little work that a GPU would mostly wait for its kernels to start."""
    products = job.settings.batch_size * sum(
        network.products for network in _networks(job).values()
    )
    unknown = {"sender", "receiver"} & set(job.own) or len(look_of(job.game) or ()) > 1  # images
    return not unknown and products < _SMALL_STEP


def check_limits(job: Sized) -> None:
    """Refuse a job that is past a limit which holds on every machine."""
    if (weights := weights_of(job)) > MAX_WEIGHTS:
        raise InputError(
            f"These agents would have {weights / 1e6:,.0f} million weights, and the limit is "
            f"{MAX_WEIGHTS / 1e6:.0f} million: lower hidden_size, vocab_size, max_length, senders "
            "or receivers."
        )


def check_memory(jobs: Iterable[Sized], backend: Backend, *, resume: bool) -> None:
    """Refuse jobs of which one would run out of memory. What a cluster's nodes have is unknown."""
    needed = max((memory_of(job) for job in jobs if not (resume and job.finished)), default=0)
    allowed = {"memory_limit is": (backend.memory_limit or math.inf) * 1e9}
    if backend.name == "local":
        allowed["this process may use"] = available_memory()
    for name, most in allowed.items():
        if needed > most:
            raise InputError(
                f"This run would need about {needed / 1e9:,.1f} GB of memory, and {name} "
                f"{most / 1e9:,.1f} GB: {_SMALLER}."
            )


def available_memory() -> float:
    """The bytes that the machine has, or that `ulimit` or a container allows if that is less."""
    if sys.platform == "win32":
        return math.inf
    import resource

    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    limits += [resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)]
    with suppress(OSError, ValueError):  # there is no container, or its limit is "max"
        limits.append(int(Path("/sys/fs/cgroup/memory.max").read_bytes()))
    return min(limit for limit in limits if limit > 0)


def _rounds(job: Sized) -> int:
    """The rounds of the run's data set; none if `make_dataset` is going to refuse it."""
    game = job.game
    if "data" in job.own:
        return sum(map(len, job.own["data"].splits.values()))
    rounds = count_listed(game) * len(levels_of(game)) * game.samples_per_level
    return rounds if rounds <= most_rounds(game) else 0


def _networks(job: Sized) -> dict[Role, _Network]:
    roles: list[Role] = ["sender", "receiver"]
    size = _feedforward if job.settings.cell == "none" else _recurrent
    built_in = [role for role in roles if not {role, f"{role}_policy"} & set(job.own)]
    return {role: size(role, job.game, job.settings) for role in built_in}


def _feedforward(role: Role, game: GameConfig, settings: TrainConfig) -> _Network:
    shapes, hidden, length = shapes_of(game), settings.hidden_size, game.num_positions
    if role == "sender":
        weights = (shapes.width("sender") + length * game.num_symbols) * hidden
        return _Network(weights, weights, 6 * hidden)
    embeddings = (length + 2) * game.num_symbols * hidden
    outputs = _outputs(game)
    states = (length + 1) * (6 * hidden + 3 * outputs + 4 * shapes.answer.width)
    return _Network(embeddings + outputs * hidden, embeddings + length * outputs * hidden, states)


def _recurrent(role: Role, game: GameConfig, settings: TrainConfig) -> _Network:
    shapes, hidden, length = shapes_of(game), settings.hidden_size, game.num_positions
    gates = _GATES[settings.cell] * hidden
    weights = (game.num_symbols + gates) * settings.embedding_size + gates * hidden
    products = length * (game.num_symbols + hidden) * gates
    states = length * (4 * gates + 4 * hidden)
    if role == "sender":
        parts = len(shapes.sender)
        start = (shapes.width("sender") + (parts * hidden if parts > 1 else 0)) * hidden
        logits = hidden * game.num_symbols
        return _Network(weights + start + logits, products + start + length * logits, states)
    head, answers = _outputs(game) * hidden, shapes.answer.width
    return _Network(weights + head, products + answers * head, states + 3 * answers * hidden)


def _outputs(game: GameConfig) -> int:
    """The width of the layers that join a receiver's state to what it sees and answers."""
    shapes = shapes_of(game)
    if shapes.answers_about_candidates:
        return _ENCODED if look_of(game) else game.num_features
    return shapes.width("receiver") + shapes.answer.width
