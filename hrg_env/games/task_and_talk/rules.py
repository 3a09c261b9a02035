"""The rules of Task and Talk (Kottur, Moura, Lee and Batra 2017)."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from gymnasium.spaces import MultiDiscrete, Space
from numpy.random import Generator
from numpy.typing import ArrayLike

from hrg_env.core.config import GameConfig
from hrg_env.core.protocol import DeafAnswers, Game, Seen
from hrg_env.core.round_text import object_text, reward_text, row_text
from hrg_env.core.rounds import Bools, Columns, Ints, Rounds, refuse_rounds
from hrg_env.core.world.words import Words, words_of
from hrg_env.errors import InputError


class TaskAndTalk(Game):
    """The sender sees an object, and the receiver a task: two different attributes, in order.

    The receiver earns 1 for naming the object's values of both. The sender does not know the task,
    so through a channel that is too narrow for the whole object, the receiver has to ask.
    """

    name = "task-and-talk"
    holdouts = ("objects", "unseen", "none")
    trusted_draws = True

    def check(self, config: GameConfig) -> None:
        if config.attributes < 2:
            raise InputError(
                "The task-and-talk game asks for two attributes, and the world has one."
            )
        if config.levels not in (None, (config.attributes,)):
            raise InputError(
                "levels does not apply to the task-and-talk game: it has whole objects."
            )

    def columns(self, config: GameConfig) -> Mapping[str, Space[Any]]:
        return {"tasks": MultiDiscrete([config.attributes] * 2)}

    def draw(self, config: GameConfig, objects: Ints, relevance: Bools, rng: Generator) -> Columns:
        first = rng.integers(config.attributes, size=len(objects))
        second = (first + rng.integers(1, config.attributes, len(objects))) % config.attributes
        return {"relevance": np.ones_like(relevance), "tasks": np.stack([first, second], axis=1)}

    def complete(self, rounds: Rounds) -> Columns:
        refuse_rounds(~rounds.relevance.all(axis=1), "is not about a whole object")
        if "tasks" in rounds.columns:
            refuse_rounds(rounds.tasks[:, 0] == rounds.tasks[:, 1], "asks for one attribute twice")
        return {}

    def receiver_sees(self, config: GameConfig) -> Mapping[str, str]:
        return {"task": "tasks"}

    def answer_space(self, config: GameConfig) -> Space[Any]:
        return MultiDiscrete([max(config.value_counts)] * 2)

    def solution(self, rounds: Rounds) -> Ints:
        return np.take_along_axis(rounds.objects, rounds.tasks, axis=1)

    def measures(self, rounds: Rounds, answers: Ints) -> Mapping[str, ArrayLike]:
        return {"at_least_one_right": (answers == self.solution(rounds)).any(axis=1)}

    def scripted_questions(self, config: GameConfig, seen: Seen) -> Ints:
        return _tasks(config, seen)

    def scripted_answers(
        self, config: GameConfig, concepts: Ints, seen: Seen, rng: Generator
    ) -> Ints:
        understood = np.take_along_axis(concepts, _tasks(config, seen), axis=1)
        return np.where(understood >= 0, understood, _guess(config, seen, rng))

    def deaf_receiver(self, config: GameConfig) -> DeafAnswers:
        if config.objects or config.frequencies is not None:
            world = "A table" if config.objects else "A world with frequencies"
            raise InputError(
                f"{world} has no exact deaf receiver: use the accuracy with shuffled messages."
            )
        return partial(_guess, config)

    def text_rules(self, config: GameConfig) -> str:
        return (
            "Only the sender sees an object. Only the receiver sees a task, which names two "
            "attributes. The receiver must name the object's values of those two, in that order."
        )

    def text_words(
        self, config: GameConfig, words: Words, seen: Seen
    ) -> Mapping[str, Sequence[Sequence[str]]]:
        if "task" not in seen:
            return {}
        asked = [words.values[attribute] for attribute in _tasks(config, seen)[0]]
        return {"task": [words.attributes] * 2, "answer": asked}

    def describe(self, round_: Rounds, message: Sequence[int], answer: Ints | None) -> str:
        task = round_.tasks[0].tolist()
        names = words_of(round_.config).attributes
        lines = [
            f"object    {object_text(round_.config, round_.objects[0])}",
            f"task      {names[task[0]]}, then {names[task[1]]}",
            f"message   {row_text(message)}".rstrip(),
        ]
        if answer is not None:
            lines.append(f"answer    {_answer_text(round_.config, task, answer[0].tolist())}")
            lines.append(f"reward    {reward_text(np.asarray(self.reward(round_, answer))[0])}")
        return "\n".join(lines)


def _tasks(config: GameConfig, seen: Seen) -> Ints:
    """[B, 2] the two attributes that each receiver is asked for."""
    tasks: Ints = seen["task"].reshape(-1, 2, config.attributes).argmax(axis=2)
    return tasks


def _guess(config: GameConfig, seen: Seen, rng: Generator) -> Ints:
    """[B, 2] a uniform value for each of the task's attributes."""
    return rng.integers(np.array(config.value_counts)[_tasks(config, seen)])


def _answer_text(config: GameConfig, task: list[int], answer: list[int]) -> str:
    """The two values, in a table's words. One that its attribute lacks stays a number."""
    texts = []
    for attribute, value in zip(task, answer, strict=True):
        words = config.objects.values[attribute] if config.objects else ()
        texts.append(words[value] if value < len(words) else str(value))
    return " ".join(texts)
