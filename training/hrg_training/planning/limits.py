"""A run's size, worked out from its settings so that one that cannot fit is never begun.

The user's own networks are of unknown size, and count as nothing.
"""

import math
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from hrg_env import GameConfig, InputError
from hrg_env.core.config import advice_for_many_attributes, levels_of, script_of
from hrg_env.core.dealing.fresh import most_rounds
from hrg_env.core.spec import Role, spec_of
from hrg_env.core.world.items import look_of
from hrg_env.core.world.objects import count_listed
from hrg_training.backends.settings import Backend
from hrg_training.planning.jobs import Job
from hrg_training.runs.labels import variables_text
from hrg_training.settings.config import TrainConfig

MAX_WEIGHTS = 500_000_000  # of a run's built-in networks together
SCORED_AT_ONCE = 512  # rounds, on a CPU
MOST_SCORED_ENTRIES = 1 << 25  # of their observations, which may be large images

# The matrices of H x H weights that a cell or a layer has.
_GATES = {"gru": 3, "lstm": 4, "rnn": 1, "transformer": 8}
_ENCODED = 64  # about the width of an object that is seen through features
_FLOAT = 4  # bytes
_PROCESS = 400_000_000  # bytes: Python and PyTorch
_COPIES_OF_A_WEIGHT = 12  # itself, its gradient, Adam's two moments, and checkpoints being written
_COPIES_OF_A_VIEW = 2  # what the agents see, and the same once it is standardised
_SMALL_STEP = 20_000_000  # multiplications
# For a table. Posdis compares each attribute with each position at each level, which is slow.
_MOST_COMPARISONS = 2_000_000
_SMALLER = (
    "lower hidden_size, vocab_size, max_length, exchanges or batch_size, or take a smaller world "
    "or population"
)


def weights_of(job: Job) -> int:
    """Count the weights of the job's built-in networks."""
    from hrg_training.settings.agents import count_weights  # which loads torch

    members = {"sender": job.settings.senders, "receiver": job.settings.receivers}
    return sum(
        members[role] * count_weights(role, job.game, job.settings) for role in _built_in_roles(job)
    )


