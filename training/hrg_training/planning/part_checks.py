"""Checks of the networks, policies, objective and callback that a user hands to `train`."""

import inspect
import warnings
from collections.abc import Mapping
from typing import Any

from torch import nn

from hrg_agents import GumbelSoftmax, Receiver, Reinforce, Sender
from hrg_env import InputError
from hrg_training.settings.agents import ROLES, settings_of
from hrg_training.settings.user_parts import UserParts

_ARGUMENTS = {
    "sender": ("game",),
    "receiver": ("game",),
    "sender_policy": ("observations", "rng"),
    "receiver_policy": ("observations", "rng"),
    "objective": ("sender", "receiver", "batch", "step"),
    "callback": ("epoch",),
}


def check_parts(parts: Mapping[str, Any]) -> None:
    """Refuse a factory, policy, objective or callback that cannot be called as one."""
    for name, part in parts.items():
        if part is None or (name in ROLES and isinstance(part, nn.Module)):
            continue
        arguments = _ARGUMENTS[name]
        try:
            inspect.signature(part).bind(*arguments)
        except TypeError:
            hint = f", or a network (a policy goes in {name}_policy)" if name in ROLES else ""
            raise InputError(
                f"{name} must be a function of ({', '.join(arguments)}){hint}, not {part!r}."
            ) from None
        except ValueError:  # a built-in function, whose signature is unknown
            continue


def warn_of_unused(parts: UserParts, settings: Mapping[str, Any]) -> None:
    """Warn of settings that only the replaced parts would have read, and of idle weights."""
    takes = {
        "sender": settings_of(Sender),
        "receiver": settings_of(Receiver),
        "objective": settings_of(GumbelSoftmax) | settings_of(Reinforce),
    }
    replaced = {name.removesuffix("_policy") for name in parts.by_name()}
    used = {"anneal", "encoder"}.union(*(takes[name] for name in takes if name not in replaced))
    for name in sorted(replaced & set(takes)):
        if unused := sorted(takes[name] & set(settings) - used):
            warnings.warn(f"Your own {name} does not get {', '.join(unused)}.", stacklevel=4)
    objective = parts.objective
    if isinstance(objective, nn.Module) and any(w.requires_grad for w in objective.parameters()):
        warnings.warn(
            "The objective's own weights do not learn: put them in the sender or the receiver.",
            stacklevel=4,
        )
