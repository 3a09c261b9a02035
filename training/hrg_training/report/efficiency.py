"""Whether languages are efficient: length against frequency, and the information plane."""

from collections.abc import Sequence
from typing import NamedTuple

from hrg_env import InputError
from hrg_env.core.meanings import vector_space
from hrg_env.evaluation import Efficiency
from hrg_training.display.numbers import grouped, show, spread
from hrg_training.display.page import Block, Chart, Section, Table
from hrg_training.report.score_tables import table, whose_language
from hrg_training.runs.bottleneck import MOST_MEANINGS
from hrg_training.runs.conditions import Condition
from hrg_training.runs.run import Run

_LENGTHS = {
    "weighted_length": "Weighted length",
    "unweighted_length": "Swapped",
    "optimal_length": "Optimal code",
}
_SCORES = {"complexity": "Complexity", "accuracy": "Accuracy", "gnid": "gNID", "epsilon": "Epsilon"}
_ABOUT_THE_PLANE = (
    "Complexity is what a message tells about the sender's meaning. Accuracy is what it tells "
    "about the world, where near meanings are easily confused; it is not success in the game. Both "
    "are in bits, and no language can lie above the frontier of the information bottleneck "
    "(Zaslavsky, Kemp, Regier and Tishby, 2018). A chance language has the same messages, dealt "
    "to other meanings."
)


class Placed(NamedTuple):
    """A run's language in the information plane, under the label of its condition."""

    label: str
    run: Run
    scores: Efficiency


def efficiency_sections(conditions: list[Condition]) -> list[Section]:
    """A section for the runs with frequencies, and one for those whose meanings are vectors."""
    sections = [
        Section("Message length and frequency", _about_lengths(conditions)),
        Section("Efficiency", _about_the_plane(conditions)),
    ]
    return [section for section in sections if section.blocks]


def length_tables(conditions: Sequence[Condition]) -> list[Table]:
    """The weighted message length of each run that has one, beside what it could be."""
    rows = []
    for condition in conditions:
        for run in condition.runs:
            if block := run.results.get("brevity"):
                means = ("" if block[name] is None else f"{block[name]:.2f}" for name in _LENGTHS)
                tails = (f"{block[name]:.3f}" for name in ("p_shorter", "p_longer"))
                label = condition.label if conditions[1:] else ""
                rows.append([label, str(run.seed), *means, *tails])
    caption = (
        "The mean message length if each meaning counts by its frequency; the same if the meanings "
        "swap their messages at random; and the least that gives each a message of its own. p is "
        "the share of swaps that are as short, or as long. A low p shorter means that frequent "
        "meanings have short messages." + whose_language(list(conditions))
    )
    header = ["Condition", "Seed", *_LENGTHS.values(), "p shorter", "p longer"]
    return [table(header, rows, caption)] if rows else []


def efficiency_table(placed: Sequence[Placed]) -> Table:
    """The scores of each condition's languages."""
    rows = []
    for group in grouped(placed, lambda each: each.label):
        cells = [show(spread(each.scores.to_dict()[name] for each in group)) for name in _SCORES]
        by_chance = spread(each.scores.chance["epsilon"] for each in group)
        width = spread(each.run._naming().width for each in group).mean
        rows.append([group[0].label, *cells, show(by_chance), f"{width:.3g}"])
    caption = (
        "Epsilon is how far a language falls short of the best one, in bits, and gNID how unlike "
        "that one it is, from 0 to 1. Silence has an epsilon of 0 too. The width is the distance "
        "at which meanings are easily confused (similarity_width)."
    )
    if any(each.run._naming().is_sample for each in placed):
        caption += f" Of more than {MOST_MEANINGS} meanings, a sample of that size is scored."
    return Table(["Condition", *_SCORES.values(), "Chance epsilon", "Width"], rows, caption)


def _about_lengths(conditions: list[Condition]) -> list[Block]:
    from hrg_training.report.efficiency_charts import length_chart

    measured = [c for c in conditions if None not in c.results("brevity")]
    if not measured:
        return []
    about = "Each point is the mean over the meanings of about that frequency, in one run."
    return [about, *(Chart(length_chart(c)) for c in measured), *length_tables(measured)]


def _about_the_plane(conditions: list[Condition]) -> list[Block]:
    from hrg_training.report.efficiency_charts import information_plane

    placed, refusals = [], []
    for condition in conditions:
        if vector_space(condition.runs[0]._language_rounds, condition.runs[0].meanings) is None:
            continue
        try:
            placed += [Placed(condition.label, run, run.efficiency()) for run in condition.runs]
        except InputError as error:
            refusals.append(f"“{condition.label}” has no efficiency. {error}")
    if not placed:
        return [*refusals]
    # Seeds of a game with a Box column have different meanings, and so a frontier each.
    worlds = grouped(placed, lambda each: _world(each.run))
    titles = [f": {world[0].label}" if worlds[1:] else "" for world in worlds]
    planes = [
        Chart(information_plane(f"Information plane{title}", [(p.label, p.scores) for p in world]))
        for title, world in zip(titles, worlds, strict=True)
    ]
    about = _ABOUT_THE_PLANE + whose_language(conditions)
    return [about, *planes, efficiency_table(placed), *refusals]


def _world(run: Run) -> str:
    """The settings that shape a run's frontier."""
    names = "game", "features", "frequencies", "distance", "similarity_width"
    return repr([run.condition[name] for name in names])
