"""How objects look in a disguised task: as vectors that a random map makes, or as pictures."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from hrg_env import GameConfig
from hrg_env.core.rounds import Bools, Floats, Ints
from hrg_env.core.world.items import items_of
from hrg_env.core.world.objects import draw_objects
from hrg_env.errors import check_integer, check_number

_SAMPLE = 1_000  # objects, over which each feature is standardised
_PIXEL_NOISE = 16  # grey levels, so that no picture can be looked up among the package's


@dataclass(frozen=True, kw_only=True)
class Disguise:
    """The settings of a task's random maps. Pictures are not mixed, and read none of them.

    Attributes:
        features: the numbers in a vector. Each has mean 0 and deviation 1 before the blur.
        bend: with 0 the map is linear. Otherwise two tanh layers follow, whose inputs have this
            deviation. The larger it is, the more a value's look depends on the other values.
        blur: the deviation of the noise on each number, drawn anew whenever an object is shown.
    """

    features: int = 32
    bend: float = 0.0
    blur: float = 0.0

    def __post_init__(self) -> None:
        check_integer("features", self.features, 1, 1_024)
        for name in ("bend", "blur"):
            object.__setattr__(self, name, check_number(name, getattr(self, name)))


class Mixer:
    """One agent's random map from objects to vectors."""

    def __init__(self, config: GameConfig, disguise: Disguise, rng: Generator) -> None:
        self._disguise, size = disguise, disguise.features
        self._offsets = np.cumsum((0, *config.value_counts[:-1]))
        self._of_values = rng.normal(size=(config.num_features, size))
        self._of_irrelevance = rng.normal(size=(config.attributes, size))
        self._layers = rng.normal(size=(2 * bool(disguise.bend), size, size))
        self._moments: list[tuple[Any, Any]] = []  # the first call sets them
        self.clear(draw_objects(config, _SAMPLE, rng))

    def clear(self, objects: Ints, relevance: Bools | None = None) -> Floats:
        """[N, features] the looks of `objects` [N, n] without blur.

        A `relevance` [N, n] is mixed in with the values, so it too must be discovered.
        """
        vectors = self._of_values[objects + self._offsets].sum(axis=1)
        if relevance is not None:
            vectors += ~relevance @ self._of_irrelevance
        for depth, layer in enumerate(self._layers):
            vectors = np.tanh(self._disguise.bend * self._standardised(vectors, depth)) @ layer
        return self._standardised(vectors, len(self._layers)).astype(np.float32)

    def show(self, objects: Ints, relevance: Bools | None, rng: Generator) -> Floats:
        """[N, features] the looks with their blur."""
        vectors = self.clear(objects, relevance)
        return vectors + self._disguise.blur * rng.standard_normal(vectors.shape, np.float32)

    def _standardised(self, vectors: NDArray[Any], depth: int) -> NDArray[Any]:
        if depth == len(self._moments):
            self._moments.append((vectors.mean(axis=0), vectors.std(axis=0)))
        mean, deviation = self._moments[depth]
        standardised: NDArray[Any] = (vectors - mean) / deviation
        return standardised


def grainy_pictures(config: GameConfig, items: Ints, rng: Generator) -> NDArray[np.uint8]:
    """[N, 36, 36, 3] the drawn pictures `items` [N], each pixel a little darker at random."""
    pictures = items_of(config).seen(items)
    grain = rng.integers(_PIXEL_NOISE, size=pictures.shape, dtype=np.uint8)
    darker: NDArray[np.uint8] = pictures - np.minimum(grain, pictures)
    return darker
