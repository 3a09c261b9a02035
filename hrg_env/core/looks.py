"""The looks and the names of the values of a world's first four attributes."""

# The colours are Okabe and Ito's; the shapes are matplotlib's markers, and the fills its hatches.
COLOURS = {
    "red": "#D55E00",
    "blue": "#0072B2",
    "green": "#009E73",
    "orange": "#E69F00",
    "pink": "#CC79A7",
    "cyan": "#56B4E9",
    "yellow": "#F0E442",
    "black": "#000000",
}
SHAPES = {
    "circle": "o",
    "square": "s",
    "triangle": "^",
    "star": "*",
    "diamond": "D",
    "plus": "P",
    "wedge": "v",
    "cross": "X",
}
FILLS = {
    "solid": "solid",
    "empty": "",
    "striped": "////",
    "dotted": "...",
    "lined": "----",
    "barred": "||||",
    "checked": "xxx",
    "slanted": "\\\\\\\\",
}
SIZES = {"tiny": 0.45, "small": 0.62, "medium": 0.8, "large": 1.0}

LOOKS = {
    "colour": tuple(COLOURS),
    "shape": tuple(SHAPES),
    "fill": tuple(FILLS),
    "size": tuple(SIZES),
}


def has_looks(value_counts: tuple[int, ...]) -> bool:
    """Whether each value of a world with these counts has a look."""
    if len(value_counts) > len(LOOKS):
        return False
    return all(k <= len(words) for k, words in zip(value_counts, LOOKS.values(), strict=False))
