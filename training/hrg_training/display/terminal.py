"""Paragraphs and tables in the terminal. Text always stays text."""

from collections.abc import Iterable

import rich.box
import rich.table
from rich.console import Console
from rich.text import Text

from hrg_training.display.page import Table
from hrg_training.display.text import printable


def show(blocks: Iterable[str | Table]) -> None:
    """Print the blocks. A table that is wider than the terminal keeps all its digits."""
    console = Console()
    for block in blocks:
        if isinstance(block, str):
            console.print(_text(block))
            continue
        table = rich.table.Table(box=rich.box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
        for column, name in enumerate(block.header):
            table.add_column(_text(name), justify="left" if column < block.labels else "right")
        for row in block.rows:
            table.add_row(*(_text(str(cell)) for cell in row))
        console.print(_text(block.caption))
        Console(width=100_000).print(table)


def _text(text: str) -> Text:
    """The text without markup, and with control characters spelled out."""
    return Text(printable(text))
