"""Training runs, and opening them again.

Each name is imported when it is first used, so that help loads little and only networks load torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hrg_training.backends.loopback import start_local_ray
    from hrg_training.loop.api import train, train_seeds
    from hrg_training.loop.callbacks import EarlyStopping, Epoch
    from hrg_training.matches.api import play_match
    from hrg_training.runs.loading import load_run, load_runs
    from hrg_training.runs.run import Run
    from hrg_training.settings.config import TrainConfig
    from hrg_training.studies.assessing import assess
    from hrg_training.studies.sweeping import sweep

__all__ = [
    "EarlyStopping",
    "Epoch",
    "Run",
    "TrainConfig",
    "assess",
    "load_run",
    "load_runs",
    "play_match",
    "start_local_ray",
    "sweep",
    "train",
    "train_seeds",
]

_HOMES = {
    "EarlyStopping": "loop.callbacks",
    "Epoch": "loop.callbacks",
    "Run": "runs.run",
    "TrainConfig": "settings.config",
    "assess": "studies.assessing",
    "load_run": "runs.loading",
    "load_runs": "runs.loading",
    "play_match": "matches.api",
    "start_local_ray": "backends.loopback",
    "sweep": "studies.sweeping",
    "train": "loop.api",
    "train_seeds": "loop.api",
}


def __dir__() -> list[str]:
    return __all__


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
