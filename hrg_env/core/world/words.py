"""The names of a world's attributes and values."""

from typing import NamedTuple

from hrg_env.core.config import GameConfig, features_of, table_of
from hrg_env.core.looks import LOOKS, has_looks


class Words(NamedTuple):
    """A name for each attribute, and for each attribute a word for each of its values."""

    attributes: tuple[str, ...]
    values: tuple[tuple[str, ...], ...]


def words_of(config: GameConfig) -> Words:
    """A table's own words; those of the drawn shapes, where there are enough; or else numbers."""
    counts = config.value_counts
    if table := table_of(config):
        return Words(table.attributes, table.values)
    numbers = tuple(tuple(map(str, range(count))) for count in counts)
    if features_of(config):
        return Words(("item",), numbers)
    if not has_looks(counts):
        return Words(tuple(f"attribute_{i + 1}" for i in range(len(counts))), numbers)
    values = tuple(words[:count] for words, count in zip(LOOKS.values(), counts, strict=False))
    return Words(tuple(LOOKS)[: len(counts)], values)
