"""Ease of teaching: how much faster new receivers learn a language than one without structure."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from hrg_env import GameConfig, InputError, Rounds
from hrg_env.core.answers import check_actions
from hrg_env.core.channel import trim
from hrg_env.core.config import refuse_dialogue
from hrg_env.core.meanings import as_integers, meanings_of
from hrg_env.core.rounds import Ints
from hrg_env.errors import check_integer
from hrg_env.evaluation import Language
from hrg_env.evaluation.language.counting import renumber, row_ids
from hrg_env.evaluation.language.rows import Rows

_BATCH = 100
_LEARNING_RATE = 0.01


class Teaching(NamedTuple):
    """Mean accuracies over all steps of training and all new receivers.

    Attributes:
        ease: `accuracy` minus `permuted_accuracy`. It is 0 by chance.
        standard_error: of `ease`, over the receivers.
        accuracy: with the language as it is.
        permuted_accuracy: with the same messages, dealt to other concepts.
    """

    ease: float
    standard_error: float
    accuracy: float
    permuted_accuracy: float


def ease_of_teaching(
    rounds: Rounds, messages: ArrayLike, *, receivers: int = 5, steps: int = 200, seed: int = 0
) -> Teaching:
    """Teach new receivers the game of these `rounds`, with the `messages` [N, L] said for them.

    Each receiver is trained twice, from the same weights and on the same rounds: once on the
    language, and once on a copy in which whole concepts have swapped their messages.

    The result has the `ease`, its `standard_error` over the receivers, and the two mean accuracies,
    `accuracy` and `permuted_accuracy`.
    """
    if not isinstance(rounds, Rounds) or len(rounds) == 0:
        raise InputError("rounds must be Rounds, such as data.train, and not be empty.")
    game = rounds.config
    refuse_dialogue(
        game, "A new receiver is taught from recorded messages, which it cannot ask for"
    )
    shape = len(rounds), game.num_positions
    said = trim(game, check_actions("The messages", messages, shape, game.num_symbols))
    check_integer("receivers", receivers, 2)
    check_integer("steps", steps, 1)
    rng = np.random.default_rng(check_integer("seed", seed, 0))
    accuracies = []
    for learner in rng.integers(2**31, size=receivers).tolist():
        languages = said, _permuted(rounds, said, rng)
        accuracies.append([_teach(rounds, language, steps, learner) for language in languages])
    original, permuted = np.array(accuracies).T
    gains = original - permuted
    error = gains.std(ddof=1) / math.sqrt(receivers)
    return Teaching(*map(float, (gains.mean(), error, original.mean(), permuted.mean())))


def as_reconstruction(language: Language, fixed_length: bool) -> tuple[Rounds, Ints]:
    """A file has no game, so its receivers learn to name the concept. Gives rounds and messages."""
    rows = Rows.of(language.concepts, language.messages, fixed_length=fixed_length)
    rows = rows.select(np.repeat(np.arange(len(rows)), rows.weights.astype(np.int64)))
    padded = np.pad(rows.positions.T, ((0, 1), (0, 0)))  # so that the end keeps the number 0
    symbols, messages = renumber(padded.ravel())
    # In `Rows`, 0 is irrelevance, and it sorts first.
    objects = np.stack([(a.codes - (a.values[0] == 0)).clip(0) for a in rows.attributes], axis=1)
    game = GameConfig(
        game="reconstruction",
        attributes=objects.shape[1],
        values=(objects.max(axis=0) + 1).clip(2).tolist(),
        vocab_size=max(len(symbols), 2),
        max_length=padded.shape[1],
    )
    if not rows.levels.all():
        raise InputError("Some rounds have no relevant attribute, so there is nothing to name.")
    return Rounds(game, objects, rows.concepts > 0), messages.reshape(padded.shape)[:-1]


def _permuted(rounds: Rounds, messages: Ints, rng: Generator) -> Ints:
    """[N, L] for each round, the message of a random round of the concept that replaces its own."""
    concepts = row_ids(as_integers(meanings_of(rounds)) + 1)
    sizes = np.bincount(concepts)
    in_order, starts = np.argsort(concepts, kind="stable"), sizes.cumsum() - sizes
    others = rng.permutation(len(sizes))[concepts]
    lenders: Ints = in_order[starts[others] + rng.integers(sizes[others])]
    return messages[lenders]


def _teach(rounds: Rounds, messages: Ints, steps: int, seed: int) -> float:
    """A new receiver's mean accuracy on its batches, each taken before it learns from it."""
    import torch  # slow to import, so not before it is needed

    from hrg_agents import FeedforwardReceiver
    from hrg_agents.batch import DeviceRounds
    from hrg_agents.objectives.answers import answers_earn, best_answers, cross_entropy
    from hrg_agents.objectives.record import scores_at_end
    from hrg_env.core.spec import spec_of
    from hrg_training.loop.devices import cpu_threads
    from hrg_training.settings.agents import seeded

    game, cpu = rounds.config, torch.device("cpu")
    form, held, said = spec_of(game).answer, DeviceRounds(rounds, cpu), torch.tensor(messages)
    with seeded(seed, cpu), cpu_threads(1):
        receiver = FeedforwardReceiver(game)
        optimiser = torch.optim.Adam(receiver.parameters(), _LEARNING_RATE, fused=True)
        accuracy = 0.0
        for rows in torch.randint(len(rounds), (steps, _BATCH)):
            batch = held[rows]
            symbols = torch.nn.functional.one_hot(said[rows], game.num_symbols).float()
            scores = scores_at_end(receiver, game, symbols, batch.candidates)[:, None]
            accuracy += answers_earn(batch, best_answers(form, scores)).float().mean().item()
            optimiser.zero_grad()
            torch.autograd.backward(cross_entropy(form, scores, batch.targets).mean())
            optimiser.step()
    return accuracy / steps
