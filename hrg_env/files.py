"""What all stored files share: they are replaced whole, and they know their format."""

from pathlib import Path

from hrg_env.errors import InputError


def write_atomically(path: Path, content: bytes) -> None:
    """Replace the file in one step, so that an interruption leaves the old one whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    partial.write_bytes(content)
    partial.replace(path)


def check_format(name: str, version: object, newest: int) -> None:
    """Refuse a file, called `name`, of a later format than this release's. Earlier ones open."""
    if version not in range(1, newest + 1):
        raise InputError(
            f"{name} has format version {version!r}, and this release reads up to version "
            f"{newest}: upgrade hrg-env."
        )
