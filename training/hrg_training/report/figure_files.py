"""Figures as files for a paper."""

import io
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from hrg_env.files import write_atomically

# Journals refuse Type 3 fonts. Without dates and random ids, the same runs give the same bytes.
_SETTINGS: Any = {"pdf.fonttype": 42, "svg.hashsalt": "hrg"}
_NO_DATE = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_LONGEST_NAME = 60


def write_figures(figures: Mapping[str, Figure], folder: Path, kind: str) -> list[Path]:
    """Write each figure as `svg` or `pdf`, under a name that is made from its title."""
    paths: list[Path] = []
    for title, figure in figures.items():
        name = re.sub(r"[\W_]+", "-", title.lower())[:_LONGEST_NAME].strip("-")
        path, number = folder / f"{name}.{kind}", 1
        while path in paths:
            number += 1
            path = folder / f"{name}-{number}.{kind}"
        with matplotlib.rc_context(_SETTINGS):
            figure.savefig(buffer := io.BytesIO(), format=kind, metadata=_NO_DATE[kind])
        write_atomically(path, buffer.getvalue())
        paths.append(path)
    return paths
