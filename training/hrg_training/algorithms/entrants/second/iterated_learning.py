"""Iterated learning (after Ren et al. 2020): new agents take the language over, and play on.

A new pair has only a few steps in which to learn what the old one said. It picks up the regular
part of the language first, so that is the part which survives.
"""

from copy import deepcopy
from typing import Any

import torch
from torch import nn

from hrg_agents import Batch, greedy, gumbel_noise, play, relaxed
from hrg_agents.objectives.speaking import rehearse, repeating
from hrg_training.algorithms.algorithm import algorithm
from hrg_training.algorithms.entrants.learners import Learners
from hrg_training.algorithms.entrants.vectors import blended, contrastive_loss, vector_networks
from hrg_training.algorithms.tasks import Task

_BIRTHS = (0.25, 0.5)  # shares of the training at which a new generation begins
_SCHOOLING = 0.04  # the share for which it then imitates the old one


@algorithm(
    name="iterated-learning-2",
    given="gradients",
    version="1",
    space={"blend": [0.0, 0.25, 0.5]},
)
def train(task: Task, seed: int, blend: float = 0.5, budgets: float = 1) -> Any:
    networks = vector_networks(input_noise=0.3)
    learners = Learners(task, seed, networks, learning_rate=0.06, weight_decay=1.0, anneal=True)
    (sender, receiver), births, school_ends = learners.playing, list(_BIRTHS), 0.0
    for rounds in task.batches(128, budgets):
        batch, step = blended(Batch.of(rounds), blend), learners.step
        if births and step.progress >= births[0]:
            teachers = deepcopy(nn.ModuleList([sender, receiver])).eval()
            school_ends = births.pop(0) + _SCHOOLING
            for old, new in zip(learners.playing, networks(task.config), strict=True):
                old.load_state_dict(new.state_dict())
        if step.progress < school_ends:
            with torch.no_grad():
                lesson = rehearse(teachers[0], teachers[1], batch, greedy)
            record = play(sender, receiver, batch, repeating(lesson))
            imitation = record.log_probabilities + record.reply_log_probabilities
            learners.learn(contrastive_loss(receiver, record) - imitation)
        else:
            sampler = relaxed(gumbel_noise(batch, step.generator), 1.2 - step.progress / 2)
            learners.learn(contrastive_loss(receiver, play(sender, receiver, batch, sampler)))
    return learners.policies()
