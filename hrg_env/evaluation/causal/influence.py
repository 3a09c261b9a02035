"""Causal influence: how far a receiver's answer depends on the message that it is made to hear."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from hrg_env.core.rounds import Ints, Rounds
from hrg_env.core.spec import spec_of
from hrg_env.evaluation.causal.interventions import checked_messages
from hrg_env.evaluation.language.counting import Counts
from hrg_env.evaluation.scores.information import surprise
from hrg_env.play.policy import Policy
from hrg_env.play.policy_turns import choose, told

_ROUNDS = 200
_MESSAGES = 200  # forced in each round
_ANSWERS = 2_000  # drawn in each round, from a receiver that does not tell its probabilities


class Influence(NamedTuple):
    """Causal influence in nats, and what the estimate gives where the message never changes."""

    nats: float
    chance: float


def causal_influence(
    receiver: Policy, rounds: Rounds, messages: ArrayLike, *, seed: int = 0
) -> Influence:
    """The mutual information of a forced message and the answer, as a mean over rounds.

    The forced messages come from all `messages` [N, L]. For an answer with several entries, it
    is the mean over the entries. A receiver's method `probabilities` is used if it has one.

    This is the causal influence of Lowe, Foerster, Boureau, Pineau and Dauphin (2019), in nats, on
    up to 200 rounds. They draw the forced messages from the sender's in that round, but then a
    greedy sender would always score 0.

    A receiver that ignores the message scores the result's `chance`. That is 0 if it tells its
    probabilities, and a little more if its answers must be drawn. A receiver that listens and
    misunderstands scores high too.
    """
    said, rng = checked_messages(receiver, rounds, messages, seed)
    distinct, counts = np.unique(said, axis=0, return_counts=True)
    found = []
    for index in rng.permutation(len(rounds))[:_ROUNDS]:
        forced, shares = distinct, counts / counts.sum()
        if len(distinct) > _MESSAGES:
            forced, shares = rng.choice(said, _MESSAGES), np.full(_MESSAGES, 1 / _MESSAGES)
        nats, chance = _information(_answers(receiver, rounds[index], forced, rng), shares), 0.0
        if not hasattr(receiver, "probabilities"):  # drawn answers differ by accident too
            same = np.tile(said[index], (len(forced), 1))
            chance = _information(_answers(receiver, rounds[index], same, rng), shares)
        found.append((nats, chance))
    return Influence(*np.mean(found, axis=0).tolist())


def _answers(receiver: Policy, round_: Rounds, forced: Ints, rng: Generator) -> Counts:
    """[M, entries, choices] p(answer | message) in one round, for `forced` messages [M, L]."""
    counts = spec_of(round_.config).answer.counts
    if hasattr(receiver, "probabilities"):
        observations = told(round_[np.zeros(len(forced), int)], forced).observe("receiver")
        stated = np.asarray(receiver.probabilities(observations), np.float64)
        return stated.reshape(len(forced), len(counts), -1)
    draws = _ANSWERS // len(forced)
    heard = np.repeat(forced, draws, axis=0)
    answers = choose(receiver, round_[np.zeros(len(heard), int)], heard, rng)
    chosen = answers.reshape(len(forced), draws, len(counts), 1) == np.arange(max(counts))
    return np.asarray(chosen.mean(axis=1))


def _information(answers: Counts, shares: Counts) -> float:
    """H(answer) - H(answer | message), for messages with these `shares` [M]."""
    overall = surprise(np.tensordot(shares, answers, 1), 1).sum(axis=-1)
    given_message = shares @ surprise(answers, 1).sum(axis=-1)
    return max(0.0, float(np.mean(overall - given_message)))
