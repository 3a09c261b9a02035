"""Playing a match: the rounds with feedback, the test rounds, and the controls of both."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, get_args

import numpy as np

from hrg_env import Played, Rounds
from hrg_env.core.channel import is_clean
from hrg_env.core.config import script_of
from hrg_env.core.protocol import solutions_of
from hrg_env.core.round_text import reward_text
from hrg_env.core.rounds import Bools, Ints
from hrg_env.core.script import Role
from hrg_env.core.spec import spec_of
from hrg_env.play.conversation import Conversation
from hrg_env.play.scoring import NO_ANSWER, earned
from hrg_env.text.memory import Memory, solution_line
from hrg_env.text.prompts import Prompts
from hrg_env.text.replies import InvalidReply
from hrg_training.matches.calls import CallLog, Place, Reply
from hrg_training.matches.seats import PersonSeat, Question, Seat
from hrg_training.matches.settings import MatchSettings

_ROLES: tuple[Role, ...] = get_args(Role)
_SPEAKERS: dict[str, Role] = {"messages": "sender", "replies": "receiver"}  # of each control
_AT_ONCE = 256  # rounds whose prompts are held


class Call(NamedTuple):
    """A line of the transcript: what a player saw, its raw reply, and why that was invalid."""

    place: Place
    view: str
    reply: str
    invalid: str


@dataclass(frozen=True)
class _Pass:
    """One time through the N rounds of a split: in play, or in a control.

    Attributes:
        memories: by role, the memory that each round's prompts hold.
        failed: [N, stages] True where a turn got no valid reply.
    """

    split: str
    shuffled: str
    conversation: Conversation
    memories: Mapping[Role, list[str]]
    failed: Bools


class Referee:
    """Asks the seats for their moves, unless the log has them already.

    Attributes:
        calls: the transcript so far.
        on_call: is told of each first attempt that has its reply, for a progress bar.
    """

    def __init__(
        self, prompts: Prompts, seats: Mapping[Role, Seat], settings: MatchSettings, seed: int
    ) -> None:
        self._prompts, self._seats, self._settings, self._seed = prompts, seats, settings, seed
        self._script = script_of(prompts.config)
        self._roles: list[Role] = [*(turn.speaker for turn in self._script.turns), "receiver"]
        self._controls = list(_SPEAKERS)[: 2 if self._script.replies else 1]
        self._memories = {role: Memory(settings.memory) for role in _ROLES}
        self.has_person = any(isinstance(seat, PersonSeat) for seat in seats.values())
        self.calls: list[Call] = []
        self.log = CallLog(None)
        self.on_call: Callable[[], object] = lambda: None

    def planned_calls(self) -> Counter[Role]:
        """The calls of each role, if no reply is invalid."""
        planned: Counter[Role] = Counter()
        for split, rounds in ("train", self._settings.rounds), ("test", self._settings.test_rounds):
            asked = [self._roles_in(c) for c in self._controls if self.replays(split, c)]
            for roles in (self._roles, *asked):
                planned.update(roles * rounds)
        return planned

    def replays(self, split: str, control: str) -> bool:
        """Whether this control asks the players again.

        A person is not asked again in the rounds with feedback, having seen their solutions.
        """
        seats = (self._seats[role] for role in self._roles_in(control))
        return split == "test" or not any(isinstance(seat, PersonSeat) for seat in seats)

    @property
    def skipped_controls(self) -> bool:
        return not all(self.replays("train", control) for control in self._controls)

    def _roles_in(self, control: str) -> list[Role]:
        """The role of each turn that this control asks again: all after the first shuffled one."""
        return self._roles[self._roles.index(_SPEAKERS[control]) + 1 :]

    def play(self, split: str, rounds: Rounds) -> Played:
        """Play the `train` rounds, which fill the memories, or the `test` rounds."""
        rng = np.random.default_rng([self._seed, *split.encode()])
        memories: dict[Role, list[str]] = {role: [] for role in _ROLES}
        failed = np.zeros((len(rounds), len(self._roles)), bool)
        played = _Pass(split, "", Conversation(rounds, rng), memories, failed)
        in_order = self.has_person or (split == "train" and self._settings.memory != "none")
        blocks = []
        for rows in np.split(np.arange(len(rounds)), len(rounds) if in_order else 1):
            for role in _ROLES:
                memories[role] += [self._memories[role].text()] * len(rows)
            for stage in range(len(self._script.turns)):
                played.conversation.say_whole(rows, self._moves(played, stage, rows))
            blocks.append(self._answers(played, rows))
            if in_order and split == "train":
                self._give_feedback(played, rows, blocks[-1])
        answers, conversation = np.concatenate(blocks), played.conversation
        shuffled = {}
        for control in self._controls:
            order = rng.permutation(len(rounds))
            if self.replays(split, control):
                again = replace(played, shuffled=control, conversation=Conversation(rounds, rng))
                shuffled[control] = self._replay(
                    played, replace(again, failed=failed.copy()), order
                )
            else:
                shuffled[control] = answers[order]
        return Played(
            rounds,
            conversation.messages,
            answers,
            shuffled["messages"],
            heard=None if is_clean(rounds.config) else conversation.heard_messages,
            replies=conversation.replies if self._script.replies else None,
            shuffled_reply_choices=shuffled.get("replies"),
        )

    def _replay(self, played: _Pass, again: _Pass, order: Ints) -> Ints:
        """The answers if each round hears one speaker's turns from the round that `order` names.

        This is `policy_turns.replay` for players with a memory. A turn without a valid reply loses
        the round that hears it, and not its own as well. Otherwise a control would lose more
        rounds than play does, and the gap would look like communication.
        """
        old, new, rows = played.conversation, again.conversation, np.arange(len(order))
        speaker = _SPEAKERS[again.shuffled]
        first = self._roles.index(speaker)
        again.failed[:, first + 1 :] = False
        for stage, turn in enumerate(self._script.turns):
            if stage <= first:
                new.say_whole(rows, old.said[:, turn.slots], old.heard[:, turn.slots])
            else:
                new.say_whole(rows, self._moves(again, stage, rows))
            if turn.speaker == speaker:
                new.hear(rows, turn, new.heard[order, turn.slots])
                again.failed[:, stage] = again.failed[order, stage]
        return self._answers(again, rows)

    def _answers(self, pass_: _Pass, rows: Ints) -> Ints:
        answers = self._moves(pass_, len(self._script.turns), rows)
        answers[pass_.failed[rows].any(axis=1)] = NO_ANSWER
        return answers

    def _moves(self, pass_: _Pass, stage: int, rows: Ints) -> Ints:
        """[R, ...] the moves of these rounds in one stage, and zeros where there is none."""
        is_answer, role = stage == len(self._script.turns), self._roles[stage]
        answer_shape = spec_of(self._prompts.config).answer.shape
        shape = answer_shape if is_answer else (self._script.turns[stage].length,)
        moves = np.zeros((len(pass_.failed), *shape), np.int64)
        # In a control, a round that is lost still speaks, since another may be the one to hear it.
        asked = rows if pass_.shuffled and not is_answer else rows[~pass_.failed[rows].any(axis=1)]
        for start in range(0, len(asked), _AT_ONCE):
            block = asked[start : start + _AT_ONCE]
            questions = [
                Question(
                    Place(pass_.split, pass_.shuffled, row + 1, stage + 1, role, 1),
                    self._prompts,
                    self._prompts.view(role, observation),
                    pass_.memories[role][row],
                    None,
                    self._settings.retries,
                    pass_.conversation,
                    self._seed,
                )
                for row, observation in zip(
                    block.tolist(), pass_.conversation.observe(role, block), strict=True
                )
            ]
            # A person mends a slip at once, and not after all the other rounds.
            is_person = isinstance(self._seats[role], PersonSeat)
            for group in [[each] for each in questions] if is_person else [questions]:
                for _ in range(self._settings.retries + 1):
                    group = self._attempt(self._seats[role], group, moves)
                pass_.failed[[each.place.round - 1 for each in group], stage] = True
        for _ in range(len(rows) - len(asked)):
            self.on_call()
        return moves[rows]

    def _attempt(self, seat: Seat, questions: list[Question], moves: Ints) -> list[Question]:
        """Enter the valid replies in `moves`, and give the next attempts at the other questions."""

        def keep(question: Question, reply: Reply | None = None) -> None:
            if reply is not None:
                self.log.add(question.place, seat.sent(question), reply)
            if question.place.attempt == 1:
                self.on_call()

        new = []
        for question in questions:
            if self.log.find(question.place, seat.sent(question)) is None:
                new.append(question)
            else:
                keep(question)
        seat.ask(new, keep)
        again = []
        for question in questions:
            place, reason = question.place, ""
            reply = self.log.reply_at(place)
            try:
                if reply.cut_off:  # `1` may be the start of `12`
                    raise InvalidReply("It was cut off before its end.")
                moves[place.round - 1] = self._prompts.move(question.view).read(reply.text)
            except InvalidReply as error:
                reason, later = str(error), place._replace(attempt=place.attempt + 1)
                again.append(replace(question, place=later, refusal=reason))
            self.calls.append(Call(place, question.view.line(), reply.text, reason))
        return again

    def _give_feedback(self, played: _Pass, rows: Ints, answers: Ints) -> None:
        """End one round. It enters the memories if all its messages and replies were said."""
        conversation, row = played.conversation, rows.item()
        round_ = conversation.rounds[rows]
        score, solution = earned(round_, answers).item(), solutions_of(round_)[0, ...]
        is_lost = played.failed[row].any()
        reward = 0.0 if is_lost else score - conversation.costs(rows).item()
        for role, seat in self._seats.items():
            view = self._prompts.view(role, conversation.observe(role, rows)[0])
            if not played.failed[row, :-1].any():
                self._memories[role].add(view, solution, reward)
            if isinstance(seat, PersonSeat):
                verdict = {0.0: "Wrong.", 1.0: "Right!"}.get(score, "Partly right.")
                if is_lost and self.calls[-1].place.role == role:
                    verdict = f"The round is lost to an invalid reply. {self.calls[-1].invalid}"
                elif is_lost:  # without the reason, which quotes the partner
                    verdict = "The round is lost to your partner's invalid reply."
                facts = [f"reward: {reward_text(reward)}"]
                facts += [solution_line(view, solution)] if role == "receiver" else []
                seat.tell(row + 1, f"{verdict} {' | '.join(facts)}")
