"""The rules of the hierarchical reference game."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from gymnasium.spaces import Discrete, Space
from numpy.random import Generator

from hrg_env.core.column_spec import Objects
from hrg_env.core.config import GameConfig
from hrg_env.core.dealing.fair import fair_candidates
from hrg_env.core.protocol import Game, Seen, rewards_of
from hrg_env.core.round_text import concept_lines, object_text, reward_text
from hrg_env.core.rounds import Bools, Columns, Ints, Rounds, refuse_rounds
from hrg_env.core.spec import SEES_CONCEPT
from hrg_env.core.world.object_sets import Allowed
from hrg_env.core.world.objects import decode_objects, is_sparse
from hrg_env.errors import InputError, check_choice
from hrg_env.games.hierarchical.deaf import LikeliestTarget
from hrg_env.games.hierarchical.nearest_misses import draw_nearest_misses, draw_other_instances
from hrg_env.games.hierarchical.sampling import draw_candidates

_SAMPLINGS = ("unbalanced", "balanced", "symmetric")


class Hierarchical(Game):
    """The receiver sees C candidates, and earns 1 for picking the one instance of the concept."""

    name = "hierarchical"
    settings = ("distractors", "distractor_sampling", "context")
    fair_settings: ClassVar = {"distractor_sampling": "symmetric"}
    trusted_draws = True

    def check(self, config: GameConfig) -> None:
        sampling = config.distractor_sampling
        check_choice("distractor_sampling in the hierarchical game", sampling, _SAMPLINGS)
        if _is_fair(config) and sampling == "balanced":
            raise InputError(
                "With frequencies or min_distance, the candidates are drawn so that any could be "
                "the target. balanced distractors would give it away: leave them out."
            )
        if sampling != "unbalanced" and is_sparse(config) and not _is_fair(config):
            raise InputError(
                f"{sampling} distractors need every combination of values, and the table lacks "
                "some: use 'unbalanced'."
            )

    def columns(self, config: GameConfig) -> Mapping[str, Objects | Space[Any]]:
        count = config.num_candidates
        context = {"distractors": Objects(count - 1, unordered=True)} if config.context else {}
        return {"candidates": Objects(count), "targets": Discrete(count), **context}

    def draw(self, config: GameConfig, objects: Ints, relevance: Bools, rng: Generator) -> Columns:
        return self.draw_among(config, objects, relevance, rng, None)

    def draw_among(
        self,
        config: GameConfig,
        objects: Ints,
        relevance: Bools,
        rng: Generator,
        allowed: Allowed | None,
    ) -> Columns:
        draw = draw_nearest_misses if is_sparse(config) else draw_candidates
        draw = _draw_fairly if _is_fair(config) else draw
        candidates, targets = draw(config, objects, relevance, rng, allowed)
        if config.features and config.objects:  # an item that both saw could be named by its looks
            others = draw_other_instances(config, objects, relevance, rng, allowed)
            candidates[np.arange(len(targets)), targets] = others
        return {
            "candidates": candidates,
            "targets": targets,
            **_context(config, candidates, targets),
        }

    def complete(self, rounds: Rounds) -> Columns:
        if "candidates" not in rounds.columns:
            raise InputError("Rounds of the hierarchical game need candidates.")
        fits = (rounds.candidates == rounds.objects[:, None]) | ~rounds.relevance[:, None]
        instances = fits.all(axis=2)
        found = instances.sum(axis=1)
        refuse_rounds(found == 0, "has no instance of its concept among the candidates")
        refuse_rounds(found > 1, "has more than one instance of its concept")
        targets = instances.argmax(axis=1)
        claimed = rounds.columns.get("targets", targets)
        refuse_rounds(claimed != targets, "has a target that is not the instance of its concept")
        return {"targets": targets, **_context(rounds.config, rounds.candidates, targets)}

    def sender_sees(self, config: GameConfig) -> Mapping[str, str]:
        return {**SEES_CONCEPT, "distractors": "distractors"} if config.context else SEES_CONCEPT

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
        matches = (candidates == concepts[:, None]).sum(axis=2)
        picks: Ints = (matches + rng.random(matches.shape)).argmax(axis=1)
        return picks

    def deaf_receiver(self, config: GameConfig) -> Callable[[Seen, Generator], Ints]:
        if config.objects or _is_fair(config):
            world = "A table" if config.objects else "A world with frequencies or min_distance"
            raise InputError(
                f"{world} has no exact deaf receiver: use the accuracy with shuffled messages."
            )
        return LikeliestTarget(config)

    def text_rules(self, config: GameConfig) -> str:
        if config.levels == (config.attributes,):
            return (
                "The sender sees an object, and describes it in a message. The receiver sees "
                "candidates, and must pick the target, which is that object."
            )
        return (
            "The sender sees an object and which of its attributes are relevant, and describes it "
            "in a message. The receiver sees candidates, and must pick the target: the one that "
            "is like the sender's object in all relevant attributes."
        )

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


def _is_fair(config: GameConfig) -> bool:
    """Whether `fair_candidates` draws the rounds. Near misses would be rarer than the target."""
    return config.frequencies is not None or bool(config.min_distance)


def _draw_fairly(
    config: GameConfig, objects: Ints, relevance: Bools, rng: Generator, allowed: Allowed | None
) -> tuple[Ints, Ints]:
    """Candidates [N, C, n] and targets [N]."""
    size = config.num_candidates
    candidates = fair_candidates(config, objects, relevance, size, rng, allowed)
    targets = rng.integers(size, size=len(objects))
    places = (np.arange(size) - targets[:, None]) % size
    return np.take_along_axis(candidates, places[..., None], axis=1), targets


def _context(config: GameConfig, candidates: Ints, targets: Ints) -> Columns:
    """The distractors for a sender with context, sorted so that no place tells anything."""
    if not config.context:
        return {}
    places = np.arange(config.distractors)
    places = places + (places >= targets[:, None])
    distractors = np.take_along_axis(candidates, places[..., None], axis=1)
    order = np.lexsort(distractors.transpose(2, 0, 1)[::-1])
    return {"distractors": np.take_along_axis(distractors, order[..., None], axis=1)}
