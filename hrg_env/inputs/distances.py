"""The distances between users' vectors, by name."""

from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from hrg_env.errors import check_choice

VectorDistance = Literal["cosine", "hamming", "manhattan", "euclidean"]


def check_distance(name: str, metric: object) -> None:
    """Refuse what is the name of no distance."""
    check_choice(name, metric, get_args(VectorDistance))


def distances(
    first: NDArray[Any], second: NDArray[Any], metric: VectorDistance
) -> NDArray[np.float64]:
    """[A, B] the distances from the vectors or images `first` [A, ...] to `second` [B, ...]."""
    from scipy.spatial.distance import cdist  # slow to import

    left, right = (each.reshape(len(each), -1).astype(np.float64) for each in (first, second))
    if metric != "cosine":
        return cdist(left, right, "cityblock" if metric == "manhattan" else metric)
    # Unlike `cdist`, a matrix product is quick for images, and takes a vector of zeros.
    for vectors in (left, right):
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-30)
    found: NDArray[np.float64] = (1 - left @ right.T).round(12)
    if first is second:
        np.fill_diagonal(found, 0)
    return found
