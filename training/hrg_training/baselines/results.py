"""A comparison's findings, and their file in the run's folder."""

from __future__ import annotations

import hashlib
import json
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from hrg_env import InputError
from hrg_env.files import check_format, write_atomically
from hrg_training.runs.run import Run

BASELINES, UNFINISHED = "baselines.json", "baselines.unfinished.json"
_FORMAT_VERSION = 1
OWN, DEAF = "run's own", "deaf"


@dataclass(frozen=True, kw_only=True)
class ReceiverRow:
    """One receiver's scores, each by split as in `results.json`.

    Attributes:
        overheard: the rounds that it learned from; None for the run's own and the deaf one.
        tuned: whether its settings were chosen by cross-validation on those rounds.
        trials: the settings that were tried for it.
        settings: the chosen ones; empty for the defaults.
    """

    receiver: str
    overheard: int | None = None
    tuned: bool = False
    trials: int = 0
    settings: dict[str, Any]
    accuracy: dict[str, float]
    shuffled_accuracy: dict[str, float]
    accuracy_by_level: dict[str, list[float | None]]


@dataclass(frozen=True, kw_only=True)
class SymbolPoint:
    """A symbol on a map, with its strongest meaning in the dictionary if it has one."""

    symbol: int
    x: float
    y: float
    attribute: int | None
    value: int | None
    attribute_name: str | None = None  # older files have no words
    word: str | None = None


@dataclass(frozen=True, kw_only=True)
class SymbolMap:
    """One method's symbol vectors in two dimensions, and their `Agreement` in all dimensions."""

    method: str
    attribute_agreement: float | None
    value_agreement: float | None
    points: list[SymbolPoint]


@dataclass(frozen=True, kw_only=True, repr=False)
class Findings:
    """Receivers on one run's language.

    Attributes:
        run_id: tells this run from one that later takes its folder.
        seed: the comparison's own, which chose the overheard rounds and the first weights.
        trials: the budget of each receiver at each number of rounds.
    """

    world: str
    holdout: str
    run_seed: int
    run_id: str
    seed: int
    trials: int
    rows: list[ReceiverRow]
    symbol_maps: list[SymbolMap]

    def to_dict(self) -> dict[str, Any]:
        """The findings, ready for JSON."""
        return {"format_version": _FORMAT_VERSION, **asdict(self)}

    def __repr__(self) -> str:
        names = ", ".join(dict.fromkeys(row.receiver for row in self.rows))
        return f"<Receivers on {self.world}: {names}>"


class Finished:
    """The rows of a comparison that is under way, kept in a file if there is a `path`."""

    def __init__(self, path: str | PathLike[str] | None) -> None:
        self.path = None if path is None else Path(path)
        self.rows: dict[str, list[ReceiverRow]] = {}
        if self.path and self.path.exists():
            try:
                stored = json.loads(self.path.read_bytes())["finished"]
                self.rows = {key: [ReceiverRow(**row) for row in stored[key]] for key in stored}
            except (ValueError, TypeError, LookupError) as error:
                raise InputError(f"{path} is no checkpoint of a comparison: remove it.") from error

    def add(self, key: str, rows: list[ReceiverRow]) -> None:
        self.rows[key] = rows
        if self.path:
            write_atomically(
                self.path, json.dumps({"finished": self.rows}, default=asdict).encode()
            )

    def remove(self) -> None:
        if self.path:
            self.path.unlink(missing_ok=True)


def run_id(run: Run) -> str:
    """A digest of the run's language and accuracies."""
    accuracies = json.dumps(run.results["accuracy"], sort_keys=True).encode()
    return hashlib.sha256(run.messages.astype("<i8").tobytes() + accuracies).hexdigest()[:16]


def fields_from(stored: dict[str, Any]) -> dict[str, Any]:
    """Rebuild the arguments of `Findings` from what its `to_dict` gave."""
    stored = dict(stored)
    check_format("it", stored.pop("format_version"), _FORMAT_VERSION)
    rows = [ReceiverRow(**row) for row in stored["rows"]]
    maps = [
        SymbolMap(**{**each, "points": [SymbolPoint(**point) for point in each["points"]]})
        for each in stored["symbol_maps"]
    ]
    return {**stored, "rows": rows, "symbol_maps": maps}
