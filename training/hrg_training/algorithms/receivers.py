"""The receivers as algorithms for a fixed sender, each with the settings that tuning may try."""

from functools import cache, partial
from typing import Any

from hrg_agents.baselines import (
    CompressionDistance,
    CompressionReceiver,
    EmbeddingReceiver,
    LookupReceiver,
    Overheard,
)
from hrg_agents.baselines.settings import Method
from hrg_env import Policy
from hrg_training.algorithms.algorithm import Algorithm
from hrg_training.algorithms.neural import neural

_COUNTING: dict[str, list[Any]] = {
    "positions": [True, False],
    "subsampling": [None, 0.02],
    "min_count": [1, 2],
    "pseudocount": [0, 0.1, 1],
}
_PMI = {**_COUNTING, "negatives": [0.1, 0.5, 1, 2], "context_smoothing": [1, 0.75]}
_FITTED = {"dimensions": [16, 32, 64], "iterations": [30, 100]}
_EMBEDDINGS: dict[Method, dict[str, Any]] = {
    "ppmi": _PMI,
    "svd": {**_PMI, "dimensions": [16, 32, 64], "eigenvalue_weight": [0, 0.5, 1]},
    "sgns": {**_PMI, **_FITTED, "negatives": [1, 5, 15]},
    "glove": {**_COUNTING, **_FITTED},
}
_COMPRESSION: dict[str, Any] = {
    "share": [0, 0.002, 0.005, 0.02, 0.06, 0.2],
    "positions": [True, False],
}
_NEURAL: dict[str, Any] = {
    "learning_rate": [0.003, 0.01, 0.02, 0.05],
    "weight_decay": [0.1, 0.3, 1, 3],
    "hidden_size": [64, 128, 256],
}

_shared_distance = cache(CompressionDistance)  # for every k, fold and number of rounds


def lookup(task: Overheard, seed: int) -> Policy:
    return LookupReceiver(task)


def compression(task: Overheard, seed: int, *, share: float = 0, positions: bool = True) -> Policy:
    """k is this `share` of the rounds, and at least 2: a k that suits a fold is too low for all."""
    neighbours = max(2, round(share * len(task)))
    return CompressionReceiver(
        task, neighbours=neighbours, positions=positions, distance=_shared_distance()
    )


def embedding(method: Method, task: Overheard, seed: int, **settings: Any) -> Policy:
    return EmbeddingReceiver(task, method, seed=seed, **settings)


_algorithm = partial(Algorithm, given="overheard")

ALGORITHMS = {
    algorithm.name: algorithm
    for algorithm in (
        _algorithm(name="lookup", train=lookup),
        _algorithm(name="compression", train=compression, space=_COMPRESSION),
        *(
            _algorithm(name=method, train=partial(embedding, method), space=space)
            for method, space in _EMBEDDINGS.items()
        ),
        _algorithm(name="neural", train=neural, space=_NEURAL),
    )
}
