"""The algorithms to beat on the suite `frontier`. Each is one file, made to be copied.

They spell out every setting, so no preset moves them. Their results ship with the package: after
a change that can move a score, raise the entrant's version and run `benchmarks/frontier.py
frontier`.
"""

from hrg_training.algorithms.algorithm import as_algorithm
from hrg_training.algorithms.entrants import (
    gumbel_softmax,
    paper_agents,
    ppo,
    reinforce_both,
    reinforce_sender,
    straight_through,
    vector_quantised,
)
from hrg_training.algorithms.entrants.learners import Learners, feedforward
from hrg_training.algorithms.entrants.vectors import blended, contrastive_loss, vector_networks

__all__ = ["Learners", "blended", "contrastive_loss", "feedforward", "vector_networks"]

_FILES = (
    gumbel_softmax,
    straight_through,
    vector_quantised,
    paper_agents,
    reinforce_sender,
    reinforce_both,
    ppo,
)
ALGORITHMS = {each.name: each for each in (as_algorithm(file.train) for file in _FILES)}
