"""A world's objects as small pictures, each in many poses: a pose is a place and a size."""

from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hrg_env.core.looks import COLOURS, FILLS, SHAPES, SIZES

SIDE = 36  # the least that the usual encoders of RL libraries take

_RADIUS = 14  # of a shape at its largest, in pixels
_SCALES = (0.88, 0.94, 1.0)  # close enough that the values of the attribute "size" stay apart
_SHIFTS = range(-3, 4)
_OUTLINE = 0.72  # of the radius: a shape's fill lies inside this smaller copy of it
_FINE = 3  # samples along a pixel's side, which smooth the edges
_MOST_POSES, _MOST_PICTURES = 96, 16_384


def draw_pictures(objects: NDArray[Any]) -> NDArray[np.uint8]:
    """[M, poses, 36, 36, 3] pictures of `objects` [M, n], on white. They are always the same."""
    from matplotlib.colors import to_rgb

    all_poses = list(product(_SCALES, _SHIFTS, _SHIFTS))
    count = min(_MOST_POSES, _MOST_PICTURES // len(objects))
    pictures = np.empty((len(objects), count, SIDE, SIDE, 3), np.uint8)
    inks: dict[tuple[int, int, float], NDArray[np.float64]] = {}
    for row, values in enumerate(objects.tolist()):
        # A world with fewer attributes has large solid circles.
        colour, shape, fill, size = values + [0, 0, 0, len(SIZES) - 1][len(values) :]
        darkness = 255 * (1 - np.array(to_rgb(list(COLOURS.values())[colour])))
        centred = {}
        for scale in _SCALES:
            look = shape, fill, _RADIUS * scale * list(SIZES.values())[size]
            if look not in inks:
                inks[look] = _ink(*look)
            centred[scale] = (255 - inks[look][..., None] * darkness).round().astype(np.uint8)
        for pose in range(count):
            # A stride with no factor in common with the poses' number takes each pose once.
            scale, down, right = all_poses[(row + 58 * pose) % len(all_poses)]
            pictures[row, pose] = np.roll(centred[scale], (down, right), (0, 1))
    return pictures


def _ink(shape: int, fill: int, radius: float) -> NDArray[np.float64]:
    """[36, 36] the share of each pixel that a centred shape covers."""
    from matplotlib.markers import MarkerStyle

    marker = MarkerStyle(list(SHAPES.values())[shape])
    outline = marker.get_path().transformed(marker.get_transform())
    reach = np.abs(np.asarray(outline.vertices)).max()
    places = (np.arange(SIDE * _FINE) + 0.5) / _FINE - SIDE / 2
    x, y = np.meshgrid(places, -places)
    points = np.stack([x.ravel(), y.ravel()], 1) * reach / radius
    inside = outline.contains_points(points).reshape(x.shape)
    core = outline.contains_points(points / _OUTLINE).reshape(x.shape)
    ink = inside & (~core | _pattern(list(FILLS)[fill], x, y))
    covered: NDArray[np.float64] = ink.reshape(SIDE, _FINE, SIDE, _FINE).mean(axis=(1, 3))
    return covered


def _pattern(fill: str, x: NDArray[Any], y: NDArray[Any]) -> NDArray[np.bool_]:
    """Where a fill has ink, at the places `x` and `y` in pixels."""
    bars, lines = x % 4 < 2, y % 4 < 2
    rising, falling = (x - y) % 6 < 3, (x + y) % 6 < 3
    patterns: dict[str, NDArray[np.bool_]] = {
        "solid": np.ones_like(bars),
        "empty": np.zeros_like(bars),
        "striped": rising,
        "dotted": bars & lines,
        "lined": lines,
        "barred": bars,
        "checked": bars ^ lines,
        "slanted": falling,
    }
    return patterns[fill]
