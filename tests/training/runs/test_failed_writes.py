"""A full disk or a full memory is named as the cause, and is not taken for bad input."""

import errno
import os
import sys
from contextlib import contextmanager

import numpy as np
import pytest

from hrg_training.runs.folder import RunFolder

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="others do not enforce the cap")


@contextmanager
def capped(name, size):
    import resource

    kind = getattr(resource, name)
    before = resource.getrlimit(kind)
    resource.setrlimit(kind, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(kind, before)


@pytest.fixture
def full_disk(monkeypatch):
    def fail(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fail)


def test_a_full_disk_names_the_file_and_is_no_bad_input(hrg_train, tiny_flags, full_disk):
    code, _, said = hrg_train(*tiny_flags, "--out=a")
    assert code == 1
    assert "No space left" in said
    assert said.rstrip().endswith("config.json'")


def test_a_line_that_cannot_be_appended_names_its_file(tmp_path, full_disk):
    with pytest.raises(OSError, match=r"metrics\.jsonl") as raised:
        RunFolder(tmp_path).append_metrics([{"epoch": 1}])
    assert raised.value.errno == errno.ENOSPC


def test_an_impossible_path_is_bad_input(hrg_train, tiny_flags, tmp_path):
    (tmp_path / "file").touch()
    assert hrg_train(*tiny_flags, "--out=file/a")[0] == 2


@linux_only
def test_features_that_cannot_be_copied_name_the_copy(hrg_train, tmp_path):
    np.save(tmp_path / "f.npy", np.random.default_rng(0).random((20, 5_000)))
    with capped("RLIMIT_FSIZE", 500_000):
        code, _, said = hrg_train("--features=f.npy", "--steps=1", "--out=a")
    assert code == 1
    assert "a/seed-0/features-" in said


@linux_only
def test_a_valid_file_too_large_to_map_is_not_blamed_on_its_format(hrg_train, tmp_path):
    np.lib.format.open_memmap(tmp_path / "f.npy", "w+", np.uint8, (2**11, 2**20))  # a sparse file
    with open("/proc/self/statm") as sizes:
        in_use = int(sizes.read().split()[0]) * os.sysconf("SC_PAGE_SIZE")
    with capped("RLIMIT_AS", in_use + 2**30):
        code, _, said = hrg_train("--features=f.npy")
    assert code == 1
    assert said == "hrg train: The memory ran out. There is no room to map f.npy into memory.\n"
