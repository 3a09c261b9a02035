"""Writing a file so that it is replaced whole or not at all."""

from pathlib import Path


def write_atomically(path: Path, content: bytes) -> None:
    """Replace the file in one step, so that an interruption leaves the old one whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    partial.write_bytes(content)
    partial.replace(path)
