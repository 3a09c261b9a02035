"""The sections of the page about runs, in their order. Matplotlib is loaded only to draw."""

from dataclasses import replace

from hrg_training.display.page import Section
from hrg_training.report.breakdowns import breakdown_sections
from hrg_training.report.differences import differences_of
from hrg_training.report.efficiency import efficiency_sections
from hrg_training.report.findings import findings
from hrg_training.report.language.dialogues import dialogue_sections
from hrg_training.report.language.examples import language_sections
from hrg_training.report.language.images import gallery_sections
from hrg_training.report.matches import match_sections
from hrg_training.report.selection import featured, is_many, selection_sections
from hrg_training.report.summary import details, summary, warning_sections
from hrg_training.runs.conditions import Condition


def run_sections(conditions: list[Condition]) -> list[Section]:
    """The page's sections: first those on all conditions, and then a closer look at each."""
    from hrg_training.report.variables import variable_sections

    differences, shown = differences_of(conditions), featured(conditions)
    return [
        findings(conditions, differences),
        *warning_sections(conditions),
        *variable_sections(conditions, differences, brief=is_many(conditions)),
        summary(conditions),
        *selection_sections(conditions),
        *match_sections(shown),
        *drawn_sections(shown),
        *dialogue_sections(shown),
        *breakdown_sections(shown),
        *gallery_sections(shown),
        *language_sections(shown),
        *_baselines(conditions),
        details(conditions),
    ]


def drawn_sections(conditions: list[Condition]) -> list[Section]:
    """The sections of charts, apart from those on a sweep's variables."""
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


def page_title(conditions: list[Condition]) -> str:
    """Such as `D(3,4): seed 0`, or `6 runs in 2 conditions`."""
    runs = [run for condition in conditions for run in condition.runs]
    if len(conditions) != 1:
        return f"{len(runs)} runs in {len(conditions)} conditions" if runs else "Report"
    return f"{conditions[0].label}: " + (
        f"{len(runs)} runs" if runs[1:] else f"seed {runs[0].seed}"
    )
