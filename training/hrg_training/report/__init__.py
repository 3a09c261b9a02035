"""One HTML page about any number of runs, and its figures. Matplotlib is loaded only to draw."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from hrg_env import InputError
from hrg_env.errors import check_choice
from hrg_training.display.page import Block, Chart, Section, Table, write_figures, write_page
from hrg_training.report.exports import write_language, write_latex
from hrg_training.report.language.images import gallery
from hrg_training.report.run_page import drawn_sections, page_title, run_sections
from hrg_training.runs.conditions import conditions_of
from hrg_training.runs.run import Run

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = [
    "Chart",
    "Section",
    "Table",
    "figures",
    "gallery",
    "save_figures",
    "write_language",
    "write_latex",
    "write_report",
]


def write_report(
    runs: Run | Iterable[Run],
    path: str | PathLike[str],
    *,
    title: str | None = None,
    sections: Sequence[Section] = (),
) -> None:
    """Write one page: your own `sections` first, then those about the runs, if there are any.

    A section is, for example, `Section("Notes", ["A paragraph.", Table(header, rows),
    Chart(figure)])`.

    The charts follow the figures of Ohmer, Duda and Bruni (2022): accuracy (3); effectiveness,
    consistency and NMI (4, 5); message length, redundancy and symbol occurrences (6, 7); vocabulary
    and distractors (8 to 10); compositionality (11); dictionaries and examples (12 to 15).

    Of more than eight conditions, those that only vary another's vocabulary or sampling are left to
    "Vocabulary and distractors". Runs that hold abstractions out give only their test accuracy to
    the charts, if the same was trained with objects held out.
    """
    conditions = conditions_of(runs)
    if not (conditions or sections):
        raise InputError("There are no runs or sections to report.")
    about_runs = run_sections(conditions) if conditions else []
    write_page(path, title or page_title(conditions), [*sections, *about_runs])


def figures(runs: Run | Iterable[Run]) -> dict[str, Figure]:
    """The charts of the runs' report by title, and any that it leaves out for their number.

    A notebook shows them after `%matplotlib inline`.
    """
    from hrg_training.report.variables import variable_sections

    if not (conditions := conditions_of(runs)):
        raise InputError("There are no runs to draw.")
    sections = variable_sections(conditions) + drawn_sections(conditions)
    return {str(figure.get_label()): figure for figure in _figures(sections)}


def save_figures(
    runs: Run | Iterable[Run], folder: str | PathLike[str], format: Literal["pdf", "svg"] = "pdf"
) -> list[Path]:
    """Write each of the runs' `figures` into the folder, named after its title."""
    check_choice("format", format, ("pdf", "svg"))
    return write_figures(figures(runs), Path(folder), format)


def _figures(blocks: Sequence[Block]) -> Iterator[Figure]:
    for block in blocks:
        if isinstance(block, Chart):
            yield block.figure
        elif isinstance(block, Section):
            yield from _figures(block.blocks)
