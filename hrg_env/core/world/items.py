"""Items: the vectors or pictures through which agents see objects, in a world that has them.

An object may have many items, as the digit 3 has many photographs. A round holds, for each object
that an agent sees, the row of the item that is shown.
"""

from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from hrg_env.core.config import GameConfig, features_of, table_of
from hrg_env.core.random_draws import below
from hrg_env.core.rounds import Floats, Ints
from hrg_env.core.row_keys import row_keys
from hrg_env.core.world.pixels import SIDE, draw_pictures
from hrg_env.errors import InputError
from hrg_env.inputs.features import Features, features
from hrg_env.inputs.object_table import ObjectTable


class Items:
    """R items: their `features`, and the `objects` [R, n] that they show."""

    def __init__(self, features: Features, objects: Ints, counts: tuple[int, ...]) -> None:
        self.features, self.objects, self._counts = features, objects, counts
        keys = self._keys(objects)
        self._order = keys.argsort(kind="stable")  # an object's items stand together in it
        self._known, self._starts, self._sizes = np.unique(
            keys[self._order], return_index=True, return_counts=True
        )

    def draw(self, objects: Ints, halves: Ints, rng: Generator) -> Ints:
        """[N, ...] an item for each of `objects` [N, ..., n].

        An object's items are dealt into two halves, and `halves` [N] says from which one a round
        draws. Agents with different halves thus see the same item only if there is no other.
        """
        keys = self._keys(objects)
        places = np.searchsorted(self._known, keys).clip(max=len(self._known) - 1)
        if (self._known[places] != keys).any():
            raise InputError(
                "A round has an object that is not in the table, so it has no features."
            )
        return self._draw(places, halves.reshape(-1, *[1] * (places.ndim - 1)), rng)

    def anew(self, items: Ints, half: int, rng: Generator) -> Ints:
        """[...] new items for the objects of `items` [...]: one for each, from this `half`."""
        chosen = self._draw(np.arange(len(self._known)), np.array(half), rng)
        redrawn: Ints = chosen[np.searchsorted(self._known, self._keys(self.objects[items]))]
        return redrawn

    def _draw(self, places: Ints, halves: Ints, rng: Generator) -> Ints:
        """An item of each of the known objects at these `places`."""
        sizes = self._sizes[places]
        half = halves * (sizes > 1)
        within = 2 * below((sizes + 1 - half) // 2, sizes.shape, rng) + half
        items: Ints = self._order[self._starts[places] + within].astype(np.int32)
        return items

    def seen(self, items: Ints) -> NDArray[Any]:
        """[..., *look] the features of `items` [...]."""
        return self.features.array.take(items, axis=0)

    def recognise(self, seen: Floats) -> Ints:
        """[..., n] the objects behind features [..., *look], for players that do not learn."""
        look = self.features.shape[1:]
        try:
            items = [self._by_content[_fingerprint(each)] for each in seen.reshape(-1, *look)]
        except KeyError:
            raise InputError("An observation holds features that are not of this world.") from None
        objects: Ints = self.objects[items].reshape(*seen.shape[: -len(look)], len(self._counts))
        return objects

    def by_looks(self) -> Ints:
        """[R] for each item, the last one with the same features, which is usually itself."""
        return np.array([self._by_content[_fingerprint(each)] for each in self.features.array])

    @cached_property
    def _by_content(self) -> dict[int, int]:
        return {_fingerprint(each): item for item, each in enumerate(self.features.array)}

    def _keys(self, objects: Ints) -> NDArray[Any]:
        return row_keys(objects, self._counts)


def look_of(config: GameConfig) -> tuple[int, ...] | None:
    """The shape of one item's features; `None` where agents see objects as one-hot vectors."""
    if supplied := features_of(config):
        return supplied.shape[1:]
    return (SIDE, SIDE, 3) if config.pixels else None


def items_of(config: GameConfig) -> Items:
    """The items of a world that has a look."""
    supplied = features_of(config)
    return _items(config.value_counts, table_of(config), supplied, supplied and supplied.path)


@lru_cache(maxsize=4)
def _items(
    counts: tuple[int, ...], table: ObjectTable | None, supplied: Features | None, path: object
) -> Items:
    """The `path` only keeps apart equal features in different files, one of which may go."""
    objects = table.rows if table else np.indices(counts).reshape(len(counts), -1).T
    if supplied:
        return Items(supplied, objects, counts)
    pictures = draw_pictures(objects)
    drawn = features(pictures.reshape(-1, *pictures.shape[2:]))
    return Items(drawn, objects.repeat(pictures.shape[1], axis=0), counts)


def _fingerprint(seen: NDArray[Any]) -> int:
    return hash(seen.astype(np.float32).tobytes())
