"""Playing a pair to make its `Run` and its last files, whoever trained the pair."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from hrg_agents.policies import SenderPolicy
from hrg_env import Dataset, Policy, Rounds
from hrg_env.core.config import has_only_items, script_of
from hrg_env.core.meanings import are_of_objects, are_vectors, meanings_of, unseen_meanings
from hrg_env.core.rounds import Ints, concatenate
from hrg_env.core.spec import spec_of
from hrg_env.evaluation.language.counting import representatives
from hrg_env.play.conversation import Conversation
from hrg_env.play.gap import numbered
from hrg_env.play.policy_turns import converse, speak, told
from hrg_training.backends.worker import Failure
from hrg_training.planning.jobs import Job
from hrg_training.runs.experience import stale_tests
from hrg_training.runs.folder import HEARD, REPLIES, RESULTS, RunFolder
from hrg_training.runs.results.accuracies import accuracy_blocks, scored_rounds, scored_rows
from hrg_training.runs.results.brevity import brevity_block
from hrg_training.runs.results.causal import causal_checks
from hrg_training.runs.results.diagnosis import diagnose
from hrg_training.runs.results.dialogue import dialogue_block
from hrg_training.runs.results.languages import language_block, lexicon_block
from hrg_training.runs.results.populations import play_in_turns
from hrg_training.runs.run import Run

_MOST_CHECKED_SYMBOLS = 32  # the commonest: each costs four passes over the rounds

PolicyPair = tuple[Policy, Policy]


def record(
    job: Job,
    data: Dataset,
    pairs: Sequence[PolicyPair],
    metrics: list[dict[str, Any]],
    further: Mapping[str, Any],
    *,
    causal: bool = True,
) -> Run:
    """Play and score the `pairs`. Nothing is written yet.

    Args:
        pairs: those that trained together. The first has sender 0, and stands for a population
            where one language is needed.
        further: entries of `results.json` that only the caller knows.
        causal: whether to make the checks that change what is heard.
    """
    splits = {**data.splits, **job.tests}
    played = {name: play_in_turns(pairs, scored_rounds(r)) for name, r in splits.items() if r}
    samples = {name: len(p.rounds) for name, p in played.items() if p.rounds is not splits[name]}
    said = {split: played[split].messages for split in data.splits if split in played}
    heard, replies = played["train"].heard, played["train"].replies
    # Senders that took turns have mixed their languages, and a sample lacks most of the messages.
    if job.settings.senders > 1 or samples:
        said, alone = _said_by(*pairs[0], {split: splits[split] for split in said}, bool(samples))
        heard = None if heard is None else alone.heard_messages
        replies = None if replies is None else alone.replies
    messages = said["train"]
    results = {
        **accuracy_blocks(played, messages[scored_rows(data.train)]),
        "lexicon": lexicon_block(said),
        "language": language_block(data.train, messages),
        **further,
    }
    if samples:
        results["accuracy_sample"] = samples
    if job.game.frequencies is not None and not job.game.fixed_length:
        results["brevity"] = brevity_block(data, said)
    is_dialogue = script_of(job.game).is_dialogue
    if not causal:
        results["causal"] = {"undefined": "It was assessed with causal=False."}
    elif is_dialogue:
        results["dialogue"] = dialogue_block(*pairs[0], data)
    elif job.parts.are_needed_to_play:
        results["causal"] = _causal_or_cause(pairs[0], data)
    spoken = {}
    # `Run.say` needs these if the agents are the user's, and `Run.efficiency` takes every item's.
    if ("causal" in results and not is_dialogue) or has_only_items(job.game):
        spoken = {split: said[split] for split in said if split != "train"}

    config = job.folder.read_config() if job.folder else job.config()
    results["warnings"] = diagnose(data, config, results, metrics, messages)
    if unseen := unseen_meanings(data.train, meanings_of(data.train)):
        results["warnings"].append(unseen)
    if job.start:
        results["warnings"] += stale_tests(
            job.start.experience, data, job.tests, job.settings.holdout
        )
    return Run(
        config=config,
        data=data,
        messages=messages,
        heard=heard,
        replies=replies,
        metrics=metrics,
        results=results,
        folder=None,
        _spoken=spoken,
        _held_start=job.start,
    )


def write_ending(run: Run, folder: RunFolder) -> Run:
    """Write the run's last files, and with `results.json` mark it as finished."""
    column = "attribute" if are_of_objects(run._language_rounds, run.meanings) else "meaning"
    if are_vectors(run.meanings):
        column = "vector"
    folder.write_language(column, run.meanings, run.messages)
    if run.heard is not None:
        folder.write_language(column, run.meanings, run.heard, HEARD)
    if run.replies is not None:  # without the meanings, which the receiver does not know
        folder.write_language(column, run.meanings[:, :0], run.replies, REPLIES)
    if run._spoken:
        folder.write_spoken(run._spoken)
    folder.write_json(RESULTS, run.results)
    return replace(run, folder=folder.path)


def _said_by(
    sender: Policy, receiver: Policy, splits: Mapping[str, Rounds], are_many: bool
) -> tuple[dict[str, Ints], Conversation]:
    """One pair's messages [N, L] in each split, and its conversation in the training rounds.

    Where the rounds `are_many`, a greedy network speaks once for all that look alike to it.
    """
    rng, config = np.random.default_rng(0), splits["train"].config
    is_greedy = isinstance(sender, SenderPolicy) and not sender.sample
    if not (are_many and is_greedy) or script_of(config).is_dialogue:
        talks = {name: converse(sender, receiver, rounds, rng) for name, rounds in splits.items()}
        return {name: talk.messages for name, talk in talks.items()}, talks["train"]
    rounds = concatenate(list(splits.values()))
    seen = [rounds.columns[column] for column in spec_of(config).shown("sender").values()]
    views = numbered(np.hstack([column.reshape(len(rounds), -1) for column in seen]))
    messages = speak(sender, rounds[representatives(views)], rng)[views]
    ends = np.cumsum([len(each) for each in splits.values()])
    said = dict(zip(splits, np.split(messages, ends[:-1]), strict=True))
    return said, told(splits["train"], said["train"], rng)


def _causal_or_cause(pair: PolicyPair, data: Dataset) -> dict[str, Any]:
    try:
        return causal_checks(*pair, data.validation, 0, _MOST_CHECKED_SYMBOLS)
    except Exception as error:  # a receiver may know only its sender's messages: the run stands
        return {"undefined": f"Playing changed messages raised {Failure.of(error).error}"}
