"""Planning a run that goes on from trained agents: those of `start`, or networks of runs.

`train(sender=run.sender)` takes one network and how it learned. `train(start=run)` also takes the
run's game, split, budget and population.
"""

from __future__ import annotations

import hashlib
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, get_args

import numpy as np

from hrg_env import Dataset, GameConfig, InputError, Rounds
from hrg_env.core.config import script_of
from hrg_env.core.spec import Role, check_same_game
from hrg_training.planning import origins
from hrg_training.runs.experience import Experience
from hrg_training.runs.run import Run, run_of_network
from hrg_training.runs.start import TEST_OBJECTS, Start
from hrg_training.settings.config import TrainConfig
from hrg_training.settings.games import game_to_json, settings_of_game
from hrg_training.settings.naming import describe
from hrg_training.settings.user_parts import UserParts

if TYPE_CHECKING:
    from torch import nn

# The game's settings that leave its rounds as they are.
_OF_THE_TALK = {
    *("vocab_size", "vocab_factor", "max_length", "noise", "erasure", "symbol_cost", "channel"),
    *("exchanges", "first_speaker", "reply_length", "reply_vocab_size"),
}


@dataclass(frozen=True)
class Beginning:
    """How one seed begins.

    Attributes:
        origin: its run in `start`, if that was given.
        asked: the training settings that the user chose.
        stored: the `config.json` of the run that it resumes or joins, if there is one.
    """

    origin: Run | None
    parts: UserParts
    asked: Mapping[str, Any]
    stored: Mapping[str, Any]

    def settings(self, game: GameConfig) -> dict[str, Any]:
        """The training settings that the agents bring along. Any that are given come first."""
        if self.origin:
            found = origins.inherited_settings(self.origin, self.asked, game)
            for role in self._roles_of_origin():
                found |= origins.shape_settings(self.origin, role)
            return found
        runs = self._runs_of_networks()
        if not runs:
            return {}
        # Too high a rate destroys a trained network, whereas too low a one only slows it.
        learners = [role for role in runs if role != self.asked.get("freeze")] or list(runs)
        role = min(learners, key=lambda role: runs[role].settings.learning_rate)
        found = origins.learning_settings(runs[role], self.asked, game)
        for each in [each for each in runs if runs[each] is runs[role]]:
            found |= origins.shape_settings(runs[each], each)
        chooses = [name for name in ("preset", "cell") if name in self.asked]
        return {} if any(self.asked[name] != found[name] for name in chooses) else found

    def agents(
        self, game: GameConfig, settings: TrainConfig
    ) -> tuple[TrainConfig, UserParts, Start | None]:
        """The job's settings and parts once the trained agents are taken out as its start."""
        if self.origin:
            return self._from_origin(self.origin, game, settings)
        parts, members, runs = self.parts, {}, self._runs_of_networks()
        for role, run in runs.items():
            network: Any = parts.network(role)
            shape = origins.shape_settings(run, role)
            # A run of an earlier release has the network as its own part, and resumes so. Between
            # generations, such a part is put back to the weights that it was given.
            stays_own = role in self.stored.get("own", {}) or settings.generations > 1
            fits = all(getattr(settings, name) == value for name, value in shape.items())
            if fits and not stays_own and _is_as_built(network, run._network(role)):
                _check_fits(role, run, game)
                parts, members[role] = _with(parts, role, None), [network]
        return settings, parts, _start(members, runs, by_weights=True) if members else None

    def _runs_of_networks(self) -> dict[Role, Run]:
        """For each built-in network that was handed in, the run that trained it."""
        found = {role: run_of_network(self.parts.network(role)) for role in get_args(Role)}
        return {role: run for role, run in found.items() if run and role not in run.config["own"]}

    def _roles_of_origin(self) -> list[Role]:
        """The roles whose weights are the origin's: not new, not a policy, and not replaced."""
        assert self.origin is not None
        own, roles = self.origin.config["own"], []
        new = self.asked.get("new_agent", self.stored.get("training", {}).get("new_agent"))
        for role in get_args(Role):
            network = self.parts.network(role)
            is_policy = f"{role}_policy" in own or self.parts.policy(role) is not None
            is_replaced = network is not None and describe(network) != own.get(role)
            if not (role == new or is_policy or is_replaced):
                roles.append(role)
        return roles

    def _from_origin(
        self, origin: Run, game: GameConfig, settings: TrainConfig
    ) -> tuple[TrainConfig, UserParts, Start]:
        roles, parts = self._roles_of_origin(), self._with_code_of(origin, settings)
        if not roles:
            raise InputError("Neither agent of start would go on, as both are new or replaced.")
        members = {}
        for role in roles:
            for name, value in origins.shape_settings(origin, role).items():
                if getattr(settings, name) != value:
                    raise InputError(
                        f"The {role} of start was built with {name}={value!r}, so that cannot "
                        f"change to {getattr(settings, name)!r}."
                    )
            if role not in origin.config["own"]:
                _check_fits(role, origin, game)
            holder = origin if role not in origin.config["own"] else replace(origin, _parts=parts)
            count = getattr(origin.settings, f"{role}s")
            members[role] = [holder._network(role, index) for index in range(count)]
        further = {}
        if parts.data is None and self.asked.get("data_seed") is None:
            resumed = self.stored.get("start", {}).get(roles[0], {}).get("seed") == origin.seed
            data_seed = self.stored["data_seed"] if resumed else origin.data_seed
            settings = replace(settings, data_seed=data_seed)
            if "holdout" not in self.asked and (data := _own_data(origin, game)):
                parts = replace(parts, data=data)
                settings = replace(settings, holdout="none")
            elif _needs_test_objects(origin, game, settings):
                further[TEST_OBJECTS] = np.unique(origin.data.test.objects, axis=0)
        return settings, parts, _start(members, dict.fromkeys(roles, origin), further)

    def _with_code_of(self, origin: Run, settings: TrainConfig) -> UserParts:
        """The parts, with the origin's own networks, policies and objective where none is given."""
        parts = self.parts
        for role in get_args(Role):
            if not parts.replaces(role) and role != settings.new_agent:
                origin._check_at_hand(role)
                parts = _with(parts, role, origin._parts.network(role))
                parts = _with(parts, f"{role}_policy", origin._parts.policy(role))
        if parts.objective is None and (name := origin.config["own"].get("objective")):
            parts = replace(parts, objective=origin._parts.objective)
            if parts.objective is None:
                warnings.warn(
                    f"The run in start was trained with your own objective, {name}, which its "
                    "files do not hold. It goes on with the built-in one, unless you hand that in.",
                    stacklevel=2,
                )
        return parts


