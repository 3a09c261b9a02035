"""The published figures: the mean and deviation of the five runs of each condition.

`published.csv` summarises the runs that Ohmer, Duda and Bruni (2022) released at
github.com/XeniaOhmer/hierarchical_reference_game. Its deviation is the sample's (n - 1).

`published_concepts.csv` summarises those that Kristina Kobrock and her co-authors released at
github.com/kristinakobrock, in context-shapes-language, zero-shot-abstraction and
pragmatic-mechanisms. Its deviation's divisor is the number of runs, as in their notebooks.
"""

import csv
from dataclasses import replace
from functools import cache
from importlib.resources import files
from typing import Any

from hrg_env import GameConfig
from hrg_env.core.config import levels_of
from hrg_env.core.game_choice import is_built_in
from hrg_env.core.protocol import game_of
from hrg_training.display.numbers import Spread

_Figures = dict[tuple[str, ...], Spread]

CONCEPT_CREDIT = "Kobrock and others (2024, 2025)"

# By the concept game's study and condition: whether the sender sees the context, and the holdout.
CONDITIONS = {
    ("context", "aware"): (True, "concepts"),
    ("context", "unaware"): (False, "concepts"),
    ("zero-shot", "specific"): (True, "specific"),
    ("zero-shot", "generic"): (True, "generic"),
    ("pragmatics", "aware"): (True, "concepts"),
    ("pragmatics", "unaware"): (False, "concepts"),
}


def published(game: GameConfig) -> dict[str, Spread]:
    """The hierarchical game's final figures by name; none if the paper did not play this game.

    The names: `train_accuracy`, `validation_accuracy`, `novel_objects_accuracy`,
    `novel_abstractions_accuracy`, `nmi`, `effectiveness`, `consistency`, `topsim`,
    `topsim_concrete`, `posdis` and `bosdis`. All but novel abstractions come from runs under the
    `objects` holdout, and the language scores compare with a run's `language_paper` only.
    """
    return {figure: spread for (figure, at), spread in _hierarchical(game).items() if not at}


def published_series(game: GameConfig, name: str) -> dict[int, Spread]:
    """`validation_accuracy` by epoch, or `message_length` or `symbol_redundancy` by level."""
    figures = _hierarchical(game).items()
    return {int(at): spread for (figure, at), spread in figures if at and figure == name}


def game_of_study(study: str, condition: str, attributes: int, values: int) -> GameConfig:
    """The concept game as it was played in one condition of a study."""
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
    """The concept game's figures by name; none if no study played this game under this holdout.

    The names: the accuracies `validation`, `test` and `test_rsa`; `nmi`, `effectiveness` and
    `consistency`, which compare with a run's `language_paper`; `reuse_rate`; and `length_with_end`.
    """
    rows, rules = _read("published_concepts.csv"), _rules(game)
    for (study, condition, attributes, values), figures in rows.items():
        alike = (int(attributes), holdout) == (game.attributes, CONDITIONS[study, condition][1])
        if alike and _rules(game_of_study(study, condition, int(attributes), int(values))) == rules:
            return {name: spread for (name,), spread in figures.items()}
    return {}


def published_beside(game: GameConfig, holdout: str) -> dict[str, Spread]:
    """Either game's published figures that measure the same as a run's, by split or score."""
    figures = published(game)
    if not figures or holdout not in ("objects", "abstractions"):
        return published_concepts(game, holdout)
    test = {"test": figures[f"novel_{holdout}_accuracy"]}
    if holdout == "abstractions":  # all else was measured under the other holdout
        return test
    return {**figures, **test, "validation": figures["validation_accuracy"]}


def _hierarchical(game: GameConfig) -> _Figures:
    """The game's figures in `published.csv`, by their name and their epoch or level, if any."""
    for (attributes, values, sampling, factor), figures in _read("published.csv").items():
        if (int(attributes), sampling) == (game.attributes, game.distractor_sampling):
            theirs = GameConfig(
                attributes=game.attributes,
                values=int(values),
                distractor_sampling=game.distractor_sampling,
                vocab_factor=int(factor),
            )
            if _rules(theirs) == _rules(game):
                return figures
    return {}


@cache
def _read(file: str) -> dict[tuple[str, ...], _Figures]:
    """A file's figures by condition, which the first four columns name."""
    conditions: dict[tuple[str, ...], _Figures] = {}
    lines = (files(__package__) / file).read_text("utf-8").splitlines()
    for *names, mean, deviation in csv.reader(lines[1:]):
        figures = conditions.setdefault(tuple(names[:4]), {})
        figures[tuple(names[4:])] = Spread(float(mean), float(deviation))
    return conditions


def _rules(game: GameConfig) -> GameConfig:
    """One spelling for all the settings that give the same game."""
    return replace(
        game,
        game=game_of(game).name if is_built_in(game_of(game)) else game.game,
        levels=None if len(levels_of(game)) == game.attributes else game.levels,
        values=game.value_counts,
        vocab_size=game.num_symbols,
        vocab_factor=1,
        max_length=game.num_positions,
    )
