"""Your own entrant on the suite `frontier`: Gumbel-softmax agents who lose symbols in training.

hrg benchmark examples/my_entrant.py:my_entrant --suite frontier
"""

import torch

from hrg_agents import Batch, gumbel_noise, play, relaxed
from hrg_training.algorithms.entrants import Learners, feedforward
from hrg_training.benchmark import algorithm


@algorithm(given="gradients", populations=True, space={"learning_rate": [0.01, 0.02, 0.04]})
def my_entrant(task, seed, learning_rate=0.02, dropout=0.1):
    networks = feedforward(hidden_size=128, layer_norm=True, attention="gate")
    learners = Learners(
        task, seed, networks, learning_rate=learning_rate, weight_decay=0.3, anneal=True
    )

    def lose_symbols(sent):
        """The idea to test. `sent` is [rounds, positions, symbols]."""
        return sent * (torch.rand(*sent.shape[:2], 1) >= dropout)

    for rounds in task.batches(128):
        batch = Batch.of(rounds)
        sampler = relaxed(gumbel_noise(batch, torch.default_generator), temperature=1.0)
        record = play(*learners.playing, batch, sampler, lose_symbols)
        learners.learn(record.at_end(record.losses))
    return learners.policies()
