"""The figures of Ohmer, Duda and Bruni (2022): the mean and deviation of each condition.

`published.csv` summarises the five runs per condition that the authors released at
github.com/XeniaOhmer/hierarchical_reference_game. The deviation is the sample's (n - 1).
"""

import csv
from collections.abc import Iterator
from dataclasses import replace
from importlib.resources import files

from hrg_env import GameConfig
from hrg_env.core.config import levels_of
from hrg_env.core.protocol import game_of, is_built_in
from hrg_training.display.numbers import Spread


def published(game: GameConfig) -> dict[str, Spread]:
    """The final figures by name; none if the paper did not play this game.

    The names: `train_accuracy`, `validation_accuracy`, `novel_objects_accuracy`,
    `novel_abstractions_accuracy`, `nmi`, `effectiveness`, `consistency`, `topsim`,
    `topsim_concrete`, `posdis` and `bosdis`. All but novel abstractions come from runs under the
    `objects` holdout, and the language scores compare with a run's `language_paper` only.
    """
    return {figure: spread for figure, at, spread in _rows(game) if not at}


def published_series(game: GameConfig, name: str) -> dict[int, Spread]:
    """`validation_accuracy` by epoch, or `message_length` or `symbol_redundancy` by level."""
    return {int(at): spread for figure, at, spread in _rows(game) if at and figure == name}


def _rows(game: GameConfig) -> Iterator[tuple[str, str, Spread]]:
    lines = (files(__package__) / "published.csv").read_text("utf-8").splitlines()
    for attributes, values, sampling, factor, figure, at, *spread in csv.reader(lines[1:]):
        if (int(attributes), sampling) == (game.attributes, game.distractor_sampling):
            theirs = GameConfig(
                attributes=game.attributes,
                values=int(values),
                distractor_sampling=game.distractor_sampling,
                vocab_factor=int(factor),
            )
            if same_rules(theirs, game):
                yield figure, at, Spread(*map(float, spread))


def same_rules(first: GameConfig, second: GameConfig) -> bool:
    """Whether two configs are the same game, however they spell it."""
    return _rules(first) == _rules(second)


def _rules(game: GameConfig) -> GameConfig:
    """One spelling for all the settings that give the same game."""
    return replace(
        game,
        game=game_of(game).name if is_built_in(game_of(game)) else game.game,
        levels=levels_of(game),
        values=game.value_counts,
        vocab_size=game.num_symbols,
        vocab_factor=1,
        max_length=game.num_positions,
    )
