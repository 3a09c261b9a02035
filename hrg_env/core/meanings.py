"""The meanings that a language is scored against: checked, named, and held to the sender's view."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hrg_env.core.config import has_only_items
from hrg_env.core.protocol import game_of, method_of
from hrg_env.core.round_text import row_text
from hrg_env.core.rounds import IRRELEVANT, Ints, Rounds, as_array, refuse_rounds
from hrg_env.core.spec import spec_of
from hrg_env.core.world.words import Words, words_of
from hrg_env.errors import InputError
from hrg_env.inputs.distances import VectorDistance
from hrg_env.inputs.features import Features, held_features

_HIGHEST = 999_999  # the scores take no higher value
_MOST_COMPARED = 50_000  # rounds
# Of the rounds that repeat a view. In the concept game, the targets may share a further value by
# chance: with ten targets that is too rare to move a score, and with very few it is not.
_TOLERATED = 0.1


Meanings = NDArray[Any]
"""[N, m] integers, with -1 where irrelevant; or vectors of floats."""


class VectorSpace(NamedTuple):
    """Meanings that have a `distance` and no attributes: `items` [N, 1] are rows of `features`."""

    items: Ints
    features: Features
    distance: VectorDistance


def meanings_of(rounds: Rounds) -> Meanings:
    """[N, m] the game's meanings of the rounds, checked."""
    game = game_of(rounds.config)
    name = f"The meanings of {game.name}"
    meanings = as_array(name, method_of(game, "meanings")(rounds))
    if meanings.ndim != 2 or len(meanings) != len(rounds) or meanings.shape[1] == 0:
        raise InputError(
            f"{name} must have shape ({len(rounds)}, m), with a column for each of their m parts, "
            f"not {meanings.shape}."
        )
    if are_vectors(meanings) and spec_of(rounds.config).has_vectors:
        vectors = meanings.astype(np.float32) + np.float32(0)  # -0.0 is no other meaning than 0.0
        refuse_rounds(~np.isfinite(vectors).all(axis=1), "has a NaN or an infinity in its meaning")
        return vectors
    if meanings.dtype.kind not in "biu":
        raise InputError(
            f"{name} must hold integers, not {meanings.dtype}, unless the game has a Box column."
        )
    outside = ((meanings < IRRELEVANT) | (meanings > _HIGHEST)).any(axis=1)
    refuse_rounds(outside, f"has a meaning outside the range from -1 to {_HIGHEST:,}")
    return meanings.astype(np.int32)


def are_vectors(meanings: Meanings) -> bool:
    return meanings.dtype.kind == "f"


def as_integers(meanings: Meanings) -> Ints:
    """The `meanings` [N, m] for the scores that count, with each vector as a number [N, 1]."""
    return _distinct(meanings)[1] if are_vectors(meanings) else meanings


def vector_space(rounds: Rounds, meanings: Meanings) -> VectorSpace | None:
    """The space of `meanings` [N, m] that are vectors, or items with features and no table."""
    config = rounds.config
    if are_vectors(meanings):
        return space_of_vectors(meanings, config.distance or "euclidean")
    if has_only_items(config) and are_of_objects(rounds, meanings):
        return VectorSpace(meanings, config.features, config.distance or "cosine")
    return None


def space_of_vectors(vectors: Meanings, distance: VectorDistance) -> VectorSpace:
    """The space whose items are the different ones of `vectors` [N, d]."""
    distinct, items = _distinct(vectors)
    return VectorSpace(items, held_features(distinct), distance)


def _distinct(vectors: Meanings) -> tuple[Meanings, Ints]:
    """The different `vectors` [M, d] in their order, and each row's place [N, 1] among them."""
    distinct, places = np.unique(vectors, axis=0, return_inverse=True)
    return distinct, places.reshape(-1, 1)


def are_of_objects(rounds: Rounds, meanings: Meanings) -> bool:
    """Whether each of the `meanings` [N, m] is its round's object, or some of that one's values."""
    if are_vectors(meanings) or meanings.shape != rounds.objects.shape:
        return False
    relevant = meanings != IRRELEVANT
    return bool(relevant.any(axis=1).all() and (meanings == rounds.objects)[relevant].all())


def words_of_meanings(rounds: Rounds, meanings: Meanings) -> Words:
    """The words for `as_integers(meanings)`: the world's if they are of its objects, or numbers."""
    if are_vectors(meanings):
        return Words(("meaning",), (tuple(f"({row_text(v)})" for v in _distinct(meanings)[0]),))
    if are_of_objects(rounds, meanings):
        return words_of(rounds.config)
    names = tuple(f"meaning_{i + 1}" for i in range(meanings.shape[1]))
    return Words(names, tuple(tuple(map(str, range(top + 1))) for top in meanings.max(axis=0)))


def unseen_meanings(rounds: Rounds, meanings: Meanings) -> str | None:
    """A warning, if rounds that look the same to the sender often differ in `meanings` [N, m].

    It finds nothing where no view occurs twice.
    """
    rounds, meanings = rounds[:_MOST_COMPARED], meanings[:_MOST_COMPARED]
    views = _sender_views(rounds)
    pairs, counts = np.unique(np.c_[views, _ids(meanings)], axis=0, return_counts=True)
    commonest = np.zeros(views.max() + 1, np.int64)
    np.maximum.at(commonest, pairs[:, 0], counts)
    unusual, repeats = len(rounds) - commonest.sum(), len(rounds) - len(commonest)
    if unusual <= _TOLERATED * repeats:
        return None
    game = game_of(rounds.config)
    advice = "Let the game's method meanings(rounds) return what the sender is to talk about."
    if "game_size" in game.settings:
        advice = "Few targets often fit several concepts: raise game_size."
        if rounds.config.objects:
            advice += " In a table, concepts that have the same instances never look different."
    return (
        f"The sender cannot see the meanings: in the {game.name} game, rounds that look the same "
        "to it are scored against different meanings, so even a perfect language gets low scores. "
        + advice
    )


def _sender_views(rounds: Rounds) -> Ints:
    """[N] a number from 0 for each different observation of the sender's."""
    spec, parts = spec_of(rounds.config), []
    for name in spec.shown("sender").values():
        column, form = rounds.columns[name], spec.columns[name]
        if form.unordered and form.count:
            members = _ids(column.reshape(len(rounds) * form.count, -1))
            column = np.sort(members.reshape(len(rounds), -1))
        parts.append(column.reshape(len(rounds), -1))
    return _ids(np.hstack(parts))


def _ids(rows: Ints) -> Ints:
    """[N] a number from 0 for each different one of the `rows` [N, m]."""
    # A row as one string of bytes sorts far faster than with `axis=0`.
    packed = np.ascontiguousarray(rows).view(f"V{rows.itemsize * rows.shape[1]}").ravel()
    ids: Ints = np.unique(packed, return_inverse=True)[1]
    return ids
