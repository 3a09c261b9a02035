"""One self-contained HTML page, in which text always stays text; and its charts as files."""

from __future__ import annotations

import base64
import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from itertools import groupby
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from hrg_env import InputError
from hrg_env.files import write_atomically

if TYPE_CHECKING:
    from matplotlib.figure import Figure


# Journals refuse Type 3 fonts. Without dates and random ids, the same runs give the same bytes.
_SAVING: Any = {"pdf.fonttype": 42, "svg.hashsalt": "hrg"}
_NO_DATE = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_LONGEST_NAME = 200  # bytes


class Mark(NamedTuple):
    """A word in a cell, with a class of `page.html` that colours it."""

    text: str
    style: str


Cell = str | Sequence[Mark]


@dataclass(frozen=True)
class Table:
    """Rows of text under a header. The first `labels` columns are words, the others numbers."""

    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    caption: str = ""
    labels: int = 1


@dataclass(frozen=True)
class Chart:
    """A matplotlib figure. Charts that follow each other stand side by side where there is room.

    One about 4.5 inches wide stays readable on a phone.
    """

    figure: Figure
    caption: str = ""


@dataclass(frozen=True)
class Section:
    """A heading over paragraphs, tables, charts and subsections. If `folded`, a click opens it."""

    title: str
    blocks: Sequence[Block]
    folded: bool = False


Block = str | Table | Chart | Section


def write_page(path: str | PathLike[str], title: str, sections: Sequence[Section]) -> None:
    """Write the sections, under a list of their titles."""
    import jinja2

    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.globals.update(image=_image, by_kind=lambda blocks: groupby(blocks, _kind))
    template = environment.from_string((files(__package__) / "page.html").read_text("utf-8"))
    page = template.render(title=title, sections=sections)
    write_atomically(Path(path), page.encode(errors="backslashreplace"))  # a path may be any bytes


def write_figures(figures: Mapping[str, Figure], folder: Path, kind: str) -> list[Path]:
    """Write each figure as `svg` or `pdf`, under a name that is made from its title."""
    paths: list[Path] = []
    for title, figure in figures.items():
        name = _file_name(title)
        path, number = folder / f"{name}.{kind}", 1
        while path in paths:
            number += 1
            path = folder / f"{name}-{number}.{kind}"
        write_atomically(path, _saved(figure, kind))
        paths.append(path)
    return paths


def _file_name(title: str) -> str:
    """The title's words. Too long a name loses its middle, as titles differ at their ends."""
    name = re.sub(r"[\W_]+", "-", title.lower()).strip("-").encode()
    if len(name) > _LONGEST_NAME:
        name = name[: _LONGEST_NAME // 2] + b"--" + name[-_LONGEST_NAME // 2 :]
    return name.decode(errors="ignore")  # the cut may split a character


def _kind(block: object) -> str:
    for kind in (str, Table, Chart, Section):
        if isinstance(block, kind):
            return kind.__name__
    name = type(block).__name__
    raise InputError(f"A section holds text, Tables, Charts and Sections, not a {name}.")


def _image(figure: Figure) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(_saved(figure, "svg")).decode()


def _saved(figure: Figure, kind: str) -> bytes:
    import matplotlib

    with matplotlib.rc_context(_SAVING):
        figure.savefig(buffer := io.BytesIO(), format=kind, metadata=_NO_DATE[kind])
    return buffer.getvalue()
