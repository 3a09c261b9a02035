"""What a receiver knows when it replies, and which of it a reply goes with."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from hrg_env import Rounds
from hrg_env.core.channel import lost_symbol
from hrg_env.core.rounds import Bools, Ints
from hrg_env.core.spec import spec_of
from hrg_env.core.world.words import words_of
from hrg_env.evaluation.language.counting import row_ids
from hrg_env.play.conversation import Conversation

_MOST_FACTS = 20
_MOST_CASES = 4  # a longer list explains nothing
_LEAST_ROUNDS = 10  # of a case
_MOSTLY = 0.8


class Fact(NamedTuple):
    """Something that a receiver knows when it replies: its `values` [N], and words for some."""

    name: str
    values: Ints
    words: dict[int, str]

    def word(self, index: int) -> str:
        """Its value in one round."""
        value = int(self.values[index])
        return self.words.get(value, str(value))


def said_when(facts: list[Fact], said: Bools) -> str | None:
    """The shortest rule, of one fact or two, for the rounds in which a reply is `said` [N].

    A rule lists the cases that nearly always bring the reply, and they must make up most of it.
    """
    for size in (1, 2):
        rules = [rule for group in combinations(facts, size) if (rule := _rule(group, said))]
        if rules:
            return min(rules, key=len)
    return None


def _rule(facts: tuple[Fact, ...], said: Bools) -> str | None:
    cases = row_ids(np.stack([fact.values for fact in facts], axis=1))
    rounds, with_reply = np.bincount(cases), np.bincount(cases, weights=said)
    sure = _MOSTLY + (1 - _MOSTLY) * said.mean()  # well above the reply's share of all rounds
    listed = np.flatnonzero((with_reply > sure * rounds) & (rounds >= _LEAST_ROUNDS))
    if len(listed) > _MOST_CASES or with_reply[listed].sum() < _MOSTLY * said.sum():
        return None
    examples = (int(np.argmax(cases == case)) for case in listed)
    values = (_together([fact.word(index) for fact in facts]) for index in examples)
    return f"{_together([fact.name for fact in facts])} = {' or '.join(values)}"


def _together(words: list[str]) -> str:
    return f"({', '.join(words)})" if len(words) > 1 else words[0]


def facts_before(played: Conversation, stage: int) -> list[Fact]:
    """What a reply in this stage may be about: the message before it, and the receiver's view."""
    rounds, facts = played.rounds, []
    if stage > 0:
        heard = played.heard[:, played.script.turns[stage - 1].slots]
        lost = {lost_symbol(rounds.config): "lost"}
        facts += _entries("heard", heard, lost)
    for part, column in spec_of(rounds.config).receiver.items():
        facts += _facts_of_part(rounds, part, column)
    return [fact for fact in facts if np.ptp(fact.values)][:_MOST_FACTS]


def _facts_of_part(rounds: Rounds, part: str, column: str) -> list[Fact]:
    form, values = spec_of(rounds.config).columns[column], rounds.columns[column]
    if form.kind in ("choice", "choices", "bits"):
        return _entries(part, values.reshape(len(values), -1).astype(np.int64), {})
    if form.kind != "objects":
        return []
    words = words_of(rounds.config)
    if form.count is None:
        return [
            Fact(f"{name} of the {part}", values[:, i], dict(enumerate(words.values[i])))
            for i, name in enumerate(words.attributes)
        ]
    # A question helps most about an attribute in which the candidates differ.
    different = 1 + (np.diff(np.sort(values, axis=1), axis=1) != 0).sum(axis=1)
    return [
        Fact(f"values of {name} among the {part}", different[:, i], {})
        for i, name in enumerate(words.attributes)
    ]


def _entries(name: str, values: Ints, words: dict[int, str]) -> list[Fact]:
    """A fact for each column of `values` [N, m]."""
    if values.shape[1] == 1:
        return [Fact(name, values[:, 0], words)]
    return [Fact(f"{name}[{i}]", column, words) for i, column in enumerate(values.T)]
