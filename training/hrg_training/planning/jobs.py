"""What a run is to do: its settings made whole, and checked against what its folder holds."""

import json
import platform
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from hrg_env import Dataset, GameConfig, InputError, Rounds, make_dataset
from hrg_env.core.meanings import meanings_of
from hrg_env.errors import check_integer
from hrg_training.planning.limits import is_small
from hrg_training.planning.resuming import check_free, check_same_parts, check_settings
from hrg_training.runs.folder import (
    CONFIG,
    FORMAT_VERSION,
    RESULTS,
    ROUNDS,
    RunFolder,
    Stamp,
    is_whole,
    may_misname_data,
    stored_configs,
)
from hrg_training.settings.config import TrainConfig
from hrg_training.settings.games import game_to_json
from hrg_training.settings.naming import describe
from hrg_training.settings.presets import budgeted, resolve
from hrg_training.settings.user_parts import UserParts
from hrg_training.settings.worlds import with_world

_PACKAGES = ("hrg-env", "torch", "numpy", "pettingzoo", "gymnasium")


@dataclass(frozen=True, kw_only=True)
class Job:
    """One run to train.

    Attributes:
        stack: it may train as one model with other jobs of its shape.
        name: that of agents which our trainer does not train. Of `settings`, only those of the
            data set then apply.
        variables: its place in a sweep, as the value of each variable.
        stamp: of its folder when the job was planned, so that a later change is noticed.
        drawn: its data set, if that has been drawn already.
    """

    game: GameConfig
    settings: TrainConfig
    seed: int
    folder: RunFolder | None = None
    stamp: Stamp = ()
    parts: UserParts = field(default_factory=UserParts)
    tests: Mapping[str, Rounds] = field(default_factory=dict)
    callback: Callable[[Any], None] | None = None
    device: str = "cpu"
    threads: int = 1
    tensorboard: bool = False
    stack: bool = False
    name: str | None = None
    variables: Mapping[str, Any] = field(default_factory=dict)
    drawn: Dataset | None = None

    def __post_init__(self) -> None:
        parts = self.parts.with_game(self.game)
        object.__setattr__(self, "parts", parts)
        if self.name:
            return
        for role in ("sender", "receiver"):
            if parts.network(role) is not None and parts.policy(role) is not None:
                raise InputError(f"Give either {role} or {role}_policy, not both.")
        if not self.learners:
            raise InputError("Both agents are frozen, so there is nothing to train.")
        if self.settings.compile and parts.code:
            raise InputError(
                f"compile is for the built-in parts, not for your own {min(parts.code)}."
            )
        if frozen := set(self.replaced) - set(self.learners):
            raise InputError(f"The {min(frozen)} does not learn, so it cannot be the new_learner.")
        for role in ("sender", "receiver"):
            if parts.policy(role) is not None and getattr(self.settings, f"{role}s") > 1:
                raise InputError(f"A {role}_policy is one agent, so {role}s must be 1.")
        gumbel = self.settings.algorithm == "gumbel" and parts.objective is None
        if gumbel and parts.receiver_policy is not None:
            raise InputError(
                "Gumbel-softmax needs a gradient through the receiver, which a policy does not "
                "give: use algorithm='reinforce', or a network with freeze='receiver'."
            )

    @property
    def learners(self) -> list[str]:
        """The roles whose weights change."""
        roles = (role for role in ("sender", "receiver") if self.parts.policy(role) is None)
        return [role for role in roles if role != self.settings.freeze]

    @property
    def replaced(self) -> list[str]:
        """The roles that get new agents between generations."""
        if self.settings.generations == 1:
            return []
        return [
            role for role in ("sender", "receiver") if self.settings.new_learner in (role, "both")
        ]

    @property
    def data_seed(self) -> int:
        return self.seed if self.settings.data_seed is None else self.settings.data_seed

    @property
    def finished(self) -> bool:
        return self.folder is not None and self.folder.has(RESULTS)

    def dataset(self) -> Dataset:
        """The stored rounds if there are any, since NumPy may change what a seed draws."""
        if self.folder and self.folder.has(ROUNDS):
            return self.folder.read_data(self.game, self.config())
        data = self.parts.data or self.drawn
        data = data or make_dataset(self.game, self.settings.holdout, self.data_seed)
        meanings_of(data.train)  # a fault in them must show before the training, not after it
        return data

    def config(self) -> dict[str, Any]:
        """The content of `config.json`."""
        described = {name: describe(part) for name, part in self.parts.by_name().items()}
        if self.tests:
            described["tests"] = describe(sorted(self.tests))
        if self.callback:
            described["callback"] = describe(self.callback)
        config = {
            "format_version": FORMAT_VERSION,
            "seed": self.seed,
            "data_seed": self.data_seed,
            "game": game_to_json(self.game),
            "training": asdict(self.settings),
            "own": described,
            "versions": _versions(),
            "device": self.device,
            "threads": self.threads,
            "stack": self.stack,
        }
        if self.name:
            config["name"] = self.name
        if self.variables:
            config["variables"] = self.variables
        return dict(json.loads(json.dumps(config)))


