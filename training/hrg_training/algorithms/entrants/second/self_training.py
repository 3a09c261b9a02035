"""Self-training: Gumbel-softmax on imagined rounds, in which any candidate can be the target.

The receiver sees many more objects than the sender. Ridge regression on the real rounds guesses how
each of them would look to the sender.
"""

from dataclasses import replace
from typing import Any

import torch

from hrg_agents import Batch, gumbel_noise, play, relaxed
from hrg_training.algorithms.algorithm import algorithm
from hrg_training.algorithms.entrants.learners import Learners
from hrg_training.algorithms.entrants.vectors import blended, contrastive_loss, vector_networks
from hrg_training.algorithms.tasks import Task

_RIDGE = 5.0


@algorithm(
    name="self-training-2", given="gradients", version="1", space={"blend": [0.0, 0.25, 0.5]}
)
def train(task: Task, seed: int, blend: float = 0.25, budgets: float = 1) -> Any:
    networks = vector_networks(input_noise=0.3)
    learners = Learners(task, seed, networks, learning_rate=0.06, weight_decay=1.0, anneal=True)
    sender, receiver = learners.playing

    real = Batch.of(task.all_rounds())
    known = real.candidates[torch.arange(len(real)), real.targets]
    penalty = _RIDGE * torch.eye(known.shape[1])
    to_sender = torch.linalg.solve(known.T @ known + penalty, known.T @ real.view.object)

    for rounds in task.batches(128, budgets):
        batch, step = Batch.of(rounds), learners.step
        targets = torch.randint(batch.candidates.shape[1], (len(batch),))
        guessed = batch.candidates[torch.arange(len(batch)), targets] @ to_sender
        imagined = replace(batch, view=batch.view._replace(object=guessed), targets=targets)
        batch = blended(imagined, blend)
        sampler = relaxed(gumbel_noise(batch, step.generator), 1.2 - step.progress / 2)
        learners.learn(contrastive_loss(receiver, play(sender, receiver, batch, sampler)))
    return learners.policies()
