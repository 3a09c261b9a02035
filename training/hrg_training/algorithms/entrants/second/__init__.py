"""The algorithms to beat on the suite `frontier-2`. Each is one file, made to be copied.

Their results ship with the package: after a change that can move a score, raise the entrant's
version and run `benchmarks/frontier.py frontier-2`.
"""

from hrg_training.algorithms.algorithm import as_algorithm
from hrg_training.algorithms.entrants.second import (
    gumbel_softmax,
    iterated_learning,
    ppo,
    quantised,
    reinforce_both,
    reinforce_sender,
    self_training,
    straight_through,
)

_FILES = (
    gumbel_softmax,
    straight_through,
    quantised,
    iterated_learning,
    self_training,
    reinforce_sender,
    reinforce_both,
    ppo,
)
ALGORITHMS = {each.name: each for each in (as_algorithm(file.train) for file in _FILES)}
