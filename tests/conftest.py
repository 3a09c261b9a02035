import os
import pickle
from pathlib import Path

import pytest

os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("MPLBACKEND", "agg")


@pytest.fixture(scope="session")
def reference_data():
    """The folder of the authors' published figures, which the project does not ship."""
    if not os.environ.get("HRG_REFERENCE_DATA"):
        pytest.skip("HRG_REFERENCE_DATA is not set")
    return Path(os.environ["HRG_REFERENCE_DATA"])


@pytest.fixture
def no_workers(monkeypatch):
    """Train a study's runs in this process, since a worker takes seconds to import torch.

    Tasks and results are still pickled. `test_sweep.py` and `test_workers.py` start real workers.
    """
    import cloudpickle

    from hrg_training.backends import mapping
    from hrg_training.backends.worker import Failure, pack, unpack

    def map_tasks(function, tasks, backend, *, isolate, **options):
        if not isolate:
            yield from mapping.map_tasks(function, tasks, backend, isolate=False, **options)
            return
        for index, call in enumerate([pack(function, task) for task in tasks]):
            try:
                outcome = cloudpickle.dumps(pickle.loads(call)())
            except Exception as error:
                outcome = Failure.of(error)
            yield index, unpack(outcome)

    monkeypatch.setattr("hrg_training.loop.launch.map_tasks", map_tasks)


@pytest.fixture
def blank_charts(monkeypatch):
    """Build a page's charts but leave their images blank, for a test that reads only its text."""
    monkeypatch.setattr("hrg_training.display.page._image", lambda figure: "")
