"""The meanings that a language is scored against: checked, named, and held to the sender's view."""

import numpy as np

from hrg_env.core.protocol import game_of, method_of
from hrg_env.core.rounds import IRRELEVANT, Ints, Rounds, as_array, refuse_rounds
from hrg_env.core.spec import spec_of
from hrg_env.core.world.words import Words, words_of
from hrg_env.errors import InputError

_HIGHEST = 999_999  # the scores take no higher value
_MOST_COMPARED = 50_000  # rounds
# Of the rounds that repeat a view. In the concept game, the targets may share a further value by
# chance: with ten targets that is too rare to move a score, and with very few it is not.
_TOLERATED = 0.1


def meanings_of(rounds: Rounds) -> Ints:
    """[N, m] the game's meanings of the rounds, checked."""
    game = game_of(rounds.config)
    name = f"The meanings of {game.name}"
    meanings = as_array(name, method_of(game, "meanings")(rounds))
    if meanings.ndim != 2 or len(meanings) != len(rounds) or meanings.shape[1] == 0:
        raise InputError(
            f"{name} must have shape ({len(rounds)}, m), with a column for each of their m parts, "
            f"not {meanings.shape}."
        )
    if meanings.dtype.kind not in "biu":
        raise InputError(f"{name} must hold integers, not {meanings.dtype}.")
    outside = ((meanings < IRRELEVANT) | (meanings > _HIGHEST)).any(axis=1)
    refuse_rounds(outside, f"has a meaning outside the range from -1 to {_HIGHEST:,}")
    return meanings.astype(np.int32)


def are_of_objects(rounds: Rounds, meanings: Ints) -> bool:
    """Whether each of the `meanings` [N, m] is its round's object, or some of that one's values."""
    if meanings.shape != rounds.objects.shape:
        return False
    relevant = meanings != IRRELEVANT
    return bool(relevant.any(axis=1).all() and (meanings == rounds.objects)[relevant].all())


def words_of_meanings(rounds: Rounds, meanings: Ints) -> Words:
    """The world's words if the `meanings` [N, m] are of its objects, and otherwise numbers."""
    if are_of_objects(rounds, meanings):
        return words_of(rounds.config)
    names = tuple(f"meaning_{i + 1}" for i in range(meanings.shape[1]))
    return Words(names, tuple(tuple(map(str, range(top + 1))) for top in meanings.max(axis=0)))


def unseen_meanings(rounds: Rounds, meanings: Ints) -> str | None:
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
