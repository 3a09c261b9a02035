"""The block `dialogue` of `results.json`: what each turn does, and what the replies mean."""

from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from hrg_env import Dataset, Policy, Rounds
from hrg_env.core.channel import lost_symbol
from hrg_env.core.meanings import as_integers, meanings_of, words_of_meanings
from hrg_env.core.protocol import rewards_of
from hrg_env.core.rounds import Bools, Ints
from hrg_env.core.spec import spec_of
from hrg_env.core.world.words import words_of
from hrg_env.evaluation import Analysis, analyze, dictionary
from hrg_env.evaluation.catalogue import HEADLINE
from hrg_env.evaluation.language.counting import row_ids
from hrg_env.evaluation.language.rows import to_json
from hrg_env.evaluation.lexicon.dictionary import Meaning
from hrg_env.play.conversation import Conversation
from hrg_env.play.policy_turns import Change, Players, answer, converse, replay, shuffling
from hrg_training.runs.results.languages import analysis_of_messages

MOST_TURNS = 20  # each costs two replays of the rest
_MOST_ROUNDS = 3_000
_MOST_REPLIES = 8  # of a turn: the commonest
_MOST_FACTS = 30
_TOPSIM_ROWS = 500


def dialogue_block(sender: Policy, receiver: Policy, data: Dataset) -> dict[str, Any]:
    """Each turn's effect in the validation rounds, and each reply's use in the training rounds."""
    players: Players = {"sender": sender, "receiver": receiver}
    rng = np.random.default_rng(0)
    validation, train = (
        converse(sender, receiver, rounds[rng.permutation(len(rounds))[:_MOST_ROUNDS]], rng)
        for rounds in (data.validation, data.train)
    )
    stages = range(min(len(train.script.turns), MOST_TURNS))
    return {
        "turns": [turn_effect(players, validation, stage, rng) for stage in stages],
        "replies": [
            _reply_block(train, stage)
            for stage in train.script.stages_of("receiver")
            if stage in stages
        ],
    }


def turn_effect(
    players: Players, played: Conversation, stage: int, rng: Generator
) -> dict[str, Any]:
    """What happens if this one turn is shuffled among the rounds, and the rest is played anew.

    `changed` is the share of rounds in which the listener's next turn, or else its answer, is then
    another. The `control` is a replay with nothing shuffled, in which only luck changes anything.
    """
    rounds, script = played.rounds, played.script
    speaker = script.turns[stage].speaker
    listeners = [turn for turn in script.turns[stage + 1 :] if turn.speaker != speaker]

    def reaction(conversation: Conversation, answers: Ints) -> Ints:
        return conversation.said[:, listeners[0].slots] if listeners else answers

    before = reaction(played, answer(players["receiver"], played, rng))

    def after(change: Change) -> dict[str, float]:
        again = replay(players, played, {stage: change}, rng)
        answers = answer(players["receiver"], again, rng)
        differs = (reaction(again, answers) != before).reshape(len(rounds), -1).any(axis=1)
        accuracy = rewards_of(rounds, answers).mean()
        return {"changed": float(differs.mean()), "accuracy": float(accuracy)}

    shuffled, control = after(shuffling(len(rounds), rng)), after(lambda said, heard: heard)
    return {"turn": stage + 1, "speaker": speaker, **shuffled, "control": control}


class _Fact(NamedTuple):
    """Something that a receiver knows when it replies: its `values` [N], and words for some."""

    name: str
    values: Ints
    words: dict[int, str]

    def text(self, value: int) -> str:
        return f"{self.name} = {self.words.get(value, value)}"


