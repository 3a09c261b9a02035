"""The seats of a match: how a function, a policy or a person is asked for a move."""

import shutil
import textwrap
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.random import Generator

from hrg_env import InputError, Policy
from hrg_env.core.spec import spec_of
from hrg_env.play.conversation import Conversation
from hrg_env.play.policy_turns import answer, utter
from hrg_env.text.prompts import Prompts
from hrg_env.text.view import View
from hrg_training.display.text import printable
from hrg_training.matches.calls import HOW_TO_GO_ON, Place, Reply

_GUESS = "At first you can only guess what the words mean. "
_HOW = (
    "Type your move and press Enter. Until the test begins, you are told how each round went. "
    f"Ctrl-C stops. {HOW_TO_GO_ON}"
)


@dataclass(frozen=True)
class Question:
    """One turn of one round, as it is put to a seat.

    Attributes:
        refusal: why the last attempt was invalid, if there was one.
        retries: how many attempts may follow the first.
        conversation: that of all rounds of the split. Only a policy's seat looks at it.
    """

    place: Place
    prompts: Prompts
    view: View
    memory: str
    refusal: str | None
    retries: int
    conversation: Conversation
    seed: int

    @cached_property
    def prompt(self) -> str:
        prompt = self.prompts.prompt(self.view, self.memory)
        return self.prompts.retry(prompt, self.refusal) if self.refusal else prompt

    @cached_property
    def to_score(self) -> tuple[list[str], str] | None:
        """A prompt for each candidate and the message that continues it, if this is an answer."""
        if self.view.turn is not None or not self.view.candidates:
            return None
        messages = [words for speaker, words in self.view.talk() if speaker == "sender"]
        return self.prompts.candidate_prompts(self.view, self.memory), " ".join(["", *messages])

    def rng(self) -> Generator:
        """A generator that depends on no other call, so that a resumed match draws the same."""
        return np.random.default_rng([self.seed, *repr(tuple(self.place)).encode()])


Keep = Callable[[Question, Reply], None]


class Seat:
    """A player that is a function from a prompt to a reply. It may also have a method `score`.

    Attributes:
        name: what reports call the player.
        description: all that must be the same for a match to go on.
        concurrency: how many calls may be under way at once.
    """

    def __init__(self, player: Any, name: str, description: str = "", concurrency: int = 1) -> None:
        self.player, self.concurrency = player, concurrency
        self.name, self.description = name, description or name

    def load(self) -> None:
        """Do what is slow or may fail, before the match changes any file."""

    def scores(self, question: Question) -> bool:
        return callable(getattr(self.player, "score", None)) and question.to_score is not None

    def sent(self, question: Question) -> Any:
        """What the player gets of the question, for `calls.jsonl`."""
        return question.to_score if self.scores(question) else question.prompt

    def ask(self, questions: Sequence[Question], keep: Keep) -> None:
        """Put independent questions to the player, and `keep` each reply as soon as it comes."""
        if self.concurrency == 1:
            for question in questions:
                keep(question, self.reply(question))
            return
        pool = ThreadPoolExecutor(self.concurrency)
        try:
            calls = [pool.submit(lambda q: keep(q, self.reply(q)), each) for each in questions]
            for call in as_completed(calls):
                call.result()
        finally:  # after a failure, the calls that are under way are still kept
            pool.shutdown(cancel_futures=True)

    def reply(self, question: Question) -> Reply:
        if self.scores(question) and question.to_score:
            return self._by_scores(question, self.player.score(*question.to_score))
        text = self.player(question.prompt)
        if not isinstance(text, str | Reply):
            raise InputError(
                f"The {question.place.role} {self.name} must reply with a string, not "
                f"{type(text).__name__}."
            )
        return text if isinstance(text, Reply) else Reply(text)

    def _by_scores(self, question: Question, returned: Any) -> Reply:
        """Pick the candidate with the best score, or choose all that are above the mean."""
        view = question.view
        try:
            scores = np.array([float(score) for score in returned])
        except (TypeError, ValueError):
            scores = np.zeros(0)
        if len(scores) != len(view.candidates) or not (scores < np.inf).all():  # also a NaN
            raise InputError(
                f"The score method of {self.name} must give a log-probability for each of its "
                f"{len(view.candidates)} prompts, not {returned!r:.80}."
            )
        scores = scores.clip(min=np.finfo(np.float32).min)  # JSON has no -inf
        if spec_of(view.config).picks_a_candidate:  # a tie must not favour the first place
            move = np.array(question.rng().choice(np.flatnonzero(scores == scores.max())))
        else:
            move = (scores > scores.mean()).astype(np.int64)
        return Reply(question.prompts.move(view).write(move), scores=scores.tolist())


class PolicySeat(Seat):
    """A scripted or trained agent. It gets its observation, and its move is written as a reply."""

    player: Policy

    def sent(self, question: Question) -> str:
        return question.view.line()

    def reply(self, question: Question) -> Reply:
        view, rng = question.view, question.rng()
        known = question.conversation.as_known_to(view.role, np.array([question.place.round - 1]))
        if view.turn is None:
            move = answer(self.player, known, rng)
        else:
            move = utter(self.player, known, view.stage, rng)
        return Reply(question.prompts.move(view).write(move[0, ...]))


class PersonSeat(Seat):
    """A person at the terminal, who reads a model's prompts, but the rules only once."""

    def __init__(self) -> None:
        super().__init__(None, "human")
        self._has_read_rules = False
        self._last: Place | None = None

    def reply(self, question: Question) -> Reply:
        place, rules = question.place, question.prompts.rules(question.place.role)
        if not self._has_read_rules:
            guess = _GUESS if question.prompts.language == "invented" else ""
            self._show(f"\n{rules}\n\n{guess}{_HOW}")
        *lines, label = question.prompts.prompt(question.view, question.memory).split("\n")
        if not (question.refusal and self._has_read_rules):  # a match may go on at a retry
            text = "\n".join(lines).replace(rules, "").strip("\n")
            self._show(f"\n--- {_heading(question)} ---\n{text}")
        if question.refusal:
            last = "This is your last try. " if place.attempt > question.retries else ""
            request = question.prompts.move(question.view).request().rpartition("\n")[0]
            self._show(f"Your reply was invalid. {question.refusal} {last}{request}")
        self._has_read_rules, self._last = True, place
        try:
            return Reply(input(f"{printable(label)} "))
        except KeyboardInterrupt:
            self._show("")  # the line of the question is still open
            raise
        except EOFError:
            self._show("")
            raise InputError(
                "The input has ended, and the human seat reads its replies from there. "
                f"{HOW_TO_GO_ON}"
            ) from None

    def tell(self, round_: int, feedback: str) -> None:
        """Show how a round with feedback ended, if the person has just played in it."""
        if self._last and self._last.round == round_:
            self._show(feedback)

    def _show(self, text: str) -> None:
        width = shutil.get_terminal_size().columns
        for line in map(printable, text.split("\n")):
            print(textwrap.fill(line, width, break_on_hyphens=False))


def _heading(question: Question) -> str:
    """The line above a person's prompt. It calls a control a pass, to keep the person trying."""
    place, count = question.place, len(question.conversation.rounds)
    if place.split == "train":
        return f"Round {place.round} of {count}"
    passes = {"": "", "messages": ", second pass", "replies": ", third pass"}
    return f"Test round {place.round} of {count}{passes[place.shuffled]} (no feedback)"
