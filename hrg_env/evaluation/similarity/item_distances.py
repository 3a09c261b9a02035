"""Distances between items, whose meaning is a vector of features and not a row of values."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from hrg_env.core.rounds import Ints
from hrg_env.errors import check_choice
from hrg_env.inputs.features import Features

FeatureDistance = Literal["cosine", "hamming", "manhattan", "euclidean"]

NO_ATTRIBUTES = "items have features and no attributes"


@dataclass(frozen=True)
class ItemDistance:
    """A `concept_distance` for concepts [N, 1] that are row numbers of `features`."""

    features: Features
    name: FeatureDistance = "cosine"

    def __post_init__(self) -> None:
        check_choice("concept_distance", self.name, get_args(FeatureDistance))

    def between(self, items: Ints) -> NDArray[np.float64]:
        """[I, I] the distances between the features of `items` [I]."""
        from scipy.spatial.distance import pdist, squareform  # slow to import

        vectors = self.features.array[items].reshape(len(items), -1).astype(np.float64)
        if self.name != "cosine":
            return squareform(
                pdist(vectors, "cityblock" if self.name == "manhattan" else self.name)
            )
        # Unlike `pdist`, a matrix product is quick for images, and takes a vector of zeros.
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-30)
        distances: NDArray[np.float64] = (1 - vectors @ vectors.T).round(12)
        np.fill_diagonal(distances, 0)
        return distances
