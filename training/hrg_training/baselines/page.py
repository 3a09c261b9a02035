"""A comparison as a section of the report."""

import json
import warnings

from hrg_training.baselines import comparison_tables
from hrg_training.baselines.results import BASELINES, Findings, fields_from, run_id
from hrg_training.display.page import Block, Chart, Section
from hrg_training.runs.run import Run

_ABOUT = (
    "How much of this language can be understood by counting? Each receiver overhears training "
    "rounds: a message and its target, but neither the relevance nor the distractors. Only "
    "“neural” and the run's own are networks. “lookup” knows whole messages only, and “deaf” "
    "ignores the message and compares the candidates with each other."
)
_MAPS = (
    "Symbols that have similar neighbours lie close together. Colours, and values in brackets, "
    "are each symbol's strongest meaning in the dictionary, which the methods never see."
)


def section(comparison: Findings) -> Section:
    """The overview and learning curves, with the details folded away."""
    from hrg_training.baselines.charts import learning_curves, symbol_map

    splits = comparison_tables.splits(comparison)
    blocks: list[Block] = [_ABOUT, comparison_tables.overview(comparison)]
    blocks += [Chart(learning_curves(comparison, split)) for split in splits]
    for split, title in splits.items():
        levels = comparison_tables.levels(comparison, split)
        details: list[Block] = []
        if len(levels) > 1:  # one level's curves are those above
            details += [Chart(learning_curves(comparison, split, i)) for i in levels]
        details += [
            comparison_tables.by_size(comparison, split, tuned=tuned) for tuned in (True, False)
        ]
        blocks.append(
            Section(f"{title}, by {'level' if levels[1:] else 'size'}", details, folded=True)
        )
    blocks.append(
        Section("Chosen settings", [comparison_tables.chosen_settings(comparison)], folded=True)
    )
    if comparison.symbol_maps:
        maps = [Chart(symbol_map(found)) for found in comparison.symbol_maps]
        blocks.append(
            Section("Symbol similarity", [_MAPS, comparison_tables.agreement(comparison), *maps])
        )
    return Section(f"Baselines: {comparison.world}, seed {comparison.run_seed}", blocks)


def stored_section(run: Run) -> Section | None:
    """The comparison that `hrg baselines` left in the run's folder, unless it is another run's."""
    if run.folder is None or not (path := run.folder / BASELINES).is_file():
        return None
    try:
        comparison = Findings(**fields_from(json.loads(path.read_bytes())))
        if comparison.run_id == run_id(run):
            return section(comparison)
        cause = "is about another run"
    except (ValueError, TypeError, LookupError) as error:
        cause = f"cannot be read ({error})"
    warnings.warn(f"{path} {cause}, and is left out: run hrg baselines again.", stacklevel=2)
    return None
