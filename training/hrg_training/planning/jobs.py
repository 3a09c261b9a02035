"""A job: all that one run is to do, with its settings made whole."""

import json
import platform
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from functools import cache
from importlib.metadata import version
from typing import Any, get_args

from hrg_env import Dataset, GameConfig, InputError, Rounds, make_dataset
from hrg_env.core.config import refuse_dialogue, script_of
from hrg_env.core.meanings import meanings_of
from hrg_env.core.spec import Role
from hrg_training.runs.folder import (
    FORMAT_VERSION,
    RESULTS,
    ROUNDS,
    RunFolder,
    Stamp,
)
from hrg_training.runs.start import Start
from hrg_training.settings.config import TrainConfig
from hrg_training.settings.games import game_to_json
from hrg_training.settings.naming import describe
from hrg_training.settings.user_parts import UserParts

_PACKAGES = ("hrg-env", "torch", "numpy", "pettingzoo", "gymnasium")


@dataclass(frozen=True, kw_only=True)
class Job:
    """One run to train.

    Attributes:
        stack: whether the run may train as one model with other jobs of its shape.
        name: the name of agents that our trainer does not train. Of `settings`, only those of the
            data set then apply.
        variables: its place in a sweep, as the value of each variable.
        by_seed: a sweep's `setup` made its parts for its seed alone.
        stamp: the folder's stamp when the job was planned, so that a later change is noticed.
        start: the trained agents that it goes on from.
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
    by_seed: bool = False
    start: Start | None = None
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
        if self.settings.new_agent != "none" and not self.start:
            raise InputError("new_agent needs a run to go on from, in start (--start).")
        if self.settings.steps == 0 and not self.start:
            raise InputError("steps must be at least 1, unless it is to score a start (--start).")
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
        if gumbel and parts.sender_policy is not None and script_of(self.game).replies:
            raise InputError(
                "Gumbel-softmax needs a gradient through the sender to learn replies, which a "
                "policy does not give: use algorithm='reinforce'."
            )
        if self.settings.compile:
            refuse_dialogue(self.game, "compile unrolls a single message")

    @property
    def learners(self) -> list[str]:
        """The roles whose weights change."""
        roles = (role for role in ("sender", "receiver") if self.parts.policy(role) is None)
        return [role for role in roles if role != self.settings.freeze]

    @property
    def replaced(self) -> list[Role]:
        """The roles that get new agents between generations."""
        if self.settings.generations == 1:
            return []
        return [role for role in get_args(Role) if self.settings.new_learner in (role, "both")]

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
        draw = self.start.dataset if self.start else make_dataset
        data = data or draw(self.game, self.settings.holdout, self.data_seed)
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
        if self.by_seed:
            config["by_seed"] = True
        if self.start:
            config["start"] = self.start.origins
        if self.variables:
            config["variables"] = self.variables
        return dict(json.loads(json.dumps(config)))


@cache
def _versions() -> dict[str, str]:
    return {"python": platform.python_version(), **{name: version(name) for name in _PACKAGES}}
