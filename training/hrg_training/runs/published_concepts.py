"""The concept game's published studies, with the mean and deviation of each condition.

`published_concepts.csv` summarises the five runs per condition that Kristina Kobrock and her
co-authors released at github.com/kristinakobrock, in context-shapes-language, zero-shot-abstraction
and pragmatic-mechanisms. The deviation's divisor is the number of runs, as in their notebooks.
"""

import csv
from functools import cache
from importlib.resources import files
from typing import Any

from hrg_env import GameConfig
from hrg_training.display.numbers import Spread
from hrg_training.runs.published import same_rules

CREDIT = "Kobrock and others (2024, 2025)"

# For each study and condition: whether the sender sees the context, and the holdout.
CONDITIONS = {
    ("context", "aware"): (True, "concepts"),
    ("context", "unaware"): (False, "concepts"),
    ("zero-shot", "specific"): (True, "specific"),
    ("zero-shot", "generic"): (True, "generic"),
    ("pragmatics", "aware"): (True, "concepts"),
    ("pragmatics", "unaware"): (False, "concepts"),
}


def game_of_study(study: str, condition: str, attributes: int, values: int) -> GameConfig:
    """The game that was played in one condition."""
    rules: dict[str, Any] = {"context": CONDITIONS[study, condition][0]}
    if study == "pragmatics":
        rules |= {
            "distractor_sampling": "shared",
            "sampled_context": True,
            "vocab_size": values + 1,
            "max_length": 20,
        }
    return GameConfig(game="concept", attributes=attributes, values=values, **rules)


def published_concepts(game: GameConfig, holdout: str) -> dict[str, Spread]:
    """The figures by name; none if no study played this game under this holdout.

    The names: the accuracies `validation`, `test` and `test_rsa`; `nmi`, `effectiveness` and
    `consistency`, which compare with a run's `language_paper`; `reuse_rate`; and `length_with_end`.
    """
    for (study, condition, attributes, values), figures in _figures().items():
        alike = (attributes, holdout) == (game.attributes, CONDITIONS[study, condition][1])
        if alike and same_rules(game_of_study(study, condition, attributes, values), game):
            return dict(figures)
    return {}


@cache
def _figures() -> dict[tuple[str, str, int, int], dict[str, Spread]]:
    lines = (files(__package__) / "published_concepts.csv").read_text("utf-8").splitlines()
    figures: dict[tuple[str, str, int, int], dict[str, Spread]] = {}
    for study, condition, attributes, values, figure, *spread in csv.reader(lines[1:]):
        key = study, condition, int(attributes), int(values)
        figures.setdefault(key, {})[figure] = Spread(*map(float, spread))
    return figures
