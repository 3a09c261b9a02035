"""The protocol `Policy`, and the checks of a policy and of its actions."""

import warnings
from typing import Protocol

from numpy.random import Generator
from numpy.typing import ArrayLike

from hrg_env.core.actions import answers_in, replies_in
from hrg_env.core.answers import check_actions
from hrg_env.core.config import GameConfig
from hrg_env.core.rounds import Floats, Ints
from hrg_env.core.spec import Role, check_same_game
from hrg_env.errors import InputError


class Policy(Protocol):
    """A function from observations [B, d] to actions, which keeps no state between calls.

    A sender gives a symbol [B], and a receiver an answer [B, ...] from the game's answer space.
    Where the receiver also replies, it gives rows [B, 1 + m] of a symbol and the answer's m
    entries, or only the part that the observations' turn needs.
    A policy that has a `config` attribute is refused in another world, by name.
    """

    def __call__(self, observations: Floats, rng: Generator, /) -> ArrayLike: ...


def act(
    role: Role, policy: Policy, observations: Floats, config: GameConfig, rng: Generator
) -> Ints:
    """The sender's symbols [B] or the receiver's answers [B, ...], checked."""
    name, actions, batch = f"The {role}'s actions", policy(observations, rng), (len(observations),)
    if role == "sender":
        return check_actions(name, actions, batch, config.num_symbols)
    return answers_in(name, actions, batch, config)


def next_symbols(
    role: Role, policy: Policy, observations: Floats, config: GameConfig, rng: Generator
) -> Ints:
    """[B] the next symbols of the sender's messages or of the receiver's replies, checked."""
    if role == "sender":
        return act(role, policy, observations, config, rng)
    actions = policy(observations, rng)
    return replies_in("The receiver's actions", actions, (len(observations),), config)


def check_policy(role: Role, policy: object, config: GameConfig) -> None:
    """Refuse what is no policy, or one that says that it was made for another world or role."""
    if not callable(policy):
        raise InputError(
            f"The {role} must be a function policy(observations, rng), not {type(policy).__name__}."
        )
    if isinstance(policy, type):
        raise InputError(f"The {role} is the class {policy.__name__}: give an instance of it.")
    if hasattr(policy, "state_dict") and hasattr(policy, "_hrg_split"):  # a run's network
        raise InputError(f"The {role} is a network, not a policy: use run.policies().")
    if getattr(policy, "role", role) != role:
        raise InputError(f"The {role} was given a policy for the other agent: are they swapped?")
    if isinstance(theirs := getattr(policy, "config", None), GameConfig):
        check_same_game(f"The {role}", theirs, config, role)


def warn_of_different_splits(*splits: str | None) -> None:
    """Warn unless all that is known of the agents' training rounds (see `split_id`) agrees."""
    if len(set(splits) - {None}) > 1:
        warnings.warn(
            "The agents were trained on different splits, so one's test rounds may be another's "
            "training rounds: give runs that are to meet the same data_seed and holdout.",
            stacklevel=3,
        )
