"""Your own entrant on the suite `frontier-2`: Gumbel-softmax with a temperature of your choice.

hrg benchmark examples/my_entrant_2.py:my_entrant --suite frontier-2
"""

from hrg_agents import Batch, gumbel_noise, play, relaxed
from hrg_training.algorithms.entrants import Learners, contrastive_loss, vector_networks
from hrg_training.benchmark import algorithm


@algorithm(given="gradients", space={"weight_decay": [0.3, 1.0, 2.0]})
def my_entrant(task, seed, weight_decay=1.0, temperature=1.0):
    networks = vector_networks(input_noise=0.3)
    learners = Learners(
        task, seed, networks, learning_rate=0.12, weight_decay=weight_decay, anneal=True
    )
    sender, receiver = learners.playing
    for rounds in task.batches(128, budgets=1):  # more budgets replay the same rounds more often
        batch = Batch.of(rounds)
        sampler = relaxed(gumbel_noise(batch, learners.step.generator), temperature)
        learners.learn(contrastive_loss(receiver, play(sender, receiver, batch, sampler)))
    return learners.policies()
