"""What all stored files share: they are replaced whole, and they know their format."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from hrg_env.errors import InputError


def write_atomically(path: Path, content: bytes) -> None:
    """Replace the file in one step, so that a crash or a power cut leaves a whole file."""
    with replacing(path) as file:
        file.write(content)


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """An open file that takes the place of `path` once the block has ended well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")  # each writer's own
    with writing(path):
        try:
            with partial.open("wb") as file:
                yield file
                sync(file)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Name `path` in an `OSError` that the block raises. That of a full disk names no file."""
    try:
        yield
    except OSError as error:
        if error.errno is None:  # NumPy only says how much it wrote
            raise OSError(f"{path} could not be written: {error}") from error
        raise OSError(error.errno, error.strerror, str(path)) from error


def sync(file: IO[bytes]) -> None:
    """Wait until what was written to the file is on the disk."""
    file.flush()
    os.fsync(file.fileno())


def remove_partial_files(folder: Path) -> None:
    """Remove what writers left behind that were killed. Hold the folder's lock for this."""
    for partial in folder.glob(".*.partial"):
        partial.unlink()


def check_format(name: str, version: object, newest: int) -> None:
    """Refuse a file, called `name`, of a later format than this release's. Earlier ones open."""
    if version not in range(1, newest + 1):
        raise InputError(
            f"{name} has format version {version!r}, and this release reads up to version "
            f"{newest}: upgrade hrg-env."
        )
