import os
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
