"""One writer to a folder at a time.

The lock is the operating system's, so it ends with the process that holds it, however that ends.
The empty lock file stays behind, and means nothing by itself.
"""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from hrg_env import InputError

LOCK = ".lock"


@contextmanager
def locked(folders: Iterable[Path]) -> Iterator[None]:
    """Hold the locks of all these folders, which are made if need be, or refuse at once."""
    folders = sorted(folders)  # so that of two commands that want the same ones, one gets all
    _allow_open_files(len(folders))
    with ExitStack() as locks:
        for folder in folders:
            folder.mkdir(parents=True, exist_ok=True)
            if not os.access(folder, os.W_OK):  # someone else's runs, which we can only read
                continue
            try:
                locks.enter_context(FileLock(folder / LOCK, timeout=0))
            except Timeout:
                raise InputError(
                    f"{folder} is in use by another command: wait for that one to end, or choose "
                    "another folder."
                ) from None
        yield


def check_unlocked(folder: Path) -> None:
    """Refuse a folder that another command is writing to. Nothing is created."""
    if (folder / LOCK).exists():
        with locked([folder]):
            pass


def _allow_open_files(count: int) -> None:
    """Each lock keeps a file open, and macOS starts a process with room for only 256."""
    if sys.platform != "win32":
        import resource

        allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= allowed < count + 256:
            with suppress(ValueError, OSError):  # past the hard limit, opening names the cause
                resource.setrlimit(resource.RLIMIT_NOFILE, (count + 256, most))
