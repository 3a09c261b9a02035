"""Our runs of the concept game beside the published means and deviations."""

from collections.abc import Callable, Sequence

from hrg_agents import RSASender
from hrg_env import evaluate
from hrg_training.display.grouping import grouped
from hrg_training.display.numbers import show, spread
from hrg_training.display.page import Section, Table
from hrg_training.reproduce.experiments import ConceptExperiment
from hrg_training.runs.published_concepts import CREDIT, published_concepts
from hrg_training.runs.run import Run

_RSA_ROUNDS = 500  # of the test: each tries the whole lexicon


def _rsa_accuracy(run: Run) -> float:
    sender, receiver = run.policies()
    rsa = RSASender(sender, receiver, run.data.train)
    return evaluate(rsa, receiver, rsa.with_context(run.data.test[:_RSA_ROUNDS])).accuracy


def _deaf(run: Run) -> float:
    return float(max(row["accuracy"]["test"] for row in run.results["deaf"].values()))


# For each column: the published figure's name, and how a run gives ours.
_COLUMNS: dict[str, tuple[str, Callable[[Run], float | None]]] = {
    "Validation": ("validation", lambda run: run.results["accuracy"]["validation"]),
    "Test": ("test", lambda run: run.results["accuracy"]["test"]),
    "Shuffled": ("", lambda run: run.results["shuffled_accuracy"]["test"]),
    "Deaf": ("", _deaf),
    "Wholly right": ("", lambda run: run.results["measures"]["wholly_right"]["value"]["test"]),
    "Test with RSA": ("test_rsa", _rsa_accuracy),
    "NMI": ("nmi", lambda run: run.results["language_paper"]["nmi"]),
    "Effectiveness": ("effectiveness", lambda run: run.results["language_paper"]["effectiveness"]),
    "Consistency": ("consistency", lambda run: run.results["language_paper"]["consistency"]),
    "Reuse rate": ("reuse_rate", lambda run: run.results["lexicon"]["reuse_rate"]),
    "Length, with the end": (
        "length_with_end",
        lambda run: run.results["language_paper"]["message_length"] + 1,
    ),
}
_CAPTION = (
    "Mean ± deviation. Shuffled, Deaf and Wholly right are on the test rounds; the deaf receiver "
    "compares the candidates. Language scores are of sampled symbols on the training rounds. "
    f"Published figures are those of five runs, by {CREDIT}; their deviation divides by the number "
    "of runs, and ours by one less."
)
# Where our figure is not measured quite as the published one was.
_NOTES = {
    "Test with RSA": (
        f"Our RSA sender chooses among the greedy training messages, in {_RSA_ROUNDS} test rounds "
        "at most; the published one chose among sampled messages, and read past their ends."
    ),
    "Reuse rate": (
        "Our reuse rate is of greedy messages in all test rounds; the published one had one test "
        "round for each concept."
    ),
}


def concept_comparison(results: Sequence[tuple[ConceptExperiment, Sequence[Run]]]) -> list[Section]:
    """A section for each study that has runs."""
    sections = []
    for study in grouped(results, lambda result: result[0].study):
        first = study[0][0]
        known = published_concepts(first.game, first.holdouts[0])
        columns = {title: column for title, column in _COLUMNS.items() if column[0] in ("", *known)}
        rows = []
        for experiment, runs in study:
            figures = published_concepts(experiment.game, experiment.holdouts[0])
            ours = [show(spread(map(measure, runs))) for _, measure in columns.values()]
            theirs = [show(figures.get(name)) for name, _ in columns.values()]
            label = f"{experiment.game.world} {experiment.condition}"
            rows += [[label, _agents(experiment, runs), *ours], ["", "published", *theirs]]
        caption = " ".join([_CAPTION, *(_NOTES[title] for title in columns if title in _NOTES)])
        table = Table(["Game", "Agents", *columns], rows, caption, labels=2)
        sections.append(Section(f"The concept game: {first.study}", [table]))
    return sections


def _agents(experiment: ConceptExperiment, runs: Sequence[Run]) -> str:
    settings = runs[0].settings
    short = settings.epochs not in (None, experiment.epochs)
    budget = f", {settings.epochs} of {experiment.epochs} epochs" if short else ""
    return f"our {settings.preset}, {len(runs)} {'run' if len(runs) == 1 else 'runs'}{budget}"
