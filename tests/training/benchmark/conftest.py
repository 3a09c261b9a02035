from pathlib import Path

import pytest

from hrg_training.backends.worker import Failure
from hrg_training.benchmark import fitting, formats


@pytest.fixture(scope="session")
def toy():
    """The command-line name of an algorithm in toys.py."""
    return f"{Path(__file__).with_name('toys.py')}:{{}}".format


@pytest.fixture
def suite():
    task = {"game": {"attributes": 2, "values": 4}, "budget": 100}
    tasks = [task, {**task, "holdout": "abstractions"}, {**task, "sender": "explicit"}]
    return {"name": "tiny", "seeds": [0, 1], "trials": 3, "tasks": tasks}


@pytest.fixture
def jobs(monkeypatch):
    """Make fits in this process and draw no page, which is quick, and list the jobs that ran."""
    ran = []

    def map_tasks(function, tasks, backend, **options):
        for index, task in enumerate(tasks):
            ran.append(task)
            try:
                outcome = function(task)
            except Exception as error:
                outcome = Failure.of(error)
            yield index, outcome

    def score_reference(*arguments, score=fitting.score_reference):
        if arguments not in _REFERENCES:
            _REFERENCES[arguments] = score(*arguments)
        return _REFERENCES[arguments]

    monkeypatch.setattr(fitting, "map_tasks", map_tasks)
    monkeypatch.setattr(fitting, "score_reference", score_reference)
    monkeypatch.setattr(formats, "write_files", lambda *_: None)
    return ran


_REFERENCES = {}
