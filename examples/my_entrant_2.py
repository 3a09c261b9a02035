"""Your own entrant on the suite `frontier-2`: Gumbel-softmax with a temperature of your choice.

hrg benchmark examples/my_entrant_2.py:my_entrant --suite frontier-2
"""

from hrg_agents import Batch, gumbel_noise, play, relaxed
from hrg_training.algorithms.entrants import Learners, blended, contrastive_loss, vector_networks
from hrg_training.benchmark import algorithm


@algorithm(given="gradients", space={"blend": [0.0, 0.25, 0.5]})
def my_entrant(task, seed, blend=0.5, temperature=1.0):
    networks = vector_networks(input_noise=0.3)
    learners = Learners(task, seed, networks, learning_rate=0.06, weight_decay=1.0, anneal=True)
    sender, receiver = learners.playing
    for rounds in task.batches(128, budgets=1):  # more budgets replay the same rounds more often
        batch = blended(Batch.of(rounds), blend)  # makes new rounds out of the few
        sampler = relaxed(gumbel_noise(batch, learners.step.generator), temperature)
        learners.learn(contrastive_loss(receiver, play(sender, receiver, batch, sampler)))
    return learners.policies()
