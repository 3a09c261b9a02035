"""The agents of Ohmer, Duda and Bruni (2022): two GRUs, trained with Gumbel-softmax.

To fit the suite's small budgets they are a quarter as wide as in the paper, and take larger
batches at a higher rate. `hrg train --preset paper` trains them as published.
"""

from typing import Any

from hrg_agents import Batch, GumbelSoftmax, Receiver, Sender
from hrg_env import GameConfig
from hrg_training.algorithms.algorithm import algorithm
from hrg_training.algorithms.entrants.learners import Learners
from hrg_training.algorithms.tasks import Task


@algorithm(
    name="paper-agents",
    given="gradients",
    version="1",
    populations=True,
    space={"learning_rate": [0.005, 0.01, 0.02]},
)
def train(task: Task, seed: int, learning_rate: float = 0.01) -> Any:
    def networks(game: GameConfig) -> tuple[Sender, Receiver]:
        shape: dict[str, Any] = {"cell": "gru", "hidden_size": 64, "embedding_size": 32}
        sender = Sender(game, layer_norm=False, attention="none", **shape)
        return sender, Receiver(game, input_gain=1, **shape)

    learners = Learners(
        task, seed, networks, learning_rate=learning_rate, weight_decay=0, anneal=False
    )
    objective = GumbelSoftmax(
        temperature=1.5,
        temperature_decay=None,
        min_temperature=0.5,
        straight_through=False,
        entropy_bonus=0,
        entropy_penalty=0,
        length_cost=0,
    )
    for rounds in task.batches(192):
        loss, _ = objective(*learners.playing, Batch.of(rounds), learners.step)
        learners.learn(loss)
    return learners.policies()
