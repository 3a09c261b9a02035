"""One key for each row of integers, so that objects or concepts can be sorted and looked up."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hrg_env.core.rounds import Ints


def row_keys(rows: Ints, counts: Sequence[int]) -> NDArray[Any]:
    """[...] keys for `rows` [..., n], in their lexical order. Entry i is below `counts[i]`.

    A key is a number, or the row's bytes where there are too many combinations to number.
    """
    if math.prod(counts) < 2**62:
        return np.asarray(np.ravel_multi_index(tuple(np.moveaxis(rows, -1, 0)), counts))
    entries = np.ascontiguousarray(rows, ">u1" if max(counts) <= 256 else ">u4")
    return entries.view(f"S{entries.itemsize * len(counts)}")[..., 0]


def concept_keys(concepts: Ints, counts: Sequence[int]) -> NDArray[Any]:
    """[...] keys for `concepts` [..., n], which have -1 where an attribute is irrelevant."""
    return row_keys(concepts.astype(np.int32) + 1, [count + 1 for count in counts])
