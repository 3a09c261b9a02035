"""`hrg talk`."""

import shlex
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hrg_env import InputError
from hrg_env.core.config import script_of
from hrg_env.core.round_text import row_text
from hrg_env.core.rounds import IRRELEVANT, Ints
from hrg_env.core.spec import spec_of
from hrg_training.display.text import printable
from hrg_training.runs import talking
from hrg_training.runs.loading import load_run
from hrg_training.runs.run import Run
from hrg_training.runs.vectors import as_vector
from hrg_training.runs.wording import Wording, message_text

_MOST_SHOWN = 8  # objects


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("run", type=Path, metavar="RUN", help="a run's folder")
    asked = parser.add_mutually_exclusive_group().add_argument
    asked(
        "--concept",
        nargs="+",
        metavar="WORD",
        help="what does the sender say? (red circle; cat; 0.2 0.7)",
    )
    asked("--message", type=int, nargs="+", metavar="N", help="what does the receiver answer?")
    add(
        "--candidate",
        nargs="+",
        action="append",
        metavar="WORD",
        help="an object that the receiver sees; may be repeated (all objects)",
    )
    add("--sender", type=int, default=0, metavar="N", help="which sender of a population (0)")
    add("--receiver", type=int, default=0, metavar="N", help="which receiver of a population (0)")


def run(args: Namespace) -> None:
    trained = load_run(args.run)
    trained._check_members(args.sender, args.receiver)
    if args.candidate and (args.concept or not spec_of(trained.game).answers_about_candidates):
        raise InputError("--candidate is for a message, in a game that has candidates.")
    candidates = args.candidate and trained._wording.read_objects(map(_typed, args.candidate))
    talk = _Talk(trained, args.sender, args.receiver, candidates)
    if args.concept:
        _show(talk.say(args.concept))
    elif args.message:
        _show([talk.hear(args.message)])
    else:
        _converse(talk)


@dataclass(frozen=True)
class _Talk:
    """The agents that are asked, and the `candidates` [K, n] if they are not all objects."""

    run: Run
    sender: int
    receiver: int
    candidates: Ints | None

    @property
    def wording(self) -> Wording:
        return self.run._wording

    def say(self, words: Sequence[str]) -> list[str]:
        if (numbers := _numbers(words)) and as_vector(self.run.game, numbers) is not None:
            message = self.run.say(numbers, sender=self.sender)
            return [f"({row_text(numbers)}) → {message_text(message)}"]
        concept = self.wording.read(_typed(words))
        if script_of(game := self.run.game).is_dialogue:
            talking.check_can_be_told(game, concept)
            pair = self.run.policies(sender=self.sender, receiver=self.receiver)
            return talking.conversations_about(*pair, game, concept)
        message = self.run.say(concept, sender=self.sender)
        return [f"{self.wording.named_text(concept)} → {message_text(message)}"]

    def hear(self, symbols: Sequence[int]) -> str:
        game, spec = self.run.game, spec_of(self.run.game)
        message = talking.padded_message(game, symbols)
        receiver = self.run._policy("receiver", self.receiver)
        if spec.answers_about_candidates:
            objects, among = self._candidates()
            if spec.picks_a_candidate:
                picked = objects[talking.pick_among(receiver, game, message, objects)]
                answer = f"{self.wording.named_text(picked)} (picked among {among})"
            else:
                chosen = objects[talking.labels_of(receiver, game, message, objects)]
                answer = self._accepted(chosen, among)
        elif talking.answers_with_a_concept(game):
            named = talking.answer_to(receiver, game, message)
            answer = self.wording.named_text(
                np.where(named == game.value_counts, IRRELEVANT, named)
            )
        else:
            raise InputError("This game's answers have no words: play it with run.policies().")
        return f"{message_text(symbols)} → {answer}"

    def _candidates(self) -> tuple[Ints, str]:
        if self.candidates is not None:
            return self.candidates, f"your {len(self.candidates):,} candidates"
        objects = talking.instances_of(self.run.game, np.full(self.run.game.attributes, IRRELEVANT))
        return objects, f"{len(objects):,} objects of the world"

    def _accepted(self, objects: Ints, among: str) -> str:
        count = f"yes to {len(objects):,} of {among}"
        if len(objects) == 0:
            return count
        shared = np.where((objects == objects[0]).all(axis=0), objects[0], IRRELEVANT)
        if (shared != IRRELEVANT).any():
            count += f", all {self.wording.text(shared)}"
        listed = ", ".join(map(self.wording.named_text, objects[:_MOST_SHOWN]))
        return f"{count}: {listed}{', ...' if len(objects) > _MOST_SHOWN else ''}"


def _show(lines: Sequence[str]) -> None:
    print("\n".join(map(printable, lines)))


def _typed(words: Sequence[str]) -> str | Sequence[str]:
    """The words as one text, in which a value may have spaces; unless quotes have grouped them."""
    if len(words) > 1 and any(" " in word for word in words):
        return words
    return " ".join(words)


def _numbers(words: Sequence[str]) -> list[float] | None:
    """The words as numbers, if all are. Whole ones stay integers, as they may be values."""
    try:
        return [int(word) if word.lstrip("-").isdecimal() else float(word) for word in words]
    except ValueError:
        return None


def _converse(talk: _Talk) -> None:
    """Answer line after line. Numbers alone are a message, and all else is a concept."""
    about = "Type a concept in words, or a message in numbers."
    if script_of(talk.run.game).is_dialogue:
        about = "Type a concept in words, to see the two talk about it."
    print(printable(f"{about} An empty line ends. {talk.wording.known()}"), file=sys.stderr)
    while line := _next_line():
        try:
            # Only double quotes join words, so that a word may have an apostrophe.
            words = [word.strip('"') for word in shlex.split(line, posix=False)]
            is_message = all(word.isdecimal() for word in words)
            _show([talk.hear([*map(int, words)])] if is_message else talk.say(words))
        except ValueError as error:  # an InputError, or a quote that is not closed
            print(printable(str(error)), file=sys.stderr)


def _next_line() -> str:
    try:
        return input("> " if sys.stdin.isatty() else "").strip()
    except EOFError:
        return ""
