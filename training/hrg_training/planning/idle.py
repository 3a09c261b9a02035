"""Settings that are accepted, but that other settings leave without an effect."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from hrg_env import GameConfig
from hrg_env.core.config import has_only_items, script_of
from hrg_env.core.world.items import look_of
from hrg_training.planning.jobs import Job
from hrg_training.runs.folder import CONFIG
from hrg_training.settings.presets import resolve


def warn_of_idle_settings(jobs: Sequence[Job], *, resume: bool) -> None:
    """Warn once of each setting that was chosen for a new run, and changes nothing in it."""
    reasons: dict[str, str] = {}
    for job in jobs:
        if resume and job.folder and any(job.folder.path.parent.glob(f"seed-*/{CONFIG}")):
            continue  # its settings are the stored ones
        for name, reason in _idle_settings(job):
            if name not in reasons and _is_chosen(name, job):
                reasons[name] = reason
    for name, reason in reasons.items():
        warnings.warn(f"{name} changes nothing {reason}.", stacklevel=5)


def _idle_settings(job: Job) -> Iterator[tuple[str, str]]:
    """Each setting whose value does not matter to what the job's agents learn, and why."""
    game, settings = job.game, job.settings
    if game.vocab_size:
        yield "vocab_factor", "where vocab_size is given"
    if has_only_items(game):
        yield "vocab_factor", "for features without a table: give vocab_size"
    if job.name:  # our trainer has no part in it
        return
    if not settings.imitation_steps:
        yield "imitation_rounds", "without imitation_steps"
    if len(look_of(game) or ()) < 2:
        yield "encoder", "where the agents see no images"
    if settings.cell == "transformer" and not job.parts.replaces("sender"):
        yield "layer_norm", "in a Transformer, which always normalises"
    for role in ("sender", "receiver"):
        if role not in job.learners:
            yield f"{role}_speeds", f"where the {role} does not learn"
    if job.parts.objective is None:  # `warn_of_unused` speaks of a user's own
        yield from _idle_in_the_objective(job)


def _idle_in_the_objective(job: Job) -> Iterator[tuple[str, str]]:
    settings, frozen = job.settings, "where the sender does not learn"
    for name in ("length_cost", "length_cost_power", "symbol_cost"):
        if job.game.fixed_length:
            yield name, "that is learned with fixed_length, where all messages cost the same"
        if "sender" not in job.learners:
            yield name, f"that is learned {frozen}"
    if not settings.length_cost:
        yield "length_cost_power", "without a length_cost"
    receiver_explores = settings.reward_only or script_of(job.game).replies
    if "sender" not in job.learners and not receiver_explores:
        yield from (("entropy_bonus", frozen), ("entropy_penalty", frozen))
    if settings.algorithm == "gumbel":
        if job.parts.sender_policy is not None:
            for name in ("temperature", "temperature_decay", "min_temperature", "straight_through"):
                yield name, "with a sender_policy, whose symbols are certain"
        if settings.temperature <= settings.min_temperature:
            yield "temperature_decay", "unless temperature is above min_temperature"
        if settings.temperature_decay == 1:
            yield "min_temperature", "where temperature_decay is 1"


def _is_chosen(name: str, job: Job) -> bool:
    """Whether the setting has another value than it would have if it were left out."""
    if name in GameConfig.__dataclass_fields__:
        return bool(getattr(job.game, name) != getattr(GameConfig, name))
    others = asdict(job.settings)
    value = others.pop(name)
    return bool(value != getattr(resolve(job.game, {}, others), name))
