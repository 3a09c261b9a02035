"""One HTML page about any number of runs, and its figures. Matplotlib is loaded only to draw."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from hrg_env import InputError
from hrg_env.errors import check_choice
from hrg_training.display.page import Block, Chart, Section, Table, write_figures, write_page
from hrg_training.report.breakdowns import breakdown_sections
from hrg_training.report.differences import differences_of
from hrg_training.report.efficiency import efficiency_sections
from hrg_training.report.exports import write_language, write_latex
from hrg_training.report.findings import findings
from hrg_training.report.language.dialogues import dialogue_sections
from hrg_training.report.language.examples import language_sections
from hrg_training.report.language.images import gallery, gallery_sections
from hrg_training.report.selection import featured, is_many, selection_sections
from hrg_training.report.summary import details, summary, warning_sections
from hrg_training.runs.conditions import Condition, conditions_of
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
    """Write one page: your own `sections` first, then those about the runs, if there are any."""
    conditions = conditions_of(runs)
    if not (conditions or sections):
        raise InputError("There are no runs or sections to report.")
    about_runs = _sections(conditions) if conditions else []
    write_page(path, title or _title(conditions), [*sections, *about_runs])


def figures(runs: Run | Iterable[Run]) -> dict[str, Figure]:
    """The charts of the runs' report by title, and any that it leaves out for their number."""
    from hrg_training.report.variables import variable_sections

    if not (conditions := conditions_of(runs)):
        raise InputError("There are no runs to draw.")
    sections = variable_sections(conditions) + _chart_sections(conditions)
    return {str(figure.get_label()): figure for figure in _figures(sections)}


def save_figures(
    runs: Run | Iterable[Run], folder: str | PathLike[str], format: Literal["pdf", "svg"] = "pdf"
) -> list[Path]:
    """Write each of the runs' `figures` into the folder, named after its title."""
    check_choice("format", format, ("pdf", "svg"))
    return write_figures(figures(runs), Path(folder), format)


def _sections(conditions: list[Condition]) -> list[Section]:
    """The page's sections: first those on all conditions, and then a closer look at each."""
    from hrg_training.report.variables import variable_sections

    differences, shown = differences_of(conditions), featured(conditions)
    return [
        findings(conditions, differences),
        *warning_sections(conditions),
        *variable_sections(conditions, differences, brief=is_many(conditions)),
        summary(conditions),
        *selection_sections(conditions),
        *_chart_sections(shown),
        *dialogue_sections(shown),
        *breakdown_sections(shown),
        *gallery_sections(shown),
        *language_sections(shown),
        *_baselines(conditions),
        details(conditions),
    ]


def _chart_sections(conditions: list[Condition]) -> list[Section]:
    from hrg_training.report.paper_figures import chart_sections

    return chart_sections(conditions) + efficiency_sections(conditions)


def _baselines(conditions: list[Condition]) -> list[Section]:
    """The sections that `hrg baselines` stored: open for one run, and folded for several."""
    from hrg_training.baselines.page import stored_section  # `hrg analyze` starts sooner without

    found = [
        Section(f"Baselines: {condition.speaker_label}, seed {run.seed}", section.blocks)
        for condition in conditions
        for run in condition.runs
        if (section := stored_section(run))
    ]
    folded = [replace(section, folded=True) for section in found]
    return [Section("Baselines", folded)] if len(found) > 1 else found


def _figures(blocks: Sequence[Block]) -> Iterator[Figure]:
    for block in blocks:
        if isinstance(block, Chart):
            yield block.figure
        elif isinstance(block, Section):
            yield from _figures(block.blocks)


def _title(conditions: list[Condition]) -> str:
    runs = [run for condition in conditions for run in condition.runs]
    if len(conditions) != 1:
        return f"{len(runs)} runs in {len(conditions)} conditions" if runs else "Report"
    return f"{conditions[0].label}: " + (
        f"{len(runs)} runs" if runs[1:] else f"seed {runs[0].seed}"
    )
