"""Scoring any two policies on any rounds, beside their score with shuffled messages."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from hrg_env.core.channel import is_clean
from hrg_env.core.config import script_of
from hrg_env.core.protocol import game_of, rewards_of
from hrg_env.core.rounds import Bools, Ints, Rewards, Rounds
from hrg_env.core.script import Role
from hrg_env.core.transcript import Utterance, transcript_of
from hrg_env.core.world.frequencies import accuracies_by_object
from hrg_env.errors import InputError, check_integer
from hrg_env.play.conversation import Conversation
from hrg_env.play.gap import gap_interval, units_of
from hrg_env.play.policy import Policy, check_policy, warn_of_different_splits
from hrg_env.play.policy_turns import Change, Players, answer, converse, replay, shuffling

NO_ANSWER = -1  # in a round of a match that an invalid reply has lost


@dataclass(frozen=True, repr=False)
class Played:
    """The outcome of N rounds.

    Attributes:
        messages: [N, L] the symbols said, padded with 0. In a dialogue, its T messages stand side
            by side, as [N, T x L].
        choices: [N, ...] the receiver's answers; in the hierarchical game, the candidates picked.
        shuffled_choices: [N, ...] the answers when each round gets the message of a random round.
        heard: [N, L] the symbols that arrived, if the channel can change them; else `None`.
            A lost symbol is the number V, the size of the vocabulary.
        replies: [N, Q x R] the receiver's Q replies side by side, if it makes any; else `None`.
        shuffled_reply_choices: [N, ...] in that case, the answers when each round's sender hears
            the replies of a random round.
    """

    rounds: Rounds
    messages: Ints
    choices: Ints
    shuffled_choices: Ints
    heard: Ints | None = None
    _clean_choices: Ints | None = None  # the answers if all is heard as it was said
    replies: Ints | None = None
    shuffled_reply_choices: Ints | None = None

    def transcript(self, index: int) -> list[Utterance]:
        """The turns of one round. Each has its `speaker`, and the symbols `said` and `heard`."""
        return transcript_of(self.rounds.config, self.messages, self.heard, self.replies, index)

    @property
    def rewards(self) -> Rewards:
        """[N] the reward of each answer, from 0 to 1."""
        return earned(self.rounds, self.choices)

    @property
    def shuffled_rewards(self) -> Rewards:
        """[N] the reward of each answer with shuffled messages."""
        return earned(self.rounds, self.shuffled_choices)

    @property
    def shuffled_reply_rewards(self) -> Rewards:
        """[N] the reward of each answer with shuffled replies. Without replies nothing changes."""
        choices = self.shuffled_reply_choices
        return earned(self.rounds, self.choices if choices is None else choices)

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
    def shuffled_reply_accuracy(self) -> float:
        """The accuracy with shuffled replies. Only what lies above it is owed to the replies."""
        return float(self.shuffled_reply_rewards.mean())

    @property
    def clean_accuracy(self) -> float:
        """The accuracy if every message is heard as it was said: without noise."""
        choices = self.choices if self._clean_choices is None else self._clean_choices
        return float(earned(self.rounds, choices).mean())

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
        """The game's further scores by name, such as `attributes_right` in reconstruction.

        With frequencies, `weighted_accuracy` and `unweighted_accuracy` are among them: the means
        over the rounds' different objects, by their frequency and without it.
        """
        return self._measures(self.choices)

    @property
    def shuffled_measures(self) -> dict[str, float]:
        """The game's further scores with shuffled messages."""
        return self._measures(self.shuffled_choices)

    def _measures(self, answers: Ints) -> dict[str, float]:
        found = game_of(self.rounds.config).measures(self.rounds, np.maximum(answers, 0))
        given = is_answered(answers)
        means = {name: float(np.mean(np.asarray(each) * given)) for name, each in found.items()}
        if (config := self.rounds.config).frequencies is None:
            return means
        rewards = earned(self.rounds, answers)
        return accuracies_by_object(config, self.rounds.objects, rewards) | means

    def __repr__(self) -> str:
        replies = f", with shuffled replies {self.shuffled_reply_accuracy:.3f}"
        return (
            f"<{len(self.rounds):,} rounds played: accuracy {self.accuracy:.3f}, "
            f"with shuffled messages {self.shuffled_accuracy:.3f}"
            f"{'' if self.replies is None else replies}>"
        )


def evaluate(sender: Policy, receiver: Policy, rounds: Rounds, seed: int = 0) -> Played:
    """Play the rounds, and play them again with the messages shuffled among them.

    If the receiver replies, they are also played again with the replies shuffled.
    """
    check_playable(rounds)
    check_policy("sender", sender, rounds.config)
    check_policy("receiver", receiver, rounds.config)
    warn_of_different_splits(*(getattr(agent, "_hrg_split", None) for agent in (sender, receiver)))
    rng = np.random.default_rng(check_integer("seed", seed, 0))
    conversation = converse(sender, receiver, rounds, rng)
    players: Players = {"sender": sender, "receiver": receiver}
    played = play_out(players, conversation, rng)
    if not is_clean(rounds.config):
        clean = answers_after(players, conversation, "sender", lambda said, heard: said, rng)
        played = replace(played, heard=conversation.heard_messages, _clean_choices=clean)
    if conversation.script.replies:
        control = shuffling(len(rounds), rng)
        shuffled = answers_after(players, conversation, "receiver", control, rng)
        played = replace(played, replies=conversation.replies, shuffled_reply_choices=shuffled)
    return played


def check_playable(rounds: Rounds) -> None:
    """Refuse what are no rounds, or none at all."""
    if not isinstance(rounds, Rounds):
        raise InputError(f"rounds must be Rounds, such as data.test, not {type(rounds).__name__}.")
    if len(rounds) == 0:
        raise InputError("There are no rounds to evaluate.")


def play_out(
    players: Players, conversation: Conversation, rng: Generator, control: Change | None = None
) -> Played:
    """Let the receiver answer, and answer again with shuffled messages or under that `control`."""
    answers = answer(players["receiver"], conversation, rng)
    control = control or shuffling(len(answers), rng)
    shuffled = answers_after(players, conversation, "sender", control, rng)
    return Played(conversation.rounds, conversation.messages, answers, shuffled)


def answers_after(
    players: Players, conversation: Conversation, speaker: Role, change: Change, rng: Generator
) -> Ints:
    """[N, ...] the answers in a replay with this `change` to every turn of one speaker."""
    changes = dict.fromkeys(script_of(conversation.rounds.config).stages_of(speaker), change)
    return answer(players["receiver"], replay(players, conversation, changes, rng), rng)


def is_answered(answers: Ints) -> Bools:
    """[N] False where the `answers` [N, ...] are `NO_ANSWER`."""
    return np.not_equal(answers[:, 0] if answers.ndim > 1 else answers, NO_ANSWER)


def earned(rounds: Rounds, answers: Ints) -> Rewards:
    """[N] the rewards of `answers` [N, ...], with 0 where there is none."""
    return np.where(is_answered(answers), rewards_of(rounds, np.maximum(answers, 0)), 0.0)


def by_level(rounds: Rounds, rewards: Rewards) -> dict[int, float]:
    """The mean of `rewards` [N] at each level that the rounds have."""
    levels = rounds.levels
    return {int(level): float(rewards[levels == level].mean()) for level in np.unique(levels)}
