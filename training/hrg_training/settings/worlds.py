"""A world's table and features as JSON, and back. The features' numbers stay in a file."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from hrg_env import InputError
from hrg_env.inputs.features import Features
from hrg_env.inputs.object_table import ObjectTable


def table_to_json(table: ObjectTable | None) -> dict[str, Any] | None:
    """A table as JSON. Each row is its values' numbers in one string, to keep the file short."""
    if table is None:
        return None
    rows = [" ".join(map(str, row)) for row in table.rows.tolist()]
    return {
        "digest": table.digest,
        "attributes": table.attributes,
        "values": table.values,
        "rows": rows,
    }


def features_to_json(features: Features | None) -> dict[str, Any] | None:
    if features is None:
        return None
    return {name: value for name, value in vars(features).items() if name != "held"}


def with_world(settings: Mapping[str, Any]) -> dict[str, Any]:
    """A game's settings, with a stored table and stored features as `GameConfig` takes them."""
    found, table, features = dict(settings), settings.get("objects"), settings.get("features")
    if isinstance(table, Mapping) and isinstance(table.get("digest"), str):
        rows = np.loadtxt(table["rows"], np.int16, ndmin=2)
        found["objects"] = ObjectTable(
            tuple(table["attributes"]), tuple(map(tuple, table["values"])), rows
        )
        if found["objects"].digest != table["digest"]:
            raise InputError(
                "The stored table was edited: give a changed one as a file, in objects."
            )
    if isinstance(features, Mapping):
        found["features"] = Features(**{**features, "shape": tuple(features["shape"])})
    return found
