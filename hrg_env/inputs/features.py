"""Features: an array with a vector or an image for each item, seen in place of one-hot objects."""

import errno
import hashlib
from dataclasses import dataclass, field
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hrg_env.errors import InputError

_MAX_ITEMS = 10_000_000
_BLOCK = 1 << 22  # entries that are checked at a time
_CHANNELS = (1, 3, 4)


@dataclass(frozen=True, repr=False)
class Features:
    """An array that has been checked. A file's is mapped into memory when it is first needed.

    Attributes:
        shape: [R, d] for vectors, or [R, H, W, channels] for images.
        digest: of its shape and its numbers. Two arrays are equal if their digests are.
        low, high, mean, deviation: over all of its numbers.
        path: the file that holds it, if one does.
    """

    shape: tuple[int, ...]
    digest: str
    is_uint8: bool = field(compare=False)
    low: float = field(compare=False)
    high: float = field(compare=False)
    mean: float = field(compare=False)
    deviation: float = field(compare=False)
    path: str | None = field(default=None, compare=False)
    held: NDArray[Any] | None = field(default=None, compare=False)

    @property
    def array(self) -> NDArray[Any]:
        return _opened(self, self.path) if self.held is None else self.held

    def __repr__(self) -> str:
        return f"<features of shape {self.shape}, {self.digest[:8]}>"


def features(source: Any) -> Features:
    """Check a `.npy` file or an array."""
    if isinstance(source, Features):
        return source
    is_file = isinstance(source, str | PathLike)
    try:
        if is_file:
            return _described(_mapped(source), path=str(Path(source).absolute()))
        return _described(np.array(source), path=None)
    except (ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"{source if is_file else 'features'}: {error}") from None


def held_features(vectors: NDArray[Any]) -> Features:
    """Finite `vectors` [R, d] as features, even if there is only one."""
    digest = hashlib.sha256(vectors.tobytes()).hexdigest()[:16]
    summary = map(float, (vectors.min(), vectors.max(), vectors.mean(), vectors.std()))
    low, high, mean, deviation = summary
    return Features(vectors.shape, digest, False, low, high, mean, deviation, held=vectors)


def _mapped(path: Any) -> NDArray[Any]:
    try:
        return np.asarray(np.lib.format.open_memmap(path, mode="r"))
    except FileNotFoundError:
        raise InputError("there is no such file.") from None
    except OSError as error:
        if error.errno == errno.ENOMEM:
            raise MemoryError(f"There is no room to map {path} into memory.") from None
        raise InputError(f"it cannot be read ({error.strerror or error}).") from None
    except (ValueError, EOFError) as error:
        raise InputError(
            f"it is not one array of numbers, as np.save writes it ({error})."
        ) from None


@lru_cache(maxsize=4)
def _opened(expected: Features, path: str | None) -> NDArray[Any]:
    if path is None:
        raise InputError("The features were given as an array, which is no longer at hand.")
    if features(path) != expected:
        raise InputError(f"{path} no longer holds the features that it held.")
    return _mapped(path).reshape(expected.shape)


def _described(array: NDArray[Any], path: str | None) -> Features:
    if array.dtype.kind not in "biuf":
        raise InputError(f"it must hold numbers, not {array.dtype}.")
    if array.ndim == 3:
        array = array[..., None]
    if (
        array.ndim not in (2, 4)
        or array.size == 0
        or (array.ndim == 4 and array.shape[3] not in _CHANNELS)
    ):
        raise InputError(
            f"its shape is {array.shape}, and must be (items, d) for vectors, or (items, height, "
            "width) or (items, height, width, channels) for images."
        )
    if not 2 <= len(array) <= _MAX_ITEMS:
        raise InputError(f"it has {len(array):,} rows, and needs from 2 to {_MAX_ITEMS:,}.")

    # Images and the same numbers as flat vectors are different worlds.
    digest = hashlib.sha256(repr(array.shape).encode())
    size = max(1, _BLOCK // array[0].size)
    low, high, total, squares = np.inf, -np.inf, 0.0, 0.0
    for start in range(0, len(array), size):
        with np.errstate(over="ignore"):
            block = np.ascontiguousarray(array[start : start + size], np.float32)
        finite = np.isfinite(block).reshape(len(block), -1).all(axis=1)
        if not finite.all():
            raise InputError(
                f"row {start + finite.argmin()}, counted from 0, has a NaN or an infinity."
            )
        digest.update(block.data)
        low, high = min(low, float(block.min())), max(high, float(block.max()))
        total += float(block.sum(dtype=np.float64))
        squares += float(np.square(block, dtype=np.float64).sum())
    if low == high:
        raise InputError(f"all its numbers are {low:g}, so nothing tells the items apart.")
    mean = total / array.size
    return Features(
        shape=array.shape,
        digest=digest.hexdigest()[:16],
        is_uint8=array.dtype == np.uint8,
        low=low,
        high=high,
        mean=mean,
        deviation=max(squares / array.size - mean**2, 1e-30) ** 0.5,
        path=path,
        held=None if path else array,
    )
