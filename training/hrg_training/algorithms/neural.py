"""A fresh network that knows no more than the counting receivers: messages and their targets."""

import math

import numpy as np
import torch
from torch.nn.functional import cross_entropy, one_hot

from hrg_agents import FeedforwardReceiver, ReceiverPolicy
from hrg_agents.baselines import Overheard
from hrg_agents.objectives.record import listen
from hrg_env.core.spec import spec_of as shapes_of  # a new name would change the fingerprint
from hrg_training.loop.devices import cpu_threads
from hrg_training.settings.agents import seeded, stream

_BATCH = 128


def neural(
    task: Overheard,
    seed: int,
    *,
    learning_rate: float = 0.02,
    weight_decay: float = 1,
    hidden_size: int = 128,
    steps: int | None = None,
) -> ReceiverPolicy:
    """Train a feed-forward receiver to tell each message's target from the others in its batch.

    The real distractors would show which attributes are relevant, so it does not get them.
    """
    game, size = task.config, min(_BATCH, len(task))
    steps = steps or max(200, round(4 * math.sqrt(len(task))))
    with seeded(stream(seed, "receiver"), torch.device("cpu")):
        network = FeedforwardReceiver(game, hidden_size=hidden_size)
    optimiser = torch.optim.AdamW(
        network.parameters(), betas=(0.9, 0.99), weight_decay=weight_decay, fused=True
    )
    messages, targets = torch.tensor(task.messages, dtype=torch.int64), task.target_objects
    rng = np.random.default_rng(stream(seed, "batches"))
    with cpu_threads(1):
        for step in range(steps):
            rows = rng.choice(len(task), size, replace=False)
            symbols = one_hot(messages[rows], game.num_symbols).float()
            candidates = torch.from_numpy(
                shapes_of(game).columns["objects"].seen(targets[rows])[None]
            )
            _, scores, ends = listen(network, game, symbols, candidates)
            loss = cross_entropy((ends[:, None] @ scores)[:, 0], torch.arange(size))
            optimiser.param_groups[0]["lr"] = learning_rate * (1 - step / steps)
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            optimiser.step()
    return ReceiverPolicy(network.eval(), game)
