"""The rules of the reconstruction game."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import MultiDiscrete, Space
from numpy.random import Generator
from numpy.typing import ArrayLike

from hrg_env.core.config import GameConfig, has_only_items
from hrg_env.core.protocol import Game, Seen, rewards_of
from hrg_env.core.round_text import concept_lines, object_text, reward_text
from hrg_env.core.rounds import IRRELEVANT, Ints, Rounds
from hrg_env.core.world.words import Words
from hrg_env.errors import InputError
from hrg_env.games.reconstruction.deaf import LikeliestConcept


class Reconstruction(Game):
    """The receiver hears only the message, and earns 1 for naming the whole concept.

    For an attribute with k values, it answers with one of them (0 to k - 1), or with k for
    "irrelevant".
    """

    name = "reconstruction"
    trusted_draws = True

    def check(self, config: GameConfig) -> None:
        if has_only_items(config):
            raise InputError(
                "The reconstruction game names values, and features alone have none: add objects."
            )

    def answer_space(self, config: GameConfig) -> Space[Any]:
        return MultiDiscrete([count + 1 for count in config.value_counts])

    def solution(self, rounds: Rounds) -> Ints:
        return _as_answers(rounds.config, rounds.concepts)

    def measures(self, rounds: Rounds, answers: Ints) -> Mapping[str, ArrayLike]:
        return {"attributes_right": (answers == self.solution(rounds)).mean(axis=1)}

    def scripted_answers(
        self, config: GameConfig, concepts: Ints, seen: Seen, rng: Generator
    ) -> Ints:
        return _as_answers(config, concepts)

    def deaf_receiver(self, config: GameConfig) -> Callable[[Seen, Generator], Ints]:
        if config.objects or config.frequencies is not None:
            world = "A table" if config.objects else "A world with frequencies"
            raise InputError(
                f"{world} has no exact deaf receiver: use the accuracy with shuffled messages."
            )
        return LikeliestConcept(config)

    def text_rules(self, config: GameConfig) -> str:
        return (
            "The sender sees an object, and describes it in a message. The receiver must name its "
            'value of each attribute, or "any" for one that is not relevant.'
        )

    def text_words(
        self, config: GameConfig, words: Words, seen: Seen
    ) -> Mapping[str, Sequence[Sequence[str]]]:
        return {"answer": [(*values, "any") for values in words.values]}

    def describe(self, round_: Rounds, message: Sequence[int], answer: Ints | None) -> str:
        lines = concept_lines(round_, message)
        if answer is not None:
            named = _as_concepts(round_.config, answer)[0]
            lines.append(f"answer    {object_text(round_.config, named)}")
            lines.append(f"reward    {reward_text(rewards_of(round_, answer)[0])}")
        return "\n".join(lines)

    def paint(self, axes: Any, round_: Rounds, message: Sequence[int], answer: Ints | None) -> bool:
        from hrg_env.games.reconstruction.picture import paint  # which loads matplotlib

        named = None if answer is None else _as_concepts(round_.config, answer)[0]
        return paint(axes, round_, message, answer, named)


def _as_answers(config: GameConfig, concepts: Ints) -> Ints:
    """[N, n] the answers that name `concepts` [N, n]."""
    return np.where(concepts == IRRELEVANT, config.value_counts, concepts)


def _as_concepts(config: GameConfig, answers: Ints) -> Ints:
    """[N, n] the concepts that `answers` [N, n] name."""
    return np.where(answers == config.value_counts, IRRELEVANT, answers)
