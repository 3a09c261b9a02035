"""The report's sections on populations, and on runs over several generations."""

from collections.abc import Iterator

from hrg_env.evaluation.catalogue import HEADLINE, SCORES, STRUCTURE
from hrg_training.display.numbers import CORRELATION, SHARE
from hrg_training.display.page import Block, Chart, Section, Table
from hrg_training.report.chart_kinds import Line, lines, pair_matrix
from hrg_training.report.score_tables import beside_chance, whose_language
from hrg_training.runs.conditions import Condition


def player_sections(conditions: list[Condition]) -> list[Section]:
    """A section on the populations, and one on the generations, where there are any."""
    populations: list[Block] = []
    generations: list[Block] = []
    for condition in conditions:
        if None not in condition.results("population"):
            populations += [*_matrices(condition), _senders(condition)]
        if None not in condition.results("generations"):
            generations += _by_generation(condition)
    sections = []
    if populations:
        intro = (
            "Cross-play is the validation accuracy of each sender with each receiver, and "
            "agreement is how often two senders say the same in a round. Of several runs, each "
            "cell is their mean."
        )
        sections.append(Section("Population", [intro, *populations]))
    if generations:
        intro = f"Each generation is scored at its end.{whose_language(conditions)}"
        sections.append(Section("Generations", [intro, *generations]))
    return sections


def _senders(condition: Condition) -> Table:
    rows = []
    by_sender = zip(*condition.results("population", "languages"), strict=True)
    for index, languages in enumerate(by_sender):
        rows.append([str(index), *(beside_chance(languages, name) for name in HEADLINE)])
    caption = f"{condition.label}: each sender's language, with the chance level in brackets."
    return Table(["Sender", *(SCORES[name] for name in HEADLINE)], rows, caption)


def _matrices(condition: Condition) -> Iterator[Chart]:
    cross_play = condition.results("cross_play")
    yield Chart(pair_matrix(f"Cross-play: {condition.label}", "Receiver", cross_play))
    if condition.has_senders:
        agreement = condition.results("population", "agreement")
        yield Chart(pair_matrix(f"Agreement: {condition.label}", "Sender", agreement))


def _by_generation(condition: Condition) -> list[Chart]:
    generations = list(enumerate(zip(*condition.results("generations"), strict=False), 1))

    def line(label: str, name: str, chance: str) -> Line:
        values, floor = (
            {g: [run.get(key) for run in runs] for g, runs in generations} for key in (name, chance)
        )
        return Line(label, values, {}, floor)

    splits = [split for split in ("validation", "test") if condition.runs[0].data.splits[split]]
    accuracies = [
        line(split.capitalize(), f"{split}_accuracy", f"{split}_shuffled_accuracy")
        for split in splits
    ]
    scores = [line(SCORES[name], name, f"chance_{name}") for name in STRUCTURE]
    accuracy = f"Accuracy by generation: {condition.label}"
    structure = f"Structure by generation: {condition.speaker_label}"
    return [
        Chart(lines(accuracy, "Generation", accuracies, SHARE, floor="Shuffled")),
        Chart(lines(structure, "Generation", scores, CORRELATION)),
    ]