def memory_of(job: Job) -> int:
    """About how many bytes the run takes at its peak, on a CPU."""
    game, rounds = job.game, _rounds(job)
    spec, script = spec_of(game), script_of(game)
    symbols = script.slots * (script.message_symbols + script.reply_symbols)
    if script.is_dialogue:  # each turn keeps the transcript that it began with
        symbols += symbols * len(script.turns) // 3
    seen = spec.width("sender") + spec.width("receiver")
    roles = _built_in_roles(job)
    kept = sum(_activations(role, game, job.settings, for_gradient=True) for role in roles)
    passing = sum(_activations(role, game, job.settings, for_gradient=False) for role in roles)
    training = min(job.settings.batch_size, rounds) * (
        _COPIES_OF_A_VIEW * seen + 12 * symbols + kept
    )
    block = min(SCORED_AT_ONCE, max(1, MOST_SCORED_ENTRIES // seen), rounds)
    scoring = block * (_COPIES_OF_A_VIEW * seen + 6 * symbols + passing)
    floats = _COPIES_OF_A_WEIGHT * weights_of(job) + max(training, scoring)
    # The rounds are held in several copies, and so are their messages while these are scored.
    data = rounds * (4 * spec.round_bytes + 100 * script.slots)
    return _PROCESS + _FLOAT * floats + data


def one_of_each_size(jobs: Iterable[Job]) -> list[Job]:
    """The jobs without those that differ only in their seed, since each count takes a moment."""
    by_size = {repr((job.game, job.settings, _rounds(job), job.parts.code)): job for job in jobs}
    return list(by_size.values())


def is_small(job: Job) -> bool:
    """Whether a step is so little work that a GPU would mostly wait for its kernels to start."""
    products = sum(_products(role, job.game, job.settings) for role in _built_in_roles(job))
    is_unknown = job.parts.sender is not None or job.parts.receiver is not None
    has_images = len(look_of(job.game) or ()) > 1
    return not (is_unknown or has_images) and job.settings.batch_size * products < _SMALL_STEP


def check_limits(jobs: Iterable[Job], backend: Backend, *, resume: bool) -> None:
    """Refuse jobs of which one has too many weights, needs too much memory or is slow to score.

    What a cluster's nodes have is unknown.
    """
    allowed = {"memory_limit is": (backend.memory_limit or math.inf) * 1e9}
    if backend.name == "local":
        allowed["this process may use"] = available_memory()
    for job in one_of_each_size(job for job in jobs if not (resume and job.finished)):
        run = f"The run with {variables_text(job.variables)}" if job.variables else "This run"
        if (weights := weights_of(job)) > MAX_WEIGHTS:
            raise InputError(
                f"{run} would have {weights / 1e6:,.0f} million weights, and the limit is "
                f"{MAX_WEIGHTS / 1e6:.0f} million: lower hidden_size, vocab_size, max_length, "
                f"senders or receivers.{advice_for_many_attributes(job.game)}"
            )
        needed = memory_of(job)
        for name, most in allowed.items():
            if needed > most:
                raise InputError(
                    f"{run} would need about {needed / 1e9:,.1f} GB of memory, and {name} "
                    f"{most / 1e9:,.1f} GB: {_SMALLER}.{advice_for_many_attributes(job.game)}"
                )
        game = job.game
        comparisons = game.attributes * script_of(game).message_slots * len(levels_of(game))
        if game.objects and comparisons > _MOST_COMPARISONS:
            raise InputError(
                f"{run} would take too long to score: attributes x max_length x the number of "
                f"levels is {comparisons:,}, and the limit is {_MOST_COMPARISONS:,}."
                f"{advice_for_many_attributes(game)}"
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


def _rounds(job: Job) -> int:
    """The rounds of the run's data set; none if `make_dataset` is going to refuse it."""
    game = job.game
    if job.parts.data is not None:
        return sum(map(len, job.parts.data.splits.values()))
    rounds = count_listed(game) * len(levels_of(game)) * game.samples_per_level
    return rounds if rounds <= most_rounds(game) else 0


def _built_in_roles(job: Job) -> list[Role]:
    roles: list[Role] = ["sender", "receiver"]
    return [role for role in roles if not job.parts.replaces(role)]


def _activations(role: Role, game: GameConfig, settings: TrainConfig, *, for_gradient: bool) -> int:
    """About how many numbers a built-in network holds for one round, in training or in scoring."""
    script = script_of(game)
    if role == "sender":
        turns = [("sender", script.message_length)] * script.messages
    else:  # it reads the whole transcript, and has a sender of its own for the replies
        turns = [("receiver", script.slots)] + [("sender", script.reply_length)] * script.replies
    each = [_of_a_turn(kind, length, game, settings, for_gradient) for kind, length in turns]
    return sum(each) if for_gradient else max(each)


def _of_a_turn(
    role: str, length: int, game: GameConfig, settings: TrainConfig, for_gradient: bool
) -> int:
    """The activations of saying or of reading `length` symbols."""
    hidden, answers = settings.hidden_size, spec_of(game).answer.width
    if settings.cell == "transformer":
        if not for_gradient:  # each of four heads has its scores and their softmax
            return length * (8 * hidden + 8 * length)
        # The sender reads all of its symbols so far anew for each one that it says.
        tokens = length * (length + 1) // 2 if role == "sender" else length + 1
        return tokens * 16 * hidden
    if settings.cell != "none":
        kept = length * 4 * (_GATES[settings.cell] + 1) * hidden
        kept += 3 * answers * hidden if role == "receiver" else 0
    elif role == "sender":
        kept = 6 * hidden
    else:
        kept = (length + 1) * (6 * hidden + 3 * _outputs(game) + 4 * answers)
    return kept if for_gradient else kept // 4


def _products(role: Role, game: GameConfig, settings: TrainConfig) -> int:
    """About how many multiplications a built-in network takes for one round."""
    spec, hidden = spec_of(game), settings.hidden_size
    length, symbols = script_of(game).slots, game.num_symbols
    if settings.cell == "none":
        if role == "sender":
            return (spec.width("sender") + length * symbols) * hidden
        return ((length + 2) * symbols + length * _outputs(game)) * hidden
    steps = length * (symbols + hidden) * _GATES[settings.cell]
    if role == "receiver":
        return (steps + spec.answer.width * _outputs(game)) * hidden
    combining = len(spec.sender) * hidden if len(spec.sender) > 1 else 0
    return (steps + spec.width("sender") + combining + length * symbols) * hidden


def _outputs(game: GameConfig) -> int:
    """The width of the layers that join a receiver's state to what it sees and answers."""
    spec = spec_of(game)
    if spec.answers_about_candidates:
        return _ENCODED if look_of(game) else game.num_features
    return spec.width("receiver") + spec.answer.width
