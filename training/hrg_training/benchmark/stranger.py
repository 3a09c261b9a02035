"""The suite's own receiver, which has to learn a sender's language from a few lessons."""

import numpy as np
from numpy.random import Generator

from hrg_env import Played, Policy, Rounds, split_observation
from hrg_env.core.answers import pick_best
from hrg_env.core.protocol import solutions_of
from hrg_env.core.rounds import Floats, Ints
from hrg_env.play.policy_turns import told
from hrg_env.play.scoring import play_out

_STRANGERS = 50  # each has other lessons, so that the score does not hang on one draw
_RIDGE = 0.3


def play_with_strangers(
    taught: Rounds, lessons: int, tested: Rounds, messages: Ints, rng: Generator
) -> Played:
    """Let strangers answer the `tested` rounds, each after its own `lessons` of the `taught` ones.

    Args:
        messages: [N, L] the sender's, in the `taught` rounds and then in the `tested` ones.
    """
    receiver = _strangers(taught, messages[: len(taught)], lessons, rng)
    return play_out({"receiver": receiver}, told(tested, messages[len(taught) :], rng), rng)


def _strangers(taught: Rounds, messages: Ints, lessons: int, rng: Generator) -> Policy:
    """A receiver policy that hands each round to one of the strangers.

    A stranger sees the true attributes. By ridge regression it learns which values go with each
    symbol in each position, and it picks the candidate that fits best.
    """
    config = taught.config
    seen = split_observation(config, told(taught, messages, rng).observe("receiver"), "receiver")
    heard = seen["message"].reshape(len(taught), -1)
    meant = seen["candidates"][np.arange(len(taught)), solutions_of(taught)]
    chosen = np.stack([rng.permutation(len(taught))[:lessons] for _ in range(_STRANGERS)])
    inputs, outputs = heard[chosen], meant[chosen] - meant.mean(axis=0)
    gram = inputs.swapaxes(1, 2) @ inputs + _RIDGE * np.eye(heard.shape[1])
    weights = np.linalg.solve(gram, inputs.swapaxes(1, 2) @ outputs)  # [strangers, L x V, F]

    def receiver(observations: Floats, rng: Generator) -> Ints:
        parts = split_observation(config, observations, "receiver")
        message = parts["message"].reshape(len(observations), 1, -1)
        values = message @ weights[rng.integers(_STRANGERS, size=len(observations))]
        return pick_best((parts["candidates"] * values).sum(axis=2), rng)

    return receiver
