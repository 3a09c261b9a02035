"""Training runs, and opening them again.

Each name is imported when it is first used, so that help loads little and only networks load torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hrg_training.api import train, train_seeds
    from hrg_training.callbacks import EarlyStopping, Epoch
    from hrg_training.runs import Run, load_run, load_runs
    from hrg_training.settings import TrainConfig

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
    for module in ("settings", "runs", "callbacks", "api") if name in __all__ else ():
        if hasattr(found := import_module(f"{__name__}.{module}"), name):
            return getattr(found, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
