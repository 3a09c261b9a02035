"""Distances between the rows of a language, a block at a time, as whole-number codes.

Equal distances get equal codes, so ties stay ties, and pairs can be counted instead of kept.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations_with_replacement
from numbers import Real
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Hamming, Levenshtein
from rapidfuzz.process import cdist

from hrg_env.core.rounds import Ints
from hrg_env.errors import InputError
from hrg_env.evaluation.language.counting import Counts, renumber, representatives
from hrg_env.evaluation.language.rows import Rows
from hrg_env.inputs.distances import VectorDistance, check_distance, distances
from hrg_env.inputs.features import Features

Function = Callable[[Ints, Ints], float]
ConceptDistance = Literal["hamming", "manhattan", "euclidean"]
MessageDistance = Literal["levenshtein", "normalized_levenshtein", "hamming"]
Codes = NDArray[Any]

NO_ATTRIBUTES = "items have features and no attributes"


@dataclass(frozen=True)
class ItemDistance:
    """A `concept_distance` for concepts [N, 1] that are row numbers of `features`."""

    features: Features
    name: VectorDistance = "cosine"

    def __post_init__(self) -> None:
        check_distance("concept_distance", self.name)

    def between(self, items: Ints) -> NDArray[np.float64]:
        """[I, I] the distances between the features of `items` [I]."""
        vectors = self.features.array[items]
        return distances(vectors, vectors, self.name)


class Distance(NamedTuple):
    """The codes, all below `size`, between two ranges of rows; and the distances they mean.

    Between concepts, the first `same_codes` codes, and no others, are of a concept with itself.
    """

    between: Callable[[slice, slice], Codes]
    size: int
    decode: Callable[[Codes], Counts] = lambda codes: codes.astype(np.float64)
    same_codes: int = 1


def between_concepts(rows: Rows, distance: ConceptDistance | Function | ItemDistance) -> Distance:
    """The distance between the rows' concepts."""
    if isinstance(distance, ItemDistance):
        items = rows.concepts[representatives(rows.concept_ids), 0] - 1
        return _coded(distance.between(items)[np.triu_indices(len(items))], rows.concept_ids)
    if callable(distance):
        concepts = rows.concepts[representatives(rows.concept_ids)].astype(np.int64) - 1
        return _call("concept_distance", distance, list(concepts), rows.concept_ids)
    top, n = int(rows.concepts.max()), rows.concepts.shape[1]
    power = {"hamming": 0, "manhattan": 1, "euclidean": 2}[distance]
    if power and not rows.concepts.all():
        raise InputError(f"The {distance} distance needs numbers, but some values are irrelevant.")
    size = n * top**power + 1
    columns = rows.concepts.T.astype(np.int64 if power else np.min_scalar_type(top), order="C")

    def between(first: slice, second: slice) -> Codes:
        left, right = columns[:, first, None], columns[:, None, second]
        total = np.zeros((left.shape[1], right.shape[2]), np.min_scalar_type(size))
        for a, b in zip(left, right, strict=True):
            total += (abs(a - b) ** power).astype(total.dtype) if power else (a != b).view(np.uint8)
        return total

    return Distance(between, size, np.sqrt) if power == 2 else Distance(between, size)


def between_messages(rows: Rows, distance: MessageDistance | Function) -> Distance:
    """The distance between the rows' messages: all positions for the paper, else up to the end."""
    width = rows.messages.shape[1]
    whole = rows.convention == "paper" and not rows.shift
    lengths = np.full(len(rows), width) if whole else rows.lengths
    if callable(distance):
        symbols = rows.messages.astype(np.int64) - rows.shift
        messages = [symbols[row, : lengths[row]] for row in representatives(rows.message_ids)]
        return _call("message_distance", distance, messages, rows.message_ids)
    # rapidfuzz is fastest on strings of low characters. NumPy drops a string's trailing zeros.
    letters = renumber(rows.messages.ravel())[1].reshape(rows.messages.shape) + 1
    letters *= np.arange(width) < lengths[:, None]
    words = letters.astype(np.uint32).view(f"U{width}").ravel().tolist()
    scorer = Hamming.distance if distance == "hamming" else Levenshtein.distance
    base = width + 1

    def edits(first: slice, second: slice) -> Codes:
        return cdist(words[first], words[second], scorer=scorer, dtype=np.min_scalar_type(base))

    def edits_and_length(first: slice, second: slice) -> Codes:
        longer = np.maximum(lengths[first, None], lengths[second]).clip(1)
        return np.asarray(longer * base + edits(first, second))

    if distance == "normalized_levenshtein":
        return Distance(edits_and_length, base**2, lambda codes: codes % base / (codes // base))
    return Distance(edits, base)


def _call(name: str, function: Function, items: list[Ints], ids: Ints) -> Distance:
    """A user's distance, asked once for each pair of distinct items."""
    answers = np.empty(math.comb(len(items) + 1, 2))
    for pair, (a, b) in enumerate(combinations_with_replacement(items, 2)):
        answer = function(a, b)
        if not isinstance(answer, float | int | Real | np.bool_) or not math.isfinite(answer):
            raise InputError(f"{name} must give a finite number, not {answer!r} for {a} and {b}.")
        answers[pair] = answer
    return _coded(answers, ids)


def _coded(answers: Counts, ids: Ints) -> Distance:
    """The distance between rows with these `ids` [D], from the upper triangle between the ids."""
    size = int(ids.max()) + 1
    upper = np.triu_indices(size)
    # Rounding in the function must not split ties: keep twelve digits.
    fractions, exponents = np.frexp(answers)
    values, codes = np.unique(np.ldexp(fractions.round(12), exponents), return_inverse=True)
    matrix = np.zeros((size, size), np.int32)
    # The function may put different items at distance 0, so those get codes of their own.
    matrix[upper] = matrix.T[upper] = codes + len(values) * (upper[0] != upper[1])
    twice = np.tile(values, 2)
    return Distance(lambda a, b: matrix[ids[a]][:, ids[b]], len(twice), twice.take, len(values))
