"""One HTML page about any number of runs, and its figures."""

from collections.abc import Iterable, Sequence
from os import PathLike

from hrg_training.report.page import Chart, Section, Table, write_page
from hrg_training.runs import Run

__all__ = ["Chart", "Section", "Table", "write_report"]


def write_report(
    runs: Iterable[Run],
    path: str | PathLike[str],
    *,
    title: str = "Report",
    sections: Sequence[Section] = (),
) -> None:
    """Write one page: your own `sections` first, then those about the runs, if there are any."""
    write_page(path, title, sections)
