"""A language's place in the information plane, beside the frontier and beside chance."""

import warnings
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hrg_env.core.rounds import Ints, as_array
from hrg_env.errors import InputError, check_integer, check_number
from hrg_env.evaluation.bottleneck.encoders import Probabilities, complexity_and_accuracy, gnid
from hrg_env.evaluation.bottleneck.frontier import Frontier, frontier_of
from hrg_env.evaluation.language.arrays import Messages
from hrg_env.evaluation.language.counting import count, cross
from hrg_env.evaluation.language.rows import Score, message_ids, to_json
from hrg_env.inputs.distances import VectorDistance, check_distance, distances

MAX_MEANINGS = 1_000  # different ones, and states: the frontier's time grows with the cube
_MAX_WORDS = 5_000
_MAX_ENTRIES = 50_000_000
_PERMUTATIONS = 50
_ROUNDING = 1e-3  # in a sum of probabilities, and in an epsilon below 0
_LEAST_OVERLAP = 1e-6  # the chance that a state leaves the meaning in doubt


@dataclass(frozen=True, kw_only=True, eq=False)
class Efficiency:
    """How well a language trades complexity for accuracy. All but `gnid` and `beta` are in bits.

    Complexity and accuracy are mutual informations. Each of the best languages minimises
    `complexity - beta * accuracy`, for one of 501 values of beta from 1,024 to 1. `beta` is the one
    at which this language exceeds that minimum least, and `epsilon` is that excess divided by beta.
    `gnid` is the generalised normalised information distance.

    Attributes:
        complexity: what a message tells about the speaker's meaning.
        accuracy: what it tells about the state of the world. This is not success in a game.
        epsilon: how far the language falls short of the best one at `beta`. It is 0 for silence
            too, so read it beside the complexity.
        gnid: how unlike that best language it is, from 0 to 1; `nan` if both are silent.
        beta: the trade-off at which the language comes nearest to the frontier.
        chance: the mean `complexity`, `accuracy` and `epsilon` when the meanings swap their
            messages at random.
        frontier: the best languages, as the arrays `betas`, `complexity` and `accuracy`.
    """

    complexity: float
    accuracy: float
    epsilon: float
    gnid: Score
    beta: float
    chance: dict[str, float]
    frontier: Frontier = field(repr=False)
    _meanings: Probabilities = field(repr=False)
    _prior: Probabilities = field(repr=False)
    _encoder: Probabilities = field(repr=False)

    def gnid_to(self, other: "Efficiency") -> Score:
        """How unlike another language about the same meanings this one is, under this prior."""
        ours, theirs = self._meanings, other._meanings
        if ours.shape != theirs.shape or not np.allclose(ours, theirs):
            raise InputError("gnid compares two languages about the same meanings.")
        return gnid(self._encoder, other._encoder, self._prior)

    def to_dict(self) -> dict[str, Any]:
        """The scores for JSON, without the frontier."""
        names = "complexity", "accuracy", "epsilon", "gnid", "beta"
        return {**{name: to_json(getattr(self, name)) for name in names}, "chance": self.chance}


def efficiency(
    meanings: ArrayLike,
    messages: Messages,
    prior: ArrayLike | None = None,
    *,
    fixed_length: bool = False,
    seed: int = 0,
) -> Efficiency:
    """Compare a language with the best ones, as Zaslavsky, Kemp, Regier and Tishby (2018) did.

    The frontier takes seconds for hundreds of meanings. Further languages with the same meanings
    and prior use it again.

    Args:
        meanings: [N, U] each row's probabilities of U states of the world, as `gaussian_meanings`
            makes them. Equal rows are one meaning, which may then have several messages.
        messages: [N] words, as texts or numbers; or messages of symbols, as `analyze` takes them.
        prior: [N] how often each row occurs, in any unit. Unless given, all equally often.
        fixed_length: 0 is an ordinary symbol, and ends no message.
        seed: for the chance level.
    """
    rng = np.random.default_rng(check_integer("seed", seed, 0))
    table = _checked_meanings(meanings)
    words, weights = _word_ids(messages, len(table), fixed_length), _checked_prior(prior, table)
    occurs = weights > 1e-15
    table, ids = _distinct_rows("meanings", table[occurs])
    words = np.unique(words[occurs], return_inverse=True)[1]
    if words.max() >= _MAX_WORDS:
        raise InputError(
            f"There are {words.max() + 1:,} different messages, and the limit is {_MAX_WORDS:,}."
        )
    shares = count(ids, weights[occurs])
    encoder = cross(ids, words, weights[occurs], (len(table), words.max() + 1)) / shares[:, None]
    _check_similarity(table)

    frontier = frontier_of(table, shares)
    complexity, accuracy = complexity_and_accuracy(encoder, table, shares)
    place, epsilon = frontier._fit(complexity, accuracy)
    if epsilon < -_ROUNDING:
        warnings.warn(
            f"The language beats the frontier by {-epsilon:.3f} bits, so the search for that "
            "ended in a local optimum, and epsilon is too low.",
            stacklevel=2,
        )
    dealt = [
        complexity_and_accuracy(rng.permutation(encoder), table, shares)
        for _ in range(_PERMUTATIONS)
    ]
    by_chance = np.mean([(*point, max(frontier._fit(*point)[1], 0)) for point in dealt], axis=0)
    return Efficiency(
        complexity=complexity,
        accuracy=accuracy,
        epsilon=epsilon if epsilon < -_ROUNDING else max(epsilon, 0.0),
        gnid=gnid(encoder, frontier._encoder(place), shares),
        beta=float(frontier.betas[place]),
        chance=dict(zip(("complexity", "accuracy", "epsilon"), by_chance.tolist(), strict=True)),
        frontier=frontier,
        _meanings=table,
        _prior=shares,
        _encoder=encoder,
    )


