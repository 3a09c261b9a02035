"""Choosing the items that show a round's objects, in a world with features or pixels."""

from collections.abc import Mapping

from numpy.random import Generator

from hrg_env.core.column_spec import ColumnSpec
from hrg_env.core.config import GameConfig, features_of
from hrg_env.core.rounds import Columns, refuse_rounds
from hrg_env.core.spec import items_column, spec_of
from hrg_env.core.world.items import items_of, look_of


def item_specs(config: GameConfig, seen: Mapping[str, ColumnSpec]) -> dict[str, ColumnSpec]:
    """A column of items for each column of objects among those that are `seen`."""
    look = look_of(config)
    if look is None:
        return {}
    # A stored run opens without its features, so their number comes from the settings.
    count = (features_of(config) or items_of(config).features).shape[0]
    return {
        items_column(name): ColumnSpec("items", form.shape[:-1], (count,), form.unordered, look)
        for name, form in seen.items()
        if form.kind == "objects"
    }


def draw_items(config: GameConfig, columns: Columns, rng: Generator) -> Columns:
    """The columns of items that `columns` lack. The two agents get different items if they can."""
    if look_of(config) is None:
        return {}
    spec, drawn = spec_of(config), {}
    senders_half = rng.integers(2, size=len(columns["objects"]))
    for name in spec.columns:
        if items_column(name) in spec.columns and items_column(name) not in columns:
            half = senders_half if name in spec.sender.values() else 1 - senders_half
            drawn[items_column(name)] = items_of(config).draw(columns[name], half, rng)
    return drawn


def check_items(config: GameConfig, columns: Columns) -> None:
    """Refuse rounds in which an item does not show the object that it stands for."""
    for name, objects in columns.items():
        if items_column(name) in columns and look_of(config):
            wrong = items_of(config).objects[columns[items_column(name)]] != objects
            faulty = wrong.any(axis=tuple(range(1, wrong.ndim)))
            refuse_rounds(faulty, f"has {items_column(name)} that show other objects")