def _with(parts: UserParts, name: str, part: Any) -> UserParts:
    return replace(parts, **{name: part})


def _check_fits(role: Role, origin: Run, game: GameConfig) -> None:
    from hrg_training.settings.agents import check_fits  # which loads torch

    check_fits(role, origin.game, game)
    is_recurrent = origin.settings.cell not in ("none", "transformer")
    if role == "receiver" and is_recurrent and script_of(game).replies:
        # Its replies come from a layer with a place for each candidate.
        check_same_game("A recurrent receiver that replies", origin.game, game, role)


def _is_as_built(network: nn.Module, built: nn.Module) -> bool:
    """Whether the user has changed at most the network's weights, so that these say all."""

    def outline(whole: nn.Module) -> list[Any]:
        hooks = [
            (type(layer), len(hooks))
            for layer in whole.modules()
            for name, hooks in vars(layer).items()
            if name.endswith("_hooks")
        ]
        weights = [(k, w.shape, w.dtype, w.requires_grad) for k, w in whole.named_parameters()]
        methods = [name for name, value in vars(whole).items() if callable(value)]
        return [repr(whole), hooks, weights, methods]

    return outline(network) == outline(built)


def _own_data(origin: Run, game: GameConfig) -> Dataset | None:
    """The data set that was handed to the origin, if its rounds are still those of `game`."""
    if "data" not in origin.config["own"]:
        return None
    before, now = settings_of_game(origin.game), settings_of_game(game)
    ignored = {*_OF_THE_TALK, "columns", "game"}
    if any(before.get(name) != now[name] for name in now if name not in ignored):
        return None
    if game_to_json(origin.game)["game"] != game_to_json(game)["game"]:
        return None
    return Dataset(*(Rounds._unchecked(game, each.columns) for each in origin.data.splits.values()))


def _needs_test_objects(origin: Run, game: GameConfig, settings: TrainConfig) -> bool:
    """Whether the same holdout and seed would hold out other objects than the origin's."""
    holdouts = {settings.holdout, origin.settings.holdout}
    if not (game.objects and holdouts <= {"objects", "unseen"}):
        return False
    inherited = origin._start is not None and origin._start.keeps_test_objects
    return inherited or not np.array_equal(game.objects.objects, origin.game.objects.objects)


def _start(
    members: Mapping[Role, list[Any]],
    runs: Mapping[Role, Run],
    further: Mapping[str, Any] | None = None,
    *,
    by_weights: bool = False,
) -> Start:
    """The start with these networks, each role's from its run.

    Args:
        further: arrays to store with them.
        by_weights: runs may be averaged only if they begin with the very same weights.
    """
    import torch
    from safetensors.torch import save

    from hrg_training.settings.agents import member_name

    tensors: dict[str, Any] = {}
    about, experience = {}, None
    for role, networks in members.items():
        run = runs[role]
        weights = {
            f"{member_name(role, index)}.{name}": weight.to("cpu", copy=True).contiguous()
            for index, network in enumerate(networks)
            for name, weight in network.state_dict().items()
        }
        tensors |= weights
        checksum = _checksum(save(weights))
        condition = _checksum(ascii(sorted(run.condition.items())).encode())
        about[role] = {
            "folder": run.folder and str(run.folder),
            "seed": run.seed,
            "members": len(networks),
            "condition": (checksum if by_weights else condition)[:8],
            "weights": checksum,
        }
        trained = Experience.of(run.data.train)
        if run._start and role in run._start.origins:
            trained |= run._start.experience
        experience = trained if experience is None else experience | trained
    assert experience is not None
    arrays = {**experience.as_arrays(), **(further or {})}
    tensors |= {name: torch.tensor(np.ascontiguousarray(array)) for name, array in arrays.items()}
    return Start({str(role): each for role, each in about.items()}, save(tensors))


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
