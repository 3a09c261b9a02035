"""The rules of the concept game."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, ClassVar

import numpy as np
from gymnasium.spaces import Discrete, MultiBinary, Space
from numpy.random import Generator
from numpy.typing import ArrayLike

from hrg_env.core.column_spec import Objects
from hrg_env.core.config import GameConfig, has_only_items, levels_of
from hrg_env.core.dealing.fair import fair_candidates
from hrg_env.core.protocol import Game, Seen, rewards_of
from hrg_env.core.round_text import concept_lines, object_text, reward_text
from hrg_env.core.rounds import IRRELEVANT, Bools, Columns, Ints, Rounds, refuse_rounds
from hrg_env.core.world.object_sets import Allowed
from hrg_env.core.world.objects import decode_objects
from hrg_env.core.world.pools import pick_among
from hrg_env.errors import InputError, check_choice
from hrg_env.games.concept import deaf
from hrg_env.games.concept.data import list_rounds
from hrg_env.games.concept.sampling import draw_columns, draw_models, possible_contexts

_SAMPLINGS = ("unbalanced", "shared", "rival")


class Concept(Game):
    """The sender sees G instances of a concept. The receiver finds those among 2G objects.

    Nobody is told which attributes are relevant. An answer earns its share of right labels.

    A round's columns are the sender's targets (`examples`) and distractors (`counterexamples`), the
    receiver's `candidates` with their `labels`, and `contexts`: how many of the concept's values
    each distractor has.
    """

    name = "concept"
    settings = ("distractor_sampling", "context", "game_size", "granularity", "sampled_context")
    holdouts = ("concepts", "unseen", "specific", "generic", "none")
    partial_credit = True
    fair_settings: ClassVar = {"distractor_sampling": "rival"}
    trusted_draws = True

    def check(self, config: GameConfig) -> None:
        check_choice(
            "distractor_sampling in the concept game", config.distractor_sampling, _SAMPLINGS
        )
        if has_only_items(config):
            raise InputError(
                "The concept game needs attributes, and features alone have none: add objects."
            )
        if not config.objects and math.prod(count + 1 for count in config.value_counts) >= 2**62:
            raise InputError(
                f"{config.world} has too many concepts to number: lower attributes or values."
            )
        chosen_context = config.distractor_sampling == "shared" or config.granularity != "mixed"
        if config.frequencies is not None and chosen_context:
            raise InputError(
                "With frequencies, the distractors are of a rival that is drawn by frequency, so "
                "that the targets do not stand out: leave out shared distractors and granularity."
            )
        if config.granularity == "fine" and max(levels_of(config)) == 1:
            raise InputError(
                "A fine context needs concepts of level 2 or more: a distractor that has the one "
                "value of a concept is an instance of it."
            )

    def columns(self, config: GameConfig) -> Mapping[str, Objects | Space[Any]]:
        size = config.game_size
        return {
            "examples": Objects(size, unordered=True),
            "counterexamples": Objects(size, unordered=True),
            "candidates": Objects(2 * size),
            "labels": MultiBinary(2 * size),
            "contexts": Discrete(config.attributes),
        }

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
        if config.frequencies is not None:
            rivals = fair_candidates(config, objects, relevance, 2, rng, allowed)[:, 1]
            return draw_columns(config, objects, relevance, rivals, rng, allowed)
        possible = possible_contexts(config, objects, relevance, config.granularity, allowed)
        contexts = pick_among(possible, 1, rng)[:, 0]
        models = draw_models(config, objects, relevance, contexts, rng, allowed)
        if config.distractor_sampling == "rival":
            # In a table some concepts are commoner than others, so a coin decides which is meant.
            swap = rng.random((len(objects), 1)) < 0.5
            objects, models = np.where(swap, models, objects), np.where(swap, objects, models)
        return draw_columns(config, objects, relevance, models, rng, allowed)

    def dataset_rounds(
        self, config: GameConfig, holdout: str | None, levels: tuple[int, ...], rng: Generator
    ) -> tuple[Columns, Bools]:
        return list_rounds(config, holdout, levels, rng)

    def redraw_rounds(self, config: GameConfig, rounds: Rounds, rng: Generator) -> Columns:
        """New objects in the same contexts, and so with the same rivals."""
        models = rounds.counterexamples[:, 0]
        return draw_columns(config, rounds.objects, rounds.relevance, models, rng)

    def complete(self, rounds: Rounds) -> Columns:
        for name in ("examples", "counterexamples", "candidates"):
            if name not in rounds.columns:
                raise InputError(f"Rounds of the concept game need {name}.")

        def agreements(objects: Ints) -> Ints:
            counts: Ints = (objects == rounds.concepts[:, None]).sum(axis=2, dtype=np.int16)
            return counts

        levels, others = rounds.levels[:, None], agreements(rounds.counterexamples)
        refuse_rounds(
            (agreements(rounds.examples) < levels).any(axis=1), "has an example that is no instance"
        )
        refuse_rounds((others == levels).any(axis=1), "has a counterexample that is an instance")
        found = {
            "labels": agreements(rounds.candidates) == levels,
            "contexts": others.max(axis=1).astype(np.int64),
        }
        for name, column in found.items():
            wrong = rounds.columns.get(name, column) != column
            refuse_rounds(
                wrong.any(axis=tuple(range(1, wrong.ndim))),
                f"has {name} that do not fit its objects",
            )
        return found

    def sender_sees(self, config: GameConfig) -> Mapping[str, str]:
        context = {"distractors": "counterexamples"} if config.context else {}
        return {"targets": "examples", **context}

    def receiver_sees(self, config: GameConfig) -> Mapping[str, str]:
        return {"candidates": "candidates"}

    def answer_space(self, config: GameConfig) -> Space[Any]:
        return MultiBinary(2 * config.game_size)

    def solution(self, rounds: Rounds) -> ArrayLike:
        return rounds.labels

    def measures(self, rounds: Rounds, answers: Ints) -> Mapping[str, ArrayLike]:
        return {"wholly_right": (answers == rounds.labels).all(axis=1)}

    def round_groups(self, rounds: Rounds) -> Mapping[str, Ints]:
        return {"context": rounds.contexts}

    def scripted_concepts(self, config: GameConfig, seen: Seen) -> Ints:
        """The values that all targets have. Few targets may share one more by chance."""
        targets = decode_objects(config, seen["targets"])
        return np.where((targets == targets[:, :1]).all(axis=1), targets[:, 0], IRRELEVANT)

    def scripted_answers(
        self, config: GameConfig, concepts: Ints, seen: Seen, rng: Generator
    ) -> Ints:
        """Yes to the candidates that have all of the values named."""
        candidates, named = decode_objects(config, seen["candidates"]), concepts[:, None]
        labels: Ints = ((candidates == named) | (named == IRRELEVANT)).all(axis=2).astype(np.int64)
        return labels

    def deaf_receiver(self, config: GameConfig) -> Callable[[Seen, Generator], Ints]:
        if config.attributes > deaf.MOST_ATTRIBUTES:
            raise InputError(
                f"The deaf receiver of the concept game takes up to {deaf.MOST_ATTRIBUTES} "
                "attributes: use the accuracy with shuffled messages."
            )
        return partial(deaf.compare_candidates, config)

    def deaf_baselines(self, config: GameConfig) -> Mapping[str, Callable[[Seen, Generator], Ints]]:
        # Among a table's uneven objects, a receiver that judges each alone can beat one half.
        plainest = "saying no to all" if config.objects else "judging each object alone"
        rows = {plainest: deaf.say_no}
        if config.attributes <= deaf.MOST_ATTRIBUTES:
            rows["comparing the candidates"] = deaf.compare_candidates
        return {name: partial(answer, config) for name, answer in rows.items()}

    def text_rules(self, config: GameConfig) -> str:
        return (
            "The sender sees targets, and describes in a message what they have in common. The "
            "receiver sees candidates, and must choose all that have it too."
        )

    def describe(self, round_: Rounds, message: Sequence[int], answer: Ints | None) -> str:
        config = round_.config
        _, concept, said = concept_lines(round_, message)
        lines = [concept]
        for part, column in self.sender_sees(config).items():
            objects = (
                " ".join(object_text(config, each).split()) for each in round_.columns[column][0]
            )
            lines.append(f"{part:<9} {', '.join(objects)}")
        lines += [said, "candidates"]
        for index, candidate in enumerate(round_.candidates[0]):
            line = f"{index:>8}  {object_text(config, candidate)}"
            if round_.labels[0, index]:
                line += "  target"
            if answer is not None and answer[0, index]:
                line += "  yes"
            lines.append(line)
        if answer is not None:
            lines.append(f"reward    {reward_text(rewards_of(round_, answer)[0])}")
        return "\n".join(lines)

    def paint(self, axes: Any, round_: Rounds, message: Sequence[int], answer: Ints | None) -> bool:
        from hrg_env.games.concept.picture import paint  # which loads matplotlib

        return paint(axes, round_, message, answer)
