"""The rules of the hierarchical reference game."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

from gymnasium.spaces import Discrete, Space
from numpy.random import Generator

from hrg_env.errors import InputError
from hrg_env.game.answers import pick_best
from hrg_env.game.config import GameConfig
from hrg_env.game.forms import Objects
from hrg_env.game.protocol import Game, Seen, rewards_of
from hrg_env.game.rounds import Bools, Columns, Ints, Rounds, refuse_rounds
from hrg_env.game.text import concept_lines, object_text, reward_text
from hrg_env.game.world import decode_objects
from hrg_env.games.hierarchical.deaf import LikeliestTarget
from hrg_env.games.hierarchical.sampling import draw_candidates


class Hierarchical(Game):
    """The receiver sees C candidates, and earns 1 for picking the one instance of the concept."""

    name = "hierarchical"
    settings = ("distractors", "distractor_sampling")
    _fair_settings: ClassVar = {"distractor_sampling": "symmetric"}

    def columns(self, config: GameConfig) -> Mapping[str, Objects | Space[Any]]:
        count = config.num_candidates
        return {"candidates": Objects(count), "targets": Discrete(count)}

    def draw(self, config: GameConfig, objects: Ints, relevance: Bools, rng: Generator) -> Columns:
        candidates, targets = draw_candidates(config, objects, relevance, rng)
        return {"candidates": candidates, "targets": targets}

    def complete(self, rounds: Rounds) -> Columns:
        if "candidates" not in rounds.columns:
            raise InputError("Rounds of the hierarchical game need candidates.")
        fits = (rounds.candidates == rounds.objects[:, None]) | ~rounds.relevance[:, None]
        instances = fits.all(axis=2)
        found = instances.sum(axis=1)
        refuse_rounds(found == 0, "has no instance of its concept among the candidates")
        refuse_rounds(found > 1, "has more than one instance of its concept")
        targets = instances.argmax(axis=1)
        given = rounds.columns.get("targets", targets)
        refuse_rounds(given != targets, "has a target that is not the instance of its concept")
        return {"targets": targets}

    def receiver_sees(self, config: GameConfig) -> Mapping[str, str]:
        return {"candidates": "candidates"}

    def answer_space(self, config: GameConfig) -> Space[Any]:
        return Discrete(config.num_candidates)

    def solution(self, rounds: Rounds) -> Ints:
        return rounds.targets

    def scripted_answers(
        self, config: GameConfig, concepts: Ints, seen: Seen, rng: Generator
    ) -> Ints:
        """The candidate that has the most of the values named. Ties are broken at random."""
        candidates = decode_objects(config, seen["candidates"])
        return pick_best((candidates == concepts[:, None]).sum(axis=2), rng)

    def deaf_receiver(self, config: GameConfig) -> Callable[[Seen, Generator], Ints]:
        return LikeliestTarget(config)

    def describe(self, round_: Rounds, message: Sequence[int], answer: Ints | None) -> str:
        lines = [*concept_lines(round_, message), "candidates"]
        for index, candidate in enumerate(round_.candidates[0]):
            line = f"{index:>8}  {object_text(round_.config, candidate)}"
            if index == round_.targets[0]:
                line += "  target"
            if answer is not None and index == answer[0]:
                line += "  picked"
            lines.append(line)
        if answer is not None:
            lines.append(f"reward    {reward_text(rewards_of(round_, answer)[0])}")
        return "\n".join(lines)

    def paint(self, axes: Any, round_: Rounds, message: Sequence[int], answer: Ints | None) -> bool:
        from hrg_env.games.hierarchical.picture import paint  # which loads matplotlib

        return paint(axes, round_, message, answer)
