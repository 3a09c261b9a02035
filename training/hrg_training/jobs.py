"""What a run is to do: its settings made whole, and checked against what its folder holds."""

import json
import platform
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, is_dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from hrg_env import Dataset, GameConfig, InputError, Rounds, make_dataset
from hrg_env.errors import check_integer
from hrg_env.game.config import check_same_world
from hrg_training.folder import (
    CONFIG,
    FORMAT_VERSION,
    LANGUAGE,
    RESULTS,
    ROUNDS,
    RunFolder,
)
from hrg_training.presets import check_names, resolve
from hrg_training.settings import TrainConfig

_PACKAGES = ("hrg-env", "torch", "numpy", "pettingzoo", "gymnasium")


@dataclass(frozen=True, kw_only=True)
class Job:
    """One run to train.

    Attributes:
        own: the user's networks, policies, objective and data, by their argument's name.
    """

    game: GameConfig
    settings: TrainConfig
    seed: int
    folder: RunFolder | None = None
    own: Mapping[str, Any] = field(default_factory=dict)
    tests: Mapping[str, Rounds] = field(default_factory=dict)
    callback: Callable[[Any], None] | None = None
    device: str = "cpu"
    threads: int = 1
    tensorboard: bool = False

    def __post_init__(self) -> None:
        for role in ("sender", "receiver"):
            if role in self.own and f"{role}_policy" in self.own:
                raise InputError(f"Give either {role} or {role}_policy, not both.")
        if not self.learners:
            raise InputError("Both agents are frozen, so there is nothing to train.")
        gumbel = self.settings.algorithm == "gumbel" and "objective" not in self.own
        if gumbel and "receiver_policy" in self.own:
            raise InputError(
                "Gumbel-softmax needs a gradient through the receiver, which a policy does not "
                "give: use algorithm='reinforce', or a network with freeze='receiver'."
            )
        for name, rounds in self.tests.items():
            if name in ("train", "validation", "test"):
                raise InputError(f"The test set {name!r} needs a name that no split has.")
            if not isinstance(rounds, Rounds) or len(rounds) == 0:
                raise InputError(f"The test set {name!r} must be Rounds, and not empty.")
            check_same_world(f"The test set {name!r}", rounds.config, self.game)

    @property
    def learners(self) -> list[str]:
        """The roles whose weights change."""
        frozen = {self.settings.freeze, *(k[:-7] for k in self.own if k.endswith("_policy"))}
        return [role for role in ("sender", "receiver") if role not in frozen]

    @property
    def data_seed(self) -> int:
        return self.seed if self.settings.data_seed is None else self.settings.data_seed

    @property
    def finished(self) -> bool:
        return self.folder is not None and self.folder.has(RESULTS)

    def dataset(self) -> Dataset:
        """The stored rounds if there are any, since NumPy may change what a seed draws."""
        if self.folder and self.folder.has(ROUNDS):
            return self.folder.read_data(self.game)
        return self.own.get("data") or make_dataset(
            self.game, self.settings.holdout, self.data_seed
        )

    def config(self) -> dict[str, Any]:
        """The content of `config.json`."""
        config = {
            "format_version": FORMAT_VERSION,
            "seed": self.seed,
            "data_seed": self.data_seed,
            "game": asdict(self.game),
            "training": asdict(self.settings),
            "own": {name: _describe(part) for name, part in self.own.items()},
            "versions": {"python": platform.python_version(), **{p: version(p) for p in _PACKAGES}},
            "device": self.device,
            "threads": self.threads,
        }
        return dict(json.loads(json.dumps(config)))


def plan(
    game: Mapping[str, Any],
    settings: Mapping[str, Any],
    seeds: Sequence[int],
    out: Path | None,
    *,
    resume: bool = False,
    overwrite: bool = False,
    template: Mapping[str, Any] | None = None,
    **options: Any,
) -> list[Job]:
    """A job for each seed, from the fields that were given. Nothing is written yet.

    A `template`, in the form of `config.json`, fills in what was not given.
    """
    seeds = [check_integer("seed", seed, 0, 2**63 - 1) for seed in seeds]
    if not seeds or len(set(seeds)) < len(seeds):
        raise InputError(f"seeds must be different from each other, and at least one: {seeds}.")
    if resume and (overwrite or out is None):
        raise InputError("resume needs a folder in out, and cannot go with overwrite.")
    folders = {seed: RunFolder(out / f"seed-{seed}") for seed in seeds} if out else {}
    stored = {s: f.read_config() for s, f in folders.items() if resume and f.has(CONFIG)}
    jobs = []
    for seed in seeds:
        # A seed that is added to resumed ones joins their condition.
        base = template or stored.get(seed) or next(iter(stored.values()), {})
        check_names(base.get("game", {}), GameConfig)
        config = GameConfig(**{**base.get("game", {}), **game})
        training = resolve(config, settings, base.get("training"))
        job = Job(game=config, settings=training, seed=seed, folder=folders.get(seed), **options)
        if seed in stored:
            _check_resumable(job, stored[seed])
        elif job.folder and not overwrite and (job.finished or job.folder.epochs_done()):
            raise InputError(
                f"{job.folder.path} already holds a run: choose another folder (--out), "
                "go on with it (--resume) or replace it (--overwrite)."
            )
        jobs.append(job)
    return jobs


def claim(jobs: Sequence[Job], *, resume: bool) -> None:
    """Write each job's `config.json`, so that even runs that never began can be resumed."""
    for job in jobs:
        if job.folder is None:
            continue
        if not (resume and job.folder.has(CONFIG)):
            job.folder.clear()
        elif job.folder.read_config()["training"] != asdict(job.settings):  # more epochs
            job.folder.remove(RESULTS, LANGUAGE)
        else:
            continue
        job.folder.write_json(CONFIG, job.config())


def _check_resumable(job: Job, stored: Mapping[str, Any]) -> None:
    assert job.folder is not None
    config = job.config()
    before = {**stored["game"], **stored["training"], **stored["own"]}
    now = {**config["game"], **config["training"], **config["own"]}
    changed = [name for name in {**before, **now} if before.get(name) != now.get(name)]
    reason = ""
    if changed == ["epochs"] and now["epochs"] > before["epochs"]:
        if not job.settings.depends_on_budget and "objective" not in job.own:
            changed = []
        reason = ", since its schedule depends on their number"
    if changed:
        changes = "; ".join(f"{k} from {before.get(k)!r} to {now.get(k)!r}" for k in changed)
        raise InputError(f"Resuming {job.folder.path} cannot change {changes}{reason}.")
    if "data" in job.own and job.folder.has(ROUNDS):
        for given, kept in zip(
            job.own["data"].splits.values(), job.dataset().splits.values(), strict=True
        ):
            if not all(map(np.array_equal, _arrays(given), _arrays(kept))):
                raise InputError(f"Resuming {job.folder.path} cannot change its data set.")


def _arrays(rounds: Rounds) -> tuple[Any, ...]:
    return rounds.objects, rounds.relevance, rounds.candidates


def _describe(part: Any) -> str:
    """A name for something of the user's, which is the same in the next process."""
    if isinstance(part, Dataset):
        return "Dataset"
    if isinstance(part, partial):
        arguments = [*map(repr, part.args), *(f"{k}={v!r}" for k, v in part.keywords.items())]
        text = f"{_describe(part.func)}({', '.join(arguments)})"
    elif is_dataclass(part) and not isinstance(part, type):
        text = repr(part)
    else:
        text = getattr(part, "__name__", type(part).__name__)
    return re.sub(r" at 0x\w+", "", text)
