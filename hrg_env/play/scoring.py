"""Playing any two policies on any rounds."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from hrg_env.core.answers import check_actions, check_answers
from hrg_env.core.channel import is_clean, transmit, trim
from hrg_env.core.config import GameConfig
from hrg_env.core.observations import observe, width
from hrg_env.core.protocol import game_of, rewards_of
from hrg_env.core.rounds import Bools, Floats, Ints, Rewards, Rounds
from hrg_env.core.spec import Role, check_same_game, spec_of
from hrg_env.errors import InputError, check_integer
from hrg_env.play.conversation import Channel
from hrg_env.play.gap import gap_interval, units_of

_BLOCK = 1 << 21  # observation entries that a policy gets at a time


class Policy(Protocol):
    """A function from observations [B, d] to actions, which keeps no state between calls.

    A sender gives a symbol [B], and a receiver an answer [B, ...] from the game's answer space.
    One that has a `config` attribute is refused in another world, by name.
    """

    def __call__(self, observations: Floats, rng: Generator, /) -> ArrayLike: ...


@dataclass(frozen=True, repr=False)
class Played:
    """The outcome of N rounds.

    Attributes:
        messages: [N, L] the symbols said, padded with 0.
        choices: [N, ...] the receiver's answers; in the hierarchical game, the candidates picked.
        shuffled_choices: [N, ...] the answers when each round gets the message of a random round.
        heard: [N, L] the symbols that arrived, if the channel can change them; else `None`.
    """

    rounds: Rounds
    messages: Ints
    choices: Ints
    shuffled_choices: Ints
    heard: Ints | None = None
    _clean_choices: Ints | None = None  # in that case, the answers to the messages as said

    @property
    def rewards(self) -> Rewards:
        """[N] what each answer earned, from 0 to 1."""
        return rewards_of(self.rounds, self.choices)

    @property
    def shuffled_rewards(self) -> Rewards:
        """[N] the same with shuffled messages."""
        return rewards_of(self.rounds, self.shuffled_choices)

    @property
    def hits(self) -> Bools:
        """[N] True where the answer was wholly right."""
        return np.equal(self.rewards, 1)

    @property
    def accuracy(self) -> float:
        """The mean reward."""
        return float(self.rewards.mean())

    @property
    def shuffled_accuracy(self) -> float:
        """The accuracy with shuffled messages. Only what lies above it is communication."""
        return float(self.shuffled_rewards.mean())

    @property
    def clean_accuracy(self) -> float:
        """The accuracy if every message is heard as it was said: without noise."""
        choices = self.choices if self._clean_choices is None else self._clean_choices
        return float(rewards_of(self.rounds, choices).mean())

    @property
    def gap_interval(self) -> tuple[float, float]:
        """The 95% interval of the accuracy minus the shuffled accuracy.

        Its sample is the distinct concepts or the distinct objects, whichever says less. So it
        holds whatever was held out, and copying the rounds does not narrow it.
        """
        return gap_interval(self.rewards - self.shuffled_rewards, units_of(self.rounds))

    @property
    def accuracy_by_level(self) -> dict[int, float]:
        """The accuracy at each level that the rounds have."""
        return by_level(self.rounds, self.rewards)

    @property
    def shuffled_accuracy_by_level(self) -> dict[int, float]:
        """The accuracy with shuffled messages at each level that the rounds have."""
        return by_level(self.rounds, self.shuffled_rewards)

    @property
    def measures(self) -> dict[str, float]:
        """The game's further scores by name, such as `attributes_right` in reconstruction."""
        return self._measures(self.choices)

    @property
    def shuffled_measures(self) -> dict[str, float]:
        """The same with shuffled messages."""
        return self._measures(self.shuffled_choices)

    def _measures(self, answers: Ints) -> dict[str, float]:
        found = game_of(self.rounds.config).measures(self.rounds, answers)
        return {name: float(np.asarray(values).mean()) for name, values in found.items()}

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
    warn_of_different_splits(*(getattr(agent, "_hrg_split", None) for agent in (sender, receiver)))
    rng = np.random.default_rng(check_integer("seed", seed, 0))
    messages = speak(sender, rounds, rng)
    heard = transmit(rounds.config, messages, rng)
    choices = choose(receiver, rounds, heard, rng)
    shuffled = choose(receiver, rounds, heard[rng.permutation(len(rounds))], rng)
    if is_clean(rounds.config):
        return Played(rounds, messages, choices, shuffled)
    return Played(
        rounds, messages, choices, shuffled, heard, choose(receiver, rounds, messages, rng)
    )


def speak(sender: Policy, rounds: Rounds, rng: Generator) -> Ints:
    """[N, L] the sender's messages, padded with 0. It is asked only where it has the turn."""
    config = rounds.config
    messages = np.zeros((len(rounds), config.num_positions), np.int64)
    for block in _blocks(rounds):
        channel = Channel(rounds[block], ["sender"], rng)
        rows = np.arange(len(channel.messages))
        for position in range(config.num_positions):
            symbols = act("sender", sender, channel.seen["sender"][rows], config, rng)
            rows = rows[~channel.say(rows, position, symbols)]
            if len(rows) == 0:
                break
        messages[block] = channel.messages
    return messages


def choose(receiver: Policy, rounds: Rounds, messages: ArrayLike, rng: Generator) -> Ints:
    """[N, ...] the receiver's answers, having heard `messages` [N, L] up to their ends."""
    config = rounds.config
    shape = (len(rounds), config.num_positions)
    heard = trim(config, check_actions("The messages", messages, shape, config.num_symbols))
    choices = np.zeros((len(rounds), *spec_of(config).answer.shape), np.int64)
    for block in _blocks(rounds):
        observations = observe(rounds[block], "receiver", heard[block])
        choices[block] = act("receiver", receiver, observations, config, rng)
    return choices


def act(
    role: Role, policy: Policy, observations: Floats, config: GameConfig, rng: Generator
) -> Ints:
    """The sender's symbols [B] or the receiver's answers [B, ...], checked."""
    name, actions, batch = f"The {role}'s actions", policy(observations, rng), (len(observations),)
    if role == "sender":
        return check_actions(name, actions, batch, config.num_symbols)
    return check_answers(name, actions, batch, spec_of(config).answer)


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


def by_level(rounds: Rounds, rewards: Rewards) -> dict[int, float]:
    """The mean of `rewards` [N] at each level that the rounds have."""
    levels = rounds.levels
    return {int(level): float(rewards[levels == level].mean()) for level in np.unique(levels)}


def _blocks(rounds: Rounds) -> Iterator[slice]:
    size = max(1, _BLOCK // width(rounds.config, "state"))
    return (slice(start, start + size) for start in range(0, len(rounds), size))
