"""One writer to a folder at a time.

The lock is the operating system's, so it ends with the process that holds it, however that ends.
The empty lock file stays behind, and means nothing by itself. Slurm jobs outlive the process, so
a folder also counts as in use while the jobs that are recorded in it may run.
"""

import errno
import os
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryFile

from filelock import FileLock, Timeout

from hrg_env import InputError
from hrg_training.backends.slurm_records import RECORD, check_jobs_ended

LOCK = ".lock"

# How file systems say that they have no flock: Lustre, some NFS, others, and Cray's (ENOTSUPP).
_NO_FLOCK = {errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP, errno.ENOTSUP, 524}


@contextmanager
def locked(folders: Iterable[Path]) -> Iterator[None]:
    """Hold the locks of all these folders, which are made if need be, or refuse at once."""
    folders = sorted(folders)  # so that of two commands that want the same ones, one gets all
    _allow_open_files(len(folders))
    with ExitStack() as locks:
        # Those with Slurm jobs come first, so that a refusal leaves no new folder behind.
        with_jobs = {folder for folder in folders if (folder / RECORD).exists()}
        for group in (sorted(with_jobs), [each for each in folders if each not in with_jobs]):
            for folder in group:
                folder.mkdir(parents=True, exist_ok=True)
                locks.enter_context(_lock(folder))
            check_jobs_ended(folder for folder in group if os.access(folder, os.W_OK))
        yield


def check_unlocked(folder: Path) -> None:
    """Refuse a folder whose lock another command holds. Nothing is created."""
    if (folder / LOCK).exists():
        with _lock(folder):
            pass


def _lock(folder: Path) -> AbstractContextManager[object]:
    """Take the folder's lock, if it can have one. Leaving the returned context releases it."""
    if not os.access(folder, os.W_OK):  # someone else's runs, which we can only read
        return nullcontext()
    if not _has_flock(folder):
        _warn_once_of_no_flock()
        return nullcontext()
    try:
        return FileLock(folder / LOCK, timeout=0).acquire()
    except Timeout:
        raise InputError(
            f"{folder} is in use by another command: wait for that one to end, or choose "
            "another folder."
        ) from None


def _has_flock(folder: Path) -> bool:
    """Try flock on a scratch file, since filelock does not tell us when it is missing.

    Its old versions report a lock that is held, and its new ones fall back on a marker file, which
    outlives a command that is killed.
    """
    if sys.platform != "win32":
        import fcntl

        with TemporaryFile(dir=folder) as file:
            try:
                fcntl.flock(file.fileno(), fcntl.LOCK_EX | fcntl.LOCK_NB)
            except OSError as error:
                return error.errno not in _NO_FLOCK
    return True


@cache
def _warn_once_of_no_flock() -> None:
    warnings.warn(
        "This file system cannot lock files, so we go on without locks: take care that no two "
        "commands write to the same folder at once.",
        stacklevel=2,
    )


def _allow_open_files(count: int) -> None:
    """Raise the limit on open files: each lock keeps one open, and macOS allows only 256."""
    if sys.platform != "win32":
        import resource

        allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= allowed < count + 256:
            with suppress(ValueError, OSError):  # past the hard limit, opening names the cause
                resource.setrlimit(resource.RLIMIT_NOFILE, (count + 256, most))
