"""Training runs, and opening them again. Torch is imported only when a network is needed."""

from typing import TYPE_CHECKING, Any

from hrg_training.callbacks import EarlyStopping, Epoch
from hrg_training.runs import Run, load_run, load_runs
from hrg_training.settings import TrainConfig

if TYPE_CHECKING:
    from hrg_training.api import train, train_seeds

__all__ = [
    "EarlyStopping",
    "Epoch",
    "Run",
    "TrainConfig",
    "load_run",
    "load_runs",
    "train",
    "train_seeds",
]


def __dir__() -> list[str]:
    return __all__


def __getattr__(name: str) -> Any:
    if name in ("train", "train_seeds"):
        from hrg_training import api

        return getattr(api, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
