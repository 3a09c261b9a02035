"""The networks and the objective that a run's settings, or its user, ask for."""

import copy
import inspect
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn

from hrg_agents import (
    GumbelSoftmax,
    Objective,
    Receiver,
    Reinforce,
    Sender,
    TransformerReceiver,
    TransformerSender,
)
from hrg_agents.frozen import FrozenReceiver, FrozenSender
from hrg_agents.networks.feedforward import FeedforwardReceiver, FeedforwardSender
from hrg_agents.policies import ReceiverPolicy, SenderPolicy
from hrg_env import GameConfig, InputError, Policy
from hrg_env.core.spec import Role, check_same_game, check_same_words, spec_of
from hrg_training.settings.config import TrainConfig
from hrg_training.settings.user_parts import UserParts

ROLES: tuple[Role, Role] = ("sender", "receiver")


def build(
    role: Role,
    parts: UserParts,
    game: GameConfig,
    settings: TrainConfig,
    seed: int,
    name: str = "",
) -> nn.Module:
    """Make the untrained agent in this role. Each `name` gets other first weights."""
    if (policy := parts.policy(role)) is not None:
        return FrozenSender(policy, game) if role == "sender" else FrozenReceiver(policy, game)
    with seeded(stream(seed, name or role), torch.device("cpu")):
        if (source := parts.network(role)) is None:
            return _built_in(role, game, settings).cpu()
        network = copy.deepcopy(source if isinstance(source, nn.Module) else source(game))
    if not isinstance(network, nn.Module):
        raise InputError(f"The {role} factory must return an nn.Module, not {network!r}.")
    for method in ("start", "step") if role == "sender" else ("forward",):
        if getattr(type(network), method, None) is getattr(nn.Module, method, None):
            raise InputError(f"A {role} network needs the method {method}().")
    if role == "sender" and getattr(getattr(network, "_speech", None), "role", role) != role:
        raise InputError(
            "A network made with role='receiver' is a receiver's speaker, not a sender."
        )
    if isinstance(theirs := getattr(network, "config", None), GameConfig):
        check_fits(role, theirs, game)
    return network.cpu()


def check_fits(role: Role, theirs: GameConfig, game: GameConfig) -> None:
    """Refuse a network for another world or game. One that scores candidates takes any number."""
    if role == "receiver" and all(spec_of(c).answers_about_candidates for c in (theirs, game)):
        check_same_words("The receiver", theirs, game)
    else:
        check_same_game(f"The {role}", theirs, game, role)


def member_name(role: str, index: int) -> str:
    """The name of a population's member in a checkpoint: `sender`, `sender_1` and so on."""
    return f"{role}_{index}" if index else role


def _built_in(role: str, game: GameConfig, settings: TrainConfig) -> nn.Module:
    network = built_in_network(role, settings)
    return network(game, **{name: getattr(settings, name) for name in settings_of(network)})


def count_weights(role: str, game: GameConfig, settings: TrainConfig) -> int:
    """The weights of the built-in network in this role. None of them is allocated."""
    with torch.device("meta"):
        return sum(weight.numel() for weight in _built_in(role, game, settings).parameters())


def built_in_network(role: str, settings: TrainConfig) -> type[nn.Module]:
    """The class of the network that the settings ask for."""
    if settings.cell == "none":
        return FeedforwardSender if role == "sender" else FeedforwardReceiver
    if settings.cell == "transformer":
        return TransformerSender if role == "sender" else TransformerReceiver
    return Sender if role == "sender" else Receiver


def settings_of(part: type) -> set[str]:
    """The settings that a built-in network or objective takes, under the same names."""
    return set(inspect.signature(part).parameters) & set(TrainConfig.__dataclass_fields__)


def built_in_objective(settings: TrainConfig, parts: UserParts) -> Objective:
    """The objective of the run's algorithm."""
    if parts.receiver_policy is not None:  # it only answers, and has no likelihood to reward
        settings = replace(settings, reward_only=True)
    objective = GumbelSoftmax if settings.algorithm == "gumbel" else Reinforce
    return objective(**{name: getattr(settings, name) for name in settings_of(objective)})


def as_policies(
    sender: nn.Module, receiver: nn.Module, game: GameConfig, *, sample: bool = False
) -> tuple[Policy, Policy]:
    """The two agents as policies."""
    return (
        as_policy("sender", sender, game, sample=sample),
        as_policy("receiver", receiver, game, sample=sample),
    )


def as_policy(role: Role, network: nn.Module, game: GameConfig, *, sample: bool = False) -> Policy:
    """An agent as a policy; one that was given as a policy comes back as it was."""
    if isinstance(network, FrozenSender | FrozenReceiver):
        return network.policy
    return (SenderPolicy if role == "sender" else ReceiverPolicy)(network, game, sample=sample)


def load_weights(role: str, network: nn.Module, tensors: Mapping[str, Tensor]) -> None:
    """Give the network its part of a checkpoint."""
    prefix = f"{role}."
    weights = {k.removeprefix(prefix): v for k, v in tensors.items() if k.startswith(prefix)}
    try:
        network.load_state_dict(weights)
    except RuntimeError as error:
        cause = str(error).splitlines()[1].strip()
        raise InputError(f"The stored weights do not fit this {role}: {cause}") from error


def stream(seed: int, name: str) -> int:
    """The seed of one of a run's random streams, apart from its others and from the data's."""
    return int(np.random.SeedSequence([*name.encode(), seed]).generate_state(1)[0])


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Seed torch's global stream, which initialisation and dropout use, and restore it after."""
    with torch.random.fork_rng(devices=[device] if device.type == "cuda" else []):
        torch.default_generator.manual_seed(seed)
        if device.type == "cuda":
            torch.cuda.manual_seed(seed)
        yield