def plan(
    game: Mapping[str, Any],
    settings: Mapping[str, Any],
    seeds: Iterable[int],
    out: Path | None,
    *,
    resume: bool = False,
    overwrite: bool = False,
    template: Mapping[str, Any] | None = None,
    **options: Any,
) -> list[Job]:
    """A job for each seed, from the fields that were given. Nothing is written yet.

    A `template`, in the form of `config.json`, fills in what was not given. The `options` are
    fields of `Job`; with `threads=None` and `device="auto"`, resumed runs keep their own,
    and small new ones take the CPU.
    """
    seeds = checked_seeds(seeds)
    if resume and (overwrite or out is None):
        raise InputError("resume needs a folder in out, and cannot go with overwrite.")
    if out:
        check_not_a_run(out)
    stamps = {seed: RunFolder.of(out, seed).stamp() if out else () for seed in seeds}
    stored = stored_configs(out) if out and resume else {}
    if out and resume and not (stored or game or settings or template):
        _check_no_run_is_missed(out)
    first = next((stored[seed] for seed in (*seeds, *stored) if seed in stored), {})
    if options.get("threads") is None:  # another thread count or device rounds differently
        options["threads"] = first.get("threads", 1)
    options["stack"] = options.get("stack") or first.get("stack", False)
    if options.get("device") == "auto" and first.get("device") == "cpu":
        options["device"] = "cpu"
    jobs = []
    for seed in seeds:
        kept = stored.get(seed, first)  # a seed that is added to resumed ones joins them
        config, training = _layered(game, settings, template or {}, kept)
        folder = RunFolder.of(out, seed) if out else None
        job = Job(
            game=config, settings=training, seed=seed, folder=folder, stamp=stamps[seed], **options
        )
        if job.device == "auto" and not kept and is_small(job):
            job = replace(job, device="cpu")
        if folder and kept:
            now = job.config()
            if seed in stored:
                if may_misname_data(kept) and job.parts.data and not folder.has(ROUNDS):
                    kept["own"]["data"] = now["own"]["data"]  # the run has not begun
                check_same_parts(folder.path, kept["own"], now["own"])
            check_settings(folder.path, kept, now, extensible=_is_extensible(job))
        if folder and seed not in stored and not overwrite:
            check_free(folder)
        jobs.append(job)
    return jobs


def check_tensorboard(job: Job) -> None:
    """Refuse a job that cannot write the TensorBoard log that it is asked for."""
    if job.tensorboard and not find_spec("tensorboard"):
        raise InputError("TensorBoard is not installed: pip install tensorboard")
    if job.tensorboard and not job.folder:
        raise InputError("tensorboard needs a folder in out.")


def check_not_a_run(out: Path) -> None:
    """Refuse a run's own folder as the one that is to hold runs."""
    if out.name.startswith("seed-") and RunFolder(out).has(CONFIG):
        raise InputError(f"{out} is the folder of one run: give the one above it, {out.parent}.")
    if RunFolder(out).is_run():
        raise InputError(f"{out} is the folder of one run. {_how_to_resume(out)}")


def _check_no_run_is_missed(out: Path) -> None:
    """Refuse to begin a default run where the one to resume lies under another name, or deeper."""
    for pattern in (f"*/{CONFIG}", f"*/seed-*/{CONFIG}"):
        for config in sorted(out.glob(pattern)):
            if RunFolder(config.parent).is_run():
                raise InputError(
                    f"{out} holds no run to resume as seed-N, but {config.parent} is one. "
                    f"{_how_to_resume(config.parent)}"
                )


def _how_to_resume(run: Path) -> str:
    seed = RunFolder(run).read_config()["seed"]
    if run == RunFolder.of(run.parent, seed).path:
        return f"To go on with it, give the folder {run.parent}."
    return f"To go on with it, move it to DIR/seed-{seed}, and give the folder DIR."


def _is_extensible(job: Job) -> bool:
    """Whether a longer run would have trained in the same way so far."""
    linear = job.settings.algorithm == "gumbel" and job.settings.temperature_decay is None
    scheduled = linear or job.settings.anneal or job.settings.entropy_penalty
    return not (scheduled or job.replaced or job.parts.objective is not None)


@cache
def _versions() -> dict[str, str]:
    return {"python": platform.python_version(), **{name: version(name) for name in _PACKAGES}}


def checked_seeds(seeds: Iterable[int]) -> list[int]:
    """The seeds as a list, if there are some and they all differ."""
    if not isinstance(seeds, Iterable):
        raise InputError(f"seeds must be a list of seeds, such as range(5), not {seeds!r}.")
    seeds = [check_integer("seed", seed, 0, 2**63 - 1) for seed in seeds]
    if not seeds or len(set(seeds)) < len(seeds):
        raise InputError(f"seeds must be different from each other, and at least one: {seeds}.")
    return seeds


def _layered(
    game: Mapping[str, Any],
    settings: Mapping[str, Any],
    template: Mapping[str, Any],
    stored: Mapping[str, Any],
) -> tuple[GameConfig, TrainConfig]:
    """What was given, over the template, over what is stored, over the preset."""
    fields = {**stored.get("game", {}), **template.get("game", {}), **game}
    if isinstance(declared := fields.get("game"), Mapping):
        raise InputError(
            f"These runs are of your own game, {declared.get('description')}: hand it in again, "
            "from Python."
        )
    if isinstance(channel := fields.get("channel"), str):
        raise InputError(
            f"These runs have your own channel, {channel}: hand it in again, from Python."
        )
    if "objects" in game or "features" in game:  # these decide the two anew
        fields = {k: v for k, v in fields.items() if k in game or k not in ("attributes", "values")}
    config = GameConfig(**with_world(fields))
    base = template.get("training", {})
    if not is_whole(template):  # a file of some settings is checked as flags are
        settings, base = {**budgeted(base), **budgeted(settings)}, {}
    if stored:
        base = {**stored["training"], **base}
    elif is_whole(template) and settings.get("preset", base["preset"]) != base["preset"]:
        raise InputError("A run's config.json holds every value, so no preset can go with it.")
    return config, resolve(config, settings, base)
