"""The block `dialogue` of `results.json`: what each turn does, and what the replies mean."""

from typing import Any

import numpy as np
from numpy.random import Generator

from hrg_env import Dataset, Policy
from hrg_env.core.meanings import as_integers, meanings_of, words_of_meanings
from hrg_env.core.protocol import rewards_of
from hrg_env.core.rounds import Bools, Ints
from hrg_env.evaluation import Analysis, analyze, dictionary
from hrg_env.evaluation.catalogue import HEADLINE
from hrg_env.evaluation.language.counting import row_ids
from hrg_env.evaluation.language.rows import to_json
from hrg_env.play.conversation import Conversation
from hrg_env.play.policy_turns import Change, Players, answer, converse, replay, shuffling
from hrg_training.runs.results.languages import analysis_of_messages
from hrg_training.runs.results.reply_facts import facts_before, said_when

MOST_TURNS = 20  # each costs two replays of the rest
_MOST_ROUNDS = 3_000
_MOST_REPLIES = 8  # of a turn: the commonest
_LEAST_EFFECT = 0.05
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
    turns = [turn_effect(players, validation, stage, rng) for stage in stages]
    replies = [
        _reply_block(train, i, turns[i]) for i in stages if turns[i]["speaker"] == "receiver"
    ]
    return {"turns": turns, "replies": replies}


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


def _reply_block(played: Conversation, stage: int, effect: dict[str, Any]) -> dict[str, Any]:
    """The language of one turn's replies, and what follows each of the commonest."""
    script = played.script
    replies = played.said[:, script.turns[stage].slots]
    facts = facts_before(played, stage)
    ids = row_ids(replies)
    language = None
    if facts:
        known = np.stack([fact.values for fact in facts], axis=1)
        options: Any = {"fixed_length": True, "max_rows": _TOPSIM_ROWS}
        language = _scores(analyze(known, replies, vocab_size=script.reply_symbols, **options))
    commonest = np.argsort(-np.bincount(ids), kind="stable")[:_MOST_REPLIES]
    by_reply = [
        {
            "reply": replies[np.argmax(ids == reply)].tolist(),
            "share": float(np.mean(ids == reply)),
            "said_when": said_when(facts, ids == reply),
            **_next_message(played, stage, ids == reply),
        }
        for reply in commonest
    ]
    # A reply does not ask for what the sender would have said anyway.
    anyway = set.intersection(*(set(entry["asks_for"]) for entry in by_reply))
    is_heeded = effect["changed"] - effect["control"]["changed"] > _LEAST_EFFECT
    for entry in by_reply:
        entry["asks_for"] = [name for name in entry["asks_for"] if is_heeded and name not in anyway]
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
