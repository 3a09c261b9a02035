"""Playing any two policies on any rounds."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from hrg_env.errors import InputError, check_integer
from hrg_env.game.config import GameConfig, check_same_candidates, check_same_world
from hrg_env.game.messages import is_last, trim
from hrg_env.game.observations import observe, split_observation, width
from hrg_env.game.rounds import Bools, Floats, Ints, Rounds, as_array

_BLOCK = 1 << 21  # observation entries that a policy gets at a time


class Policy(Protocol):
    """A function from observations [B, d] to actions [B], which keeps no state between calls.

    One that has a `config` attribute is refused in another world, by name.
    """

    def __call__(self, observations: Floats, rng: Generator, /) -> ArrayLike: ...


@dataclass(frozen=True, repr=False)
class Played:
    """The outcome of N rounds.

    Attributes:
        messages: [N, L] the symbols said, padded with 0.
        choices: [N] the candidates picked.
        shuffled_choices: [N] the picks when each round gets the message of a random round.
    """

    rounds: Rounds
    messages: Ints
    choices: Ints
    shuffled_choices: Ints

    @property
    def hits(self) -> Bools:
        """[N] True where the target was picked."""
        return np.equal(self.choices, self.rounds.targets)

    @property
    def accuracy(self) -> float:
        """The share of hits."""
        return float(self.hits.mean())

    @property
    def shuffled_accuracy(self) -> float:
        """The accuracy with shuffled messages. Only what lies above it is communication."""
        return float(np.mean(self.shuffled_choices == self.rounds.targets))

    @property
    def accuracy_by_level(self) -> dict[int, float]:
        """The accuracy at each level that the rounds have."""
        return by_level(self.rounds, self.hits)

    @property
    def shuffled_accuracy_by_level(self) -> dict[int, float]:
        """The accuracy with shuffled messages at each level that the rounds have."""
        return by_level(self.rounds, self.shuffled_choices == self.rounds.targets)

    def __repr__(self) -> str:
        return (
            f"<{len(self.rounds):,} rounds played: accuracy {self.accuracy:.3f}, "
            f"with shuffled messages {self.shuffled_accuracy:.3f}>"
        )


def evaluate(sender: Policy, receiver: Policy, rounds: Rounds, seed: int = 0) -> Played:
    """Play the rounds, and play them again with the messages shuffled among them."""
    if not isinstance(rounds, Rounds):
        raise InputError(f"rounds must be Rounds, such as data.test, not {type(rounds).__name__}.")
    if len(rounds) == 0:
        raise InputError("There are no rounds to evaluate.")
    check_policy("sender", sender, rounds.config)
    check_policy("receiver", receiver, rounds.config)
    warn_of_different_splits(*(getattr(agent, "split", None) for agent in (sender, receiver)))
    rng = np.random.default_rng(check_integer("seed", seed, 0))
    messages = speak(sender, rounds, rng)
    choices = choose(receiver, rounds, messages, rng)
    shuffled = messages[rng.permutation(len(rounds))]
    return Played(rounds, messages, choices, choose(receiver, rounds, shuffled, rng))


def speak(sender: Policy, rounds: Rounds, rng: Generator) -> Ints:
    """[N, L] the sender's messages, padded with 0. It is asked only where it has the turn."""
    config = rounds.config
    messages = np.zeros((len(rounds), config.num_positions), np.int64)
    for block in _blocks(rounds):
        observations = observe(rounds[block], "sender")
        so_far = split_observation(config, observations)["message"]
        rows = np.arange(len(observations))
        for position in range(config.num_positions):
            symbols = act("sender", sender, observations[rows], config.num_symbols, rng)
            messages[block][rows, position] = symbols
            so_far[rows, position, symbols] = 1
            rows = rows[~is_last(config, position, symbols)]
            if len(rows) == 0:
                break
    return messages


def choose(receiver: Policy, rounds: Rounds, messages: ArrayLike, rng: Generator) -> Ints:
    """[N] the receiver's picks, having heard `messages` [N, L] up to their ends."""
    config = rounds.config
    shape = (len(rounds), config.num_positions)
    heard = trim(config, check_actions("The messages", messages, shape, config.num_symbols))
    choices = np.zeros(len(rounds), np.int64)
    for block in _blocks(rounds):
        observations = observe(rounds[block], "receiver", heard[block])
        choices[block] = act("receiver", receiver, observations, config.num_candidates, rng)
    return choices


def act(role: str, policy: Policy, observations: Floats, choices: int, rng: Generator) -> Ints:
    """[B] the policy's actions, checked to lie below `choices`."""
    actions = policy(observations, rng)
    return check_actions(f"The {role}'s actions", actions, (len(observations),), choices)


def check_actions(name: str, actions: ArrayLike, shape: tuple[int, ...], choices: int) -> Ints:
    """Return the actions as an array, if they are integers of this shape below `choices`."""
    array = as_array(name, actions)
    if array.dtype.kind not in "iu":
        kind = type(actions).__name__ if array.dtype == object else array.dtype
        raise InputError(f"{name} must be integers, not {kind}.")
    if array.shape != shape:
        raise InputError(f"{name} must have shape {shape}, not {array.shape}.")
    if array.size and not 0 <= array.min() <= array.max() < choices:
        wrong = array.min() if array.min() < 0 else array.max()
        raise InputError(f"{name} must be from 0 to {choices - 1}, not {wrong}.")
    return array.astype(np.int64, copy=False)


def check_policy(role: str, policy: object, config: GameConfig) -> None:
    """Refuse what is no policy, or one that says that it was made for another world or role."""
    if not callable(policy):
        raise InputError(
            f"The {role} must be a function policy(observations, rng), not {type(policy).__name__}."
        )
    if isinstance(policy, type):
        raise InputError(f"The {role} is the class {policy.__name__}: give an instance of it.")
    if hasattr(policy, "state_dict") and hasattr(policy, "split"):  # as a run's networks have
        raise InputError(f"The {role} is a network, not a policy: use run.policies().")
    if getattr(policy, "role", role) != role:
        raise InputError(f"The {role} was given a policy for the other agent: are they swapped?")
    if isinstance(theirs := getattr(policy, "config", None), GameConfig):
        check_same_world(f"The {role}", theirs, config)
        if role == "receiver":
            check_same_candidates("The receiver", theirs, config)


def warn_of_different_splits(*splits: str | None) -> None:
    """Warn unless all that is known of the agents' training rounds (see `split_id`) agrees."""
    if len(set(splits) - {None}) > 1:
        warnings.warn(
            "The agents were trained on different splits, so one's test rounds may be another's "
            "training rounds: give runs that are to meet the same data_seed and holdout.",
            stacklevel=3,
        )


def by_level(rounds: Rounds, hits: Bools) -> dict[int, float]:
    """The share of `hits` [N] at each level that the rounds have."""
    levels = rounds.levels
    return {int(level): float(hits[levels == level].mean()) for level in np.unique(levels)}


def _blocks(rounds: Rounds) -> Iterator[slice]:
    size = max(1, _BLOCK // width(rounds.config, "state"))
    return (slice(start, start + size) for start in range(0, len(rounds), size))
