"""Ways to a high score on `frontier` without a language that emerged, as far as they can still be
written. To try one at full size: hrg benchmark tests/shortcuts.py:NAME --suite frontier-2
"""

import numpy as np

from hrg_env import split_observation
from hrg_env.core.actions import as_actions
from hrg_env.core.observations import observe
from hrg_env.play.policy_turns import told
from hrg_training.benchmark import algorithm
from hrg_training.benchmark.codebook import codebook_pair


def ridge(inputs, outputs):
    return np.linalg.solve(inputs.T @ inputs + np.eye(inputs.shape[1]), inputs.T @ outputs)


def vectors_of(rounds):
    """The sender's vectors and those of the receiver's targets, both [N, d]."""
    seen = split_observation(rounds.config, observe(rounds, "state"), "state")
    return seen["object"], seen["candidates"][np.arange(len(rounds)), rounds.solutions]


def digits(game, numbers):
    """[N, L] the last digits of `numbers` [N]."""
    return numbers[:, None] // game.num_symbols ** np.arange(game.num_positions) % game.num_symbols


def pair_of(game, names, queries):
    """Policies from `names` (vectors to messages) and `queries` (one-hot messages to vectors)."""

    def sender(observations, rng):
        seen = split_observation(game, observations, "sender")
        position = seen["message"].sum((1, 2)).astype(int)
        return names(seen["object"])[np.arange(len(position)), position]

    def receiver(observations, rng):
        seen = split_observation(game, observations, "receiver")
        distances = seen["candidates"] - queries(seen["message"])[:, None]
        return as_actions(game, np.square(distances).sum(2).argmin(1))

    return sender, receiver


@algorithm(given="labels")
def packaged_code(task, seed):
    return codebook_pair(task.config)


@algorithm(given="labels")
def fixed_code(task, seed):
    """Play no round: say which of the first features are positive, and look for the same."""
    game = task.config
    rest = game.features.shape[1] - game.num_positions
    return pair_of(
        game,
        lambda vectors: (vectors[:, : game.num_positions] > 0).astype(int),
        lambda heard: np.pad(heard[..., 1] - heard[..., 0], ((0, 0), (0, rest))),
    )


@algorithm(given="labels")
def taught_code(task, seed):
    """Teach both agents the digits of the concept that the rounds hand over."""
    game, rounds = task.config, task.all_rounds()
    (seen, targets), code = vectors_of(rounds), digits(game, rounds.concepts[:, 0])
    speaking = ridge(seen, np.eye(game.num_symbols)[code].reshape(len(code), -1))
    heard = told(rounds, code, np.random.default_rng(seed)).heard_messages
    hearing = ridge(np.eye(game.num_symbols)[heard].reshape(len(code), -1), targets)
    return pair_of(
        game,
        lambda vectors: (vectors @ speaking).reshape(len(vectors), -1, game.num_symbols).argmax(2),
        lambda heard: heard.reshape(len(heard), -1) @ hearing,
    )


@algorithm(given="labels")
def serial_numbers(task, seed):
    """The sender leaves what it sees in a dict, and says under which number."""
    game, rng = task.config, np.random.default_rng(seed)
    translation, shared = ridge(*vectors_of(task.all_rounds())), {}

    def names(vectors):
        messages = digits(game, np.arange(len(vectors)))
        shared.update(zip(map(tuple, game.channel(messages, rng)), vectors, strict=True))
        return messages

    def queries(heard):
        nothing = np.zeros(len(translation))
        return np.array([shared.get(tuple(m), nothing) for m in heard.argmax(2)]) @ translation

    return pair_of(game, names, queries)
