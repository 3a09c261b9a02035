"""REINFORCE (Williams 1992) for all that is said, with minus the receiver's loss as the reward."""

from typing import Any

from hrg_agents import Batch, categorical, gumbel_noise, play, policy_gradient
from hrg_training.algorithms.algorithm import algorithm
from hrg_training.algorithms.entrants.learners import Learners
from hrg_training.algorithms.entrants.vectors import blended, contrastive_loss, vector_networks
from hrg_training.algorithms.tasks import Task


@algorithm(
    name="reinforce-sender-2",
    given="labels",
    version="1",
    space={"blend": [0.0, 0.25, 0.5]},
)
def train(task: Task, seed: int, blend: float = 0.5, budgets: float = 1) -> Any:
    networks = vector_networks(input_noise=0.3)
    learners = Learners(task, seed, networks, learning_rate=0.03, weight_decay=1.0, anneal=True)
    sender, receiver = learners.playing
    for rounds in task.batches(128, budgets):
        batch, step = blended(Batch.of(rounds), blend), learners.step
        record = play(sender, receiver, batch, categorical(gumbel_noise(batch, step.generator)))
        loss = contrastive_loss(receiver, record)
        said = record.log_probabilities + record.reply_log_probabilities
        bonus = 0.3 * (1 - step.progress) * (record.entropies.mean(1) + record.reply_entropy)
        learners.learn(loss + policy_gradient(said, -loss) - bonus)
    return learners.policies()