def gaussian_meanings(
    vectors: ArrayLike, width: float, distance: VectorDistance = "euclidean"
) -> Probabilities:
    """[N, U] meanings for `efficiency`, in which near `vectors` [N, d] are easily confused.

    The U states are the different vectors. One at the distance d from a row has a probability in
    proportion to exp(-d² / (2 width²)). For colours in CIELAB, the usual `width` is 8.
    """
    width = check_number("width", width, positive=True)
    check_distance("distance", distance)
    array = as_array("vectors", vectors)
    points = _numbers("vectors", array[:, None] if array.ndim == 1 else array, "[rows, d]")
    states, ids = _distinct_rows("vectors", points)
    _check_entries(len(points), len(states))
    with np.errstate(over="ignore"):
        near = np.exp(-np.square(distances(states, states, distance) / width) / 2)
    meanings: Probabilities = (near / near.sum(axis=1, keepdims=True))[ids]
    return meanings


def _checked_meanings(meanings: ArrayLike) -> Probabilities:
    table = _numbers("meanings", as_array("meanings", meanings), "[rows, states]")
    _check_entries(*table.shape)
    sums = table.sum(axis=1)
    if (wrong := (table < 0).any(axis=1) | (abs(sums - 1) > _ROUNDING)).any():
        raise InputError(
            f"Row {wrong.argmax()} of meanings, counted from 0, is not probabilities that add up "
            "to 1. gaussian_meanings makes such rows from vectors."
        )
    normalised: Probabilities = table / sums[:, None]
    return normalised


def _numbers(name: str, array: Any, shape: str) -> Probabilities:
    """The `array` as floats, if it is a table of finite numbers."""
    if array.ndim != 2 or array.size == 0:
        raise InputError(f"{name} must have shape {shape}, not {array.shape}.")
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold numbers, not {array.dtype}.")
    if not (finite := np.isfinite(array).all(axis=1)).all():
        raise InputError(f"Row {finite.argmin()} of {name}, counted from 0, is not finite.")
    return np.asarray(array, np.float64)


def _check_entries(rows: int, states: int) -> None:
    if states > MAX_MEANINGS:
        raise InputError(f"There are {states:,} states, and the limit is {MAX_MEANINGS:,}.")
    if rows * states > _MAX_ENTRIES:
        raise InputError(
            f"{rows:,} rows of {states:,} states pass the limit of {_MAX_ENTRIES:,} entries: give "
            "equal rows once, with their count as the prior."
        )


def _distinct_rows(name: str, table: Probabilities) -> tuple[Probabilities, Ints]:
    """The different rows [M, d] of a `table` [N, d] in a fixed order, and each row's number [N]."""
    packed = np.ascontiguousarray(table + 0.0).view(f"V{8 * table.shape[1]}").ravel()  # no -0.0
    _, first, ids = np.unique(packed, return_index=True, return_inverse=True)
    if len(first) > MAX_MEANINGS:
        raise InputError(
            f"There are {len(first):,} different {name}, and the limit is {MAX_MEANINGS:,}: take "
            "a sample."
        )
    order = np.lexsort(table[first].T[::-1])
    return table[first[order]], order.argsort()[ids]


def _word_ids(messages: Any, rows: int, fixed_length: bool) -> Ints:
    """[N] equal numbers for equal words or messages."""
    if isinstance(messages, str) or not hasattr(messages, "__len__"):
        raise InputError(f"messages must be a list or an array, not {type(messages).__name__}.")
    if len(messages) != rows:
        raise InputError(f"There are {rows:,} meanings but {len(messages):,} messages.")
    listed = messages.tolist() if hasattr(messages, "tolist") else list(messages)
    if any(not isinstance(word, str) and np.ndim(word) for word in listed[:1]):
        return message_ids(listed, fixed_length)
    known: dict[Any, int] = {}
    for row, word in enumerate(listed):
        if not isinstance(word, str | int | float | np.integer) or word != word:
            raise InputError(f"Message {row}, counted from 0, is no word: {word!r}.")
    return np.array([known.setdefault(word, len(known)) for word in listed])


def _checked_prior(prior: ArrayLike | None, table: Probabilities) -> Probabilities:
    weights = np.ones(len(table)) if prior is None else as_array("prior", prior)
    if weights.shape != (len(table),):
        raise InputError(
            f"prior must have a number for each of the {len(table):,} rows of meanings, not the "
            f"shape {weights.shape}."
        )
    weights = _numbers("prior", weights[:, None], "[rows]")[:, 0]
    if weights.min() < 0:
        raise InputError(f"Row {weights.argmin()} of prior, counted from 0, is negative.")
    if not weights.any():
        raise InputError("prior is 0 in every row.")
    shares: Probabilities = weights / weights.max() / (weights / weights.max()).sum()
    return shares


def _check_similarity(table: Probabilities) -> None:
    """Refuse meanings [M, U] that are all the same, or of which no two share a state."""
    if len(table) < 2:
        raise InputError("All rows have the same meaning, so a language has nothing to tell.")
    if 1 - table.max(axis=0).sum() / len(table) < _LEAST_OVERLAP:
        raise InputError(
            "The meanings have no similarity: no state is possible under two of them, so accuracy "
            "equals complexity, and every language is optimal. Let near meanings overlap, as "
            "gaussian_meanings does with a large enough width."
        )