def _reply_block(played: Conversation, stage: int) -> dict[str, Any]:
    """The language of one turn's replies, and what follows each of the commonest."""
    script = played.script
    replies = played.said[:, script.turns[stage].slots]
    facts = [fact for fact in _facts(played, stage) if np.ptp(fact.values)][:_MOST_FACTS]
    ids = row_ids(replies)
    language = None
    links: tuple[Meaning, ...] = ()
    if facts:
        known = np.stack([fact.values for fact in facts], axis=1)
        options: Any = {"fixed_length": True, "max_rows": _TOPSIM_ROWS}
        language = _scores(analyze(known, replies, vocab_size=script.reply_symbols, **options))
        links = dictionary(known, ids[:, None], fixed_length=True).meanings
    commonest = np.argsort(-np.bincount(ids), kind="stable")[:_MOST_REPLIES]
    by_reply = [
        {
            "reply": replies[np.argmax(ids == reply)].tolist(),
            "share": float(np.mean(ids == reply)),
            "said_when": [facts[m.attribute].text(m.value) for m in links if m.symbol == reply],
            **_next_message(played, stage, ids == reply),
        }
        for reply in commonest
    ]
    by_reply.sort(key=lambda entry: entry["reply"])
    return {"turn": stage + 1, "language": language, "by_reply": by_reply}


def _next_message(played: Conversation, stage: int, chosen: Bools) -> dict[str, Any]:
    """The sender's language in the turn after `stage`, in the `chosen` rounds [N]."""
    rounds, turns = played.rounds[chosen], played.script.turns
    config, meanings = rounds.config, meanings_of(rounds)
    messages = played.said[chosen, turns[stage + 1].slots]
    found = dictionary(as_integers(meanings), messages, fixed_length=config.fixed_length).meanings
    strongest = max((meaning.strength for meaning in found), default=0)
    told = sorted({m.attribute for m in found if m.strength >= strongest / 2})
    names = words_of_meanings(rounds, meanings).attributes
    repeats = None
    if stage > 0:
        earlier = played.said[chosen, turns[stage - 1].slots]
        repeats = float((messages == earlier).all(axis=1).mean())
    analysis = analysis_of_messages(rounds, meanings, messages, max_rows=_TOPSIM_ROWS)
    return {"asks_for": [names[i] for i in told], "repeats": repeats, "language": _scores(analysis)}


def _scores(analysis: Analysis) -> dict[str, Any]:
    scores = {name: to_json(getattr(analysis, name)) for name in HEADLINE}
    return {**scores, "chance": {name: analysis.chance[name] for name in HEADLINE}}


def _facts(played: Conversation, stage: int) -> list[_Fact]:
    """What a reply in this stage may be about: the message before it, and the receiver's view."""
    rounds, facts = played.rounds, []
    if stage > 0:
        heard = played.heard[:, played.script.turns[stage - 1].slots]
        lost = {lost_symbol(rounds.config): "lost"}
        facts += _entries("heard", heard, lost)
    for part, column in spec_of(rounds.config).receiver.items():
        facts += _facts_of_part(rounds, part, column)
    return facts


def _facts_of_part(rounds: Rounds, part: str, column: str) -> list[_Fact]:
    form, values = spec_of(rounds.config).columns[column], rounds.columns[column]
    if form.kind in ("choice", "choices", "bits"):
        return _entries(part, values.reshape(len(values), -1).astype(np.int64), {})
    if form.kind != "objects":
        return []
    words = words_of(rounds.config)
    if form.count is None:
        return [
            _Fact(f"{name} of the {part}", values[:, i], dict(enumerate(words.values[i])))
            for i, name in enumerate(words.attributes)
        ]
    # A question helps most about an attribute in which the candidates differ.
    different = 1 + (np.diff(np.sort(values, axis=1), axis=1) != 0).sum(axis=1)
    return [
        _Fact(f"values of {name} among the {part}", different[:, i], {})
        for i, name in enumerate(words.attributes)
    ]


def _entries(name: str, values: Ints, words: dict[int, str]) -> list[_Fact]:
    """A fact for each column of `values` [N, m]."""
    if values.shape[1] == 1:
        return [_Fact(name, values[:, 0], words)]
    return [_Fact(f"{name}[{i}]", column, words) for i, column in enumerate(values.T)]
