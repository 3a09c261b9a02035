"""The published experiments, as data."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

from hrg_env import GameConfig, InputError
from hrg_env.core.config import Sampling
from hrg_training.planning.jobs import Job
from hrg_training.planning.requests import plan
from hrg_training.runs.published import CONDITIONS, game_of_study
from hrg_training.settings.games import settings_of_game
from hrg_training.settings.user_parts import UserParts

HOLDOUTS = ("objects", "abstractions")  # of the hierarchical game's experiments
ALL_HOLDOUTS = (*HOLDOUTS, "concepts", "specific", "generic")
SAMPLINGS: tuple[Sampling, ...] = ("unbalanced", "balanced")
WORLDS = {
    "3,4": (3, 4),
    "3,8": (3, 8),
    "3,16": (3, 16),
    "4,4": (4, 4),
    "4,8": (4, 8),
    "5,4": (5, 4),
}


@dataclass(frozen=True)
class Experiment:
    """One game under one set of settings, and how often the paper ran it."""

    world: str
    sampling: Sampling = "unbalanced"
    factor: int = 3
    settings: Mapping[str, Any] = field(default_factory=dict)
    holdouts: Sequence[str] = HOLDOUTS
    seeds: Sequence[int] = range(5)
    epochs: int = 300

    @property
    def game(self) -> GameConfig:
        attributes, values = WORLDS[self.world]
        return GameConfig(
            attributes=attributes,
            values=values,
            distractor_sampling=self.sampling,
            vocab_factor=self.factor,
        )

    @property
    def name(self) -> str:
        """The name of its folders, such as `D4-8_balanced_f2`."""
        settings = (f"{name}-{value}" for name, value in self.settings.items())
        world = f"D{self.world.replace(',', '-')}"
        return "_".join([world, self.sampling, f"f{self.factor}", *settings])

    @property
    def label(self) -> str:
        usual = (self.sampling, self.factor) == ("unbalanced", 3)
        rules = "" if usual else f" {self.sampling}, factor {self.factor}"
        return self.game.world + rules


@dataclass(frozen=True)
class ConceptExperiment:
    """One condition of one of the concept game's studies, in one world."""

    world: str
    study: str
    condition: str
    seeds: Sequence[int] = range(5)
    epochs: int = 300

    @property
    def game(self) -> GameConfig:
        return game_of_study(self.study, self.condition, *WORLDS[self.world])

    @property
    def holdouts(self) -> Sequence[str]:
        return [CONDITIONS[self.study, self.condition][1]]

    @property
    def settings(self) -> Mapping[str, Any]:
        return {"batch_size": 16} if self.study == "pragmatics" else {}

    @property
    def name(self) -> str:
        """The name of its folders, before the holdout, such as `D3-4_context-aware`."""
        condition = "" if self.condition in self.holdouts else f"-{self.condition}"
        return f"D{self.world.replace(',', '-')}_{self.study}{condition}"


AnyExperiment = Experiment | ConceptExperiment

PARTS: dict[str, Sequence[AnyExperiment]] = {
    "main": [Experiment(world) for world in WORLDS],
    "appendix-a": [
        Experiment("4,8", sampling, factor) for sampling, factor in product(SAMPLINGS, (1, 2, 3, 4))
    ],
    "appendix-b": [
        Experiment(
            world,
            settings={
                "batch_size": batch_size,
                "learning_rate": rate,
                "hidden_size": hidden_size,
                "embedding_size": hidden_size // 2,
                "temperature_decay": decay,
            },
            holdouts=["objects"],
            seeds=[0],
            epochs=60,
        )
        for world, batch_size, rate, hidden_size, decay in product(
            ("3,4", "5,4", "3,16"), (32, 64, 128), (0.0005, 0.001), (128, 256), (0.97, 0.99)
        )
    ],
    **{
        part: [
            ConceptExperiment(world, study, condition)
            for world in WORLDS
            for study, condition in CONDITIONS
            if study == part
        ]
        for part in ("context", "zero-shot", "pragmatics")
    },
}


def plan_experiments(
    parts: Sequence[str],
    out: Path,
    *,
    preset: str = "paper",
    worlds: Collection[str] = WORLDS,
    holdouts: Collection[str] = ALL_HOLDOUTS,
    seeds: Sequence[int] | None = None,
    epochs: int | None = None,
    device: str = "cpu",
    compile: bool = False,
    stack: bool = False,
) -> list[tuple[AnyExperiment, Job]]:
    """The chosen runs, in `out/<preset>/<experiment>_<holdout>/`. Nothing is written yet."""
    if unknown := [part for part in parts if part not in PARTS]:
        raise InputError(f"{unknown[0]!r} is no part of the paper: choose from {', '.join(PARTS)}.")
    if preset != "paper" and "appendix-b" in parts:
        raise InputError("appendix-b searches the settings of the preset 'paper', and no other's.")
    # Parts may share an experiment, which is then run once.
    chosen = {(e.name, *e.holdouts): e for part in parts for e in PARTS[part] if e.world in worlds}
    runs = []
    for experiment in chosen.values():
        settings: dict[str, Any] = {
            "preset": preset,
            **(experiment.settings if preset == "paper" else {}),
        }
        if compile:  # otherwise a resumed run keeps its own
            settings["compile"] = True
        if epochs is not None or preset == "paper":
            settings["epochs"] = experiment.epochs if epochs is None else epochs
        for holdout in filter(holdouts.__contains__, experiment.holdouts):
            jobs = plan(
                settings_of_game(experiment.game),
                {**settings, "holdout": holdout},
                seeds or experiment.seeds,
                out / preset / f"{experiment.name}_{holdout}",
                resume=True,
                device=device,
                stack=stack,
                **_own_parts(experiment, preset),
            )
            runs += [(experiment, job) for job in jobs]
    if not runs:
        raise InputError(f"{' and '.join(parts)} has no run in these worlds and holdouts.")
    return runs


def _own_parts(experiment: AnyExperiment, preset: str) -> dict[str, Any]:
    """The fields of a `Job` for a study that trains in a way of its own."""
    if (
        preset == "paper"
        and isinstance(experiment, ConceptExperiment)
        and experiment.study == "pragmatics"
    ):
        from hrg_training.reproduce.pragmatics import StopOnPlateau, batch_mean_loss  # loads torch

        return {"parts": UserParts(objective=batch_mean_loss), "callback": StopOnPlateau()}
    return {}
